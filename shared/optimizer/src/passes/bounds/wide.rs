//! Arithmetic for checks, on integers that are wide enough for the product of two indices.

use std::ops::{Add, Mul};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Value};

const BITS: u32 = 128;

/// A signed number.
#[derive(Clone, Copy)]
pub struct Wide<'c> {
    b: Builder<'c>,
    number: Number<'c>,
}

#[derive(Clone, Copy)]
enum Number<'c> {
    Known(i128),
    Computed(Value<'c>),
}

#[derive(Clone, Copy)]
pub enum Condition<'c> {
    Known(bool),
    Computed(Builder<'c>, Value<'c>),
}

impl Condition<'_> {
    pub fn and(self, other: Self) -> Self {
        self.join(other, "arith.andi", false)
    }

    pub fn or(self, other: Self) -> Self {
        self.join(other, "arith.ori", true)
    }

    /// If either side is known to be `decisive`, so is the whole.
    fn join(self, other: Self, name: &str, decisive: bool) -> Self {
        match (self, other) {
            (Self::Known(known), rest) | (rest, Self::Known(known)) => {
                if known == decisive {
                    Self::Known(known)
                } else {
                    rest
                }
            }
            (Self::Computed(b, x), Self::Computed(_, y)) => Self::Computed(b, b.binary(name, x, y)),
        }
    }
}

impl<'c> Wide<'c> {
    pub fn known(b: &Builder<'c>, number: i128) -> Self {
        Self { b: *b, number: Number::Known(number) }
    }

    /// Widens an index or an integer.
    pub fn of(b: &Builder<'c>, value: Value<'c>) -> Self {
        let widen = if value.r#type().is_index() { "arith.index_cast" } else { "arith.extsi" };
        Self {
            b: *b,
            number: Number::Computed(b.op(widen).operand(value).value(b.integer_type(BITS))),
        }
    }

    pub fn min(self, other: Self) -> Self {
        self.apply(other, i128::min, |b, x, y| b.binary("arith.minsi", x, y))
    }

    pub fn max(self, other: Self) -> Self {
        self.apply(other, i128::max, |b, x, y| b.binary("arith.maxsi", x, y))
    }

    pub fn is_at_least(self, number: i128) -> Condition<'c> {
        self.compare("sge", Self::known(&self.b, number), i128::ge)
    }

    pub fn is_below(self, other: Self) -> Condition<'c> {
        self.compare("slt", other, i128::lt)
    }

    pub fn is_equal_to(self, other: Self) -> Condition<'c> {
        self.compare("eq", other, i128::eq)
    }

    fn compare(self, predicate: &str, other: Self, now: fn(&i128, &i128) -> bool) -> Condition<'c> {
        match (self.number, other.number) {
            (Number::Known(x), Number::Known(y)) => Condition::Known(now(&x, &y)),
            _ => Condition::Computed(self.b, self.b.cmpi(predicate, self.value(), other.value())),
        }
    }

    fn apply(
        self,
        other: Self,
        now: fn(i128, i128) -> i128,
        later: impl FnOnce(&Builder<'c>, Value<'c>, Value<'c>) -> Value<'c>,
    ) -> Self {
        let number = match (self.number, other.number) {
            (Number::Known(x), Number::Known(y)) => Number::Known(now(x, y)),
            _ => Number::Computed(later(&self.b, self.value(), other.value())),
        };
        Self { number, ..self }
    }

    /// A known number that is past any index fails a check as surely as the nearest index does.
    fn value(self) -> Value<'c> {
        match self.number {
            Number::Known(number) => {
                let nearest = number.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
                match nearest {
                    0.. => self.b.integer(self.b.integer_type(BITS), nearest),
                    _ => {
                        Self::of(&self.b, self.b.integer(self.b.integer_type(64), nearest)).value()
                    }
                }
            }
            Number::Computed(value) => value,
        }
    }
}

impl Add for Wide<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match (self.number, other.number) {
            (Number::Known(0), _) => other,
            (_, Number::Known(0)) => self,
            _ => self.apply(other, i128::saturating_add, |b, x, y| b.binary("arith.addi", x, y)),
        }
    }
}

impl Mul for Wide<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        match (self.number, other.number) {
            (Number::Known(0), _) | (_, Number::Known(1)) => self,
            (Number::Known(1), _) | (_, Number::Known(0)) => other,
            _ => self.apply(other, i128::saturating_mul, |b, x, y| b.binary("arith.muli", x, y)),
        }
    }
}
