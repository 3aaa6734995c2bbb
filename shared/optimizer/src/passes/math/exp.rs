//! `exp`, and the functions that are made from it.

use std::f64::consts::{LN_2, LOG2_E};

use mountain_goat_bridge::Value;
use mountain_goat_bridge::prelude::*;

use super::Math;
use super::tables::{COARSE_ERF, COARSE_ERF_LIMIT, ERF_FAR_CENTRE};

impl<'c> Math<'c> {
    /// Nearly always no lane of a vector is near an end of the range, and half of the steps can be skipped.
    pub(super) fn exp(&self, x: Value<'c>) -> Value<'c> {
        let b = &self.b;
        if b.lanes(x).is_none_or(|lanes| lanes == 1) {
            return self.any_exp(x);
        }
        let limit = self.float((self.format.exponent_bias - 2) as f64 * LN_2);
        let is_extreme = b.cmpf("ugt", b.unary("math.absf", x), limit);
        b.if_value(b.any_lane(is_extreme), x.r#type(), |&b, has_extreme| {
            let math = Self { b, ..*self };
            if has_extreme {
                return math.any_exp(x);
            }
            let (n, excess) = math.split(x);
            b.mulf(b.addf(excess, math.float(1.0)), math.power_of_two(n))
        })
    }

    // ANCHOR: exp
    /// `exp(x) = 2^n * exp(r)`. A NaN passes every comparison by, and then spreads by itself.
    fn any_exp(&self, x: Value<'c>) -> Value<'c> {
        let (b, (lowest, highest)) = (&self.b, self.format.exp_range);
        // Arithmetic that underflows is very slow on some CPUs, so those lanes compute exp(0).
        let (vanishes, zero) = (b.cmpf("olt", x, self.float(lowest)), self.float(0.0));
        let (n, excess) = self.split(b.select(vanishes, zero, self.at_most(x, highest)));
        b.select(vanishes, zero, self.scaled(b.addf(excess, self.float(1.0)), n))
    }

    /// The integer `n` nearest to `x / ln 2`, and `exp(r) - 1` for the rest `r = x - n * ln 2`.
    fn split(&self, x: Value<'c>) -> (Value<'c>, Value<'c>) {
        let b = &self.b;
        let (n, integer) = self.nearest(x, LOG2_E);
        let r = self.format.ln_2.iter().fold(x, |r, &part| b.fma(n, self.float(-part), r));
        (integer, b.fma(self.exp_series(r), b.mulf(r, r), r))
    }
    // ANCHOR_END: exp

    /// `exp`, for a user to whom a result near the smallest normal number is as good as 0. Then one
    /// power of two does, and the bits of 0 come out of it by themselves.
    pub(super) fn exp_or_zero(&self, x: Value<'c>) -> Value<'c> {
        let (b, format) = (&self.b, self.format);
        let lowest = self.float((1 - format.exponent_bias) as f64 * LN_2);
        let x = self.at_most(b.select(b.cmpf("olt", x, lowest), lowest, x), format.exp_range.1);
        let (n, integer) = self.nearest(x, LOG2_E);
        let r = format.ln_2.iter().fold(x, |r, &part| b.fma(n, self.float(-part), r));
        // Twice the series and half the power, since 2^n is out of range at the upper end.
        let doubled = [1.0, 1.0].iter().chain(format.exp_series).map(|term| 2.0 * term);
        let half = self.power_of_two(b.binary("arith.subi", integer, self.integer(1)));
        b.mulf(self.polynomial(&Vec::from_iter(doubled), r), half)
    }

    /// `(exp(r) - 1 - r) / r^2`
    pub(super) fn exp_series(&self, r: Value<'c>) -> Value<'c> {
        self.polynomial(self.format.exp_series, r)
    }

    /// `x * 2^n`, in two steps, since `2^n` itself may be out of range when the result is not.
    pub(super) fn scaled(&self, x: Value<'c>, n: Value<'c>) -> Value<'c> {
        let b = &self.b;
        let half = b.binary("arith.shrsi", n, self.integer(1));
        let rest = b.binary("arith.subi", n, half);
        b.mulf(b.mulf(x, self.power_of_two(half)), self.power_of_two(rest))
    }

    /// `tanh(x) = e / (e + 2)`, where `e = exp(2x) - 1` is computed without cancelling.
    pub(super) fn tanh(&self, x: Value<'c>) -> Value<'c> {
        let b = &self.b;
        let size = self.at_most(b.unary("math.absf", x), 20.0);
        let (n, excess) = self.split(b.addf(size, size));
        let power = self.power_of_two(n);
        let e = b.fma(power, excess, b.addf(power, self.float(-1.0)));
        b.binary("math.copysign", b.binary("arith.divf", e, b.addf(e, self.float(2.0))), x)
    }

    /// `erf` in `f32`, for a user to whom only the absolute error matters: a quotient of polynomials.
    pub(super) fn coarse_erf(&self, x: Value<'c>) -> Value<'c> {
        let (b, one) = (&self.b, self.float(1.0));
        let (size, square) = (b.unary("math.absf", x), b.mulf(x, x));
        let [above, below] = COARSE_ERF.map(|coefficients| self.polynomial(&coefficients, square));
        let quotient = self.at_most(b.binary("arith.divf", b.mulf(above, size), below), 1.0);
        let is_far = b.cmpf("ogt", size, self.float(COARSE_ERF_LIMIT));
        b.binary("math.copysign", b.select(is_far, one, quotient), x)
    }

    /// An odd polynomial near zero, and `1 - exp(polynomial)` further out.
    pub(super) fn erf(&self, x: Value<'c>) -> Value<'c> {
        let (b, format) = (&self.b, self.format);
        let size = self.at_most(b.unary("math.absf", x), format.erf_limit);
        let near = b.fma(self.polynomial(format.erf_near, b.mulf(size, size)), size, size);
        let (n, excess) =
            self.split(self.polynomial(format.erf_far, b.addf(size, self.float(-ERF_FAR_CENTRE))));
        let power = self.power_of_two(n);
        let far = b.binary("arith.subf", self.float(1.0), b.fma(excess, power, power));
        b.binary("math.copysign", b.select(b.cmpf("olt", size, self.float(1.0)), near, far), x)
    }
}
