//! Passes to run between the stages `affine` and `scf`.

// ANCHOR: solution
pub const PASSES: &str = "func.func(
    affine-loop-fusion,
    affine-scalrep,
    affine-loop-invariant-code-motion,
    affine-parallelize)";
// ANCHOR_END: solution
