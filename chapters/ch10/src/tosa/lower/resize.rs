//! Resizing an image, by taking the nearest pixel or by mixing four.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Index, Result, Shaped, Type, Value};

use super::{Lowering, Scalars};
use crate::tosa::ops::{constant_shape, has_mode};

/// Where a pixel of the result falls along one axis: `fraction / unit` of the way between two pixels.
struct Between<'c> {
    pixels: [Value<'c>; 2],
    fraction: Value<'c>,
    unit: Value<'c>,
}

impl<'c> Lowering<'c> {
    pub(super) fn resize(&self) -> Result<Shaped<'c>> {
        let (image, sizes) = (self.input(0), self.b.sizes(self.input(0)));
        let (scale, offset) =
            (constant_shape(self.op.operand(1))?, constant_shape(self.op.operand(2))?);
        Ok(self.generate(&self.sizes, self.element(), |b, at| {
            let [y, x] = [0, 1].map(|axis| {
                let (up, down) = (scale[2 * axis], scale[2 * axis + 1]);
                Between::new(b, at[1 + axis], [up, down], offset[axis], sizes[1 + axis])
            });
            let pixel = |row, column| b.extract(image, [at[0], row, column, at[3]]);
            if !has_mode(self.op, "mode", "BILINEAR") {
                return pixel(y.nearest(b), x.nearest(b));
            }
            let [row_weights, column_weights] = [&y, &x].map(|it| it.weights(b, self.element()));
            let terms = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().map(|(i, j)| {
                let corner = b.convert(pixel(y.pixels[i], x.pixels[j]), self.element());
                b.times(b.times(corner, row_weights[i]), column_weights[j])
            });
            terms.reduce(|sum, term| b.add(sum, term)).expect("there are four")
        }))
    }
}

impl<'c> Between<'c> {
    /// The place `(index * down + offset) / up` in an axis of some size, whose ends repeat for ever.
    fn new(
        b: &Builder<'c>,
        index: Value<'c>,
        [up, down]: [i64; 2],
        offset: i64,
        size: Index<'c>,
    ) -> Self {
        let number = |it| b.integer(b.index_type(), it);
        // The offset's whole pixels come last, so that nothing negative is divided.
        let (unit, whole, rest) = (number(up), offset.div_euclid(up), offset.rem_euclid(up));
        let place = b.add(b.times(index, number(down)), number(rest));
        let (before, last) =
            (b.binary("arith.divui", place, unit), b.subtract(b.index(size), number(1)));
        let pixels =
            [whole, whole + 1].map(|it| b.clamp(b.add(before, number(it)), number(0), last));
        Self { pixels, fraction: b.binary("arith.remui", place, unit), unit }
    }

    fn nearest(&self, b: &Builder<'c>) -> Value<'c> {
        let is_past_half = b.cmpi("uge", b.add(self.fraction, self.fraction), self.unit);
        b.select(is_past_half, self.pixels[1], self.pixels[0])
    }

    /// What each pixel counts for. Floats add up to 1, and integers to the unit.
    fn weights(&self, b: &Builder<'c>, r#type: Type<'c>) -> [Value<'c>; 2] {
        let [mut fraction, mut unit] = [self.fraction, self.unit].map(|it| b.convert(it, r#type));
        if r#type.is_float() {
            (fraction, unit) = (b.binary("arith.divf", fraction, unit), b.float(r#type, 1.0));
        }
        [b.subtract(unit, fraction), fraction]
    }
}
