//! The exact remainder of floats. Both targets have an op for it, which computes `x - y * trunc(x / y)`
//! and so is wrong for a large quotient.
//!
//! A float is an integer times a power of two. So this is a remainder of integers: `digits * 2^n mod m`.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Type, Value};

const FRACTION_BITS: i64 = 52;
/// Two exponents differ by a number of so many bits.
const EXPONENT_BITS: i64 = 11;

pub fn of<'c>(b: &Builder<'c>, x: Value<'c>, y: Value<'c>) -> Value<'c> {
    let (f64, i64, stated) = (Type::float64(b.context()), b.integer_type(64), x.r#type());
    if stated != f64 {
        let [x, y] = [x, y].map(|narrow| b.op("arith.extf").operand(narrow).value(f64));
        return b.op("arith.truncf").operand(of(b, x, y)).value(stated);
    }
    let number = |number| b.integer(i64, number);
    let op = |name: &str, x, y| b.binary(&format!("arith.{name}"), x, y);
    let float = |integer| b.op("arith.sitofp").operand(integer).value(f64);

    let sizes = [x, y].map(|float| b.unary("math.absf", float));
    let [(digits, exponent), (modulus, least)] = sizes.map(|size| {
        let bits = b.op("arith.bitcast").operand(size).value(i64);
        let exponent = op("maxsi", op("shrui", bits, number(FRACTION_BITS)), number(1));
        (
            op("subi", bits, op("shli", op("subi", exponent, number(1)), number(FRACTION_BITS))),
            exponent,
        )
    });
    let (modulus, apart) = (op("maxsi", modulus, number(1)), op("subi", exponent, least));

    // The quotient is off by a few at most, so the difference is small, and right though the products wrap.
    let multiply = |x, y| {
        let quotient = op("divf", b.mulf(float(x), float(y)), float(modulus));
        let fewer = op("subi", b.op("arith.fptosi").operand(quotient).value(i64), number(32));
        op("remui", op("subi", op("muli", x, y), op("muli", fewer, modulus)), modulus)
    };
    let power = (0..EXPONENT_BITS).rev().fold(number(1), |power, bit| {
        let doublings = op("andi", op("shrui", apart, number(bit)), number(1));
        multiply(power, op("shli", power, doublings))
    });
    let rest = float(multiply(op("remui", digits, modulus), power));
    let scale = b.op("arith.bitcast").operand(op("shli", least, number(FRACTION_BITS))).value(f64);
    let rest = b.mulf(b.mulf(rest, b.float(f64, f64::EPSILON)), scale);

    let rest = b.select(b.cmpf("olt", sizes[0], sizes[1]), x, b.binary("math.copysign", rest, x));
    let is_finite = b.cmpf("olt", sizes[0], b.float(f64, f64::INFINITY));
    b.select(
        op("andi", is_finite, b.cmpf("ogt", sizes[1], b.zero(f64))),
        rest,
        b.float(f64, f64::NAN),
    )
}
