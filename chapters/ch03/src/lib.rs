//! Chapter 3: from affine loops to `scf`, and from there to a control-flow graph.
//!
//! The program holds only upstream's ops by now, so upstream's passes do the lowering.

#![forbid(unsafe_code)]

use mountain_goat_bridge::Registry;
use mountain_goat_driver::{Chapter, Stage};
use mountain_goat_passes::OutlineLoops;

// ANCHOR: chapter
/// The stages that this chapter adds.
pub const STAGES: &[Stage] = &[SCF, CF];

/// Affine maps become arithmetic.
pub const SCF: Stage = Stage::new("scf", "structured loops with computed bounds", "lower-affine");

/// Loops become branches. `outline-loops` changes only very large programs.
pub const CF: Stage = Stage::new("cf", "blocks and branches", "outline-loops, convert-scf-to-cf");

/// Chapter 2's, and `--outline-loops`.
pub fn registry() -> Registry {
    ch02::registry().pass::<OutlineLoops>()
}

/// The compiler so far.
pub fn chapter() -> Chapter {
    let about = "Lower an mg program to a control-flow graph";
    Chapter::new("ch03", about, registry(), [ch01::STAGES, ch02::STAGES, STAGES].concat())
}
// ANCHOR_END: chapter
