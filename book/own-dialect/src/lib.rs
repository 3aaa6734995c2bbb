//! A compiler for the `clock` dialect.

#![forbid(unsafe_code)]

pub mod dialect;
mod lower;

use mountain_goat_bridge::Registry;
use mountain_goat_driver::{Chapter, Stage};

/// What the driver needs to know: the dialects and passes, the stages, and how to run a program.
pub fn compiler() -> Chapter {
    let registry = Registry::new().dialect(dialect::DIALECT).pass::<lower::ConvertClockToArith>();
    let stages = vec![
        Stage::new("clock", "parsed and verified", ""),
        Stage::new("canonical", "folded", "canonicalize"),
        Stage::new("arith", "integer arithmetic", "convert-clock-to-arith"),
        Stage::new("llvm", "the LLVM dialect", "convert-to-llvm"),
    ];
    Chapter::new("own-dialect", "Compile a clock program and run it", registry, stages)
        .running_main()
}
