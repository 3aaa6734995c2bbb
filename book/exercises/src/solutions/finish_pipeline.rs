//! A pipeline that leaves nothing but the LLVM dialect.

// ANCHOR: solution
pub const PASSES: &str = "
    expand-strided-metadata,
    lower-affine,
    convert-scf-to-cf,
    finalize-memref-to-llvm,
    convert-math-to-llvm,
    convert-arith-to-llvm,
    convert-func-to-llvm,
    convert-cf-to-llvm,
    reconcile-unrealized-casts";
// ANCHOR_END: solution
