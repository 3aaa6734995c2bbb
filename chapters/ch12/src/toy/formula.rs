//! Sizes that a program computes from other sizes, as in `reshape(x, [size(x, 0), -1])`.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Result, Value, bail, ensure};
use nn::Dim;

use super::Elementwise::{Add, Div, Mul, Neg, Sub};
use super::ToyOp;

/// A variable that is doubled again and again would otherwise take exponential time.
const MAX_OPS: usize = 256;

/// Whether a value is `+ - * /` on numbers and sizes. That can be told before any shape is known.
pub fn is_formula(value: Value) -> bool {
    let mut ahead = vec![value];
    for _ in 0..MAX_OPS {
        let Some(next) = ahead.pop() else { return true };
        match next.defining_op().and_then(|op| op.view()) {
            Some(ToyOp::Number(_) | ToyOp::Size(_)) => {}
            Some(ToyOp::Map(op)) if [Add, Sub, Mul, Div, Neg].contains(&op.function()) => {
                ahead.extend(op.inputs());
            }
            _ => return false,
        }
    }
    false
}

/// What such a value comes to. An error completes a sentence about the op that needs it.
pub fn formula(value: Value) -> Result<Dim> {
    ensure!(is_formula(value), "needs a size that is + - * / on numbers and sizes");
    evaluate(value)
}

fn evaluate(value: Value) -> Result<Dim> {
    let op = match value.defining_op().and_then(|op| op.view()) {
        Some(ToyOp::Size(op)) => return op.value(),
        Some(ToyOp::Number(op)) if op.value().fract() == 0.0 => {
            return Ok((op.value() as i64).into());
        }
        Some(ToyOp::Map(op)) => op,
        _ => bail!("needs whole numbers in its sizes"),
    };
    let inputs: Vec<_> = op.inputs().into_iter().map(evaluate).collect::<Result<_>>()?;
    Ok(match (op.function(), &inputs[..]) {
        (Add, &[x, y]) => x + y,
        (Sub, &[x, y]) => x - y,
        (Mul, &[x, y]) => x * y,
        (Div, &[x, y]) if y != 0 && x / y * y == x => x / y,
        (Div, &[x, y]) => bail!("needs whole numbers as its sizes, and not ({x}) / {y}"),
        _ => -inputs[0],
    })
}
