//! What a first stage asks of any program, whatever its dialect.

mod calls;

use mountain_goat_bridge::{Function, Op, Result, ensure};

pub use calls::refuse_cycles;

/// Names that lowering declares, and beginnings of such names.
const RESERVED_NAMES: &[&str] =
    &["abort", "fflush", "free", "malloc", "puts", "printMemrefF32", "printMemrefF64"];
const RESERVED_PREFIXES: &[&str] = &["_mlir_", "llvm.", "mg.", "omp_"];

/// Attributes that would change how upstream's passes lower an op, and beginnings of such names.
const STEERING_PREFIXES: &[&str] = &["bufferization.", "dlti.", "llvm.", "passthrough", "target."];

/// A function must have a name that lowering can keep.
pub fn check_name(function: Function) -> Result {
    let symbol = function.symbol();
    ensure!(
        !RESERVED_NAMES.contains(&&*symbol.0)
            && !RESERVED_PREFIXES.iter().any(|prefix| symbol.0.starts_with(prefix)),
        "cannot be named {symbol}: the lowered program needs that name for itself"
    );
    ensure!(
        !symbol.0.is_empty() && !symbol.0.contains(['\0', char::REPLACEMENT_CHARACTER]),
        "needs a name made of printable UTF-8"
    );
    Ok(())
}

/// An op must have no attribute that would change its lowering.
pub fn check_attributes(op: Op) -> Result {
    for (name, value) in op.attributes() {
        let steers = |prefix: &&&str| match name.as_str() {
            "llvm.emit_c_interface" => false,
            "arg_attrs" | "res_attrs" => value.to_string().contains(**prefix),
            _ => name.starts_with(**prefix),
        };
        if let Some(prefix) = STEERING_PREFIXES.iter().find(steers) {
            return Err(op.error(format!(
                "cannot have an attribute `{prefix}*`: it would change the lowering"
            )));
        }
    }
    Ok(())
}
