//! The optimizer for `linalg` on tensors, whichever front end made it.
//!
//! | stage | pass | in |
//! |---|---|---|
//! | [`FUSED`] | [`FuseNests`] merges elementwise ops into their users | `fuse` |
//! | [`KERNELS`] | [`GenerateKernels`] chooses layouts and tiles, and writes vector code | `plan`, `kernel`, `launch` |
//! | [`PLANNED`] | [`PlanBuffers`] lets temporaries share memory | `arena` |
//! | [`SCF`] | [`ApproximateMath`] turns `exp`, `tanh` and `erf` into polynomials | `math` |
//!
//! An op that it cannot read stays as it is, and becomes plain loops later.
//!
//! ```
//! use mountain_goat_bridge::{Registry, parse, print, run_passes};
//! use mountain_goat_optimizer as optimizer;
//!
//! let context = optimizer::register(Registry::new()).context();
//! let text = "func.func @f(%a: tensor<8x8xf32>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
//!     %d = linalg.matmul ins(%a, %a : tensor<8x8xf32>, tensor<8x8xf32>)
//!                        outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
//!     return %d : tensor<8x8xf32>
//! }";
//! let mut module = parse(&context, "f.mlir", text)?;
//! run_passes(&mut module, optimizer::FUSED.passes)?;
//! run_passes(&mut module, optimizer::KERNELS.passes)?;
//! assert!(print(&module).contains("vector.fma"));
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

mod arena;
mod body;
mod combiner;
mod extent;
mod fuse;
mod generic;
mod kernel;
mod launch;
mod machine;
mod math;
mod nest;
mod origin;
mod plan;
mod threads;
mod view;

use mountain_goat_bridge::{Registry, Stage};

pub use arena::PlanBuffers;
pub use fuse::FuseNests;
pub use launch::GenerateKernels;
pub use math::ApproximateMath;

/// Where a schedule runs, if there is one. The next two stages then change nothing.
pub const SCHEDULED: Stage =
    Stage::schedule("scheduled", "with the target's numbers, and after any --schedule");

/// Every structured op becomes a `linalg.generic`, and elementwise ones merge.
pub const FUSED: Stage = Stage::new(
    "fused",
    "with elementwise ops merged into the ops that use them",
    "linalg-generalize-named-ops, fuse-nests",
);

/// The step that makes the code fast.
pub const KERNELS: Stage =
    Stage::new("kernels", "calls to tiled and vectorized functions", "generate-kernels, cse");

/// It comes after deallocation, which says how long each buffer lives.
pub const PLANNED: Stage =
    Stage::new("planned", "with temporaries in one allocation", "plan-buffers");

/// Lowers what a schedule has made, and the ops that got no kernel. Which copies are of strided
/// buffers is known only once the views are expanded.
pub const SCF: Stage = Stage::new(
    "scf",
    "loops, and vectors that fit the machine",
    "convert-linalg-to-loops,
     func.func(lower-vector-multi-reduction, lower-vector-mask),
     convert-vector-to-scf{full-unroll},
     expand-strided-metadata,
     lower-copies, convert-linalg-to-loops,
     lower-affine,
     approximate-math,
     cse",
);

/// Chapter 4's stage, for vectors and threads too.
pub const LLVM: Stage = Stage::new(
    "llvm",
    "the LLVM dialect",
    "add-checks,
     lower-checks,
     convert-vector-to-llvm{vector-contract-lowering=outerproduct},
     finalize-memref-to-llvm,
     convert-math-to-llvm,
     convert-index-to-llvm,
     convert-arith-to-llvm,
     convert-func-to-llvm,
     convert-cf-to-llvm,
     convert-ub-to-llvm,
     reconcile-unrealized-casts",
);

/// Adds the optimizer's passes.
pub fn register(registry: Registry) -> Registry {
    registry
        .pass::<FuseNests>()
        .pass::<GenerateKernels>()
        .pass::<PlanBuffers>()
        .pass::<ApproximateMath>()
}
