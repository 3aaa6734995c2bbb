//! Chapter 8's dense layer, on each rung from plain loops to threads.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use indoc::formatdoc;
use mountain_goat_runtime::{ElementType, Hardware, Tensor};

use super::Benchmark;
use super::release::Case;
use crate::chart;
use crate::kernel::{Kernel, random};
use crate::peer::Peer;
use crate::report::{Table, ratio, spread, time};
use crate::turns::{Runner, take_turns};
use crate::workbench::{Workbench, output, root};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "ladder", about: "a dense layer on each rung of chapter 8", run };

/// The size of the matrices in `dense.mlir`.
const SIZE: usize = 1024;
const MULTIPLY_ADDS: usize = SIZE * SIZE * SIZE;

const RUNGS: [(&str, [&str; 2]); 7] = [
    ("1. plain loops", ["--schedule", "schedules/1-loops.mlir"]),
    ("2. interchange", ["--schedule", "schedules/2-interchange.mlir"]),
    ("3. tiling", ["--schedule", "schedules/3-tiling.mlir"]),
    ("4. packing", ["--schedule", "schedules/4-packing.mlir"]),
    ("5. vectors", ["--schedule", "schedules/5-vectors.mlir"]),
    ("6. fusion", ["--threads", "1"]),
    ("7. two threads", ["--threads", "2"]),
];

pub fn cases() -> Result<Vec<Case>> {
    let folder = root().join("chapters/ch08");
    let case = |(name, [flag, value]): (&str, [&'static str; 2])| {
        let (mut words, mut threads) = (vec![folder.join("dense.mlir").into()], "1");
        match flag {
            "--threads" => threads = value,
            _ => words.extend([flag.into(), folder.join(value).into()]),
        }
        Ok(Case {
            name: format!("rung {name}"),
            chapter: "ch08",
            words,
            entry: "dense",
            threads,
            inputs: inputs()?,
        })
    };
    RUNGS.into_iter().map(case).collect()
}

fn inputs() -> Result<Vec<Tensor>> {
    let matrix = |rows, seed| random(ElementType::F32, &[rows, SIZE], seed);
    Ok(vec![matrix(SIZE, 0)?, matrix(SIZE, 1)?, matrix(1, 2)?])
}

fn run(bench: &Workbench) -> Result<String> {
    let [ch08] = bench.chapters(["ch08"])?;
    let inputs = inputs()?;
    let (mut layer, mut product) = (Peer::numpy(None)?, Peer::numpy(None)?);
    let expected = layer.prepare("dense", &inputs)?;
    product.prepare("a @ b", &inputs[..2])?;

    let mut kernels = Vec::new();
    for (name, flags) in RUNGS {
        eprintln!("checking {name}");
        let mut command = Command::new(&ch08);
        command.current_dir(root().join("chapters/ch08")).arg("dense.mlir").args(flags);
        let kernel = Kernel::compile(&mut command, "dense", &inputs)?;
        kernels.push(kernel.agreeing_with(&expected).context(name)?);
    }
    let mut peak = Peak::compile(bench)?;
    let mut runners: Vec<_> = kernels.iter_mut().map(|it| it as &mut dyn Runner).collect();
    runners.extend([&mut layer as &mut dyn Runner, &mut product, &mut peak]);
    eprintln!("timing them in turn");
    let seconds = take_turns(&mut runners, 0.5)?;

    let others = ["numpy, the whole layer", "OpenBLAS, the product alone", "one core's peak"];
    let names = RUNGS.map(|it| it.0).into_iter().chain(others);
    let rate = |seconds: f64| 2e-9 * MULTIPLY_ADDS as f64 / seconds;
    let rates: Vec<_> = names.zip(&seconds).map(|(name, it)| (name, rate(it.median()))).collect();
    let (blas, peak) = (RUNGS.len() + 1, RUNGS.len() + 2);

    let mut table = Table::new(&["rung"], &["median", "range", "GFLOP/s", "against OpenBLAS"]);
    for ((name, rate), it) in rates.iter().zip(&seconds) {
        let (median, rate) = (time(it.median()), format!("{rate:.1}"));
        let ratio = ratio(&seconds[blas], it);
        let ratio = if ratio == "0.00" { "under 0.01" } else { &ratio };
        table.row(&[name, &median, &spread(it), &rate, ratio]);
    }
    let title = "The dense layer on each rung, in GFLOP/s. Longer is faster.";
    let chart = chart::bars(title, &rates[..RUNGS.len()], [rates[peak], rates[blas]]);
    bench.publish("src/diagrams/ladder.svg", &chart)?;
    Ok(formatdoc! {"
        {table}
        Every rate counts the product's 2 × {SIZE}³ operations and no others. The peer is
        {}, on one thread.
    ", layer.description})
}

/// As many multiply-adds as the product has, on numbers that never leave the registers.
struct Peak(PathBuf);

impl Peak {
    fn compile(bench: &Workbench) -> Result<Self> {
        let Hardware { vector_bytes, registers, .. } = Hardware::host();
        let mut cc = Command::new("cc");
        cc.arg(bench.write("peak.c", include_str!("ladder/peak.c"))?);
        cc.args(["-O2", "-march=native", "-ffp-contract=fast"]);
        cc.args([format!("-DBYTES={vector_bytes}"), format!("-DCHAINS={}", registers * 3 / 4)]);
        output(cc.arg("-o").arg(bench.path("peak")))?;
        Ok(Self(bench.path("peak")))
    }
}

impl Runner for Peak {
    fn time(&mut self, calls: u32) -> Result<f64> {
        let count = MULTIPLY_ADDS * calls as usize;
        Ok(output(Command::new(&self.0).arg(count.to_string()))?.parse()?)
    }
}
