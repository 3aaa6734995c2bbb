//! The conversion pattern for `kid.clamp`.

use mountain_goat_bridge::{Buffer, Builder, Result, Value};

use crate::dialects::kid::ClampOp;

/// Returns a buffer that holds the op's result. `operands[0]` is the buffer of its input.
pub fn lower<'c>(
    b: &Builder<'c>,
    op: ClampOp<'c>,
    operands: &[Value<'c>],
) -> Result<Vec<Value<'c>>> {
    let input = Buffer::new(operands[0]);
    // TODO: this hands the input back unclamped.
    Ok(vec![*input])
}
