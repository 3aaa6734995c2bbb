//! Chapter 8: tiles, packing, vectors and threads.
//!
//! The work is done in `shared/optimizer`, and the ladder that leads up to it is in `schedules/`.

#![forbid(unsafe_code)]

use mountain_goat_bridge::Registry;
use mountain_goat_driver::{Chapter, Stage};
use mountain_goat_optimizer as optimizer;

// ANCHOR: chapter
/// Chapter 7's, and then a clean-up: a loop that a schedule made need no longer yield its tensor.
pub const BUFFERIZED: Stage = Stage::new(
    "bufferized",
    "with no tensor left",
    "limit-uses,
     eliminate-empty-tensors,
     one-shot-bufferize{
         bufferize-function-boundaries
         function-boundary-type-conversion=identity-layout-map},
     canonicalize, cse, canonicalize",
);

/// From `linalg` on tensors to LLVM IR. Later chapters put their own front ends before these.
pub const STAGES: &[Stage] = &[
    optimizer::SCHEDULED,
    optimizer::FUSED,
    optimizer::KERNELS,
    BUFFERIZED,
    ch06::EXPORTED,
    ch05::DEALLOCATED,
    optimizer::PLANNED,
    optimizer::SCF,
    ch03::CF,
    optimizer::LLVM,
    ch04::LLVM_IR,
];

/// Chapter 7's, and the optimizer's passes.
pub fn registry() -> Registry {
    optimizer::register(ch07::registry())
}

/// The compiler so far.
pub fn chapter() -> Chapter {
    let about = "Compile an mg program to tiled, vectorized and threaded code, and run it";
    let pipeline = [ch01::STAGES, &[ch07::LINALG], STAGES].concat();
    Chapter::new("ch08", about, registry(), pipeline).calling(ch06::choose_entry)
}
// ANCHOR_END: chapter
