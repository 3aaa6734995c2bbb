//! Stands in for `cargo run` in this package's tests, which can also run a compiler with bugs.

#![forbid(unsafe_code)]

use std::hint::black_box;

use mountain_goat_bridge::{Dialect, Editor, Pass, Registry, Result};
use mountain_goat_driver::{Chapter, Stage};

fn main() -> std::process::ExitCode {
    // As a build script would.
    match &std::env::args().collect::<Vec<_>>()[1..] {
        [step, file] if step == "dialect" => mountain_goat_build::dialect(file),
        [step, file] if step == "pdll" => mountain_goat_build::pdll(file),
        _ => return snapshots::stand_in_for_cargo(&[("buggy", buggy), ("poly", poly)]),
    }
    std::process::ExitCode::SUCCESS
}

fn poly() -> Chapter {
    let stages =
        vec![Stage::new("parsed", "", ""), Stage::new("priced", "", "func.func(report-cost)")];
    Chapter::new("poly", "Has every feature", poly::registry(), stages)
}

fn buggy() -> Chapter {
    let registry = Registry::new().dialect(mountain_goat_tests::DIALECT).pass::<Overflow>();
    let registry =
        registry.pass::<mountain_goat_tests::Rewrite>().pass::<mountain_goat_tests::Analyze>();
    Chapter::new("buggy", "Has bugs", registry, vec![Stage::new("folded", "", "canonicalize")])
}

/// Safe Rust's way to a segmentation fault.
struct Overflow;

impl Pass for Overflow {
    const NAME: &str = "overflow-the-stack";
    const DESCRIPTION: &str = "Crash";
    const CREATES: &[Dialect] = &[];

    fn run(_: &mut Editor) -> Result {
        fn descend(ballast: &[u8]) -> u8 {
            if ballast.is_empty() { 0 } else { black_box(descend(black_box(&[1; 4096]))) }
        }
        descend(&[1]);
        Ok(())
    }
}
