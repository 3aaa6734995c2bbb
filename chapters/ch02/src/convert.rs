//! The dialect conversion: what must go, what tensors become, and which patterns do it.

use mg::MgOp;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Buffer, Builder, Conversion, Dialect, Editor, Pass, Result, ShapedType, Type, Value, bail,
    op_view,
};

use crate::{loops, sizes};

// ANCHOR: pass
/// `--convert-mg-to-affine`
pub struct ConvertMgToAffine;

impl Pass for ConvertMgToAffine {
    const NAME: &str = "convert-mg-to-affine";
    const DESCRIPTION: &str = "Lower mg ops on tensors to affine loops over memrefs";
    const CREATES: &[Dialect] = loops::CREATES;

    fn run(module: &mut Editor) -> Result {
        let conversion = Conversion::new(tensor_to_memref)
            .illegal(mg::DIALECT)
            .pattern::<MgOp>(|b, op, operands| Ok(loops::lower(b, op, operands)))
            .pattern::<TensorCast>(lower_cast)
            .pattern::<ArithConstant>(lower_constant)
            .function_signatures()
            .calls()
            .returns()
            .branches();
        module.convert(&conversion)
    }
}
// ANCHOR_END: pass

// ANCHOR: types
/// `tensor<2x3xf64>` becomes `memref<2x3xf64>`. Other types stay as they are.
pub fn tensor_to_memref(r#type: Type) -> Type {
    match ShapedType::of(r#type) {
        Some(tensor) if tensor.is_tensor() && is_float(tensor.element()) => *tensor.to_memref(),
        _ => r#type,
    }
}
// ANCHOR_END: types

fn is_float(r#type: Type) -> bool {
    r#type.is_f32() || r#type.is_f64()
}

// Two upstream ops may also have tensors in a program.
op_view!(TensorCast = "tensor.cast");
op_view!(ArithConstant = "arith.constant");

fn lower_cast<'c>(
    b: &Builder<'c>,
    op: TensorCast<'c>,
    operands: &[Value<'c>],
) -> Result<Vec<Value<'c>>> {
    let (Some(input), Some(to)) = (Buffer::of(operands[0]), ShapedType::of(op.result(0).r#type()))
    else {
        bail!("cannot be lowered: a tensor needs a rank");
    };
    Ok(vec![*sizes::checked_cast(b, input, to.to_memref())])
}

fn lower_constant<'c>(
    b: &Builder<'c>,
    op: ArithConstant<'c>,
    _: &[Value<'c>],
) -> Result<Vec<Value<'c>>> {
    let Some(elements) = op.attribute("value") else {
        bail!("needs its elements written as `dense<...>`");
    };
    Ok(vec![*loops::constant(b, elements)])
}
