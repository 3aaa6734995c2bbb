//! What a first stage asks of any program, whatever its dialect.

mod calls;

use mountain_goat_bridge::{Function, Op, Result, Type, ensure};

use calls::refuse_cycles;

/// Names that lowering declares, and beginnings of such names.
const RESERVED_NAMES: &[&str] =
    &["abort", "fflush", "free", "malloc", "puts", "printMemrefF32", "printMemrefF64"];
const RESERVED_PREFIXES: &[&str] = &["_mlir_", "llvm.", "mg.", "omp_"];

/// Attributes that would change how upstream's passes lower an op, and beginnings of such names.
const STEERING_PREFIXES: &[&str] = &["bufferization.", "dlti.", "llvm.", "passthrough", "target."];

/// A module must hold only functions without branches or recursion. The dialect says which types
/// they may take and return, and which ops they may hold.
pub fn check_functions(
    module: Op,
    check_type: fn(Type) -> Result,
    check_op: fn(Op) -> Result,
) -> Result {
    check_attributes(module)?;
    for op in module.children() {
        let Some(function) = op.view::<Function>() else {
            return Err(op.error("cannot be lowered: a program holds only `func.func` ops"));
        };
        let types = [function.argument_types(), function.result_types()].concat();
        check_name(function)
            .and_then(|()| types.into_iter().try_for_each(check_type))
            .map_err(|error| op.error(error.message))?;
        check_attributes(op)?;
        for op in op.children() {
            check_attributes(op)?;
            check_op(op).map_err(|error| op.error(error.message))?;
        }
        if op.blocks().len() > 1 {
            return Err(op.error("has more than one block, but a program has no branches"));
        }
    }
    refuse_cycles(module)
}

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
