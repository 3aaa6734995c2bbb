//! Chapter 2: from `mg` ops on tensors to affine loops over buffers.

#![forbid(unsafe_code)]

mod convert;
mod loops;
mod more_ops;
mod sizes;

use mountain_goat_bridge::Registry;
use mountain_goat_driver::{Chapter, Stage};

pub use convert::{ConvertMgToAffine, tensor_to_memref};
pub use loops::{CREATES, is_global, lower};
pub use more_ops::{greater_or_equal, reduction, relu, scalar};
pub use sizes::{Lowering, checked_cast};

// ANCHOR: chapter
/// The stages that this chapter adds.
pub const STAGES: &[Stage] =
    &[Stage::new("affine", "affine loops over buffers", "convert-mg-to-affine")];

/// Chapter 1's, and `--convert-mg-to-affine`.
pub fn registry() -> Registry {
    ch01::registry().pass::<ConvertMgToAffine>()
}

/// The compiler so far.
pub fn chapter() -> Chapter {
    let about = "Lower an mg program to affine loops";
    Chapter::new("ch02", about, registry(), [ch01::STAGES, STAGES].concat())
}
// ANCHOR_END: chapter
