//! Integers with a zero point or a scale. They are widened to 64 bits, where nothing overflows.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, IndexingMap, Result, Shaped, ShapedType, Type, Value, ensure};

use super::build::in_order;
use super::{Lowering, Scalars};
use crate::tosa::ops::{self, element, has_mode, width};

impl<'c> Lowering<'c> {
    /// `(x - input_zp) * multiplier / 2^shift + output_zp`
    pub(super) fn rescale(&self) -> Result<Shaped<'c>> {
        let (x, rank) = (self.input(0), self.sizes.len());
        let [from_unsigned, to_unsigned, per_channel] =
            ["input_unsigned", "output_unsigned", "per_channel"]
                .map(|flag| self.op.attribute(flag) == Some(true));
        let channel = IndexingMap::select(rank, [rank.checked_sub(1).filter(|_| per_channel)]);
        let inputs = [in_order(x), (self.input(1), channel.clone()), (self.input(2), channel)];
        let input_zero = widen(&self.b, self.parameter(3), from_unsigned);
        let output_zero = widen(&self.b, self.parameter(4), to_unsigned);

        Ok(self.compute(&inputs, &self.sizes, self.element(), |b, it| {
            let centred = b.subtract(widen(b, it[0], from_unsigned), input_zero);
            let scaled = scale(b, centred, it[1], it[2], self.rounds_twice());
            saturate(b, b.add(scaled, output_zero), self.element(), to_unsigned)
        }))
    }

    /// `x * multiplier / 2^shift`, with a multiplier and a shift for each element.
    pub(super) fn apply_scale(&self) -> Result<Shaped<'c>> {
        let inputs = [0, 1, 2].map(|index| in_order(self.input(index)));
        Ok(self.compute(&inputs, &self.sizes, self.element(), |b, it| {
            b.convert(scale(b, it[0], it[1], it[2], self.rounds_twice()), self.element())
        }))
    }

    /// `input_zp - x + output_zp`. The zero points of floats are 0, as a check has made sure.
    pub(super) fn negate(&self) -> Result<Shaped<'c>> {
        if self.element().is_float() {
            return Ok(self.map(self.input(0), self.element(), |b, x| b.unary("arith.negf", x)));
        }
        let [input_zero, output_zero] = [1, 2].map(|it| widen(&self.b, self.parameter(it), false));
        let zeros = self.b.add(input_zero, output_zero);
        Ok(self.map(self.input(0), self.element(), |b, x| {
            saturate(b, b.subtract(zeros, widen(b, x, false)), self.element(), false)
        }))
    }

    /// `x * y / 2^shift`. The shift of floats is 0, as a check has made sure.
    pub(super) fn shifted_product(&self) -> Result<Shaped<'c>> {
        let (b, no_shift) = (&self.b, self.zero(self.b.integer_type(8)));
        if self.element().is_float() {
            return Ok(self.again([*self.input(0), *self.input(1), no_shift]));
        }
        ensure!(width(self.element()) <= 64, "cannot shift a product of {}", self.element());
        let (wide, shift) = (b.integer_type(64), self.parameter(2));
        let factors = [0, 1].map(|it| self.map(self.input(it), wide, |b, x| b.convert(x, wide)));
        let sizes = Shaped::new(self.op.result(0)).shape().sizes();
        let product = b.op("tosa.mul").operands(factors).operand(no_shift);
        let product = Shaped::new(product.value(ShapedType::tensor(&sizes, wide)));
        Ok(self.map(product, self.element(), |b, product| {
            b.convert(scale(b, product, b.integer(wide, 1), shift, false), self.element())
        }))
    }

    /// The same convolution or matrix product, with zero points that are the constant 0.
    pub(super) fn without_zero_points(&self) -> Result<Shaped<'c>> {
        let mut operands: Vec<_> = self.op.operands().collect();
        for (index, point) in ops::zero_points(self.op).enumerate() {
            operands[index] = *self.centred(index, point);
            operands[point] = self.zero(element(operands[index]));
        }
        Ok(self.again(operands))
    }

    /// An operand less its zero point, in the type that the op sums in.
    pub(super) fn centred(&self, operand: usize, zero_point: usize) -> Shaped<'c> {
        let x = self.input(operand);
        if element(x).is_float() {
            return x;
        }
        let sum = self.op.attribute::<Type>("acc_type").unwrap_or(self.element());
        let wide = if width(sum) > width(element(x)) { sum } else { element(x) };
        let zero = self.b.convert(self.parameter(zero_point), wide);
        self.map(x, wide, |b, x| b.subtract(b.convert(x, wide), zero))
    }

    fn rounds_twice(&self) -> bool {
        has_mode(self.op, "rounding_mode", "DOUBLE_ROUND")
    }
}

/// `x * multiplier / 2^shift`, where a half rounds up. To round twice is to round at bit 31 first.
pub fn scale<'c>(
    b: &Builder<'c>,
    x: Value<'c>,
    multiplier: Value<'c>,
    shift: Value<'c>,
    rounds_twice: bool,
) -> Value<'c> {
    let [x, multiplier, shift] = [x, multiplier, shift].map(|it| widen(b, it, false));
    let number = |it| b.integer(x.r#type(), it);
    let mut half = b.binary("arith.shrui", b.binary("arith.shli", number(1), shift), number(1));
    if rounds_twice {
        let outwards = b.select(b.cmpi("sge", x, number(0)), number(1 << 30), number(-1 << 30));
        half = b.select(b.cmpi("sgt", shift, number(31)), b.add(half, outwards), half);
    }
    b.binary("arith.shrsi", b.add(b.times(x, multiplier), half), shift)
}

pub fn widen<'c>(b: &Builder<'c>, x: Value<'c>, is_unsigned: bool) -> Value<'c> {
    match is_unsigned && width(x.r#type()) < 64 {
        true => b.op("arith.extui").operand(x).value(b.integer_type(64)),
        false => b.convert(x, b.integer_type(64)),
    }
}

/// The nearest number that a type has.
pub fn saturate<'c>(b: &Builder<'c>, x: Value<'c>, to: Type<'c>, is_unsigned: bool) -> Value<'c> {
    let highest = i64::MAX >> (64 - width(to));
    let range = if is_unsigned { [0, 2 * highest + 1] } else { [-highest - 1, highest] };
    let [lowest, highest] = range.map(|it| b.integer(x.r#type(), it));
    b.convert(b.clamp(x, lowest, highest), to)
}
