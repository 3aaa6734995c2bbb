//! What a first stage asks of any program, whatever its dialect.

mod calls;

use mountain_goat_bridge::{Dense, Function, Op, Result, ShapedType, Symbol, Type, bail, ensure};
use mountain_goat_tensor::shape::{MAX_RANK, is_too_large};

pub use calls::refuse_recursion;

/// The most elements in an `arith.constant`, which stores each one even if they are all the same.
const MAX_ARITH_ELEMENTS: usize = 1 << 24;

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
    refuse_recursion(module, "which can never end: a program has no branches")
}

/// A tensor must have neither too many axes nor too many elements.
pub fn check_sizes(tensor: ShapedType) -> Result {
    ensure!(tensor.rank() <= MAX_RANK, "uses rank {}, but the limit is {MAX_RANK}", tensor.rank());
    ensure!(
        !is_too_large(&tensor.sizes()),
        "uses {tensor}, which is too large to allocate: its size in bytes overflows"
    );
    Ok(())
}

/// An `arith.constant` of a tensor must list its elements, and have few enough for a binary.
pub fn check_tensor_constant(op: Op) -> Result {
    let Some(elements) = op.attribute::<Dense>("value") else {
        bail!("needs its elements written as `dense<...>`");
    };
    ensure!(
        elements.bytes().is_some()
            || elements.shape().element_count().is_some_and(|count| count <= MAX_ARITH_ELEMENTS),
        "has more than {MAX_ARITH_ELEMENTS} elements; use mg.constant"
    );
    Ok(())
}

/// A function must have a name that lowering can keep.
pub fn check_name(function: Function) -> Result {
    check_symbol(&function.symbol().0)
}

/// [`check_name`], for a function of any dialect.
pub fn check_symbol(name: &str) -> Result {
    let symbol = Symbol(name.to_owned());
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
    check_attributes_but(op, &[])
}

/// [`check_attributes`], with some exceptions.
pub fn check_attributes_but(op: Op, allowed: &[&str]) -> Result {
    for (name, value) in op.attributes() {
        let steers = |prefix: &&&str| match name.as_str() {
            name if allowed.contains(&name) => false,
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
