//! `sin` and `cos`.

use std::f64::consts::FRAC_2_PI;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Type, Value};

use super::Math;
use super::far_angles::within_one_turn;
use super::tables::{F64, LARGEST_ANGLE, QUARTER_TURN};

impl<'c> Math<'c> {
    pub(super) fn sin(&self, x: Value<'c>) -> Value<'c> {
        // Only this keeps the sign of a zero.
        let near = self.b.select(self.b.cmpf("oeq", x, self.float(0.0)), x, self.wave(x, 0));
        self.unless_large("math.sin", x, near)
    }

    pub(super) fn cos(&self, x: Value<'c>) -> Value<'c> {
        self.unless_large("math.cos", x, self.wave(x, 1))
    }

    /// The sine of an angle and so many quarter turns.
    fn wave(&self, x: Value<'c>, ahead: i64) -> Value<'c> {
        let (b, (quarters, r)) = (&self.b, self.quarter_turns(x));
        let square = b.mulf(r, r);
        // Taylor's series from some power on, divided by that power.
        let series = |first: u32| {
            let powers = (first..)
                .step_by(2)
                .take(self.format.wave_terms)
                .zip([-1.0, 1.0].into_iter().cycle());
            let terms =
                powers.map(|(power, sign)| sign / (2..=power).map(f64::from).product::<f64>());
            self.polynomial(&Vec::from_iter(terms), square)
        };
        let sine = b.fma(series(3), b.mulf(square, r), r);
        let cosine = b.fma(series(2), square, self.float(1.0));

        let quarters = b.binary("arith.addi", quarters, self.integer(ahead));
        let has = |bit| {
            b.cmpi("ne", b.binary("arith.andi", quarters, self.integer(bit)), self.integer(0))
        };
        let size = b.select(has(1), cosine, sine);
        b.select(has(2), b.unary("arith.negf", size), size)
    }

    /// The nearest number of quarter turns, and the rest of an angle. The rest may be far smaller than
    /// the angle, so it is worked out in `f64`.
    fn quarter_turns(&self, x: Value<'c>) -> (Value<'c>, Value<'c>) {
        let b = &self.b;
        let convert = |name, value: Value<'c>, to: Type<'c>| {
            if value.r#type() == to { value } else { b.op(name).operand(value).value(to) }
        };
        let angle = convert("arith.extf", x, b.type_like(x, Type::float64(b.context())));
        let wide = Math { b: *b, format: &F64, like: angle };
        let angle = if x.r#type().is_vector() { angle } else { wide.brought_near(angle) };
        let (n, integer) = wide.nearest(angle, FRAC_2_PI);
        let rest = QUARTER_TURN.iter().fold(angle, |rest, &part| b.fma(n, wide.float(-part), rest));
        (
            convert("arith.trunci", integer, self.integers()),
            convert("arith.truncf", rest, x.r#type()),
        )
    }

    /// A large angle takes hundreds of the digits of π. An infinite one stays, and gives a NaN.
    fn brought_near(&self, x: Value<'c>) -> Value<'c> {
        let (b, size) = (&self.b, self.b.unary("math.absf", x));
        let [is_large, is_finite] = [("ogt", LARGEST_ANGLE), ("olt", f64::INFINITY)]
            .map(|(predicate, limit)| b.cmpf(predicate, size, self.float(limit)));
        b.if_value(b.binary("arith.andi", is_large, is_finite), x.r#type(), |b, is_far| {
            if is_far { within_one_turn(b, x) } else { x }
        })
    }

    /// In a vector, such an angle is left to the C library.
    fn unless_large(&self, name: &str, x: Value<'c>, near: Value<'c>) -> Value<'c> {
        if !x.r#type().is_vector() {
            return near;
        }
        let b = &self.b;
        let is_large = b.cmpf("ogt", b.unary("math.absf", x), self.float(LARGEST_ANGLE));
        b.if_value(b.any_lane(is_large), x.r#type(), |b, has_large| {
            if has_large { b.select(is_large, b.unary(name, x), near) } else { near }
        })
    }
}
