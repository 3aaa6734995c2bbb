//! Arithmetic, comparisons and casts.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Op, Value};

use super::checks::{call_once_defined, require};
use super::{cast, int};
use crate::bril::may_fail;

pub fn lower<'c>(b: &Builder<'c>, op: Op<'c>, operands: &[Value<'c>]) -> Value<'c> {
    let (x, y, result) = (operands[0], operands[operands.len() - 1], op.result(0).r#type());
    match &op.name()["bril.".len()..] {
        name @ ("add" | "sub" | "mul" | "and" | "or") => b.binary(&format!("arith.{name}i"), x, y),
        name @ ("fadd" | "fsub" | "fmul" | "fdiv") => {
            b.binary(&format!("arith.{}f", &name[1..]), x, y)
        }
        "eq" | "ceq" => b.cmpi("eq", x, y),
        name @ ("lt" | "gt" | "le" | "ge") => b.cmpi(&format!("s{name}"), x, y),
        name @ ("clt" | "cgt" | "cle" | "cge") => b.cmpi(&format!("u{}", &name[1..]), x, y),
        name @ ("feq" | "flt" | "fgt" | "fle" | "fge") => b.cmpf(&format!("o{}", &name[1..]), x, y),
        "not" => b.cmpi("eq", x, b.zero(result)),
        "div" => divide(b, x, if may_fail(op) { checked_divisor(b, y) } else { y }),
        "char2int" => cast(b, "arith.extui", x, result),
        "int2char" if may_fail(op) => cast(b, "arith.trunci", checked_code_point(b, x), result),
        "int2char" => cast(b, "arith.trunci", x, result),
        "float2bits" | "bits2float" => cast(b, "arith.bitcast", x, result),
        name => unreachable!("`bril.{name}` has a lowering of its own"),
    }
}

/// The lowest integer divided by -1 wraps around, where the CPU would trap.
fn divide<'c>(b: &Builder<'c>, x: Value<'c>, y: Value<'c>) -> Value<'c> {
    let quotient = call_once_defined(b, "mg.divide", &[x, y], Some(x.r#type()), |b, arguments| {
        let (x, y, negate, divide) =
            (arguments[0], arguments[1], b.new_block(&[]), b.new_block(&[]));
        b.branch_if(b.cmpi("eq", y, int(b, -1)), negate, divide);
        let (negate, divide) = (b.at_end(negate), b.at_end(divide));
        negate.op("llvm.return").operand(negate.binary("arith.subi", int(&negate, 0), x)).insert();
        divide.op("llvm.return").operand(divide.binary("arith.divsi", x, y)).insert();
    });
    quotient.expect("the call has a result")
}

fn checked_divisor<'c>(b: &Builder<'c>, y: Value<'c>) -> Value<'c> {
    require(b, b.cmpi("ne", y, int(b, 0)), "division by zero");
    y
}

/// Unicode ends at 0x10FFFF, and has no characters from 0xD800 to 0xDFFF.
fn checked_code_point<'c>(b: &Builder<'c>, x: Value<'c>) -> Value<'c> {
    let is_no_surrogate = b.cmpi("uge", b.binary("arith.subi", x, int(b, 0xd800)), int(b, 0x800));
    let is_valid = b.binary("arith.andi", b.cmpi("ule", x, int(b, 0x10_ffff)), is_no_surrogate);
    require(b, is_valid, "this number is not the code point of a character");
    x
}
