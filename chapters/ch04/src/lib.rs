//! Chapter 4: the LLVM dialect, LLVM IR, and a program that runs.

#![forbid(unsafe_code)]

mod runnable;

use mountain_goat_bridge::{Registry, Result};
use mountain_goat_driver::{Chapter, Compilation, Stage, output};
use mountain_goat_passes::{AddChecks, LowerChecks};
use mountain_goat_runtime::{Jit, OptLevel};

pub use mountain_goat_driver::check_calls;
pub use runnable::check_main;

// ANCHOR: stages
/// The stages that this chapter adds.
pub const STAGES: &[Stage] = &[LLVM, LLVM_IR];

/// Each dialect has its own conversion.
pub const LLVM: Stage = Stage::new(
    "llvm",
    "the LLVM dialect",
    "add-checks,
     lower-checks,
     finalize-memref-to-llvm,
     convert-math-to-llvm,
     convert-arith-to-llvm,
     convert-func-to-llvm,
     convert-cf-to-llvm,
     convert-ub-to-llvm,
     reconcile-unrealized-casts",
);

/// This one runs no pass, but translates the module out of MLIR.
pub const LLVM_IR: Stage = Stage::llvm_ir("llvm-ir", "LLVM IR, before LLVM optimizes it");
// ANCHOR_END: stages

// ANCHOR: run
/// Compiles a program the rest of the way, and runs its `@main`.
pub fn run(mut program: Compilation, level: OptLevel) -> Result {
    check_main(program.module())?;
    check_calls(program.module())?;
    program.finish()?;
    match Jit::new(program.module(), level)?.run_main()?.result {
        Some(number) => output::print(format!("{number}\n")),
        None => Ok(()),
    }
}
// ANCHOR_END: run

/// Chapter 3's, and the passes for run-time checks.
pub fn registry() -> Registry {
    ch03::registry().pass::<AddChecks>().pass::<LowerChecks>()
}

/// The compiler so far.
pub fn chapter() -> Chapter {
    let about = "Compile an mg program and run it";
    let pipeline = [ch01::STAGES, ch02::STAGES, ch03::STAGES, STAGES].concat();
    Chapter::new("ch04", about, registry(), pipeline).running(run)
}
