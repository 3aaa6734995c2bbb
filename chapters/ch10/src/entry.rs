//! The types of an entry. TOSA's integers are signed.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Function, Op, Result, Value};
use mountain_goat_driver::Compilation;
use mountain_goat_runtime::find_prototype;
use mountain_goat_tensor::{DType, Kind, Prototype};

/// Chapter 6's `choose_entry`, for all of TOSA's element types.
pub fn choose_entry(program: &mut Compilation, name: &str) -> Result<Prototype> {
    let mut prototype = find_prototype(program.module(), name)?;
    let function = Function::find(Op::root(program.module()), name).expect("it has a prototype");
    let returned = function.children().pop().into_iter().flat_map(Op::operands);
    let arguments = prototype.arguments.iter_mut().zip(function.block_arguments());
    for (r#type, value) in arguments.chain(prototype.results.iter_mut().zip(returned)) {
        if r#type.dtype.kind() == Kind::Signed && is_unsigned(value) {
            r#type.dtype = DType::new(Kind::Unsigned, r#type.dtype.size()).unwrap_or(r#type.dtype);
        }
    }
    ch06::add_c_wrapper(program, name)?;
    Ok(prototype)
}

/// A `tosa.rescale` that makes a tensor or uses it may say that it is unsigned after all.
fn is_unsigned(tensor: Value) -> bool {
    let says = |op: Op, flag| op.attribute(flag) == Some(true);
    let reads_as_unsigned = |op: Op| says(op, "input_unsigned") && op.operand(0) == tensor;
    tensor.defining_op().is_some_and(|op| says(op, "output_unsigned"))
        || tensor.users().into_iter().any(reads_as_unsigned)
}
