//! The ops of `nn.map "cast"`. They give what [`Number::to`] does.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Value};
use mountain_goat_tensor::DType::{self, BF16, Bool, F16, F32, F64, U16, U32};

use crate::constants::scalar;
use crate::functions::pick;
use crate::{Number, is_half};

/// A `bf16` is the upper half of an `f32`.
const BF16_SHIFT: i64 = 16;
const BF16_NAN: i64 = 0x7fc0;

pub fn cast<'c>(b: &Builder<'c>, x: Value<'c>, from: DType, to: DType) -> Value<'c> {
    match (from.is_float(), to.is_float()) {
        _ if from == to => x,
        _ if is_half(from) => cast(b, widen(b, x, from), F32, to),
        _ if is_half(to) && from == F32 => narrow(b, x, to),
        _ if is_half(to) => narrow(b, round_to_odd(b, cast(b, x, from, F64)), to),
        (true, _) if to == Bool => b.cmpf("une", x, b.zero(x.r#type())),
        (false, _) if to == Bool => b.cmpi("ne", x, b.zero(x.r#type())),
        (true, true) => convert(b, if to == F64 { "arith.extf" } else { "arith.truncf" }, x, to),
        (false, true) => convert(b, pick(["", "arith.sitofp", "arith.uitofp"], from), x, to),
        (false, false) if to.size() < from.size() => convert(b, "arith.trunci", x, to),
        (false, false) if to.size() == from.size() && from != Bool => x,
        (false, false) => convert(b, pick(["", "arith.extsi", "arith.extui"], from), x, to),
        (true, false) => saturate(b, x, from, to),
    }
}

/// To LLVM a float that is out of range is poison, which would slip through an index check. So this
/// gives the nearest integer there is, and 0 for NaN.
fn saturate<'c>(b: &Builder<'c>, x: Value<'c>, from: DType, to: DType) -> Value<'c> {
    let converted = convert(b, pick(["", "arith.fptosi", "arith.fptoui"], to), x, to);
    let [lowest, highest] = Number::range(to);
    let cases = [("ole", lowest), ("oge", highest), ("uno", Number::Integer(0))];
    cases.into_iter().fold(converted, |result, (predicate, limit)| {
        let applies = b.cmpf(predicate, x, scalar(b, limit, from));
        b.select(applies, scalar(b, limit, to), result)
    })
}

/// From the bits of a 16-bit float to an `f32`.
fn widen<'c>(b: &Builder<'c>, bits: Value<'c>, from: DType) -> Value<'c> {
    if from == F16 {
        return convert(b, "arith.extf", convert(b, "arith.bitcast", bits, F16), F32);
    }
    let bits = convert(b, "arith.extui", bits, U32);
    let upper = b.binary("arith.shli", bits, b.integer(bits.r#type(), BF16_SHIFT));
    convert(b, "arith.bitcast", upper, F32)
}

/// From an `f32` to the bits of the nearest 16-bit float. For `bf16` LLVM would call a function that
/// many systems lack.
fn narrow<'c>(b: &Builder<'c>, x: Value<'c>, to: DType) -> Value<'c> {
    if to != BF16 {
        return convert(b, "arith.bitcast", convert(b, "arith.truncf", x, F16), U16);
    }
    let bits = convert(b, "arith.bitcast", x, U32);
    let number = |it| b.integer(bits.r#type(), it);
    let upper = |bits| b.binary("arith.shrui", bits, number(BF16_SHIFT));
    // Just under a half, or for an odd result a whole half: a tie goes to the even number.
    let half =
        b.binary("arith.addi", number(0x7fff), b.binary("arith.andi", upper(bits), number(1)));
    let rounded = upper(b.binary("arith.addi", bits, half));
    convert(b, "arith.trunci", b.select(b.cmpf("uno", x, x), number(BF16_NAN), rounded), U16)
}

/// From an `f64` to an `f32` that is odd unless it is exact. The nearest one could land on a tie
/// between two 16-bit floats, and the second rounding would then go the wrong way.
fn round_to_odd<'c>(b: &Builder<'c>, x: Value<'c>) -> Value<'c> {
    let nearest = convert(b, "arith.truncf", x, F32);
    let [size, rounded] =
        [x, convert(b, "arith.extf", nearest, F64)].map(|it| b.unary("math.absf", it));
    let one_if = |predicate| convert(b, "arith.extui", b.cmpf(predicate, rounded, size), U32);
    let truncated =
        b.binary("arith.subi", convert(b, "arith.bitcast", nearest, U32), one_if("ogt"));
    convert(b, "arith.bitcast", b.binary("arith.ori", truncated, one_if("one")), F32)
}

fn convert<'c>(b: &Builder<'c>, op: &str, x: Value<'c>, to: DType) -> Value<'c> {
    b.op(op).operand(x).value(to.to_type(b.context()))
}
