//! Chapter 5: a second way from tensors to buffers, through upstream's One-Shot Bufferize, and a
//! program that frees what it allocates.

#![forbid(unsafe_code)]

mod casts;
mod model;

use mountain_goat_bridge::Registry;
use mountain_goat_driver::{Chapter, Stage};
use mountain_goat_passes::LimitUses;

pub use casts::CheckCasts;
pub use model::MgModel;
pub use mountain_goat_passes::FreeBuffers;

// ANCHOR: chapter
/// The stages that take the place of chapter 2's.
pub const STAGES: &[Stage] = &[BUFFERIZED, DEALLOCATED];

/// Tensors become buffers. `limit-uses` changes only very large programs.
pub const BUFFERIZED: Stage = Stage::new(
    "bufferized",
    "buffers chosen by One-Shot Bufferize",
    "limit-uses,
     one-shot-bufferize{
         bufferize-function-boundaries
         function-boundary-type-conversion=identity-layout-map},
     check-casts",
);

/// One-Shot Bufferize allocates, but frees nothing.
pub const DEALLOCATED: Stage =
    Stage::new("deallocated", "each buffer freed after its last use", "free-buffers");

/// Chapter 4's, and what One-Shot Bufferize needs to know of `mg`.
pub fn registry() -> Registry {
    ch04::registry()
        .bufferizable::<MgModel>()
        .pass::<LimitUses>()
        .pass::<CheckCasts>()
        .pass::<FreeBuffers>()
}

/// The compiler so far.
pub fn chapter() -> Chapter {
    let about = "Compile an mg program through One-Shot Bufferize and run it";
    let pipeline = [ch01::STAGES, STAGES, ch03::STAGES, ch04::STAGES].concat();
    Chapter::new("ch05", about, registry(), pipeline).running(ch04::run)
}
// ANCHOR_END: chapter
