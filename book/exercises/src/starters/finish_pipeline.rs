//! A pipeline that stops short of the LLVM dialect.

// TODO: add the missing passes, each in its right place.
pub const PASSES: &str = "
    lower-affine,
    finalize-memref-to-llvm,
    convert-arith-to-llvm,
    convert-func-to-llvm";
