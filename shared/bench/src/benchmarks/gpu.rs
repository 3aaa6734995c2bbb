//! Chapter 16 on an NVIDIA GPU: the ladder against cuBLAS, and two models against PyTorch.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mountain_goat_runtime::{DType, ElementType, Tensor};
use mountain_goat_tensor::npy;

use super::Benchmark;
use crate::Workbench;
use crate::kernel::{check_within, random};
use crate::peer::Peer;
use crate::race::Samples;
use crate::report::{Table, ratio, time};
use crate::turns::Runner;
use crate::workbench::root;

pub const BENCHMARK: Benchmark = Benchmark {
    name: "gpu",
    about: "chapter 16 against cuBLAS and PyTorch, if there is an NVIDIA GPU",
    run,
};

const DEVICE: &str = "cuda";
const SIDE: usize = 4096;
const ROUNDS: usize = 3;
/// The peer's calls in one round.
const CALLS: u32 = 100;

/// The peer's task, our flags, and the error that is allowed, as a part of the largest element.
const LADDER: &[(&str, &str, f64)] = &[
    ("f32", "--entry large --rung naive", 1e-4),
    ("f32", "--entry large --rung coalesced", 1e-4),
    ("f32", "--entry large --rung shared", 1e-4),
    ("f32", "--entry large --rung registers", 1e-4),
    ("f32", "--entry large --rung vectors", 1e-4),
    ("tf32", "--entry large --rung tensor-cores --tf32", 5e-3),
    ("f16", "--entry halves --rung tensor-cores", 5e-3),
];

fn run(bench: &Workbench) -> Result<String> {
    let [ch16] = bench.chapters(["ch16"])?;
    let probe =
        Command::new(&ch16).arg(root().join("example.mlir")).args(["--device", DEVICE]).output()?;
    let said = String::from_utf8_lossy(&probe.stderr);
    if said.contains("there is no CUDA device") {
        eprintln!("There is no NVIDIA GPU here, so nothing is measured.");
        return Ok(String::new());
    }
    ensure!(probe.status.success(), "{said}");
    let mut race = Race { bench, ch16: &ch16, peer: Peer::beside_pytorch("with_cuda.py")? };
    let (ladder, models, peer) = (ladder(&mut race)?, models(&mut race)?, &race.peer.description);
    Ok(format!(
        "{ladder}\n{models}\nThe peer is {peer}. A ratio is its time over ours, in the median of {ROUNDS} rounds.\n\
         A product of {SIDE} by {SIDE} is timed from its launch to its end, and a model with its transfers.\n"
    ))
}

fn ladder(race: &mut Race) -> Result<Table> {
    let mut table = Table::new(&["type", "flags"], &["ours", "TFLOP/s", "cuBLAS", "ratio"]);
    let singles =
        [random(ElementType::F32, &[SIDE; 2], 1)?, random(ElementType::F32, &[SIDE; 2], 2)?];
    let halved =
        |it: &Tensor| Tensor::from_numbers(DType::F16, it.shape(), |place| it.view().number(place));
    let halves = [halved(&singles[0])?, halved(&singles[1])?];
    for &(task, flags, tolerance) in LADDER {
        let inputs = if task == "f16" { &halves } else { &singles };
        let words = format!("book/programs/ch16/product.mlir {flags}");
        let [ours, theirs] = race.run((task, inputs), &words, "kernels: mean ", tolerance)?;
        let rate = format!("{:.2}", 2e-12 * SIDE.pow(3) as f64 / ours.median());
        let [our_time, their_time] = [&ours, &theirs].map(|it| time(it.median()));
        table.row(&[
            task,
            &format!("`{flags}`"),
            &our_time,
            &rate,
            &their_time,
            &ratio(&theirs, &ours),
        ]);
    }
    Ok(table)
}

fn models(race: &mut Race) -> Result<Table> {
    let mut table = Table::new(&["model, at a batch of 1"], &["ours", "PyTorch", "ratio"]);
    let tokens = |token: fn(usize) -> i64| Tensor::from_fn(&[1, 128], token);
    let sentence = [tokens(|place| 1000 + place as i64)?, tokens(|_| 1)?, tokens(|_| 0)?];
    let image = [random(ElementType::F32, &[1, 3, 224, 224], 3)?];
    for (model, inputs, flag) in
        [("resnet18", &image[..], ""), ("resnet18", &image, "--tf32"), ("minilm", &sentence, "")]
    {
        let words = format!("target/models/{model}.onnx {flag}");
        let [ours, theirs] = race.run((model, inputs), &words, "run: median ", 2e-2)?;
        table.row(&[
            &format!("{model} {flag}"),
            &time(ours.median()),
            &time(theirs.median()),
            &ratio(&theirs, &ours),
        ]);
    }
    Ok(table)
}

struct Race<'a> {
    bench: &'a Workbench,
    ch16: &'a Path,
    peer: Peer,
}

impl Race<'_> {
    /// Our seconds and the peer's. Ours are what `--bench` says after `label`.
    fn run(
        &mut self,
        (task, inputs): (&str, &[Tensor]),
        words: &str,
        label: &str,
        tolerance: f64,
    ) -> Result<[Samples; 2]> {
        eprintln!("{words}");
        let (expected, mut command) = (self.peer.prepare(task, inputs)?, Command::new(self.ch16));
        command
            .current_dir(root())
            .args(words.split_whitespace())
            .args(["--device", DEVICE, "--bench"]);
        command.arg("--output").arg(self.bench.path("gpu"));
        for (number, input) in inputs.iter().enumerate() {
            let file = self.bench.path(&format!("gpu_{number}.npy"));
            fs::write(&file, npy::write(input.view()))?;
            command.arg("--input").arg(file);
        }
        let [mut ours, mut theirs] = <[Samples; 2]>::default();
        self.peer.time(CALLS)?;
        for _ in 0..ROUNDS {
            let outcome = command.output()?;
            let said = String::from_utf8_lossy(&outcome.stderr);
            let found = seconds_after(label, &said).filter(|_| outcome.status.success());
            ours.push(found.with_context(|| format!("ch16 has said: {said}"))?);
            theirs.push(self.peer.time(CALLS)? / f64::from(CALLS));
            let result = npy::read(&fs::read(self.bench.path("gpu/output_0.npy"))?)?;
            check_within(Some(tolerance), &result, &expected[0]).context(words.to_owned())?;
        }
        Ok([ours, theirs])
    }
}

/// Reads a time such as `1.5ms`, up to its comma.
fn seconds_after(label: &str, text: &str) -> Option<f64> {
    let (time, _) = text.split_once(label)?.1.split_once(',')?;
    let units = [("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3), ("s", 1.0)];
    units
        .iter()
        .find_map(|(unit, seconds)| Some(time.strip_suffix(unit)?.parse::<f64>().ok()? * seconds))
}
