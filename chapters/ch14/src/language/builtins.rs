//! How a program writes each op of a network.

use ch12::toy::{self, unknown};
use ch12::{Arguments, Builtin};
use mountain_goat_bridge::{Builder, Result, Type, Value};

use crate::train::*;

pub const ALL: &[Builtin] = &[
    Builtin::new("stop_gradient", 1..=1, |b, given| {
        Ok(StopOp::build(b, given.tensor(0)?, any(b)).result())
    }),
    Builtin::new("conv", 2..=5, |b, given| {
        let (input, filters) = (given.tensor(0)?, given.tensor(1)?);
        let mut number =
            |index, default| given.optional_integer(index).map(|it| it.unwrap_or(default));
        let [stride, padding, dilation] = [number(2, 1)?, number(3, 0)?, number(4, 1)?];
        Ok(ConvOp::build(b, input, filters, stride, padding, dilation, any(b)).result())
    }),
    Builtin::new("max_pool", 2..=3, |b, given| {
        let (input, size, stride) = window(given)?;
        Ok(MaxPoolOp::build(b, input, size, stride, any(b)).result())
    }),
    Builtin::new("mean_pool", 2..=3, |b, given| {
        let (input, size, stride) = window(given)?;
        Ok(MeanPoolOp::build(b, input, size, stride, any(b)).result())
    }),
    Builtin::new("transpose", 1..=2, |b, given| {
        Ok(match given.count() {
            1 => toy::TransposeOp::build(b, given.tensor(0)?, any(b)).result(),
            _ => TransposeOp::build(b, given.tensor(0)?, given.integers(1)?, any(b)).result(),
        })
    }),
    Builtin::new("argmax", 1..=1, |b, given| {
        Ok(ArgmaxOp::build(b, given.tensor(0)?, any(b)).result())
    }),
    Builtin::new("arange", 1..=1, |b, given| {
        Ok(ArangeOp::build(b, given.size(0)?, any(b)).result())
    }),
    Builtin::new("uniform", 2..=2, |b, given| {
        Ok(UniformOp::build(b, given.tensor(1)?, given.integers(0)?, any(b)).result())
    }),
    Builtin::new("normal", 2..=2, |b, given| {
        Ok(NormalOp::build(b, given.tensor(1)?, given.integers(0)?, any(b)).result())
    }),
];

/// A pooling's input, size and stride. Without a stride, the windows lie side by side.
fn window<'c>(given: &mut Arguments<'_, '_, 'c>) -> Result<(Value<'c>, i64, i64)> {
    let (input, size) = (given.tensor(0)?, given.integer(1)?);
    Ok((input, size, given.optional_integer(2)?.unwrap_or(size)))
}

fn any<'c>(b: &Builder<'c>) -> Type<'c> {
    unknown(b.context())
}
