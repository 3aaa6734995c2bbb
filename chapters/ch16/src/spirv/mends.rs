//! Ops that upstream's conversion, or a driver, would refuse or get wrong.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Attribute, Builder, DType, Editor, Op, Trait, Value};

use super::numbers::unpack;

/// What is to take the place of an op's result, if anything.
pub fn replacement<'c>(b: &Builder<'c>, op: Op<'c>) -> Option<Value<'c>> {
    let negated = |x| b.unary("arith.negf", x);
    Some(match op.name() {
        "arith.maximumf" => maximum(b, op.operand(0), op.operand(1)),
        "arith.minimumf" => negated(maximum(b, negated(op.operand(0)), negated(op.operand(1)))),
        _ => {
            let new = b.op(substitute(op)?).operands(op.operands());
            new.optional_attribute("value", op.attribute::<Attribute>("value"))
                .value(op.result(0).r#type())
        }
    })
}

/// SPIR-V's own maximum may give either of 0 and -0. Their sum is the right one.
fn maximum<'c>(b: &Builder<'c>, x: Value<'c>, y: Value<'c>) -> Value<'c> {
    let is_first = b.binary("arith.ori", b.cmpf("ogt", x, y), b.cmpf("uno", x, x));
    let [x_is_zero, y_is_zero] = [x, y].map(|number| b.cmpf("oeq", number, b.zero(x.r#type())));
    b.select(b.binary("arith.andi", x_is_zero, y_is_zero), b.addf(x, y), b.select(is_first, x, y))
}

/// The conversion does not know the `index` dialect, and SPIR-V has no arithmetic on Booleans.
fn substitute(op: Op) -> Option<&'static str> {
    let is_boolean = || DType::of(op.result(0).r#type()) == Some(DType::Bool);
    Some(match op.name() {
        "index.constant" => "arith.constant",
        "index.divu" => "arith.divui",
        "index.remu" => "arith.remui",
        "index.minu" => "arith.minui",
        "arith.minui" | "arith.maxsi" | "arith.muli" if is_boolean() => "arith.andi",
        "arith.maxui" | "arith.minsi" if is_boolean() => "arith.ori",
        "arith.addi" | "arith.subi" if is_boolean() => "arith.xori",
        _ => return None,
    })
}

/// The conversion stores a loop's results only in its body, so a loop of no rounds would give garbage.
pub fn keep_start_if_empty<'c>(module: &'c Editor, r#loop: Op<'c>) {
    let is_constant =
        |bound: Value| bound.defining_op().is_some_and(|op| op.has(Trait::ConstantLike));
    if r#loop.results().len() == 0 || r#loop.operands().take(2).all(is_constant) {
        return;
    }
    let b = module.after(r#loop);
    let has_run = b.cmpi("slt", r#loop.operand(0), r#loop.operand(1));
    for (result, start) in r#loop.results().zip(r#loop.operands().skip(3)) {
        let kept = b.select(has_run, start, start);
        module.replace_uses(result, kept);
        module.set_operand(kept.defining_op().expect("it was just made"), 1, result);
    }
}

/// lavapipe takes `x * 0` for 0 and `x / 0` for anything, whatever it is told. So such a zero is read
/// from the buffer of numbers.
pub fn hide_zeros<'c>(module: &'c Editor, kernel: Op<'c>) {
    let (b, words) = (module.before(kernel.children()[0]), kernel.block_arguments().pop());
    let mut zeros = HashMap::new();
    let computes = |op: &Op| {
        matches!(op.name(), "arith.addf" | "arith.subf" | "arith.mulf" | "arith.divf" | "math.fma")
    };
    for op in kernel.descendants().into_iter().filter(computes) {
        for (position, operand) in op.operands().enumerate() {
            let Some(zero) = b.splat_float(operand).filter(|&number| number == 0.0) else {
                continue;
            };
            let read = || {
                let read = unpack(&b, words.expect("`rebuild` has added it"), 0, operand.r#type());
                if zero.is_sign_negative() { b.unary("arith.negf", read) } else { read }
            };
            module.set_operand(op, position, *zeros.entry(operand.id()).or_insert_with(read));
        }
    }
}
