//! How long a reader waits for a small program.

use std::env::consts::DLL_EXTENSION;
use std::process::Command;

use anyhow::Result;
use indoc::formatdoc;

use super::Benchmark;
use crate::race::{Contender, race};
use crate::report::{Table, ratio, spread, time};
use crate::workbench::{Workbench, llvm, output, root};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "startup", about: "ch05 against MLIR's own tools on example.mlir", run };

const ROUNDS: usize = 31;

/// What takes chapter 2's output to the LLVM dialect.
const STOCK_PASSES: &[&str] = &[
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-arith-to-llvm",
    "--finalize-memref-to-llvm",
    "--convert-func-to-llvm",
    "--convert-cf-to-llvm",
    "--reconcile-unrealized-casts",
];

fn run(bench: &Workbench) -> Result<String> {
    let [ch02, ch05] = bench.chapters(["ch02", "ch05"])?;
    let example = root().join("example.mlir");
    let affine = bench.write("affine.mlir", &output(Command::new(ch02).arg(&example))?)?;
    let library = llvm(&format!("lib/libmlir_runner_utils.{DLL_EXTENSION}"));

    let ours = Contender::new("ch05", ch05).args([example]);
    let stock = Contender::new("MLIR's tools", llvm("bin/mlir-opt"))
        .args([affine])
        .args(STOCK_PASSES)
        .pipe(llvm("bin/mlir-runner"))
        .args(["--entry-point-result=void", &format!("--shared-libs={}", library.display())]);
    let [ours, stock] = race("example.mlir", [ours, stock], ROUNDS)?.map(|it| it.seconds);

    let mut table = Table::new(&["command", "starts from"], &["median", "range", "ratio"]);
    for (command, input, seconds) in [
        ("`ch05`", "`example.mlir`", &ours),
        (r"`mlir-opt \| mlir-runner`", "ch02's output", &stock),
    ] {
        let median = time(seconds.median());
        table.row(&[command, input, &median, &spread(seconds), &ratio(seconds, &stock)]);
    }
    Ok(formatdoc! {"
        {table}
        Wall-clock time from start to exit, over {ROUNDS} runs each, taken in turn after a warm-up.
        Each runs at its default level: `-O3` for ch05, and no optimization for `mlir-runner`.
    "})
}
