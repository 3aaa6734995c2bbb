//! Arithmetic on single elements, as TOSA defines it.

use mountain_goat_runtime::Element;

use crate::op::{Binary, Unary};

pub trait Number: Element + PartialOrd {
    const LOWEST: Self;

    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn apply(self, function: Unary) -> Self;
    /// `None` for a division that has no result.
    fn combine(self, function: Binary, other: Self) -> Option<Self>;
    fn average(all: &mut dyn Iterator<Item = Self>) -> Self;

    /// The larger of the two, or NaN if either is.
    fn at_least(self, other: Self) -> Self {
        if self > other || self.partial_cmp(&self).is_none() { self } else { other }
    }

    /// The smaller, likewise.
    fn at_most(self, other: Self) -> Self {
        if self < other || self.partial_cmp(&self).is_none() { self } else { other }
    }
}

macro_rules! floats {
    ($($type:ident)*) => {$(
        impl Number for $type {
            const LOWEST: Self = Self::NEG_INFINITY;

            fn plus(self, other: Self) -> Self {
                self + other
            }

            fn times(self, other: Self) -> Self {
                self * other
            }

            fn apply(self, function: Unary) -> Self {
                match function {
                    Unary::Negate => -self,
                    Unary::Reciprocal => self.recip(),
                    Unary::Exp => self.exp(),
                    Unary::Log => self.ln(),
                    Unary::Sigmoid => (1.0 + (-self).exp()).recip(),
                    Unary::Tanh => self.tanh(),
                    Unary::Sqrt => self.sqrt(),
                    Unary::Erf => libm::erf(self.into()) as Self,
                    Unary::Sin => self.sin(),
                    Unary::Cos => self.cos(),
                }
            }

            fn combine(self, function: Binary, other: Self) -> Option<Self> {
                Some(match function {
                    Binary::Add => self + other,
                    Binary::Sub => self - other,
                    Binary::Mul => self * other,
                    Binary::Div => self / other,
                })
            }

            fn average(all: &mut dyn Iterator<Item = Self>) -> Self {
                let (sum, count) = all.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
                sum / count
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ident)*) => {$(
        impl Number for $type {
            const LOWEST: Self = Self::MIN;

            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }

            /// The other functions take only floats.
            fn apply(self, _: Unary) -> Self {
                self.wrapping_neg()
            }

            fn combine(self, function: Binary, other: Self) -> Option<Self> {
                match function {
                    Binary::Add => Some(self.plus(other)),
                    Binary::Sub => Some(self.wrapping_sub(other)),
                    Binary::Mul => Some(self.times(other)),
                    Binary::Div => self.checked_div(other),
                }
            }

            fn average(all: &mut dyn Iterator<Item = Self>) -> Self {
                let (sum, count) =
                    all.fold((0, 0), |(sum, count): (Self, u32), it| (sum.plus(it), count + 1));
                divide_rounding(sum.into(), count) as Self
            }
        }
    )*};
}

floats!(f32 f64);
integers!(i32 i64);

/// TOSA multiplies by a fixed-point reciprocal, whose slight excess rounds halves away from zero.
fn divide_rounding(sum: i128, count: u32) -> i128 {
    let bits = count.next_power_of_two().ilog2();
    let (reciprocal, shift) = ((((1 << 30) + 1) << bits) / i128::from(count), 30 + bits);
    (sum * reciprocal + (1 << (shift - 1))) >> shift
}
