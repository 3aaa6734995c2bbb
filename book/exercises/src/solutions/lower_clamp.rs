//! The conversion pattern for `kid.clamp`.

use mountain_goat_bridge::{Buffer, Builder, Result, Value};

use crate::dialects::kid::ClampOp;

// ANCHOR: solution
/// `result[index] = min(max(input[index], low), high)`
pub fn lower<'c>(
    b: &Builder<'c>,
    op: ClampOp<'c>,
    operands: &[Value<'c>],
) -> Result<Vec<Value<'c>>> {
    let input = Buffer::new(operands[0]);
    let element = input.shape().element();
    let [low, high] = [op.low(), op.high()].map(|bound| b.float(element, bound));
    let result = b.alloc(&b.sizes(input), element);
    b.for_each(result, |b, index| {
        let raised = b.binary("arith.maximumf", b.load(input, index), low);
        b.store(b.binary("arith.minimumf", raised, high), result, index);
    });
    Ok(vec![*result])
}
// ANCHOR_END: solution
