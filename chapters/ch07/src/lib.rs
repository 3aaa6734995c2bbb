//! Chapter 7: from `mg` to `linalg` on tensors, where loop nests can be fused before any buffer
//! exists.
//!
//! Read `convert` first. `more_ops` has more of the same, and `sizes` has the run-time checks.

#![forbid(unsafe_code)]

mod convert;
mod more_ops;
mod sizes;

use mountain_goat_bridge::Registry;
use mountain_goat_driver::{Chapter, Stage};
use mountain_goat_passes::{LimitFusion, LowerCopies};

pub use convert::ConvertMgToLinalg;

// ANCHOR: chapter
/// The step from `mg` to upstream's dialects.
pub const LINALG: Stage = Stage::new("linalg", "structured ops on tensors", "convert-mg-to-linalg");

/// `limit-fusion` changes only very large programs.
pub const FUSED: Stage = Stage::new(
    "fused",
    "with elementwise ops merged into the ops that use them",
    "limit-fusion, linalg-fuse-elementwise-ops",
);

/// Upstream's ops bring their own models. `mg.print` still has chapter 5's.
pub const BUFFERIZED: Stage = Stage::new(
    "bufferized",
    "structured ops on buffers",
    "limit-uses,
     one-shot-bufferize{
         bufferize-function-boundaries
         function-boundary-type-conversion=identity-layout-map},
     lower-copies",
);

/// Each structured op says what its loops are, so one pass lowers them all.
pub const AFFINE: Stage = Stage::new(
    "affine",
    "affine loops over buffers",
    "convert-linalg-to-affine-loops, expand-strided-metadata",
);

/// Chapter 6's, and `--convert-mg-to-linalg`.
pub fn registry() -> Registry {
    ch06::registry().pass::<ConvertMgToLinalg>().pass::<LimitFusion>().pass::<LowerCopies>()
}

/// The compiler so far.
pub fn chapter() -> Chapter {
    let about = "Compile an mg program through linalg, with fusion, and run it";
    let stages = [LINALG, FUSED, BUFFERIZED, ch06::EXPORTED, ch05::DEALLOCATED, AFFINE];
    let pipeline = [ch01::STAGES, &stages, ch03::STAGES, ch04::STAGES].concat();
    Chapter::new("ch07", about, registry(), pipeline).calling(ch06::choose_entry)
}
// ANCHOR_END: chapter
