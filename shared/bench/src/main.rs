//! Runs the benchmarks, and writes each one's report to `book/benchmarks/<name>.md`.
//!
//! Nothing under `shared/` depends on a chapter, so this builds the chapters' binaries and starts
//! them as a reader would. To add a benchmark, see [`benchmarks::ALL`].

#![forbid(unsafe_code)]

mod affinity;
mod benchmarks;
mod chart;
mod kernel;
mod machine;
mod peer;
mod race;
mod report;
mod turns;
mod workbench;

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clap::builder::{PossibleValue, PossibleValuesParser};

use benchmarks::Benchmark;
use workbench::Workbench;

/// Run the benchmarks, and write their tables for the book
#[derive(Parser)]
struct Flags {
    /// The benchmarks to run; all of them by default
    #[arg(value_name = "NAME", value_parser = names())]
    names: Vec<String>,
    /// Measure the chapters' debug builds
    #[arg(long)]
    debug: bool,
    /// Print the tables, and leave the book's as they are
    #[arg(long)]
    no_write: bool,
}

fn names() -> PossibleValuesParser {
    benchmarks::ALL.iter().map(|it| PossibleValue::new(it.name).help(it.about)).into()
}

fn main() -> Result<()> {
    let flags = Flags::parse();
    let is_chosen = |name: &str| flags.names.is_empty() || flags.names.iter().any(|it| it == name);
    match Vec::from_iter(benchmarks::ALL.iter().filter(|it| is_chosen(it.name)))[..] {
        [only] => run(only, &flags),
        ref several => several.iter().try_for_each(|it| run_apart(it, &flags)),
    }
}

fn run(benchmark: &Benchmark, flags: &Flags) -> Result<()> {
    let (bench, name) = (Workbench::new(flags.debug, !flags.no_write)?, benchmark.name);
    eprintln!("==> {name}: {}", benchmark.about);
    let tables = (benchmark.run)(&bench).with_context(|| format!("in benchmark `{name}`"))?;
    if tables.is_empty() {
        return Ok(());
    }
    let report = format!("{tables}\n{}\n", machine::footnote(&bench, name)?);
    println!("{report}");
    bench.publish(&format!("benchmarks/{name}.md"), &report)
}

/// A child's peak memory starts from its parent's. So no benchmark may follow another in one process.
fn run_apart(benchmark: &Benchmark, flags: &Flags) -> Result<()> {
    let mut command = Command::new(env::current_exe()?);
    command.arg(benchmark.name);
    command.args(flags.debug.then_some("--debug")).args(flags.no_write.then_some("--no-write"));
    ensure!(command.status()?.success(), "the benchmark `{}` has failed", benchmark.name);
    Ok(())
}
