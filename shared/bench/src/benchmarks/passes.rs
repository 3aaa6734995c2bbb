//! Chapter 13: the instructions that each stage saves, the executables, and the time to optimize.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use indoc::formatdoc;

use super::Benchmark;
use super::bril::{PROGRAMS, corpus, long_function, program, provenance};
use crate::chart;
use crate::race::{Contender, race};
use crate::report::{Table, ratio, time};
use crate::workbench::{Workbench, output};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "passes", about: "what chapter 13's passes save, and what they cost", run };

const ROUNDS: usize = 11;
const COMPILE_ROUNDS: usize = 3;

fn run(bench: &Workbench) -> Result<String> {
    let [ch11, ch13] = bench.chapters(["ch11", "ch13"])?;
    let counts = match corpus() {
        Some(folder) => counts(bench, &ch11, &ch13, &folder)?,
        None => "To count instructions needs Bril's own benchmarks, in `MG_CORPUS`.\n".to_owned(),
    };
    Ok([counts, executables(bench, &ch11, &ch13)?, growth(bench, &ch13)?].join("\n"))
}

fn counts(bench: &Workbench, ch11: &Path, ch13: &Path, corpus: &Path) -> Result<String> {
    let listed = output(Command::new(ch13).arg("--list-stages"))?;
    let names = listed.lines().filter_map(|line| line.split(' ').next());
    let stages: Vec<_> = names.skip(1).take_while(|&name| name != "counted").collect();
    let mut ratios = vec![Vec::new(); stages.len()];
    for file in programs(corpus)? {
        let text = fs::read_to_string(&file)?;
        let arguments =
            text.lines().find_map(|line| line.split_once("ARGS:")).map_or("", |it| it.1);
        let (printed, before) = profile(ch11, &file, arguments)?;
        for (stage, ratios) in stages.iter().zip(&mut ratios) {
            let ir = bench.path("stage.mlir");
            output(Command::new(ch13).arg(&file).args(["-p", "--emit", stage, "-o"]).arg(&ir))?;
            let counted =
                output(Command::new(ch13).args(["opt", "--count-instructions"]).arg(&ir))?;
            let (same, after) = profile(ch11, &bench.write("counted.mlir", &counted)?, arguments)?;
            ensure!(same == printed, "{} prints something else at `{stage}`", file.display());
            ratios.push(after / before);
        }
    }

    let mut table = Table::new(&["stage"], &["geometric mean", "least", "greatest"]);
    let mut bars = Vec::new();
    for (stage, ratios) in stages.iter().zip(&mut ratios) {
        ratios.sort_by(f64::total_cmp);
        let mean = (ratios.iter().map(|it| it.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let [mean_text, least, greatest] =
            [mean, ratios[0], ratios[ratios.len() - 1]].map(|it| format!("{it:.3}"));
        table.row(&[&format!("`{stage}`"), &mean_text, &least, &greatest]);
        bars.push((*stage, 100.0 * mean));
    }
    let title =
        "Instructions executed after each stage, out of 100 in the source. Shorter is better.";
    let marks = [("as written", 100.0), ("after all", bars[bars.len() - 1].1)];
    bench.publish("src/diagrams/passes.svg", &chart::bars(title, &bars, marks))?;
    Ok(formatdoc! {"
        {table}
        The instructions that each of {} of Bril's own benchmarks executes, if it is taken out of SSA form
        at that stage, over those that it executes as written.
    ", ratios[0].len()})
}

fn programs(corpus: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for folder in ["core", "float", "mem", "mixed"] {
        for entry in fs::read_dir(corpus.join(folder))? {
            files.extend(
                Some(entry?.path()).filter(|it| it.extension().is_some_and(|it| it == "bril")),
            );
        }
    }
    Ok(files)
}

/// What a program prints, and how many instructions it executes. MLIR has its counts already.
fn profile(ch11: &Path, file: &Path, arguments: &str) -> Result<(Vec<u8>, f64)> {
    let flag = file.extension().is_some_and(|it| it == "bril").then_some("-p");
    let ran = Command::new(ch11)
        .arg(file)
        .arg("-O0")
        .args(flag)
        .args(arguments.split_whitespace())
        .output()?;
    let said = String::from_utf8_lossy(&ran.stderr);
    let count = said.strip_prefix("total_dyn_inst: ").with_context(|| said.to_string())?;
    Ok((ran.stdout, count.trim().parse()?))
}

fn executables(bench: &Workbench, ch11: &Path, ch13: &Path) -> Result<String> {
    let figures = ["`ch11`", "`ch13`", "ratio", "checks dropped", "checks kept"];
    let mut table = Table::new(&["program"], &figures);
    for (name, folder, arguments) in PROGRAMS {
        let file = program(name, folder);
        let compile = |label: &str, compiler: &Path| -> Result<_> {
            output(
                Command::new(compiler)
                    .arg(&file)
                    .args(["--emit", "exe", "-o"])
                    .arg(bench.path(label)),
            )?;
            Ok(Contender::new(label, bench.path(label)).args(arguments.split(' ')))
        };
        let [plain, optimized] =
            race(name, [compile("plain", ch11)?, compile("optimized", ch13)?], ROUNDS)?
                .map(|it| it.seconds);
        let said =
            Command::new(ch13).arg(&file).args(["--emit", "decided", "--remarks"]).output()?.stderr;
        let [dropped, kept] = ["needs no check", "keeps its check"]
            .map(|remark| String::from_utf8_lossy(&said).matches(remark).count().to_string());
        let [before, after] = [&plain, &optimized].map(|it| time(it.median()));
        table.row(&[name, &before, &after, &ratio(&optimized, &plain), &dropped, &kept]);
    }
    Ok(formatdoc! {"
        {table}
        Wall-clock time of a checked executable: the median of {ROUNDS} runs, taken in turn after a warm-up.
        A ratio is to the time of `ch11`'s. The checks are those of `div` and `int2char`, counted by their
        places in the source. The programs are {}.
    ", provenance()})
}

fn growth(bench: &Workbench, ch13: &Path) -> Result<String> {
    let on = |blocks: usize| -> Result<_> {
        let file = bench.write(&format!("{blocks}.bril"), &long_function(blocks))?;
        Ok(Contender::new("ch13", ch13).args(["--emit", "json"]).on(&file))
    };
    let [few, many] =
        race("optimize", [on(1_000)?, on(10_000)?], COMPILE_ROUNDS)?.map(|it| it.seconds);
    let mut table = Table::new(&["command"], &["1,000 blocks", "10,000 blocks", "ratio"]);
    table.row(&["`--emit json`", &time(few.median()), &time(many.median()), &ratio(&many, &few)]);
    Ok(formatdoc! {"
        {table}
        Wall-clock time from Bril text through every pass to JSON, for one function that is a chain of
        loops: the median of {COMPILE_ROUNDS} runs.
    "})
}
