//! The gradients that a sweep has gathered so far, and how one more share joins them.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Dense, Index, Op, Result, Shaped, Value, bail};
use mountain_goat_tensor::DType;
use nn::{Net, Number};

use crate::slices::{InsertOp, Window, sizes};

/// By the ids of forward values. One that is missing stands for zeros, which then cost no op.
#[derive(Default)]
pub struct Totals<'c>(HashMap<usize, Value<'c>>);

impl<'c> Totals<'c> {
    pub fn get(&self, value: Value<'c>) -> Option<Value<'c>> {
        self.0.get(&value.id()).copied()
    }

    pub fn or_zeros(&self, b: &Builder<'c>, value: Value<'c>) -> Result<Value<'c>> {
        self.get(value).map_or_else(|| filled_like(b, value, 0.0), Ok)
    }

    /// Gives each of some values a total, in the place of any that it had.
    pub fn set(&mut self, values: &[Value<'c>], totals: impl IntoIterator<Item = Value<'c>>) {
        self.0.extend(values.iter().map(|value| value.id()).zip(totals));
    }

    pub fn add(&mut self, b: &Builder<'c>, value: Value<'c>, share: Value<'c>) -> Result {
        let total = self.get(value).map_or(Ok(share), |so_far| sum(b, so_far, share))?;
        self.0.insert(value.id(), total);
        Ok(())
    }
}

/// The share of `x[i]` is zeros with one part written. Adding only that part keeps a loop over `i` linear.
fn sum<'c>(b: &Builder<'c>, so_far: Value<'c>, share: Value<'c>) -> Result<Value<'c>> {
    let insert = share.defining_op().and_then(Op::view::<InsertOp>);
    if let Some(insert) = insert.filter(|insert| is_zeros(insert.operand(1))) {
        let (window, part) = (Window::of(*insert), insert.operand(0));
        return Ok(window.write(b, sum(b, window.read(b, so_far), part)?, so_far));
    } else if !is_of_nn(share) {
        bail!("`nn` cannot add gradients of the type {}", share.r#type());
    }
    let [so_far, share] = [so_far, share].map(|it| Net(*b).term(Shaped::new(it)));
    Ok(*so_far.add(share)?.value)
}

/// What a value's gradient holds, if it can have one. `nn` does not compute with 16-bit floats.
pub fn gradient_element(value: Value) -> Option<DType> {
    let element = Shaped::of(value)?.shape().dtype().filter(|element| element.is_float())?;
    Some(if nn::is_half(element) { DType::F32 } else { element })
}

/// A gradient for a value, with one number everywhere.
pub fn filled_like<'c>(b: &Builder<'c>, value: Value<'c>, number: f64) -> Result<Value<'c>> {
    let Some(element) = gradient_element(value) else {
        bail!("{} is no tensor of floats", value.r#type());
    };
    if is_of_nn(value) {
        return Ok(*Net(*b).filled(element, &nn::dims(value), Number::Float(number))?.value);
    }
    let splat = b.op("tensor.splat").operand(b.float(element.to_type(b.context()), number));
    Ok(splat.operands(Index::dynamic(&sizes(b, value))).value(value.r#type()))
}

/// What a loop saves has a size that no formula states.
pub fn is_of_nn(value: Value) -> bool {
    Shaped::of(value).is_some_and(|tensor| nn::dims_of(tensor.shape()).is_some())
}

/// Whether it is what [`filled_like`] makes for 0.
fn is_zeros(value: Value) -> bool {
    value.defining_op().is_some_and(|op| match op.name() {
        "nn.broadcast" | "tensor.splat" => is_zeros(op.operand(0)),
        "nn.constant" => op.attribute("value").and_then(Dense::splat) == Some(0.0),
        "arith.constant" => op.attribute("value") == Some(0.0),
        _ => false,
    })
}
