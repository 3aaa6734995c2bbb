//! A rewrite of `nn` ops.

use ch09::nn::MapOp;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Value};

/// What replaces an op, if anything does: `log(exp(a) / s)` becomes `a - log(s)`.
pub fn rewrite<'c>(b: &Builder<'c>, op: MapOp<'c>) -> Option<Value<'c>> {
    let map = |function: &str, inputs: &[Value<'c>]| {
        *MapOp::build(b, inputs, function.into(), op.result().shape()).result()
    };
    // TODO: match the three ops, and make the two that replace them.
    None
}
