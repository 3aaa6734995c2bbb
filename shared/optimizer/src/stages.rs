//! The whole way from `linalg` on tensors to LLVM IR.

use mountain_goat_bridge::Stage;

// ANCHOR: stages
/// The stages that follow a front end's own. Their first pass sees `linalg` on tensors.
pub const STAGES: &[Stage] = &[
    SCHEDULED,
    step(
        "inlined",
        "with the bodies of functions in the place of calls",
        "inline-calls, resolve-dims",
    ),
    FUSED,
    FORMED,
    step(
        "rewritten",
        "with quicker ways to attend, convolve and multiply",
        "fuse-attention, use-winograd, peel-windows, pair-integers, widen-in-registers",
    ),
    step("laid-out", "with an order of axes chosen for each result", "choose-layouts"),
    step("strided", "nests that read storage by strides", "apply-layouts"),
    step("placed", "with results written where they are wanted", "remove-copies"),
    step(
        "merged",
        "with fewer loops, and chains over rows",
        "fold-scales, merge-loops, group-rows",
    ),
    step("in-place", "with one destination for all rounds of a loop", "update-in-place"),
    step("tiled", "with vectors and tiles chosen", "version-thin-nests, choose-tiles"),
    step("packed", "with constant factors cut into panels", "pack-constants"),
    step("blocked", "with blocks and threads chosen", "choose-blocks, choose-threads"),
    step(
        "kernels",
        "calls to tiled and vectorized functions",
        "add-timers, emit-kernels, borrow-arguments, cse",
    ),
    BUFFERIZED,
    EXPORTED,
    DEALLOCATED,
    PLANNED,
    SCF,
    CF,
    LLVM,
    LLVM_IR,
];
// ANCHOR_END: stages

/// A first stage for a front end that cannot vouch for its programs, or that reads them from a user.
pub const CHECKED: Stage = Stage::new(
    "checked",
    "verified, and with checks of sizes and subscripts",
    "check-linalg-program, convert-elementwise-to-linalg, add-bounds-checks",
);

/// Where a schedule runs, if there is one. The stages up to `kernels` then change nothing, unless it
/// asks for them.
pub const SCHEDULED: Stage =
    Stage::schedule("scheduled", "with the target's numbers, and after any --schedule");

/// Elementwise ops merge, and are still `linalg`.
pub const FUSED: Stage =
    step("fused", "with elementwise ops merged into the ops that use them", "fuse-nests");

/// The last stage that knows nothing of memory or of a CPU.
pub const FORMED: Stage = step(
    "formed",
    "kernels on tensors",
    "form-lookups, form-kernels, fold-views, join-constants, join-kernels",
);

/// After One-Shot Bufferize comes a clean-up: a loop need no longer yield a buffer that it was given.
pub const BUFFERIZED: Stage = Stage::new(
    "bufferized",
    "with no tensor left",
    "limit-uses, limit-chains, limit-paths,
     eliminate-empty-tensors,
     one-shot-bufferize{
         allow-return-allocs-from-loops
         bufferize-function-boundaries
         function-boundary-type-conversion=identity-layout-map},
     sort-symbols, canonicalize, cse, canonicalize",
);

/// Chapter 6's stage.
pub const EXPORTED: Stage = Stage::new(
    "exported",
    "with a variant of the entry that fills its caller's buffers",
    "add-into-variants",
);

/// Chapter 5's stage.
pub const DEALLOCATED: Stage =
    Stage::new("deallocated", "each buffer freed after its last use", "free-buffers");

/// It comes after deallocation, which says how long each buffer lives.
pub const PLANNED: Stage =
    step("planned", "with temporaries in one allocation", "hoist-temporaries, plan-buffers");

/// Lowers what a schedule has made, and the ops that got no kernel. Which copies are of strided
/// buffers is known only once the views are expanded.
pub const SCF: Stage = Stage::new(
    "scf",
    "loops, and vectors that fit the machine",
    "convert-linalg-to-loops,
     func.func(lower-vector-multi-reduction, lower-vector-mask),
     convert-vector-to-scf{full-unroll},
     lower-expansions, expand-strided-metadata,
     lower-copies, convert-linalg-to-loops,
     lower-affine,
     approximate-math,
     cse",
);

/// Chapter 3's stage.
pub const CF: Stage = Stage::new("cf", "blocks and branches", "outline-loops, convert-scf-to-cf");

/// Chapter 4's stage, for vectors, threads and all of `math` too.
pub const LLVM: Stage = Stage::new(
    "llvm",
    "the LLVM dialect",
    "add-checks,
     lower-checks,
     convert-math-to-llvm,
     convert-math-to-libm,
     convert-vector-to-llvm{vector-contract-lowering=outerproduct},
     finalize-memref-to-llvm,
     convert-index-to-llvm,
     convert-arith-to-llvm,
     convert-func-to-llvm,
     convert-cf-to-llvm,
     convert-ub-to-llvm,
     reconcile-unrealized-casts,
     hoist-allocas",
);

/// Chapter 4's last stage.
pub const LLVM_IR: Stage = Stage::llvm_ir("llvm-ir", "LLVM IR, before LLVM optimizes it");

/// A stage that says what it has done to each op, for `--remarks`.
const fn step(name: &'static str, summary: &'static str, passes: &'static str) -> Stage {
    Stage::new(name, summary, passes).quiet()
}
