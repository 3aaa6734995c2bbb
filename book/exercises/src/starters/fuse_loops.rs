//! Passes to run between the stages `affine` and `scf`.

// TODO: name upstream's passes, with commas between them.
pub const PASSES: &str = "";
