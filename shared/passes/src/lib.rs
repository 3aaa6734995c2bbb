//! Passes that make any program fail safely, free its buffers and compile in linear time, whichever dialect it
//! started from.
//!
//! ```
//! use mountain_goat_bridge::{Registry, parse, print, run_passes};
//! use mountain_goat_passes::AddChecks;
//!
//! let context = Registry::new().pass::<AddChecks>().context();
//! let text = "func.func @f(%a: i32, %b: i32) -> i32 {
//!     %q = arith.divui %a, %b : i32
//!     return %q : i32
//! }";
//! let mut module = parse(&context, "f.mlir", text)?;
//! run_passes(&mut module, "add-checks")?;
//! assert!(print(&module).contains("'arith.divui' op divides by zero"));
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

mod add_checks;
mod donations;
mod fingerprint;
mod free_buffers;
pub mod hardware;
mod hoist_allocas;
mod into_variants;
mod limit_fusion;
mod limit_uses;
mod lower_checks;
mod lower_copies;
mod narrow;
mod outline;
pub mod program;
mod split;
mod split_branches;

use mountain_goat_tensor::DType;

pub use add_checks::AddChecks;
pub use donations::{DONATIONS, donations};
pub use free_buffers::FreeBuffers;
pub use hoist_allocas::HoistAllocas;
pub use into_variants::{AddIntoVariants, into_variant};
pub use limit_fusion::LimitFusion;
pub use limit_uses::LimitUses;
pub use lower_checks::{LowerChecks, located};
pub use lower_copies::LowerCopies;
pub use outline::OutlineLoops;

/// The name of the runtime's function that prints an unranked memref as nested lists, for
/// [`call_c`](mountain_goat_bridge::Builder::call_c). There is one for `f32`, `f64`, `i32`, `i64`, `u8` and `bool`.
pub fn list_printer(element: DType) -> String {
    format!("mg.list_{element}")
}

/// The runtime's function that a profiled program calls before each kernel.
pub const KERNEL_STARTS: &str = "mg_kernel_starts";
/// The one that it calls afterwards, with two C strings and two `i64`: the kernel, its source ops, its
/// operations and its bytes.
pub const KERNEL_ENDS: &str = "mg_kernel_ends";

// For the optimizer, the runtime and the tests.
#[doc(hidden)]
pub use {
    fingerprint::Fingerprint,
    limit_uses::copy as copy_tensor,
    narrow::narrow_signatures,
    outline::{LARGE_PROGRAM, kernel_attributes},
    split::SplitLongFunctions,
    split_branches::split_branching_functions,
};
