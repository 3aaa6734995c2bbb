use ch12::toy::{AnyInferShape, Elementwise, InferShape, MapOp, NumberOp, unknown};
use ch12::{Arguments, Builtin, Language};
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Op, Registry, Result, Type, Value, op_view};

use crate::dialects::my::*;
use crate::toy::Extension;

op_view!(Model = "my.round");

impl<'c> InferShape<'c> for Model<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        Ok(self.operand(0).r#type())
    }
}

// ANCHOR: task
pub struct Round;

impl Extension for Round {
    fn extend(language: &mut Language) {
        // TODO: add `round_down`, `round_up` and `round_inward`, which each make a `my.round`.
    }

    fn lower<'c>(b: &Builder<'c>, op: Op<'c>) -> Result<Option<Vec<Value<'c>>>> {
        // TODO: give `toy.map` ops for a `my.round`.
        Ok(None)
    }
    // ANCHOR_END: task

    fn register(registry: Registry) -> Registry {
        registry.interface::<AnyInferShape, Model>()
    }
}
