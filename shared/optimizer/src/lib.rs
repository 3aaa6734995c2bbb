//! The optimizer: from `linalg` on tensors to fast code for a CPU, whichever front end made it.
//!
//! It is a row of small passes, which [`STAGES`] lists. What one of them decides it writes into the
//! IR, in the ops and attributes of the `plan` dialect, and later ones obey. An op for which there is
//! no kernel stays as it is, with a remark that says why, and becomes plain loops.
//!
//! | folder | holds |
//! |---|---|
//! | `passes` | A module for each pass. |
//! | `plan` | The dialect's ops as Rust values, and its verifiers. |
//! | `analysis` | What passes ask about sizes, strides, symbols, loops and upstream's ops. |
//! | `emit` | The code of a kernel. |
//! | `signature.rs` | What the function of a kernel takes. |
//! | `cost.rs` | The numbers that choices depend on. |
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
//! run_passes(&mut module, "form-kernels, choose-layouts, apply-layouts, choose-tiles")?;
//! assert!(print(&module).contains("tile <rows = "));
//! run_passes(&mut module, "choose-blocks, emit-kernels")?;
//! assert!(print(&module).contains("vector.fma"));
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

#[allow(missing_docs)]
mod analysis;
mod border;
mod compose;
mod cost;
#[allow(missing_docs)]
mod emit;
mod legacy;
#[allow(missing_docs)]
mod machine;
mod passes;
#[allow(missing_docs)]
mod plan;
#[allow(missing_docs)]
mod program;
mod resources;
#[allow(missing_docs)]
mod signature;
mod stages;
mod weights;

use mountain_goat_bridge::Registry;
use mountain_goat_passes::{
    AddChecks, AddIntoVariants, FreeBuffers, HoistAllocas, LimitUses, LowerChecks, LowerCopies,
    OutlineLoops,
};

#[doc(hidden)]
pub use legacy::{GenerateKernels, KERNELS};
pub use passes::admit::{CheckProgram, check_program, check_program_with_halves};
pub use passes::arena::PlanBuffers;
pub use passes::fuse::FuseNests;
pub use passes::math::ApproximateMath;
pub use plan::{DIALECT, REFERENCE};
pub use stages::*;

/// What chapter 16 needs to write kernels for another kind of machine. These are the optimizer's own
/// insides, and may change from one release to the next.
#[doc(hidden)]
pub mod back_end {
    pub use crate::analysis::extent::Extent;
    pub use crate::emit::{Code, Int, IntoInt};
    pub use crate::machine::HALVES;
    pub use crate::passes::emit::{kernels, replace_with_calls};
    pub use crate::plan::{
        Combiner, InputId, LoopId, Multiplier, PerInput, PerLoop, Role, View, bytes_of,
    };
    pub use crate::program::Program;
    pub use crate::signature::{Origin, Signature, Task};
}

/// Adds the `plan` dialect, and every pass of [`STAGES`] and [`CHECKED`].
pub fn register(registry: Registry) -> Registry {
    use passes::*;

    registry
        .dialect(DIALECT)
        .bufferizable::<plan::CallModel>()
        .bufferizable::<plan::ContiguousModel>()
        .pass::<CheckProgram>()
        .pass::<bounds::AddBoundsChecks>()
        .pass::<inline::InlineCalls>()
        .pass::<dims::ResolveDims>()
        .pass::<FuseNests>()
        .pass::<form::FormKernels>()
        .pass::<views::FoldViews>()
        .pass::<join::JoinKernels>()
        .pass::<layouts::ChooseLayouts>()
        .pass::<strides::ApplyLayouts>()
        .pass::<scale::FoldScales>()
        .pass::<merge::MergeLoops>()
        .pass::<rows::GroupRows>()
        .pass::<in_place::UpdateInPlace>()
        .pass::<tiles::ChooseTiles>()
        .pass::<pack::PackConstants>()
        .pass::<blocks::ChooseBlocks>()
        .pass::<threads::ChooseThreads>()
        .pass::<timers::AddTimers>()
        .pass::<winograd::UseWinograd>()
        .pass::<attention::FuseAttention>()
        .pass::<copies::RemoveCopies>()
        .pass::<lookups::FormLookups>()
        .pass::<widen::WidenInRegisters>()
        .pass::<pairs::PairIntegers>()
        .pass::<constants::JoinConstants>()
        .pass::<versions::VersionThinNests>()
        .pass::<peel::PeelWindows>()
        .pass::<transpose::TransposeWeights>()
        .pass::<emit::EmitKernels>()
        .pass::<GenerateKernels>()
        .pass::<LimitUses>()
        .pass::<chains::LimitChains>()
        .pass::<paths::LimitPaths>()
        .pass::<symbols::SortSymbols>()
        .pass::<borrow::BorrowArguments>()
        .pass::<AddIntoVariants>()
        .pass::<FreeBuffers>()
        .pass::<hoist::HoistTemporaries>()
        .pass::<PlanBuffers>()
        .pass::<reshapes::LowerExpansions>()
        .pass::<LowerCopies>()
        .pass::<ApproximateMath>()
        .pass::<OutlineLoops>()
        .pass::<AddChecks>()
        .pass::<LowerChecks>()
        .pass::<HoistAllocas>()
}
