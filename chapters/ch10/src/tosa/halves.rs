//! `f16` is for storage. Each op computes with `f32`, and rounds its result.

use mountain_goat_bridge::melior::ir::attribute::FloatAttribute;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::TOSA;
use mountain_goat_bridge::{
    Attribute, Builder, Dense, Dialect, Editor, Op, Pass, Result, Shaped, ShapedType, Type, Value,
};
use mountain_goat_tensor::{DType, Tensor};

use super::lower::like;
use super::ops::{self, element};

/// The attributes of `tosa.clamp`, which have the type of its elements.
const BOUNDS: [&str; 2] = ["min_val", "max_val"];

/// `--widen-tosa-halves`
pub struct WidenHalves;

impl Pass for WidenHalves {
    const NAME: &str = "widen-tosa-halves";
    const DESCRIPTION: &str = "Put casts around each TOSA op on f16, so that it computes with f32";
    const CREATES: &[Dialect] = &[TOSA];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<Op>(|b, op| computes_with_halves(op).then(|| widen(b, op)).transpose())
    }
}

fn computes_with_halves(op: Op) -> bool {
    let values = || op.operands().chain(op.results());
    match ops::name(op) {
        None | Some("const" | "identity") => false,
        Some("cast") if values().all(|value| element(value).is_float()) => false,
        _ => values().any(is_half),
    }
}

fn widen<'c>(b: &Builder<'c>, op: Op<'c>) -> Result<Vec<Value<'c>>> {
    let f32 = DType::F32.to_type(b.context());
    let operands: Vec<_> =
        op.operands().map(|operand| widened(b, operand)).collect::<Result<_>>()?;
    let mut new = like(b, op, op.name(), &[BOUNDS[0], BOUNDS[1], "acc_type"]);
    for (name, bound) in BOUNDS.into_iter().filter_map(|name| Some((name, op.attribute(name)?))) {
        new = new.attribute(name, Attribute::from(FloatAttribute::new(b.context(), f32, bound)));
    }
    if let Some(sum) = op.attribute::<Type>("acc_type") {
        new = new.attribute("acc_type", if sum.is_f16() { f32 } else { sum });
    }
    let new =
        new.operands(operands).results(op.results().map(|result| wide_type(b, result))).insert();
    let rounded = |(new, old): (Value<'c>, Value<'c>)| match is_half(old) {
        true => b.op("tosa.cast").operand(new).value(old.r#type()),
        false => new,
    };
    Ok(new.results().zip(op.results()).map(rounded).collect())
}

/// A constant stays one, as a zero point must, and as weights should.
fn widened<'c>(b: &Builder<'c>, operand: Value<'c>) -> Result<Value<'c>> {
    if !is_half(operand) {
        return Ok(operand);
    }
    let r#type = wide_type(b, operand);
    let Some(constant) = ops::constant(operand) else {
        return Ok(b.op("tosa.cast").operand(operand).value(r#type));
    };
    let (sizes, wide) = (constant.sizes(), ShapedType::of(r#type).expect("it is a tensor"));
    let values = match constant.splat() {
        Some(number) => {
            Dense::from_splat(wide, FloatAttribute::new(b.context(), wide.element(), number).into())
        }
        None => {
            let halves = Tensor::from_bytes(DType::F16, &sizes, &constant.to_bytes())?;
            let floats =
                Tensor::from_numbers(DType::F32, &sizes, |offset| halves.view().number(offset))?;
            Dense::from_bytes(wide, floats.view().as_bytes())
        }
    };
    Ok(b.op("tosa.const").attribute("values", values).value(r#type))
}

fn wide_type<'c>(b: &Builder<'c>, value: Value<'c>) -> Type<'c> {
    let wide = |tensor: Shaped| {
        *ShapedType::tensor(&tensor.shape().sizes(), DType::F32.to_type(b.context()))
    };
    Shaped::of(value).filter(|_| is_half(value)).map_or(value.r#type(), wide)
}

fn is_half(value: Value) -> bool {
    Shaped::of(value).is_some_and(|tensor| element(tensor).is_f16())
}
