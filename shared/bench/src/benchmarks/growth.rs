//! Whether time and memory grow in step with a program.

mod programs;

use std::path::Path;

use anyhow::Result;
use indoc::formatdoc;

use super::Benchmark;
use crate::race::{Contender, race};
use crate::report::{Table, memory, ratio, time};
use crate::workbench::Workbench;

pub const BENCHMARK: Benchmark =
    Benchmark { name: "growth", about: "time and memory as programs grow", run };

const ROUTES: [&str; 2] = ["ch04", "ch05"];
const ROUNDS: usize = 5;
const LARGE_ROUNDS: usize = 3;

/// Writes a program of a given number of ops.
type Program = fn(usize) -> String;

const SHAPES: &[(&str, Program)] = &[
    ("a chain", programs::chain),
    ("a chain with `?` sizes", programs::dynamic_chain),
    ("many values live at once", programs::many_live),
    ("unrolled training", programs::training),
];

fn run(bench: &Workbench) -> Result<String> {
    let binaries = bench.chapters(ROUTES)?;
    let on = |file: &Path| [0, 1].map(|i| Contender::new(ROUTES[i], &binaries[i]).on(file));

    let figures = ["time, 300 ops", "3,000 ops", "ratio", "memory, 300 ops", "3,000 ops", "ratio"];
    let mut tenfold = Table::new(&["program", "route"], &figures);
    for (name, program) in SHAPES {
        // Both sizes are in one race, or a change in the machine's speed would go into the ratio.
        let [a, b] = on(&bench.write("few.mlir", &program(300))?);
        let [c, d] = on(&bench.write("many.mlir", &program(3_000))?);
        let scores = race(name, [a, b, c, d], ROUNDS)?;
        let (few, many) = scores.split_at(ROUTES.len());
        for (route, (few, many)) in ROUTES.iter().zip(few.iter().zip(many)) {
            tenfold.row(&[
                name,
                route,
                &time(few.seconds.median()),
                &time(many.seconds.median()),
                &ratio(&many.seconds, &few.seconds),
                &memory(few.bytes.median()),
                &memory(many.bytes.median()),
                &ratio(&many.bytes, &few.bytes),
            ]);
        }
    }

    let mut large = Table::new(&["program", "route"], &["time", "memory"]);
    for (name, program) in [
        ("unrolled training, 30,000 lines", programs::training(30_000)),
        ("a constant of a million elements", programs::constant(1_000_000)),
    ] {
        let scores = race(name, on(&bench.write("large.mlir", &program)?), LARGE_ROUNDS)?;
        for (route, score) in ROUTES.iter().zip(scores) {
            large.row(&[name, route, &time(score.seconds.median()), &memory(score.bytes.median())]);
        }
    }

    Ok(formatdoc! {"
        {tenfold}
        {large}
        Wall-clock time and peak resident memory of one process, from source text to printed result,
        at `-O3`. The ops work on function arguments, so none is folded. Each figure is the median of
        {ROUNDS} runs, or {LARGE_ROUNDS} in the second table. The routes and the two sizes take turns after
        a warm-up, and the routes must print the same.
    "})
}
