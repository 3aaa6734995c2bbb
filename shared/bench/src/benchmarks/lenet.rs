//! Chapter 10's LeNet: called directly, through both pipelines, and under ONNX Runtime.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use indoc::formatdoc;
use mountain_goat_driver::tensors::npy;
use mountain_goat_runtime::Tensor;

use super::Benchmark;
use crate::kernel::check;
use crate::peer::Peer;
use crate::race::Samples;
use crate::report::{Table, ratio};
use crate::turns::Runner;
use crate::workbench::{Workbench, output, root};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "lenet", about: "LeNet written in Rust, eager and compiled", run };

/// Ours are ways that `chapters/ch10/examples/timed.rs` knows. ONNX Runtime comes after them.
const WAYS: [&str; 4] = ["eager", "plain", "constants", "arguments"];
const COLUMNS: [&str; 5] = [
    "eager Rust",
    "plain pipeline",
    "optimizer, constant weights",
    "optimizer, weights as arguments",
    "ONNX Runtime",
];
/// The pairs of columns that are compared on the whole model.
const RATIOS: [(usize, usize); 5] = [(2, 1), (2, 0), (2, 4), (3, 1), (1, 0)];
const WARM_UP: u32 = 500;
const TIMED: u32 = 2_000;
/// Each turn has its share of both kinds of call, since the other contenders have had the caches.
const TURNS: u32 = 25;
/// In a debug build, eager code makes one in so many of its calls.
const SLOW: u32 = 20;

fn run(bench: &Workbench) -> Result<String> {
    let program = bench.example("ch10", "timed")?;
    let onnx_runtime = || Peer::onnx_runtime(1);

    let whole = root().join("shared/examples/onnx/lenet.onnx");
    let halves = ["convolutions.onnx", "dense.onnx"].map(|it| bench.path(it));
    output(Peer::command("split_model.py").arg(&whole).arg("flat").args(&halves))?;
    let image = [npy::read(&fs::read(root().join("shared/examples/lenet/digit.npy"))?)?];
    let features = onnx_runtime()?.prepare(&halves[0].to_string_lossy(), &image)?;
    let rows = [
        ("convolution layers", "convolutions", &halves[0], &image[..]),
        ("dense layers", "dense", &halves[1], &features[..]),
        ("whole model", "whole", &whole, &image[..]),
    ];

    // Every cell of the table has a process, so that rows too take turns and can be compared.
    let mut runners = Vec::new();
    for (_, part, model, input) in rows {
        let mut peer = onnx_runtime()?;
        let expected = channels_last(&peer.prepare(&model.to_string_lossy(), input)?[0])?;
        for way in WAYS {
            let (mut ours, task) = (Peer::start(Command::new(&program))?, format!("{part} {way}"));
            let results = ours.prepare(&task, &[channels_last(&input[0])?])?;
            check(&results[0], &expected).context(task)?;
            runners.push(ours);
        }
        runners.push(peer);
    }
    let seconds = measure(&mut runners, bench.debug)?;

    let mut times = Table::new(&[""], &COLUMNS);
    for ((label, ..), seconds) in rows.iter().zip(seconds.chunks(COLUMNS.len())) {
        add_row(&mut times, label, seconds, |it| format!("{:.1} µs", it * 1e6));
    }
    let of_whole = &seconds[seconds.len() - COLUMNS.len()..];
    add_row(&mut times, "images a second", of_whole, |it| format!("{:.0}", it.recip()));

    let mut ratios = Table::new(&["whole model", "against"], &["ratio"]);
    for (a, b) in RATIOS {
        ratios.row(&[COLUMNS[a], COLUMNS[b], &ratio(&of_whole[b], &of_whole[a])]);
    }
    Ok(formatdoc! {"
        {times}
        One image on one thread, with {WARM_UP} warm-up calls and {TIMED} timed ones. The peer is {}.

        {ratios}", runners[WAYS.len()].description})
}

/// The seconds that one call of each takes, in each turn.
fn measure(runners: &mut [Peer], debug: bool) -> Result<Vec<Samples>> {
    let mut all: Vec<_> = runners.iter().map(|_| Samples::default()).collect();
    for _ in 0..TURNS {
        for (cell, (runner, samples)) in runners.iter_mut().zip(&mut all).enumerate() {
            let share = if debug && cell % COLUMNS.len() == 0 { TURNS * SLOW } else { TURNS };
            let calls = TIMED / share;
            runner.time(WARM_UP / share)?;
            samples.push(runner.time(calls)? / f64::from(calls));
        }
    }
    Ok(all)
}

fn add_row(table: &mut Table, label: &str, seconds: &[Samples], show: fn(f64) -> String) {
    let cells: Vec<_> = seconds.iter().map(|it| show(it.median())).collect();
    table.row(&Vec::from_iter([label].into_iter().chain(cells.iter().map(String::as_str))));
}

/// The image, the features or the scores, from ONNX's order to TOSA's.
fn channels_last(tensor: &Tensor) -> Result<Tensor> {
    let data = tensor.as_slice::<f32>()?;
    Ok(match tensor.shape() {
        [1, 1, 28, 28] => Tensor::new(&[1, 28, 28, 1], data.to_vec())?,
        // 16 channels of 16 pixels.
        [1, 256] => Tensor::from_fn(&[1, 256], |i| data[i % 16 * 16 + i / 16])?,
        _ => tensor.clone(),
    })
}
