//! What TOSA forbids and upstream's verifiers let through. Lowered, each of these would read out of
//! bounds or give a wrong answer. An error completes a sentence that begins with the op's name.

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Op, Result, Shaped, Size, Value, bail, ensure};

use super::ops::{self, constant_shape};
use super::types;

/// The ops that only move elements about, and so need not know their sign.
#[rustfmt::skip]
const MOVES: &[&str] = &[
    "const", "concat", "gather", "identity", "pad", "reshape", "reverse", "scatter", "select", "slice",
    "tile", "transpose",
];

/// The least that each number of an attribute may be.
const LEAST: &[(&str, i64)] =
    &[("dilation", 1), ("kernel", 1), ("out_pad", -LARGEST), ("pad", 0), ("stride", 1)];
/// With this bound on paddings, strides and the like, arithmetic on sizes does not overflow.
const LARGEST: i64 = i32::MAX as i64;

pub fn check(op: Op) -> Result {
    let Some(name) = ops::name(op) else { return Ok(()) };
    let input = |index| Shaped::new(op.operand(index)).shape();
    let shape =
        |index, what, least| check_numbers(&constant_shape(op.operand(index))?, what, least);
    check_signs(op, name)?;
    types::check(op, name)?;
    for &(attribute, least) in LEAST {
        check_numbers(&ops::numbers(op, attribute), &format!("a `{attribute}`"), least)?;
    }
    match name {
        "identity" => {
            let (old, new) = (input(0).sizes(), Shaped::new(op.result(0)).shape().sizes());
            let agree = old.iter().zip(&new).all(|(old, &new)| old.merge(new).is_some());
            ensure!(old.len() == new.len() && agree, "must keep the shape of its input");
        }
        "pad" => shape(1, "paddings", 0)?,
        "tile" => shape(1, "multiples", 1)?,
        "slice" => {
            shape(1, "starts", 0)?;
            shape(2, "sizes", -1)?;
        }
        "resize" => {
            shape(1, "scales", 1)?;
            shape(2, "offsets", -LARGEST)?;
            shape(3, "borders", -LARGEST)?;
            let (image, result) = (input(0).sizes(), Shaped::new(op.result(0)).shape().sizes());
            ensure!(
                [0, 3].iter().all(|&axis| image[axis].merge(result[axis]).is_some()),
                "must keep the batch and the channels of its image"
            );
        }
        "table" => {
            let entries = if ops::width(input(0).element()) == 8 { 256 } else { 513 };
            ensure!(input(1).sizes() == [Size::Static(entries)], "needs {entries} entries");
        }
        _ => {}
    }
    Ok(())
}

fn check_numbers(numbers: &[i64], what: &str, least: i64) -> Result {
    ensure!(numbers.iter().all(|&it| it >= least), "needs {what} of at least {least}");
    ensure!(numbers.iter().all(|&it| it <= LARGEST), "needs {what} of at most {LARGEST}");
    Ok(())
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

fn is_unsigned(tensor: Value) -> bool {
    let integer = Shaped::of(tensor).and_then(|it| it.shape().element().try_into().ok());
    integer.is_some_and(|it: IntegerType| it.is_unsigned())
}
