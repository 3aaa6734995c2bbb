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

use anyhow::{Context, Result};
use clap::Parser;
use clap::builder::{PossibleValue, PossibleValuesParser};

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
    let bench = Workbench::new(flags.debug, !flags.no_write)?;
    let is_chosen = |name: &str| flags.names.is_empty() || flags.names.iter().any(|it| it == name);
    for benchmark in benchmarks::ALL.iter().filter(|it| is_chosen(it.name)) {
        let name = benchmark.name;
        eprintln!("==> {name}: {}", benchmark.about);
        let tables = (benchmark.run)(&bench).with_context(|| format!("in benchmark `{name}`"))?;
        if tables.is_empty() {
            continue;
        }
        let report = format!("{tables}\n{}\n", machine::footnote(&bench, name)?);
        println!("{report}");
        bench.publish(&format!("benchmarks/{name}.md"), &report)?;
    }
    Ok(())
}
