//! Pooling. What is padded takes no part: it is the number that changes nothing.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Index, IndexingMap, Result, Shaped, Subscript, Value};

use super::build::in_order;
use super::quantized::{saturate, scale, widen};
use super::{Lowering, Scalars};
use crate::tosa::ops::{element, has_mode, numbers};

impl<'c> Lowering<'c> {
    /// A maximum of floats. If it ignores NaN, it is NaN only where the whole window is.
    pub(super) fn max_pool(&self) -> Result<Shaped<'c>> {
        let (neutral, maximum) = match has_mode(self.op, "nan_mode", "IGNORE") {
            true => (f64::NAN, "arith.maxnumf"),
            false => (f64::NEG_INFINITY, "arith.maximumf"),
        };
        let neutral = self.b.float(self.element(), neutral);
        Ok(self.pool(self.input(0), &self.sizes, neutral, |b, x, y| b.binary(maximum, x, y)))
    }

    /// A window's sum, divided by the sum of an image of ones, which counts its pixels.
    pub(super) fn average_pool(&self) -> Result<Shaped<'c>> {
        let (b, image) = (&self.b, self.centred(0, 1));
        let (r#type, is_float) = (element(image), element(image).is_float());
        let sum = |image, sizes: &[_]| self.pool(image, sizes, b.zero(r#type), Builder::add);
        let plane = |sizes: &[Index<'c>]| [1.into(), sizes[1], sizes[2], 1.into()];
        let one = if is_float { b.float(r#type, 1.0) } else { b.integer(r#type, 1) };
        let counts =
            sum(b.fill(one, b.empty(&plane(&b.sizes(image)), r#type)), &plane(&self.sizes));
        let pixel = IndexingMap::select(4, [None, Some(1), Some(2), None]);
        let inputs = [in_order(sum(image, &self.sizes)), (counts, pixel)];

        let output_zero = self.parameter(2);
        Ok(self.compute(&inputs, &self.sizes, self.element(), |b, it| {
            if is_float {
                return b.binary("arith.divf", it[0], it[1]);
            }
            let mean = b.add(divide(b, it[0], it[1]), widen(b, output_zero, false));
            saturate(b, mean, self.element(), false)
        }))
    }

    /// `result[n, y, x, c] = combine(..., image[n, y * stride + dy, x * stride + dx, c])`
    fn pool(
        &self,
        image: Shaped<'c>,
        sizes: &[Index<'c>],
        neutral: Value<'c>,
        combine: impl FnOnce(&Builder<'c>, Value<'c>, Value<'c>) -> Value<'c>,
    ) -> Shaped<'c> {
        let (b, [kernel, stride]) = (&self.b, ["kernel", "stride"].map(|it| numbers(self.op, it)));
        let ([n, y, x, c, dy, dx], loops) = ([0, 1, 2, 3, 4, 5], 6);
        let index = |r#loop| Subscript::of_loop(loops, r#loop);
        let (row, column) =
            (index(dy).plus(stride[0], &index(y)), index(dx).plus(stride[1], &index(x)));
        let read = IndexingMap { loops, subscripts: vec![index(n), row, column, index(c)] };
        // It is never read, and only says how long the last two loops are.
        let window =
            b.empty(&[0, 1].map(|axis| Index::Static(kernel[axis] as usize)), element(image));

        let inputs =
            [(self.pad(image, neutral), read), (window, IndexingMap::select(loops, [dy, dx]))];
        let start = b.fill(neutral, b.empty(sizes, element(image)));
        let output = (start, IndexingMap::select(loops, [n, y, x, c]));
        b.generic(&inputs, &[output], |b, it| vec![combine(b, it[2], it[0])])[0]
    }
}

/// TOSA divides integers by multiplying with a reciprocal of 31 bits.
fn divide<'c>(b: &Builder<'c>, sum: Value<'c>, count: Value<'c>) -> Value<'c> {
    let count = widen(b, count, false);
    let number = |it| b.integer(count.r#type(), it);
    let bits = b.subtract(number(64), b.unary("math.ctlz", b.subtract(count, number(1))));
    let one = b.binary("arith.shli", number((1 << 30) + 1), bits);
    scale(b, sum, b.binary("arith.divui", one, count), b.add(bits, number(30)), false)
}
