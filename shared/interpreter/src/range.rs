//! Sets of floating-point numbers.

use std::cmp::{max_by, min_by};
use std::fmt::{self, Display};

use crate::Precision;

/// The numbers that an element may be: those between two ends, and perhaps NaN.
///
/// -0.0 counts as less than 0.0, and all NaNs as the same.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub(crate) ends: Option<(f64, f64)>,
    pub(crate) may_be_nan: bool,
}

impl Range {
    const NOTHING: Self = Self { ends: None, may_be_nan: false };

    pub(crate) const ANYTHING: Self =
        Self { ends: Some((f64::NEG_INFINITY, f64::INFINITY)), may_be_nan: true };

    /// One number, or NaN.
    pub fn exactly(x: f64) -> Self {
        Self { ends: (!x.is_nan()).then_some((x, x)), may_be_nan: x.is_nan() }
    }

    /// Its only member, if it has no other.
    pub fn value(self) -> Option<f64> {
        match self.ends {
            None => Some(f64::NAN),
            Some((low, high)) if low.to_bits() == high.to_bits() && !self.may_be_nan => Some(low),
            Some(_) => None,
        }
    }

    /// Whether `x` is a member.
    pub fn contains(self, x: f64) -> bool {
        let is_between = |(low, high)| x.total_cmp(&low).is_ge() && x.total_cmp(&high).is_le();
        if x.is_nan() { self.may_be_nan } else { self.ends.is_some_and(is_between) }
    }

    /// The distance between its ends: zero for one member, and infinite if NaN is one of several.
    pub fn width(self) -> f64 {
        match self.ends {
            Some(_) if self.may_be_nan => f64::INFINITY,
            Some((low, high)) if low < high => high - low,
            _ => 0.0,
        }
    }

    /// The smallest range that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        let ends = match (self.ends, other.ends) {
            (Some((a, b)), Some((c, d))) => {
                Some((min_by(a, c, f64::total_cmp), max_by(b, d, f64::total_cmp)))
            }
            (ends, None) | (None, ends) => ends,
        };
        Self { ends, may_be_nan: self.may_be_nan || other.may_be_nan }
    }

    /// The range with `ulps` more numbers at each end.
    pub(crate) fn widen(self, precision: Precision, ulps: u32) -> Self {
        let widen =
            |(low, high): (f64, f64)| (-precision.above(-low, ulps), precision.above(high, ulps));
        Self { ends: self.ends.map(widen), ..self }
    }

    /// All that `f` gives for its members.
    ///
    /// `f` must be monotonic on each side of zero. Every scalar operation of `mg` is, in each
    /// operand, and rounding keeps it so. Then its extremes are at the ends or at a zero.
    pub(crate) fn map(self, f: impl Fn(f64) -> Self) -> Self {
        if let Some(only) = self.value() {
            return f(only);
        }
        let ends = self.ends.into_iter().flat_map(|(low, high)| [low, high]);
        let special = [-0.0, 0.0, f64::NAN].into_iter().filter(|&x| self.contains(x));
        ends.chain(special).map(f).fold(Self::NOTHING, Self::union)
    }

    /// [`Self::map`], for two operands.
    pub(crate) fn combine(self, other: Self, f: impl Fn(f64, f64) -> Self) -> Self {
        self.map(|x| other.map(|y| f(x, y)))
    }
}

impl Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.value(), self.ends) {
            (None, Some((low, high))) => {
                write!(f, "{low:?} to {high:?}{}", if self.may_be_nan { " or NaN" } else { "" })
            }
            (value, _) => write!(f, "{:?}", value.unwrap_or(f64::NAN)),
        }
    }
}
