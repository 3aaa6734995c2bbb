//! What each op does to single elements.

use std::cmp::max_by;

use crate::{Precision, Range};

/// The ways in which a compiler may depart from the plainest reading of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Liberties {
    /// How far `exp` and `log` may be from Rust's `f64` functions, rounded to the element type,
    /// in units in the last place.
    pub ulps: u32,
    /// Whether `mg.reduce` and `mg.matmul` may add their terms in any order and grouping.
    /// Otherwise they start from 0.0 and go by rising index.
    pub reorder: bool,
    /// Whether a product may go into a sum unrounded, as in a fused multiply-add.
    pub contract: bool,
}

impl Liberties {
    /// Every element has one right value.
    pub const NONE: Self = Self { ulps: 0, reorder: false, contract: false };
}

/// Arithmetic on ranges of one element type.
#[derive(Clone, Copy)]
pub struct Arithmetic {
    pub precision: Precision,
    pub liberties: Liberties,
}

impl Arithmetic {
    pub fn number(self, x: f64) -> Range {
        Range::exactly(self.precision.round(x))
    }

    pub fn add(self, a: Range, b: Range) -> Range {
        a.combine(b, |x, y| self.number(x + y))
    }

    pub fn sub(self, a: Range, b: Range) -> Range {
        a.combine(b, |x, y| self.number(x - y))
    }

    /// An unrounded product lies between the two neighbours of the rounded one.
    pub fn mul(self, a: Range, b: Range) -> Range {
        a.combine(b, |x, y| {
            let may_round = is_ordinary(x) && is_ordinary(y);
            self.number(x * y).widen(self.precision, (self.liberties.contract && may_round).into())
        })
    }

    pub fn div(self, a: Range, b: Range) -> Range {
        a.combine(b, |x, y| self.number(x / y))
    }

    pub fn ge(self, a: Range, b: Range) -> Range {
        a.combine(b, |x, y| self.number(if x >= y { 1.0 } else { 0.0 }))
    }

    /// Unlike `f64::max`, this keeps NaN and tells the zeros apart.
    pub fn max(self, a: Range, b: Range) -> Range {
        a.combine(b, |x, y| {
            let is_nan = x.is_nan() || y.is_nan();
            self.number(if is_nan { f64::NAN } else { max_by(x, y, f64::total_cmp) })
        })
    }

    pub fn neg(self, a: Range) -> Range {
        a.map(|x| self.number(-x))
    }

    pub fn relu(self, a: Range) -> Range {
        self.max(a, self.number(0.0))
    }

    pub fn sqrt(self, a: Range) -> Range {
        a.map(|x| self.number(x.sqrt()))
    }

    /// However approximate, it is never negative.
    pub fn exp(self, a: Range) -> Range {
        self.relu(self.approximate(a, f64::exp))
    }

    pub fn log(self, a: Range) -> Range {
        self.approximate(a, f64::ln)
    }

    fn approximate(self, a: Range, f: fn(f64) -> f64) -> Range {
        let ulps = match (a.value(), self.liberties.ulps) {
            (Some(x), _) if !is_ordinary(x) => 0,
            (Some(_), ulps) | (None, ulps @ 0) => ulps,
            // The library's own rounding may not be monotonic between the ends.
            (None, ulps) => ulps + 1,
        };
        a.map(|x| self.number(f(x)).widen(self.precision, ulps))
    }
}

/// Whether it is none of the zeros, infinities and NaN, for which IEEE 754 fixes every result.
fn is_ordinary(x: f64) -> bool {
    x.is_finite() && x != 0.0
}
