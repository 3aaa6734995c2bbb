//! What TOSA forbids and upstream's verifiers let through. Lowered, each of these would read out of
//! bounds or give a wrong answer. An error completes a sentence that begins with the op's name.

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dense, Op, Result, Shaped, Size, Value, bail, ensure};

/// The ops that only move elements about, and so need not know their sign.
#[rustfmt::skip]
const MOVES: &[&str] = &[
    "const", "concat", "gather", "identity", "pad", "reshape", "reverse", "scatter", "select", "slice",
    "tile", "transpose",
];

pub fn check(op: Op) -> Result {
    let Some(name) = op.name().strip_prefix("tosa.") else { return Ok(()) };
    let input = |index| Shaped::new(op.operand(index)).shape();
    let result = || Shaped::new(op.result(0)).shape().sizes();
    let agree = |x: Size, y: Size| x.merge(y).is_some();
    match name {
        "depthwise_conv2d" => ensure!(
            agree(input(0).sizes()[3], input(1).sizes()[2]),
            "needs as many channels in its filters as in its image"
        ),
        "resize" => ensure!(
            [0, 3].iter().all(|&axis| agree(input(0).sizes()[axis], result()[axis])),
            "must keep the batch and the channels of its image"
        ),
        "table" => {
            let entries = if is_byte(op.operand(0)) { 256 } else { 513 };
            ensure!(input(1).sizes() == [Size::Static(entries)], "needs {entries} entries");
        }
        "tile" => ensure!(
            constant_shape(op.operand(1))?.iter().all(|&it| it >= 1),
            "needs multiples of at least 1"
        ),
        _ => {}
    }
    check_signs(op, name)
}

/// The lowering takes every integer as signed, unless a `tosa.rescale` says otherwise.
fn check_signs(op: Op, name: &str) -> Result {
    if name == "rescale" {
        for (value, flag) in [(op.operand(0), "input_unsigned"), (op.result(0), "output_unsigned")]
        {
            ensure!(
                !is_unsigned(value) || op.attribute(flag) == Some(true),
                "needs `{flag} = true` for {}",
                value.r#type()
            );
        }
    } else if !MOVES.contains(&name)
        && let Some(value) = op.operands().chain(op.results()).find(|&it| is_unsigned(it))
    {
        bail!("cannot compute with {}: only `tosa.rescale` takes unsigned numbers", value.r#type());
    }
    Ok(())
}

/// The numbers of a `tosa.const_shape`.
pub fn constant_shape(shape: Value) -> Result<Vec<i64>> {
    let Some(values) = shape.defining_op().and_then(|op| op.attribute::<Dense>("values")) else {
        bail!("needs a `tosa.const_shape`");
    };
    Ok(values.to_bytes().as_chunks().0.iter().map(|&it| i64::from_ne_bytes(it)).collect())
}

fn is_unsigned(tensor: Value) -> bool {
    integer_element(tensor).is_some_and(|it| it.is_unsigned())
}

fn is_byte(tensor: Value) -> bool {
    integer_element(tensor).is_some_and(|it| it.width() == 8)
}

fn integer_element(tensor: Value) -> Option<IntegerType> {
    Shaped::of(tensor)?.shape().element().try_into().ok()
}
