//! Sizes and strides, whether or not they are known yet.

use std::ops::Mul;

use mountain_goat_bridge::{Builder, Index, Value};

/// What an unknown size counts as, where a choice depends on it.
const TYPICAL_SIZE: f64 = 1024.0;

/// A number times some sizes that are known only at run time. Every stride of a contiguous tensor
/// has this form, so two strides can be compared without knowing either.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    pub factor: i64,
    /// In rising order, and empty if the factor is 0.
    pub symbols: Vec<Symbol>,
}

/// The number of a size that is known only at run time.
pub type Symbol = usize;

impl Extent {
    pub const ZERO: Self = Self::number(0);
    pub const ONE: Self = Self::number(1);

    pub const fn number(factor: i64) -> Self {
        Self { factor, symbols: Vec::new() }
    }

    pub fn symbol(symbol: Symbol) -> Self {
        Self { factor: 1, symbols: vec![symbol] }
    }

    pub fn known(&self) -> Option<i64> {
        self.symbols.is_empty().then_some(self.factor)
    }

    pub fn is(&self, number: i64) -> bool {
        self.known() == Some(number)
    }

    /// Its magnitude, or a guess at it.
    pub fn estimate(&self) -> f64 {
        self.factor.abs() as f64 * TYPICAL_SIZE.powi(self.symbols.len() as i32)
    }

    /// The sum, if that has this form too.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        match (self.factor, other.factor) {
            (0, _) => Some(other.clone()),
            (_, 0) => Some(self.clone()),
            _ if self.symbols != other.symbols => None,
            (x, y) => Some(&Self { factor: 1, ..self.clone() } * x.checked_add(y)?),
        }
    }

    /// A size as an index, given the value of each symbol.
    pub fn write<'c>(&self, b: &Builder<'c>, value: impl Fn(Symbol) -> Value<'c>) -> Index<'c> {
        let factor = Index::Static(self.factor as usize);
        self.symbols.iter().fold(factor, |product, &it| b.multiply(product, value(it).into()))
    }

    pub fn product<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        all.into_iter().fold(Self::ONE, |product, it| &product * it)
    }
}

impl From<usize> for Extent {
    fn from(number: usize) -> Self {
        Self::number(number as i64)
    }
}

impl Mul for &Extent {
    type Output = Extent;

    /// Only the sizes of a tensor that can never be allocated overflow.
    fn mul(self, other: Self) -> Extent {
        let mut symbols = [&self.symbols[..], &other.symbols].concat();
        symbols.sort_unstable();
        match self.factor.saturating_mul(other.factor) {
            0 => Extent::ZERO,
            factor => Extent { factor, symbols },
        }
    }
}

impl Mul<i64> for &Extent {
    type Output = Extent;

    fn mul(self, number: i64) -> Extent {
        self * &Extent::number(number)
    }
}
