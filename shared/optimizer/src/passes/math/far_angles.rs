//! `sin` and `cos` of angles of any size, for a target that has no C library. This is Payne and Hanek's
//! method: of all the digits of 1/2π, only a few decide what part of a turn an angle ends in.

use std::f64::consts::TAU;

use mountain_goat_bridge::{Builder, Type, Value};

/// 1/2π in binary, from 64 places before the point on.
#[rustfmt::skip]
const TURNS_IN_RADIAN: [u64; 19] = [
    0x0000000000000000, 0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410,
    0x7f9458eaf7aef158, 0x6dc91b8e909374b8, 0x01924bba82746487, 0x3f877ac72c4a69cf,
    0xba208d7d4baed121, 0x3a671c09ad17df90, 0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e,
    0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d, 0xd3d18fd9a797fa8b,
    0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba, 0x9afed7ec47e35742,
];

/// An angle between -π and π that ends where another `f64` does. That one must be finite, and at least 2⁻¹¹.
pub fn within_one_turn<'c>(b: &Builder<'c>, angle: Value<'c>) -> Value<'c> {
    let (i64, f64) = (b.integer_type(64), Type::float64(b.context()));
    let number = |number: u64| b.integer(i64, number as _);
    let op = |name: &str, x, y| b.binary(&format!("arith.{name}"), x, y);
    let (left, right) = (|x, by| op("shli", x, by), |x, by| op("shrui", x, by));

    // The angle is `digits * 2^exponent`, so the places of 1/2π up to that exponent give whole turns.
    let bits = b.op("arith.bitcast").operand(b.unary("math.absf", angle)).value(i64);
    let digits = op("ori", op("andi", bits, number((1 << 52) - 1)), number(1 << 52));
    let skipped = op("subi", right(bits, number(52)), number(1023 + 52 - 64));
    let (word, place) = (right(skipped, number(6)), op("andi", skipped, number(63)));
    let words = [0, 1, 2].map(|ahead| {
        TURNS_IN_RADIAN[ahead..].iter().zip(0..).fold(number(0), |found, (&entry, position)| {
            b.select(b.cmpi("eq", word, number(position)), number(entry), found)
        })
    });
    let [high, low] = [0, 1].map(|first| {
        let rest = right(right(words[first + 1], number(1)), op("subi", number(63), place));
        op("ori", left(words[first], place), rest)
    });

    // The upper half of `digits * low`, but for a carry or two.
    let halves = |x| [right(x, number(32)), op("andi", x, number(u32::MAX.into()))];
    let ([x_high, x_low], [y_high, y_low]) = (halves(digits), halves(low));
    let middle =
        [(x_high, y_low), (x_low, y_high)].map(|(x, y)| right(op("muli", x, y), number(32)));
    let carried = op("addi", op("muli", x_high, y_high), op("addi", middle[0], middle[1]));

    let part_of_turn = op("addi", op("muli", digits, high), carried);
    let part_of_turn = b.op("arith.sitofp").operand(part_of_turn).value(f64);
    let signed_turn = b.binary("math.copysign", b.float(f64, TAU / 2_f64.powi(64)), angle);
    b.mulf(part_of_turn, signed_turn)
}
