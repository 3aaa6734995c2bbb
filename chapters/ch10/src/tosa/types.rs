//! The element types that each op has. Upstream's verifiers check few of them.
//!
//! TOSA's profiles list fewer: an op that they have for `f32` or `i32` has `f64` or `i64` here too.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Op, Result, Type, ensure};

use super::ops::{element, has_mode, width};

/// Some types, and what to call them.
struct Types(&'static str, fn(Type) -> bool);

const FLOATS: Types = Types("floats", |it| it.is_float());
const BITS: Types = Types("integers", |it| it.is_integer());
const BOOLEANS: Types = Types("i1", |it| width(it) == 1);
const INTEGERS: Types = Types("integers of 2 to 64 bits", |it| it.is_integer() && WORDS.1(it));
const NUMBERS: Types = Types("floats, and integers of more than one bit", |it| width(it) > 1);
const WORDS: Types =
    Types("floats, and integers of 2 to 64 bits", |it| (2..=64).contains(&width(it)));

/// What an op's first operand may hold, unless it may hold anything.
#[rustfmt::skip]
const INPUTS: &[(Types, &[&str])] = &[
    (FLOATS, &["ceil", "cos", "erf", "exp", "fft2d", "floor", "log", "pow", "reciprocal", "rfft2d",
               "rsqrt", "sigmoid", "sin", "tanh"]),
    (BITS, &["bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor"]),
    (BOOLEANS, &["reduce_all", "reduce_any"]),
    (INTEGERS, &["apply_scale", "arithmetic_right_shift", "clz", "logical_left_shift",
                 "logical_right_shift", "rescale", "table"]),
    (NUMBERS, &["add", "greater", "greater_equal", "matmul", "max_pool2d", "maximum", "minimum",
                "reduce_max", "reduce_min", "reduce_sum", "sub"]),
    (WORDS, &["argmax", "avg_pool2d", "clamp", "conv2d", "conv3d", "depthwise_conv2d", "negate",
              "transpose_conv2d"]),
];

const WIDE_RESULT: &str = "a result that can hold its input";

/// An error completes a sentence that begins with the op's name.
pub fn check(op: Op, name: &str) -> Result {
    let Some(input) = op.operands().next().map(element) else { return Ok(()) };
    if let Some((Types(which, include), _)) = INPUTS.iter().find(|row| row.1.contains(&name)) {
        ensure!(include(input), "cannot take {input}: TOSA has it only for {which}");
    }
    let result = element(op.result(0));
    let makes = |is_allowed: bool, which: &str| {
        ensure!(is_allowed, "cannot make {result} from {input}: TOSA has it only for {which}");
        Ok(())
    };
    match name {
        "cast" if input.is_float() => makes(width(result) <= 64, "results of up to 64 bits"),
        "cast" | "equal" | "greater" | "greater_equal" | "select" => Ok(()),
        "apply_scale" | "argmax" => makes(INTEGERS.1(result), "a result of integers"),
        "rescale" => makes(INTEGERS.1(result) && width(result) <= 32, "results of i8, i16 and i32"),
        "table" => {
            let widths = [input, element(op.operand(1)), result].map(width);
            let is_known = widths == [8, 8, 8] || widths == [16, 16, 32];
            let is_whole = element(op.operand(1)).is_integer() && result.is_integer();
            makes(is_known && is_whole, "i8 with a table of i8, and i32 from i16 with one of i16")
        }
        "avg_pool2d" if input.is_integer() => {
            makes(INTEGERS.1(result) && holds(result, input), WIDE_RESULT)
        }
        "resize" if input.is_integer() && has_mode(op, "mode", "BILINEAR") => {
            makes(INTEGERS.1(input) && holds(result, input), WIDE_RESULT)
        }
        "matmul" if input.is_integer() && result.is_float() => Ok(()),
        "matmul" | "mul" => check_sums(op, 2),
        "conv2d" | "conv3d" | "depthwise_conv2d" | "transpose_conv2d" => check_sums(op, 3),
        _ => makes(result == input, "a result of the same type"),
    }
}

/// The result, and the type to sum in, must hold each of the first so many operands.
fn check_sums(op: Op, operands: usize) -> Result {
    let result = element(op.result(0));
    let sum = op.attribute("acc_type").unwrap_or(result);
    for term in op.operands().take(operands).map(element) {
        ensure!(
            holds(result, term),
            "cannot make {result} from {term}: TOSA has it only for {WIDE_RESULT}"
        );
        ensure!(holds(sum, term), "cannot sum {term} in its `acc_type` of {sum}");
    }
    Ok(())
}

/// Whether every number of one type is also one of another.
fn holds(wide: Type, narrow: Type) -> bool {
    wide.is_float() == narrow.is_float() && width(wide) >= width(narrow)
}
