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
/// One column, another, and how many times as fast the first should be on the whole model.
const AIMS: [(usize, usize, &str); 5] =
    [(2, 1, "15"), (2, 0, "15"), (2, 4, "2"), (3, 1, "8"), (1, 0, "")];
const WARM_UP: u32 = 500;
const TIMED: u32 = 2_000;
/// Each turn has its share of both kinds of call, since the other contenders have had the caches.
const TURNS: u32 = 10;
/// In a debug build, eager code makes one in so many of its calls.
const SLOW: u32 = 50;

fn run(bench: &Workbench) -> Result<String> {
    let program = bench.example("ch10", "timed")?;
    let start = |_| Peer::start(Command::new(&program));
    let mut ours = WAYS.iter().map(start).collect::<Result<Vec<_>>>()?;
    let mut peer = Peer::start(Peer::command("with_onnxruntime.py"))?;

    let whole = root().join("shared/examples/onnx/lenet.onnx");
    let halves = ["convolutions.onnx", "dense.onnx"].map(|it| bench.path(it));
    output(Peer::command("split_model.py").arg(&whole).arg("flat").args(&halves))?;
    let image = [npy::read(&fs::read(root().join("shared/examples/lenet/digit.npy"))?)?];
    let features = peer.prepare(&halves[0].to_string_lossy(), &image)?;

    let (mut times, mut seconds) = (Table::new(&[""], &COLUMNS), Vec::new());
    for (row, part, model, input) in [
        ("convolution layers", "convolutions", &halves[0], &image[..]),
        ("dense layers", "dense", &halves[1], &features[..]),
        ("whole model", "whole", &whole, &image[..]),
    ] {
        eprintln!("{row}");
        let expected = channels_last(&peer.prepare(&model.to_string_lossy(), input)?[0])?;
        for (way, ours) in WAYS.iter().zip(&mut ours) {
            let task = format!("{part} {way}");
            let results = ours.prepare(&task, &[channels_last(&input[0])?])?;
            check(&results[0], &expected).context(task)?;
        }
        seconds = measure(ours.iter_mut().chain([&mut peer]).collect(), bench.debug)?;
        add_row(&mut times, row, &seconds, |it| format!("{:.1} µs", it * 1e6));
    }
    add_row(&mut times, "images a second", &seconds, |it| format!("{:.0}", it.recip()));

    let mut ratios = Table::new(&["whole model", "against"], &["ratio", "aim"]);
    for (a, b, aim) in AIMS {
        ratios.row(&[COLUMNS[a], COLUMNS[b], &ratio(&seconds[b], &seconds[a]), aim]);
    }
    Ok(formatdoc! {"
        {times}
        One image on one thread, with {WARM_UP} warm-up calls and {TIMED} timed ones. The peer is {}.

        {ratios}", peer.description})
}

/// The seconds that one call of each takes, in each turn.
fn measure(mut runners: Vec<&mut Peer>, debug: bool) -> Result<Vec<Samples>> {
    let mut all: Vec<_> = runners.iter().map(|_| Samples::default()).collect();
    for _ in 0..TURNS {
        for (column, (runner, samples)) in runners.iter_mut().zip(&mut all).enumerate() {
            let share = if debug && column == 0 { TURNS * SLOW } else { TURNS };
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
