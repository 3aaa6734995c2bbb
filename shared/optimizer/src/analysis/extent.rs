//! Sizes and strides, whether or not they are known yet.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::{Add, Mul, Sub};

use mountain_goat_bridge::Size;

use crate::cost::TYPICAL_SIZE;

index_vec::define_index_type! {
    /// A number that is known only at run time.
    pub struct Symbol = u32;
}

/// A polynomial in symbols, such as `(n + 2) * m`. It is kept multiplied out, so two that are equal
/// whatever their symbols turn out to be compare as equal. Like an `index`, it wraps around.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    constant: i64,
    /// The factor of each product of symbols. The symbols are sorted, and no factor is 0.
    terms: BTreeMap<Vec<Symbol>, i64>,
}

impl Extent {
    pub const ZERO: Self = Self::number(0);
    pub const ONE: Self = Self::number(1);

    pub const fn number(constant: i64) -> Self {
        Self { constant, terms: BTreeMap::new() }
    }

    pub fn known(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// As a type would state it.
    pub fn as_size(&self) -> Size {
        self.known().map_or(Size::Dynamic, |size| Size::Static(size as usize))
    }

    /// The symbol that it is, if it is nothing else.
    pub fn as_symbol(&self) -> Option<Symbol> {
        if let [(1, &[symbol])] = Vec::from_iter(self.terms())[..] { Some(symbol) } else { None }
    }

    /// What it comes to if a symbol is 1.
    pub fn with_one_for(&self, symbol: Symbol) -> Self {
        let mut rest = Self::ZERO;
        for (factor, symbols) in self.terms() {
            rest.add_term(
                factor,
                symbols.iter().copied().filter(|&other| other != symbol).collect(),
            );
        }
        rest
    }

    pub fn is(&self, number: i64) -> bool {
        self.known() == Some(number)
    }

    /// Its magnitude, or a guess at it.
    pub fn estimate(&self) -> f64 {
        let estimate = |(factor, symbols): (i64, &[Symbol])| {
            (factor as f64).abs() * TYPICAL_SIZE.powi(symbols.len() as i32)
        };
        self.terms().map(estimate).fold(0.0, f64::add)
    }

    /// What it is the sum of: each term a factor other than 0, times some symbols.
    pub fn terms(&self) -> impl Iterator<Item = (i64, &[Symbol])> {
        let constant = (self.constant != 0).then_some((self.constant, &[][..]));
        self.terms.iter().map(|(symbols, &factor)| (factor, &symbols[..])).chain(constant)
    }

    /// Works it out in another kind of arithmetic, given that kind's numbers and symbols.
    pub fn evaluate<T: Add<Output = T> + Mul<Output = T>>(
        &self,
        number: impl Fn(i64) -> T,
        symbol: impl Fn(Symbol) -> T,
    ) -> T {
        let term = |(factor, symbols): (i64, &[Symbol])| {
            symbols.iter().fold(number(factor), |product, &next| product * symbol(next))
        };
        self.terms().map(term).fold(number(0), T::add)
    }

    /// `quotient * divisor + remainder`, where the remainder is a number below a positive divisor.
    /// Gives `None` if the divisor does not go into a term that has symbols.
    pub fn div_rem(&self, divisor: i64) -> Option<(Self, i64)> {
        let term = |(symbols, factor): (&Vec<Symbol>, &i64)| {
            (factor % divisor == 0).then(|| (symbols.clone(), factor / divisor))
        };
        let terms = self.terms.iter().map(term).collect::<Option<_>>()?;
        Some((
            Self { constant: self.constant.div_euclid(divisor), terms },
            self.constant.rem_euclid(divisor),
        ))
    }

    pub fn product<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        all.into_iter().fold(Self::ONE, |product, next| &product * next)
    }

    fn add_term(&mut self, factor: i64, symbols: Vec<Symbol>) {
        if symbols.is_empty() {
            self.constant = self.constant.wrapping_add(factor);
            return;
        }
        let sum = self.terms.remove(&symbols).unwrap_or(0).wrapping_add(factor);
        self.terms.extend((sum != 0).then_some((symbols, sum)));
    }
}

impl From<usize> for Extent {
    fn from(number: usize) -> Self {
        Self::number(number as i64)
    }
}

impl From<Symbol> for Extent {
    fn from(symbol: Symbol) -> Self {
        Self { constant: 0, terms: BTreeMap::from([(vec![symbol], 1)]) }
    }
}

impl Add for &Extent {
    type Output = Extent;

    fn add(self, other: Self) -> Extent {
        let mut sum = self.clone();
        other.terms().for_each(|(factor, symbols)| sum.add_term(factor, symbols.to_vec()));
        sum
    }
}

impl Sub for &Extent {
    type Output = Extent;

    fn sub(self, other: Self) -> Extent {
        let mut rest = self.clone();
        other
            .terms()
            .for_each(|(factor, symbols)| rest.add_term(factor.wrapping_neg(), symbols.to_vec()));
        rest
    }
}

impl Mul for &Extent {
    type Output = Extent;

    fn mul(self, other: Self) -> Extent {
        let mut product = Extent::ZERO;
        for (left_factor, left_symbols) in self.terms() {
            for (right_factor, right_symbols) in other.terms() {
                let mut symbols = [left_symbols, right_symbols].concat();
                symbols.sort_unstable();
                product.add_term(left_factor.wrapping_mul(right_factor), symbols);
            }
        }
        product
    }
}

/// As a type would show it: a number, or `?`.
impl Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.known() {
            Some(number) => number.fmt(f),
            None => "?".fmt(f),
        }
    }
}
