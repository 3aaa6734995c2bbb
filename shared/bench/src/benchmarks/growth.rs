//! Whether time and memory grow in step with a program.

mod programs;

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
    let measure = |title: &str, program: String, rounds| {
        let file = bench.write("program.mlir", &program)?;
        let contenders = [0, 1].map(|i| Contender::new(ROUTES[i], &binaries[i]).args([&file]));
        race(title, contenders, rounds)
    };

    let figures = ["300 ops", "3,000 ops", "ratio", "300 ops", "3,000 ops", "ratio"];
    let mut tenfold = Table::new(&["program", "route"], &figures);
    for (name, program) in SHAPES {
        let [few, many] =
            [300, 3_000].map(|n| measure(&format!("{name}, {n}"), program(n), ROUNDS));
        for (route, (few, many)) in ROUTES.iter().zip(few?.iter().zip(many?)) {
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
        for (route, score) in ROUTES.iter().zip(measure(name, program, LARGE_ROUNDS)?) {
            large.row(&[name, route, &time(score.seconds.median()), &memory(score.bytes.median())]);
        }
    }

    Ok(formatdoc! {"
        {tenfold}
        {large}
        Wall-clock time and peak resident memory of one process, from source text to printed result,
        at `-O3`. The ops work on function arguments, so none is folded. Each figure is the median of
        {ROUNDS} runs, or {LARGE_ROUNDS} in the second table. The routes take turns after a warm-up, and
        must print the same.
    "})
}
