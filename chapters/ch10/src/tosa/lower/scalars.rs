//! Arithmetic on single numbers, whether they are floats, signed integers or indices.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Shaped, Type, Value};

use crate::tosa::ops::{element, width};

pub trait Scalars<'c> {
    fn add(&self, x: Value<'c>, y: Value<'c>) -> Value<'c>;
    fn subtract(&self, x: Value<'c>, y: Value<'c>) -> Value<'c>;
    fn times(&self, x: Value<'c>, y: Value<'c>) -> Value<'c>;
    /// The nearest integer from `lowest` to `highest`.
    fn clamp(&self, x: Value<'c>, lowest: Value<'c>, highest: Value<'c>) -> Value<'c>;
    /// The same number in another type. An integer that does not fit loses its upper bits.
    fn convert(&self, x: Value<'c>, to: Type<'c>) -> Value<'c>;
    fn extract(&self, x: Shaped<'c>, position: impl IntoIterator<Item = Value<'c>>) -> Value<'c>;
}

impl<'c> Scalars<'c> for Builder<'c> {
    fn add(&self, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        self.binary(if x.r#type().is_float() { "arith.addf" } else { "arith.addi" }, x, y)
    }

    fn subtract(&self, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        self.binary(if x.r#type().is_float() { "arith.subf" } else { "arith.subi" }, x, y)
    }

    fn times(&self, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        self.binary(if x.r#type().is_float() { "arith.mulf" } else { "arith.muli" }, x, y)
    }

    fn clamp(&self, x: Value<'c>, lowest: Value<'c>, highest: Value<'c>) -> Value<'c> {
        self.binary("arith.minsi", self.binary("arith.maxsi", x, lowest), highest)
    }

    fn convert(&self, x: Value<'c>, to: Type<'c>) -> Value<'c> {
        let from = x.r#type();
        let name = match to.is_float() {
            _ if from == to => return x,
            true if from.is_index() => {
                return self.convert(self.convert(x, self.integer_type(64)), to);
            }
            true if from.is_float() => "arith.extf",
            true => "arith.sitofp",
            false if from.is_index() => "arith.index_cast",
            false if width(from) < width(to) => "arith.extsi",
            false => "arith.trunci",
        };
        self.op(name).operand(x).value(to)
    }

    fn extract(&self, x: Shaped<'c>, position: impl IntoIterator<Item = Value<'c>>) -> Value<'c> {
        self.op("tensor.extract").operand(x).operands(position).value(element(x))
    }
}
