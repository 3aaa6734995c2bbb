use ch12::toy::{ForOp, NumberOp, ToScalarOp, YieldOp, types};
use ch12::{BlockStatement, Body, Language};
use mountain_goat_bridge::{Builder, Op, Result, Value};

use crate::dialects::kid::RepeatOp;
use crate::toy::Extension;

pub struct Repeat;

impl Extension for Repeat {
    fn extend(language: &mut Language) {
        language.statements.push(BlockStatement::new("repeat", import));
    }

    // ANCHOR: solution
    fn lower<'c>(b: &Builder<'c>, op: Op<'c>) -> Result<Option<Vec<Value<'c>>>> {
        let Some(old) = op.view::<RepeatOp>() else { return Ok(None) };
        let zero = NumberOp::infer(b, 0.0)?.result();
        let start = ToScalarOp::build(b, zero, b.index_type()).result();
        let carried = types(old.last());
        let arguments = [&[b.index_type()], &carried[..]].concat();
        let new = ForOp::build(b, start, old.count(), &old.initial(), &carried, &arguments);
        let (b, arguments) = b.inside_region(new.body());
        YieldOp::build(&b, &b.inline_block(old.body().entry(), &arguments[1..]));
        Ok(Some(new.last()))
    }
}

fn import<'c>(
    b: &Builder<'c>,
    count: Value<'c>,
    initial: &[Value<'c>],
    body: Body<'_, 'c>,
) -> Result<Op<'c>> {
    let count = ToScalarOp::build(b, count, b.index_type()).result();
    let carried = types(initial.to_vec());
    let op = RepeatOp::build(b, count, initial, &carried, &carried);
    let (b, arguments) = b.inside_region(op.body());
    YieldOp::build(&b, &body(&b, &arguments)?);
    Ok(*op)
}
// ANCHOR_END: solution
