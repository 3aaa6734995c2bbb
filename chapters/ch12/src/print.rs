//! `toy.print` stays on tensors through the optimizer, and becomes a call once they are buffers.

use mountain_goat_bridge::upstream::{FUNC, MEMREF};
use mountain_goat_bridge::{Buffer, Bufferizable, Builder, Dialect, Result, Value};
use mountain_goat_passes::list_printer;

use crate::toy::PrintOp;

pub struct PrintModel;

impl Bufferizable for PrintModel {
    type Op<'c> = PrintOp<'c>;
    const CREATES: &'static [Dialect] = &[FUNC, MEMREF];

    fn reads(_: PrintOp, _: usize) -> bool {
        true
    }

    fn writes(_: PrintOp, _: usize) -> bool {
        false
    }

    fn aliases(_: PrintOp, _: usize, _: usize) -> bool {
        false
    }

    fn allocates(_: PrintOp, _: usize) -> bool {
        false
    }

    fn writable(_: PrintOp, _: usize) -> bool {
        false
    }

    fn bufferize<'c>(
        b: &Builder<'c>,
        op: PrintOp<'c>,
        buffers: &[Value<'c>],
    ) -> Result<Vec<Value<'c>>> {
        for (tensor, &buffer) in op.inputs().into_iter().zip(buffers) {
            let (buffer, element) = (Buffer::new(buffer), nn::element(tensor));
            b.call_c(
                &list_printer(element),
                &[b.cast(buffer, buffer.shape().to_unranked_memref())],
            );
        }
        Ok(Vec::new())
    }
}
