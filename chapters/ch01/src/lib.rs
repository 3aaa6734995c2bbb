//! Chapter 1: parse, verify and canonicalize. The dialect itself is in `shared/dialect`.

#![forbid(unsafe_code)]

use mountain_goat_bridge::Registry;
use mountain_goat_driver::{Chapter, Stage};

// ANCHOR: chapter
/// The stages that this chapter adds.
pub const STAGES: &[Stage] = &[
    Stage::new("mg", "parsed and verified", "check-mg-program"),
    Stage::new("canonical", "folded and simplified", "canonicalize"),
];

/// Upstream's dialects and passes, and `mg`.
pub fn registry() -> Registry {
    Registry::new().dialect(mg::DIALECT).pass::<mg::CheckProgram>()
}

/// The compiler so far.
pub fn chapter() -> Chapter {
    let about = "Parse, verify and canonicalize an mg program";
    Chapter::new("ch01", about, registry(), STAGES.to_vec())
}
// ANCHOR_END: chapter
