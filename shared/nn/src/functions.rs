//! The functions of `nn.map`, one to a row.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Result, Value, bail, ensure};
use mountain_goat_tensor::DType::{self, Bool};
use mountain_goat_tensor::Kind::{Signed, Unsigned};

use crate::Number::{self, Float, Integer};
use crate::casts::cast;
use crate::is_half;
use Kind::*;

// ANCHOR: row
#[derive(Clone, Copy)]
pub struct Function {
    name: &'static str,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    /// The op that it becomes, and what it does to a constant.
    Unary(&'static str, Option<fn(f64) -> f64>),
    /// An op each for floats, signed integers and unsigned ones, or "" where it has none.
    Binary([&'static str; 3], fn(f64, f64) -> f64, fn(i128, i128) -> Option<i128>),
    /// A predicate for each of those.
    Comparison([&'static str; 3], fn(&Number, &Number) -> bool),
    ShiftLeft,
    ShiftRight,
    Abs,
    Scale,
    Select,
    Cast,
}

#[rustfmt::skip]
const FUNCTIONS: &[(&str, Kind)] = &[
    ("add", Binary(["arith.addf", "arith.addi", "arith.addi"], |x, y| x + y, |x, y| Some(x + y))),
    ("exp", Unary("math.exp", Some(f64::exp))),
    ("less", Comparison(["olt", "slt", "ult"], Number::lt)),
// ANCHOR_END: row
    ("sub", Binary(["arith.subf", "arith.subi", "arith.subi"], |x, y| x - y, |x, y| Some(x - y))),
    ("mul", Binary(["arith.mulf", "arith.muli", "arith.muli"], |x, y| x * y, |x, y| Some(x.wrapping_mul(y)))),
    ("div", Binary(["arith.divf", "arith.divsi", "arith.divui"], |x, y| x / y, i128::checked_div)),
    ("pow", Binary(["math.powf", "", ""], f64::powf, |_, _| None)),
    ("max", Binary(["arith.maximumf", "arith.maxsi", "arith.maxui"], maximum, |x, y| Some(x.max(y)))),
    ("min", Binary(["arith.minimumf", "arith.minsi", "arith.minui"], minimum, |x, y| Some(x.min(y)))),
    ("ceil", Unary("math.ceil", Some(f64::ceil))),
    ("cos", Unary("math.cos", Some(f64::cos))),
    ("erf", Unary("math.erf", None)),
    ("floor", Unary("math.floor", Some(f64::floor))),
    ("log", Unary("math.log", Some(f64::ln))),
    ("neg", Unary("arith.negf", Some(|x| -x))),
    ("sin", Unary("math.sin", Some(f64::sin))),
    ("sqrt", Unary("math.sqrt", Some(f64::sqrt))),
    ("tanh", Unary("math.tanh", Some(f64::tanh))),
    ("acos", Unary("math.acos", Some(f64::acos))),
    ("asin", Unary("math.asin", Some(f64::asin))),
    ("atan", Unary("math.atan", Some(f64::atan))),
    ("cosh", Unary("math.cosh", Some(f64::cosh))),
    ("round", Unary("math.roundeven", Some(f64::round_ties_even))),
    ("sinh", Unary("math.sinh", Some(f64::sinh))),
    ("tan", Unary("math.tan", Some(f64::tan))),
    ("rem", Binary(["arith.remf", "", ""], |x, y| x % y, |_, _| None)),
    ("and", Binary(["", "arith.andi", "arith.andi"], |_, _| f64::NAN, |x, y| Some(x & y))),
    ("or", Binary(["", "arith.ori", "arith.ori"], |_, _| f64::NAN, |x, y| Some(x | y))),
    ("xor", Binary(["", "arith.xori", "arith.xori"], |_, _| f64::NAN, |x, y| Some(x ^ y))),
    ("shift_left", ShiftLeft),
    ("shift_right", ShiftRight),
    ("equal", Comparison(["oeq", "eq", "eq"], Number::eq)),
    ("less_equal", Comparison(["ole", "sle", "ule"], Number::le)),
    ("abs", Abs),
    ("scale", Scale),
    ("select", Select),
    ("cast", Cast),
];

impl Function {
    pub fn named(name: &str) -> Result<Self> {
        match FUNCTIONS.iter().find(|row| row.0 == name) {
            Some((name, kind)) => Ok(Self { name, kind: *kind }),
            None => bail!("has no function `{name}`"),
        }
    }

    /// The type that it gives for inputs of some types. A cast gives any.
    pub fn result(&self, inputs: &[DType]) -> Result<Option<DType>> {
        let is_ordering = matches!(self.name, "max" | "min");
        let result = match (self.kind, inputs) {
            (Cast, [_]) => return Ok(None),
            (Select, &[Bool, x, y]) if x == y => Some(x),
            _ if inputs.iter().copied().any(is_half) => None,
            (Unary(..), &[x]) if x.is_float() => Some(x),
            (Abs, &[x]) if x != Bool => Some(x),
            (Scale, &[x, y]) if x == y && x.is_float() => Some(x),
            (Binary(ops, ..), &[x, y])
                if x == y && (x != Bool || is_ordering) && !pick(ops, x).is_empty() =>
            {
                Some(x)
            }
            (Comparison(..), &[x, y]) if x == y => Some(Bool),
            (ShiftLeft | ShiftRight, &[x, y]) if x == y && x.is_integer() => Some(x),
            _ => None,
        };
        let names: Vec<_> = inputs.iter().map(|it| it.name()).collect();
        ensure!(result.is_some(), "cannot apply `{}` to ({})", self.name, names.join(", "));
        Ok(result)
    }

    /// Its value for constants, unless that is left to run time.
    pub fn evaluate(&self, inputs: &[Number], to: DType) -> Option<Number> {
        let places = |by: i128| if (0..64).contains(&by) { by } else { 64 };
        let exact = match (self.kind, inputs) {
            (Unary(_, function), &[Float(x)]) => Float(function?(x)),
            (Binary(_, function, _), &[Float(x), Float(y)]) => Float(function(x, y)),
            // Like a division by zero, one that overflows is left for the check at run time.
            (_, &[x, Integer(-1)]) if self.name == "div" && x == Number::range(to)[0] => {
                return None;
            }
            (Binary(_, _, function), &[Integer(x), Integer(y)]) => Integer(function(x, y)?),
            (Comparison(_, holds), [x, y]) => Integer(holds(x, y).into()),
            (ShiftLeft, &[Integer(x), Integer(by)]) => Integer(x << places(by)),
            (ShiftRight, &[Integer(x), Integer(by)]) => Integer(x >> places(by)),
            (Abs, &[Float(x)]) => Float(x.abs()),
            (Abs, &[Integer(x)]) => Integer(x.abs()),
            (Scale, &[Float(x), Float(y)]) => Float(if x == 0.0 { 0.0 } else { x * y }),
            (Select, &[Integer(condition), x, y]) => [y, x][condition as usize],
            (Cast, &[x]) => x,
            _ => return None,
        };
        Some(exact.to(to))
    }

    /// Its ops. `from` is the type of its last input.
    pub fn write<'c>(
        &self,
        b: &Builder<'c>,
        inputs: &[Value<'c>],
        from: DType,
        to: DType,
    ) -> Value<'c> {
        match self.kind {
            Unary(op, _) => b.unary(op, inputs[0]),
            Binary(ops, ..) => b.binary(pick(ops, from), inputs[0], inputs[1]),
            Comparison(names, _) if from.is_float() => b.cmpf(names[0], inputs[0], inputs[1]),
            Comparison(names, _) => b.cmpi(pick(names, from), inputs[0], inputs[1]),
            ShiftLeft => shift(b, "arith.shli", inputs, from),
            ShiftRight => shift(b, pick(["", "arith.shrsi", "arith.shrui"], from), inputs, from),
            Abs if from.kind() == Unsigned => inputs[0],
            Abs => b.unary(if from.is_float() { "math.absf" } else { "math.absi" }, inputs[0]),
            Scale => {
                let zero = b.zero(inputs[0].r#type());
                b.select(b.cmpf("oeq", inputs[0], zero), zero, b.mulf(inputs[0], inputs[1]))
            }
            Select => b.select(inputs[0], inputs[1], inputs[2]),
            Cast => cast(b, inputs[0], from, to),
        }
    }
}

pub fn pick([float, signed, unsigned]: [&'static str; 3], element: DType) -> &'static str {
    match element.kind() {
        Signed => signed,
        _ if element.is_float() => float,
        _ => unsigned,
    }
}

/// To LLVM a shift by the width or more is poison. So this takes one place less, and then one more.
fn shift<'c>(b: &Builder<'c>, op: &str, inputs: &[Value<'c>], element: DType) -> Value<'c> {
    let (x, by) = (inputs[0], inputs[1]);
    let [one, most] = [1, 8 * element.size() as i64 - 1].map(|it| b.integer(x.r#type(), it));
    let shifted = b.binary(op, x, b.binary("arith.minui", by, most));
    b.select(b.cmpi("ugt", by, most), b.binary(op, shifted, one), shifted)
}

/// Unlike `f64::max`, this keeps NaN and tells the zeros apart.
fn maximum(x: f64, y: f64) -> f64 {
    if x.is_nan() || y.is_nan() { f64::NAN } else { std::cmp::max_by(x, y, f64::total_cmp) }
}

fn minimum(x: f64, y: f64) -> f64 {
    -maximum(-x, -y)
}
