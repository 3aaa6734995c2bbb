//! A rewrite of `nn` ops.

use ch09::nn::MapOp;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Value};

// ANCHOR: solution
/// What replaces an op, if anything does: `log(exp(a) / s)` becomes `a - log(s)`.
pub fn rewrite<'c>(b: &Builder<'c>, op: MapOp<'c>) -> Option<Value<'c>> {
    let map = |function: &str, inputs: &[Value<'c>]| {
        *MapOp::build(b, inputs, function.into(), op.result().shape()).result()
    };
    let logarithm = inputs_of("log", *op.result())?;
    let quotient = inputs_of("div", logarithm[0])?;
    let power = inputs_of("exp", quotient[0])?;
    Some(map("sub", &[power[0], map("log", &[quotient[1]])]))
}

/// The inputs of the `nn.map` that gives a value, if it applies this function.
fn inputs_of<'c>(function: &str, value: Value<'c>) -> Option<Vec<Value<'c>>> {
    let op: MapOp = value.defining_op()?.view()?;
    (op.function() == function).then(|| op.inputs())
}
// ANCHOR_END: solution
