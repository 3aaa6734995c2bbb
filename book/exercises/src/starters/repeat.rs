use ch12::toy::{ForOp, NumberOp, ToScalarOp, YieldOp, types};
use ch12::{BlockStatement, Body, Language};
use mountain_goat_bridge::{Builder, Op, Result, Value, bail};

use crate::dialects::kid::RepeatOp;
use crate::toy::Extension;

// ANCHOR: task
pub struct Repeat;

impl Extension for Repeat {
    fn extend(language: &mut Language) {
        language.statements.push(BlockStatement::new("repeat", import));
    }

    fn lower<'c>(b: &Builder<'c>, op: Op<'c>) -> Result<Option<Vec<Value<'c>>>> {
        // TODO: give a `toy.for` for a `kid.repeat`.
        Ok(None)
    }
}

/// `initial` has a value for each variable that the block assigns. `body` imports the block.
fn import<'c>(
    b: &Builder<'c>,
    count: Value<'c>,
    initial: &[Value<'c>],
    body: Body<'_, 'c>,
) -> Result<Op<'c>> {
    // TODO: make the op, and fill its region.
    bail!("`repeat` makes no op yet")
}
// ANCHOR_END: task
