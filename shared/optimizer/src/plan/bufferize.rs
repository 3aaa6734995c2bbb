//! What One-Shot Bufferize needs to know of `plan.call` and `plan.contiguous`.

use mountain_goat_bridge::upstream::{ARITH, FUNC, MEMREF};
use mountain_goat_bridge::{
    Buffer, Bufferizable, Builder, Dialect, Index, Result, ShapedType, Size, Type, Value,
};

use super::{CallOp, ContiguousOp};

/// Each result is its destination's buffer, of which the kernel may keep or read a part.
pub struct CallModel;

impl Bufferizable for CallModel {
    type Op<'c> = CallOp<'c>;
    const CREATES: &[Dialect] = &[ARITH, FUNC, MEMREF];

    fn reads(_: CallOp, _: usize) -> bool {
        true
    }

    fn writes(op: CallOp, operand: usize) -> bool {
        operand >= first_destination(op)
    }

    fn aliases(op: CallOp, operand: usize, result: usize) -> bool {
        operand == first_destination(op) + result
    }

    fn allocates(_: CallOp, _: usize) -> bool {
        false
    }

    fn writable(_: CallOp, _: usize) -> bool {
        true
    }

    fn bufferize<'c>(
        b: &Builder<'c>,
        op: CallOp<'c>,
        operands: &[Value<'c>],
    ) -> Result<Vec<Value<'c>>> {
        // A slice that a schedule has taken may have gaps, so the kernel works on a copy of it.
        let passed: Vec<_> = operands.iter().map(|&operand| contiguous(b, operand)).collect();
        b.call(&op.callee(), &Vec::from_iter(passed.iter().map(|&value| flatten(b, value))), &[]);

        let destinations = &operands[first_destination(op)..];
        for (&copy, &destination) in passed[first_destination(op)..].iter().zip(destinations) {
            if copy != destination {
                b.op("memref.copy").operands([copy, destination]).insert();
            }
        }
        Ok(destinations.to_vec())
    }
}

/// The result is the operand's buffer, whose layout One-Shot Bufferize need not look for.
pub struct ContiguousModel;

impl Bufferizable for ContiguousModel {
    type Op<'c> = ContiguousOp<'c>;
    const CREATES: &[Dialect] = &[ARITH, MEMREF];
    const IS_CONTIGUOUS: bool = true;

    fn reads(_: ContiguousOp, _: usize) -> bool {
        false
    }

    fn writes(_: ContiguousOp, _: usize) -> bool {
        false
    }

    fn aliases(_: ContiguousOp, _: usize, _: usize) -> bool {
        true
    }

    fn allocates(_: ContiguousOp, _: usize) -> bool {
        false
    }

    fn writable(_: ContiguousOp, _: usize) -> bool {
        true
    }

    fn bufferize<'c>(
        b: &Builder<'c>,
        _: ContiguousOp<'c>,
        operands: &[Value<'c>],
    ) -> Result<Vec<Value<'c>>> {
        Ok(vec![contiguous(b, operands[0])])
    }
}

/// The operand, or a copy if it is a buffer that may have gaps.
fn contiguous<'c>(b: &Builder<'c>, operand: Value<'c>) -> Value<'c> {
    match Buffer::of(operand) {
        Some(buffer) if buffer.shape() != buffer.shape().to_memref() => *b.duplicate(buffer),
        _ => operand,
    }
}

/// The type that a kernel's function takes for an operand.
pub fn flat_type(operand: Type) -> Type {
    let Some(shape) = ShapedType::of(operand) else { return operand };
    *ShapedType::memref(
        &[shape.element_count().map_or(Size::Dynamic, Size::Static)],
        shape.element(),
    )
}

fn flatten<'c>(b: &Builder<'c>, operand: Value<'c>) -> Value<'c> {
    let Some(buffer) = Buffer::of(operand).filter(|buffer| buffer.shape().rank() != 1) else {
        return operand;
    };
    let count = match buffer.shape().element_count() {
        Some(count) => Index::Static(count),
        None => b
            .index(b.sizes(buffer).into_iter().fold(Index::Static(1), |x, y| b.multiply(x, y)))
            .into(),
    };
    *b.reinterpret(buffer, &[count])
}

fn first_destination(op: CallOp) -> usize {
    op.operands().len() - op.results().len()
}
