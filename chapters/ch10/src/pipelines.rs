//! Two ways from TOSA to machine code.

use mountain_goat_bridge::Registry;
use mountain_goat_driver::{Chapter, Stage};

use crate::entry::choose_entry;
use crate::front::FRONT_END;
use crate::tosa::{
    AddTosaChecks, BlockFolds, CheckProgram, CopyViews, LowerExceptions, MendLowering, WidenHalves,
};

// ANCHOR: stages
/// The stages that both pipelines begin with.
pub const STAGES: &[Stage] = &[
    Stage::new("tosa", "the program in TOSA", "check-tosa-program"),
    Stage::new(
        "checked",
        "with every check of a size before any work",
        "inline{default-pipeline=},
         func.func(tosa-convert-integer-type-to-signless, tosa-infer-shapes),
         add-tosa-checks",
    ),
    Stage::new(
        "linalg",
        "structured ops on tensors",
        "widen-tosa-halves,
         lower-tosa-exceptions,
         block-tosa-folds,
         func.func(
             tosa-to-scf,
             tosa-to-linalg-named,
             tosa-to-linalg,
             tosa-to-arith{include-apply-rescale},
             tosa-to-tensor),
         mend-tosa-lowering,
         resolve-shaped-type-result-dims,
         canonicalize",
    ),
];

/// Upstream's passes, and deallocation. `-O2` and below go this way.
pub const PLAIN: &[Stage] = &[
    ch07::FUSED,
    ch08::BUFFERIZED,
    Stage::new("exported", ch06::EXPORTED.summary, "copy-strided-views, add-into-variants"),
    ch05::DEALLOCATED,
    Stage::new(
        "scf",
        "structured loops",
        "convert-linalg-to-loops, expand-strided-metadata,
         lower-copies, convert-linalg-to-loops,
         lower-affine",
    ),
    ch03::CF,
    Stage::new(
        "llvm",
        "the LLVM dialect",
        "add-checks, lower-checks, convert-math-to-llvm, convert-math-to-libm, convert-to-llvm,
         reconcile-unrealized-casts",
    ),
    ch04::LLVM_IR,
];

/// Chapter 8's, and the passes for TOSA.
pub fn registry() -> Registry {
    ch08::registry()
        .pass::<CheckProgram>()
        .pass::<AddTosaChecks>()
        .pass::<WidenHalves>()
        .pass::<LowerExceptions>()
        .pass::<BlockFolds>()
        .pass::<MendLowering>()
        .pass::<CopyViews>()
}

/// The compiler for TOSA.
pub fn chapter() -> Chapter {
    let about = "Compile a TOSA program, or a built-in Rust function, and run it";
    Chapter::new("ch10", about, registry(), [STAGES, ch08::STAGES].concat())
        .below_o3([STAGES, PLAIN].concat())
        .reading(FRONT_END)
        .calling(choose_entry)
}
// ANCHOR_END: stages
