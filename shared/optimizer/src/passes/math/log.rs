//! `log`, and `pow`, which needs more of its digits than a float has.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use mountain_goat_bridge::Value;

use super::Math;

/// A number as the sum of two floats.
#[derive(Clone, Copy)]
struct Pair<'c> {
    high: Value<'c>,
    low: Value<'c>,
}

/// `x = 2^k * (1 + f)`, where `1 + f` is between √½ and √2. With `s = f / (2 + f)`,
/// `ln(1 + f) = 2s + s * tail`.
struct Reduced<'c> {
    k: Value<'c>,
    f: Value<'c>,
    s: Value<'c>,
    tail: Value<'c>,
}

impl<'c> Math<'c> {
    /// `2s = f - s * f`, so the largest terms are exact.
    pub(super) fn log(&self, x: Value<'c>) -> Value<'c> {
        let (b, Reduced { k, f, s, tail }) = (&self.b, self.reduce(x));
        let [ln_2, ln_2_rest] = self.format.ln_2.map(|part| self.float(part));
        let small = b.fma(s, self.minus(tail, f), b.mulf(k, ln_2_rest));
        self.with_special_logarithms(x, b.fma(k, ln_2, b.addf(f, small)))
    }

    /// `exp(y * ln |x|)`, with the special cases of C's `pow`.
    pub(super) fn pow(&self, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        let (b, [zero, one]) = (&self.b, [0.0, 1.0].map(|number| self.float(number)));
        let (size, infinity) = (b.unary("math.absf", x), self.float(f64::INFINITY));
        let (logarithm, factor) = (self.long_log(size), self.halves(y));
        let exponent = Pair {
            high: b.mulf(factor.high, logarithm.high),
            low: b.fma(factor.low, logarithm.high, b.mulf(y, logarithm.low)),
        };
        let rough = b.mulf(y, self.with_special_logarithms(size, logarithm.high));
        let is_in_range =
            b.cmpf("olt", b.unary("math.absf", rough), self.float(-1.25 * self.format.exp_range.0));
        let extreme = b.select(b.cmpf("olt", rough, zero), zero, b.mulf(rough, infinity));
        let power = b.select(is_in_range, self.long_exp(exponent), extreme);
        let is_one = b.binary("arith.ori", b.cmpf("oeq", y, zero), b.cmpf("oeq", size, one));
        let power = b.select(is_one, one, power);

        let has_fraction = |number| b.cmpf("une", b.unary("math.floor", number), number);
        let and = |x, y| b.binary("arith.andi", x, y);
        let is_negative = and(b.cmpf("olt", x, zero), b.cmpf("olt", size, infinity));
        let if_whole = b.select(
            has_fraction(b.mulf(y, self.float(0.5))),
            b.binary("math.copysign", power, x),
            power,
        );
        b.select(has_fraction(y), b.select(is_negative, self.float(f64::NAN), power), if_whole)
    }

    fn reduce(&self, x: Value<'c>) -> Reduced<'c> {
        let (b, format) = (&self.b, self.format);
        let digits = f64::from(format.fraction_bits);
        let is_subnormal = b.cmpf("olt", x, self.float((1.0 - format.exponent_bias as f64).exp2()));
        let bits = self.bits(b.select(is_subnormal, b.mulf(x, self.float(digits.exp2())), x));

        let places = self.integer(format.fraction_bits.into());
        let k = b.binary(
            "arith.shrsi",
            b.binary("arith.subi", bits, self.bits(self.float(FRAC_1_SQRT_2))),
            places,
        );
        let m = self.with_bits(b.binary("arith.subi", bits, b.binary("arith.shli", k, places)));
        let k = self.minus(
            self.with_bits(b.binary("arith.addi", k, self.bits(self.large()))),
            self.large(),
        );
        let k = self.minus(k, b.select(is_subnormal, self.float(digits), self.float(0.0)));

        let f = self.minus(m, self.float(1.0));
        let s = b.binary("arith.divf", f, b.addf(f, self.float(2.0)));
        let series =
            Vec::from_iter((1..=format.log_terms).map(|term| 2.0 / f64::from(2 * term + 1)));
        let square = b.mulf(s, s);
        Reduced { k, f, s, tail: b.mulf(square, self.polynomial(&series, square)) }
    }

    fn with_special_logarithms(&self, x: Value<'c>, logarithm: Value<'c>) -> Value<'c> {
        let (b, zero) = (&self.b, self.float(0.0));
        let of_positive = b.select(b.cmpf("olt", x, self.float(f64::INFINITY)), logarithm, x);
        let of_other =
            b.select(b.cmpf("oeq", x, zero), self.float(f64::NEG_INFINITY), self.float(f64::NAN));
        b.select(b.cmpf("ogt", x, zero), of_positive, of_other)
    }

    /// A logarithm whose high part has half of a float's digits.
    fn long_log(&self, x: Value<'c>) -> Pair<'c> {
        let (b, Reduced { k, f, s, tail }) = (&self.b, self.reduce(x));
        let [ln_2, ln_2_rest] = self.format.ln_2.map(|part| self.float(part));
        let (two, divisor) = (self.float(2.0), b.addf(f, self.float(2.0)));
        let (s_high, divisor_high) = (self.halves(s).high, self.halves(divisor).high);
        let divisor_low = self.minus(f, self.minus(divisor_high, two));
        let remainder =
            self.minus(self.minus(f, b.mulf(s_high, divisor_high)), b.mulf(s_high, divisor_low));
        let s_low = b.binary("arith.divf", remainder, divisor);

        let (large, middle) = (b.mulf(k, ln_2), b.mulf(two, s_high));
        let small = b.fma(s, tail, b.fma(two, s_low, b.mulf(k, ln_2_rest)));
        let high = self.halves(b.addf(large, b.addf(middle, small))).high;
        Pair { high, low: b.addf(b.addf(self.minus(large, high), middle), small) }
    }

    /// Only the last addition rounds by much, so a power that a float can hold comes out exactly.
    fn long_exp(&self, Pair { high, low }: Pair<'c>) -> Value<'c> {
        let b = &self.b;
        let (n, integer) = self.nearest(b.addf(high, low), LOG2_E);
        let [ln_2, ln_2_rest] = self.format.ln_2.map(|part| self.float(-part));
        let r = self.sum(b.fma(n, ln_2, high), b.fma(n, ln_2_rest, low));
        let start = self.sum(self.float(1.0), r.high);
        let small = b.fma(r.low, start.high, start.low);
        let rest = b.fma(self.exp_series(r.high), b.mulf(r.high, r.high), small);
        self.scaled(b.addf(start.high, rest), integer)
    }

    /// A sum, and what its rounding has lost.
    fn sum(&self, larger: Value<'c>, smaller: Value<'c>) -> Pair<'c> {
        let high = self.b.addf(larger, smaller);
        Pair { high, low: self.b.addf(self.minus(larger, high), smaller) }
    }

    /// The first half of a number's digits, and the rest. The product of two first halves is exact.
    fn halves(&self, x: Value<'c>) -> Pair<'c> {
        let mask = self.integer(-1 << (self.format.fraction_bits / 2 + 1));
        let high = self.with_bits(self.b.binary("arith.andi", self.bits(x), mask));
        Pair { high, low: self.minus(x, high) }
    }
}
