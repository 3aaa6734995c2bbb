//! Sums of many terms.

use crate::Range;
use crate::arithmetic::Arithmetic;

impl Arithmetic {
    pub fn sum(self, terms: impl ExactSizeIterator<Item = Range>) -> Range {
        if self.liberties.reorder && terms.len() > 0 {
            self.sum_in_any_order(terms)
        } else {
            terms.fold(self.number(0.0), |sum, term| self.add(sum, term))
        }
    }

    /// Each of the `n` additions errs by at most half of epsilon, relative to a partial sum, and no
    /// partial sum is much above the sum of the terms' magnitudes. That holds for any order.
    fn sum_in_any_order(self, terms: impl ExactSizeIterator<Item = Range>) -> Range {
        // Twice what the compiled sum and the one below can lose together.
        let relative_error = 2.0 * terms.len() as f64 * self.precision.epsilon();
        let (mut low, mut high, mut magnitude) = (0.0, 0.0, 0.0);
        // Infinities and NaN give the same sum in any order.
        let mut special = self.number(0.0);
        let mut may_be_nan = false;
        for term in terms {
            match (term.value(), term.ends) {
                (Some(x), _) if !x.is_finite() => special = self.add(special, term),
                (_, Some((from, to))) => {
                    (low, high) = (low + from, high + to);
                    magnitude += f64::max(from.abs(), to.abs());
                    may_be_nan |= term.may_be_nan;
                }
                (_, None) => unreachable!("a range without ends is NaN"),
            }
        }

        let error = relative_error * magnitude;
        let may_overflow = magnitude + error >= self.precision.largest();
        let sum = match special.value() {
            Some(x) if x.is_nan() => return special,
            _ if may_overflow || relative_error > 0.5 => return Range::ANYTHING,
            Some(x) if x.is_infinite() => special,
            _ => self.number(low - error).union(self.number(high + error)).widen(self.precision, 1),
        };
        Range { may_be_nan, ..sum }
    }
}
