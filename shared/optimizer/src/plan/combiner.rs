//! The ops that a reduction may fold with. Each may take its terms in any order.

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Type, Value};

/// The name of an op such as `arith.addf`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Combiner(pub &'static str);

/// The term that changes nothing.
#[derive(Clone, Copy)]
enum Neutral {
    Float(f64),
    Integer(i64),
    /// A signed 64-bit number whose upper bits make one of any width.
    Extreme(i64),
}

const COMBINERS: &[(&str, Neutral)] = &[
    ("arith.addf", Neutral::Float(-0.0)),
    ("arith.mulf", Neutral::Float(1.0)),
    ("arith.maximumf", Neutral::Float(f64::NEG_INFINITY)),
    ("arith.minimumf", Neutral::Float(f64::INFINITY)),
    ("arith.addi", Neutral::Integer(0)),
    ("arith.muli", Neutral::Integer(1)),
    ("arith.ori", Neutral::Integer(0)),
    ("arith.andi", Neutral::Integer(-1)),
    ("arith.maxui", Neutral::Integer(0)),
    ("arith.minui", Neutral::Integer(-1)),
    ("arith.maxsi", Neutral::Extreme(i64::MIN)),
    ("arith.minsi", Neutral::Extreme(i64::MAX)),
];

impl Combiner {
    pub const SUM: Self = Self("arith.addf");
    pub const MAXIMUM: Self = Self("arith.maximumf");

    pub fn named(name: &str) -> Option<Self> {
        COMBINERS.iter().map(|&(name, _)| Self(name)).find(|combiner| combiner.0 == name)
    }

    /// Whether it combines numbers of a type.
    pub fn takes(self, r#type: Type) -> bool {
        match self.neutral_term() {
            Neutral::Float(_) => r#type.is_float(),
            _ => {
                r#type.is_index()
                    || IntegerType::try_from(r#type).is_ok_and(|integer| integer.width() <= 64)
            }
        }
    }

    pub fn apply<'c>(self, b: &Builder<'c>, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        b.binary(self.0, x, y)
    }

    /// Whether a float changes no result, but perhaps for the sign of a zero.
    pub fn ignores(self, number: f64) -> bool {
        matches!(self.neutral_term(), Neutral::Float(neutral) if neutral == number)
    }

    /// The scalar that leaves any other as it is.
    pub fn neutral<'c>(self, b: &Builder<'c>, r#type: Type<'c>) -> Value<'c> {
        let width = IntegerType::try_from(r#type).map_or(64, |integer| integer.width());
        match self.neutral_term() {
            Neutral::Float(number) => b.float(r#type, number),
            Neutral::Integer(number) => b.integer(r#type, number),
            Neutral::Extreme(number) => b.integer(r#type, number >> (64 - width)),
        }
    }

    fn neutral_term(self) -> Neutral {
        COMBINERS.iter().find(|(name, _)| *name == self.0).expect("it is from the table").1
    }
}
