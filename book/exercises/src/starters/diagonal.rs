use ch12::toy::{AnyInferShape, Array, InferShape, unknown};
use ch12::{Builtin, Language};
use mountain_goat_bridge::{Builder, Op, Registry, Result, Type, Value, bail, op_view};

use crate::dialects::kid::DiagonalOp;
use crate::toy::{Extension, lower_diagonal};

// ANCHOR: task
pub struct Diagonal;

op_view!(Model = "kid.diagonal");

impl Extension for Diagonal {
    fn extend(language: &mut Language) {
        // TODO: add the builtin.
    }

    fn register(registry: Registry) -> Registry {
        // TODO: write the rule for its shape, and attach it to the op.
        registry
    }

    fn lower<'c>(b: &Builder<'c>, op: Op<'c>) -> Result<Option<Vec<Value<'c>>>> {
        op.view().map(|op| lower_diagonal(b, op)).transpose()
    }
}
// ANCHOR_END: task
