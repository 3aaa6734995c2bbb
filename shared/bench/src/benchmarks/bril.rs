//! Bril programs against the same algorithms in C, and the import of a long function.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use indoc::formatdoc;

use super::Benchmark;
use crate::race::{Contender, race};
use crate::report::{Table, ratio, time};
use crate::workbench::{Workbench, llvm, output, root};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "bril", about: "Bril against C, and the import of a long function", run };

const ROUNDS: usize = 7;
const IMPORT_ROUNDS: usize = 3;

/// The name of a program, its folder among Bril's benchmarks, and its arguments.
pub const PROGRAMS: &[(&str, &str, &str)] = &[
    ("ackermann", "core", "3 10"),
    ("mat-mul", "mem", "500 109658"),
    ("primes-between", "core", "1 50000"),
    ("harmonic-sum", "float", "100000000"),
];

fn run(bench: &Workbench) -> Result<String> {
    let [ch11] = bench.chapters(["ch11"])?;
    Ok(format!("{}\n{}", against_c(bench, &ch11)?, import(bench, &ch11)?))
}

/// Bril's own benchmarks, if there is a copy.
pub fn corpus() -> Option<PathBuf> {
    env::var_os("MG_CORPUS").map(|it| PathBuf::from(it).join("bril"))
}

/// The file of one of the [`PROGRAMS`].
pub fn program(name: &str, folder: &str) -> PathBuf {
    let folder = corpus().map_or(root().join("shared/examples/bril"), |it| it.join(folder));
    folder.join(format!("{name}.bril"))
}

pub fn provenance() -> &'static str {
    corpus().map_or("those in `shared/examples/bril`", |_| "Bril's own benchmarks")
}

fn against_c(bench: &Workbench, ch11: &Path) -> Result<String> {
    let figures = ["C", "`--unchecked`", "ratio", "checked", "ratio"];
    let mut table = Table::new(&["program", "arguments"], &figures);
    for (name, folder, arguments) in PROGRAMS {
        let bril = program(name, folder);
        let c = root().join(format!("shared/bench/src/benchmarks/bril/{name}.c"));
        let compile = |label: &str, compiler: &Path, source: &Path, flags: &[&str]| -> Result<_> {
            output(
                Command::new(compiler).arg(source).args(flags).arg("-o").arg(bench.path(label)),
            )?;
            Ok(Contender::new(label, bench.path(label)).args(arguments.split(' ')))
        };
        let contenders = [
            compile("c", &llvm("bin/clang"), &c, &["-O2"])?,
            compile("unchecked", ch11, &bril, &["--emit", "exe", "--unchecked"])?,
            compile("checked", ch11, &bril, &["--emit", "exe"])?,
        ];
        let [c, unchecked, checked] = race(name, contenders, ROUNDS)?.map(|it| it.seconds);
        table.row(&[
            name,
            arguments,
            &time(c.median()),
            &time(unchecked.median()),
            &ratio(&unchecked, &c),
            &time(checked.median()),
            &ratio(&checked, &c),
        ]);
    }
    Ok(formatdoc! {"
        {table}
        Wall-clock time of an executable from start to exit: the median of {ROUNDS} runs, taken in turn after
        a warm-up. A ratio is to the time of C at `clang -O2`. The Bril programs are {}.
    ", provenance()})
}

fn import(bench: &Workbench, ch11: &Path) -> Result<String> {
    let on = |blocks: usize| -> Result<_> {
        let file = bench.write(&format!("{blocks}.bril"), &long_function(blocks))?;
        Ok(Contender::new("ch11", ch11).args(["--emit", "bril"]).on(&file))
    };
    let [few, many] =
        race("import", [on(1_000)?, on(10_000)?], IMPORT_ROUNDS)?.map(|it| it.seconds);
    let mut table = Table::new(&["command"], &["1,000 blocks", "10,000 blocks", "ratio"]);
    table.row(&["`--emit bril`", &time(few.median()), &time(many.median()), &ratio(&many, &few)]);
    Ok(formatdoc! {"
        {table}
        Wall-clock time from Bril text to printed IR: the median of {IMPORT_ROUNDS} runs. The function is a
        chain of loops, each with a branch inside it and an early way out to one shared block.
    "})
}

/// Each link of the chain has four blocks.
pub fn long_function(blocks: usize) -> String {
    let link = |i| {
        formatdoc! {"
            .head{i}:
              c: bool = lt x y;
              br c .left{i} .right{i};
            .left{i}:
              x: int = add x y;
              jmp .join{i};
            .right{i}:
              y: int = add y x;
              br c .done .join{i};
            .join{i}:
              c: bool = eq x y;
              br c .head{i} .head{};
        ", i + 1}
    };
    let chain: String = (0..blocks / 4).map(link).collect();
    format!("@main(x: int, y: int) {{\n{chain}.head{}:\n.done:\n  print x y;\n}}\n", blocks / 4)
}
