//! A model for `kid.axpy` that is right, but takes a new buffer every time.

use mountain_goat_bridge::{Buffer, Bufferizable, Builder, Dialect, Result, Value};

use crate::dialects::kid::AxpyOp;

pub struct AxpyModel;

// TODO: put the result into the buffer of `y`, and change the answers to match.
impl Bufferizable for AxpyModel {
    type Op<'c> = AxpyOp<'c>;

    const CREATES: &[Dialect] = ch02::CREATES;

    fn reads(_: AxpyOp, operand: usize) -> bool {
        true
    }

    fn writes(_: AxpyOp, operand: usize) -> bool {
        false
    }

    fn aliases(_: AxpyOp, operand: usize, _result: usize) -> bool {
        false
    }

    fn allocates(_: AxpyOp, _result: usize) -> bool {
        true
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
        let result = b.alloc(&b.sizes(y), y.shape().element());
        b.for_each(result, |b, i| {
            b.store(b.addf(b.mulf(a, b.load(x, i)), b.load(y, i)), result, i);
        });
        Ok(vec![*result])
    }
}
