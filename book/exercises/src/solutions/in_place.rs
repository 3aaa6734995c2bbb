//! A model for `kid.axpy` that works in place.

use mountain_goat_bridge::{Buffer, Bufferizable, Builder, Dialect, Result, Value};

use crate::dialects::kid::AxpyOp;

pub struct AxpyModel;

// ANCHOR: solution
/// The number of the operand `y`.
const Y: usize = 1;

impl Bufferizable for AxpyModel {
    type Op<'c> = AxpyOp<'c>;

    const CREATES: &[Dialect] = ch02::CREATES;

    fn reads(_: AxpyOp, _operand: usize) -> bool {
        true
    }

    fn writes(_: AxpyOp, operand: usize) -> bool {
        operand == Y
    }

    fn aliases(_: AxpyOp, operand: usize, _result: usize) -> bool {
        operand == Y
    }

    fn allocates(_: AxpyOp, _result: usize) -> bool {
        false
    }

    fn writable(_: AxpyOp, _result: usize) -> bool {
        true
    }

    fn bufferize<'c>(
        b: &Builder<'c>,
        op: AxpyOp<'c>,
        operands: &[Value<'c>],
    ) -> Result<Vec<Value<'c>>> {
        let (x, y) = (Buffer::new(operands[0]), Buffer::new(operands[1]));
        let a = b.float(y.shape().element(), op.a());
        b.for_each(y, |b, i| b.store(b.addf(b.mulf(a, b.load(x, i)), b.load(y, i)), y, i));
        Ok(vec![*y])
    }
}
// ANCHOR_END: solution
