//! Chapter 8: tiles, packing, vectors and threads.
//!
//! The work is done in `shared/optimizer`, and the ladder that leads up to it is in `schedules/`.

#![forbid(unsafe_code)]

mod gate;

use mountain_goat_bridge::Registry;
use mountain_goat_driver::{Chapter, Stage};
use mountain_goat_optimizer as optimizer;

pub use optimizer::{BUFFERIZED, STAGES};

// ANCHOR: chapter
/// Chapter 1's stages and chapter 7's first, for programs that may have upstream's ops beside `mg`.
const FRONT: &[Stage] = &[
    Stage::new(
        "mg",
        "parsed and verified",
        "check-mixed-program, convert-elementwise-to-linalg, add-bounds-checks{casts=false}",
    ),
    Stage::new("canonical", "folded and simplified", "canonicalize-mg"),
    ch07::LINALG,
];

/// Chapter 7's, and the optimizer's.
pub fn registry() -> Registry {
    optimizer::register(ch07::registry()).pass::<gate::CheckProgram>().pass::<gate::Canonicalize>()
}

/// The compiler so far.
pub fn chapter() -> Chapter {
    let about =
        "Compile an mg or linalg program to tiled, vectorized and threaded code, and run it";
    Chapter::new("ch08", about, registry(), [FRONT, STAGES].concat()).calling(ch06::choose_entry)
}
// ANCHOR_END: chapter
