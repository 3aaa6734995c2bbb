//! Sizes that may be known only at run time, as formulas of named ones.

mod bounds;
mod polynomial;
mod text;

use std::collections::BTreeSet;
use std::iter::{Product, Sum};
use std::ops::{Add, Div, Mul, Neg, Sub};

use polynomial::Form;
pub(crate) use polynomial::{Atom, Operation};
pub(crate) use text::{list, parse_list};

/// A whole number: `384`, `batch`, or `past + length`. It is kept in a normal form, so `==` tells
/// whether two are the same formula. A name stands for any size, 0 too.
///
/// A comparison is one as well, which is 1 if it holds and 0 if not.
///
/// ```
/// use nn::Dim;
///
/// let (batch, length) = (Dim::named("batch"), Dim::named("length"));
/// assert_eq!(batch * length * 384 / (batch * 12), length * 32);
/// assert_eq!(length.less(0), 0);
/// assert_eq!(length.less(512).to_string(), "less(length, 512)");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Dim(Form);

/// An array of [`Dim`]s, some of which may be written as numbers.
#[macro_export]
macro_rules! dims {
    ($($size:expr),*) => { [$($crate::Dim::from($size)),*] };
}

impl Dim {
    /// The size that goes by a name, which may be any text.
    pub fn named(name: &str) -> Self {
        Atom::named(name).into()
    }

    /// Its value, if that depends on no name.
    pub fn number(self) -> Option<i128> {
        if let Form::Number(number) = self.0 { Some(number) } else { None }
    }

    /// Likewise, unless it is negative.
    pub fn known(self) -> Option<usize> {
        self.number().and_then(|number| number.try_into().ok())
    }

    /// Whether it has grown past the limit for a formula. All that is made of such a one is one too.
    pub fn is_too_involved(self) -> bool {
        self.0 == Form::TooInvolved
    }

    /// The names in it.
    pub fn names(self) -> BTreeSet<&'static str> {
        let names = |atom| match atom {
            Atom::Name(name) => [name].into(),
            Atom::Call(_, x, y) => &Self(x).names() | &Self(y).names(),
        };
        self.terms().into_iter().flat_map(|(_, atoms)| atoms).flat_map(names).collect()
    }

    /// The smaller of two.
    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.in_order(other).map_or_else(|| Operation::Min.of(self, other), |[low, _]| low)
    }

    /// The larger of two.
    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.in_order(other).map_or_else(|| Operation::Max.of(self, other), |[_, high]| high)
    }

    /// `self < other`
    pub fn less(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        if (self + 1).is_at_most(other) {
            1.into()
        } else if other.is_at_most(self) {
            0.into()
        } else {
            Operation::Less.of(self, other)
        }
    }

    /// `self <= other`
    pub fn at_most(self, other: impl Into<Self>) -> Self {
        self.less(other.into() + 1)
    }

    /// `self == other`
    pub fn equal(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        let sum = self + other;
        if self - other == 0 {
            1.into()
        } else if (self + 1).is_at_most(other) || (other + 1).is_at_most(self) {
            0.into()
        } else if (self == 0 || other == 0) && Self::from(0).is_at_most(sum) && sum.is_at_most(1) {
            -sum + 1
        } else {
            Operation::Equal.of(self, other)
        }
    }

    /// The quotient, rounded up.
    pub fn div_ceil(self, divisor: impl Into<Self>) -> Self {
        let divisor = divisor.into();
        (self + divisor - 1) / divisor
    }

    /// The size that numpy's rule makes of two, if they fit together at all.
    pub fn broadcast(self, other: Self) -> Self {
        let [simple, involved] =
            if other.0.weight() < self.0.weight() { [other, self] } else { [self, other] };
        if simple.keeps_beside(involved) {
            simple
        } else if involved.keeps_beside(simple) {
            involved
        } else {
            Operation::Broadcast.of(self, other)
        }
    }

    fn in_order(self, other: Self) -> Option<[Self; 2]> {
        [[self, other], [other, self]].into_iter().find(|&[low, high]| low.is_at_most(high))
    }

    /// Takes whole multiples of the divisor out, and joins a quotient of a quotient into one.
    fn over_number(self, divisor: i128) -> Self {
        let whole = self.map_factors(|factor| factor.div_euclid(divisor));
        let rest = self - whole * divisor;
        let constant = rest.constant();
        whole
            + match (rest - constant).as_atom() {
                _ if rest.number().is_some() => 0.into(),
                Some(Atom::Call(Operation::Div, inner, Form::Number(first))) => {
                    (Self(inner) + Self::from(constant) * first) / (Self::from(first) * divisor)
                }
                _ => Operation::Div.of(rest, divisor.into()),
            }
    }
}

impl<T: Into<Self>> Add<T> for Dim {
    type Output = Self;

    fn add(self, other: T) -> Self {
        Self(self.0.plus(other.into().0))
    }
}

impl<T: Into<Self>> Sub<T> for Dim {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<T: Into<Self>> Mul<T> for Dim {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        Self(self.0.times(other.into().0))
    }
}

/// It rounds down. A divisor must be positive for the quotient to mean anything.
impl<T: Into<Self>> Div<T> for Dim {
    type Output = Self;

    fn div(self, divisor: T) -> Self {
        let divisor = divisor.into();
        match (self.number(), divisor.number()) {
            (Some(number), Some(divisor)) => number.div_euclid(divisor.max(1)).into(),
            (None, Some(divisor)) => self.over_number(divisor.max(1)),
            _ => self.exact_quotient(divisor).unwrap_or_else(|| Operation::Div.of(self, divisor)),
        }
    }
}

impl Neg for Dim {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

impl<T: Into<Self>> Sum<T> for Dim {
    fn sum<I: Iterator<Item = T>>(all: I) -> Self {
        all.fold(0.into(), Add::add)
    }
}

impl<T: Into<Self>> Product<T> for Dim {
    fn product<I: Iterator<Item = T>>(all: I) -> Self {
        all.fold(1.into(), Mul::mul)
    }
}

impl PartialEq<usize> for Dim {
    fn eq(&self, number: &usize) -> bool {
        self.known() == Some(*number)
    }
}

impl From<&Self> for Dim {
    fn from(size: &Self) -> Self {
        *size
    }
}

macro_rules! from_integers {
    ($($integer:ty)*) => {$(
        impl From<$integer> for Dim {
            fn from(number: $integer) -> Self {
                Self(Form::Number(number as i128))
            }
        }
    )*};
}

from_integers!(i32 i64 i128 usize);
