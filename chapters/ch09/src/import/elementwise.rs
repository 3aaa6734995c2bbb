//! Operators that make constants, or work element by element.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI};

use mountain_goat_bridge::{Result, bail, ensure};
use mountain_goat_tensor::DType::{self, Bool, F32, F64, I64};
use mountain_goat_tensor::Tensor;
use nn::Number::{Float, Integer};
use nn::{Dim, Operand, Term};

use super::call::{self, Call, required};
use crate::onnx::Attribute;

pub fn constant<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let names = ["value", "sparse_value", "value_float", "value_floats", "value_int", "value_ints"];
    match names.into_iter().find_map(|name| call.attribute(name)) {
        Some(Attribute::Tensor(data)) => call::constant(call.net, data),
        Some(&Attribute::Float(it)) => call.net.tensor(&Tensor::scalar(it)),
        Some(&Attribute::Integer(it)) => call.net.tensor(&Tensor::scalar(it)),
        Some(Attribute::Floats(all)) => call.net.tensor(&all.clone().into()),
        Some(Attribute::Integers(all)) => call.net.integers(all.iter().copied()),
        _ => bail!("needs numbers as its value"),
    }
}

pub fn constant_of_shape<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let sizes = call.sizes(call.formulas(0)?, "shape")?;
    match call.attribute("value") {
        None => call.net.filled(F32, &sizes, Float(0.0)),
        Some(Attribute::Tensor(data)) => {
            call::constant(call.net, data)?.scalar()?.broadcast(&sizes)
        }
        Some(other) => bail!("needs a tensor as its `value`, but has {other}"),
    }
}

pub fn range<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    if call.opset >= 27 {
        call.integer("stash_type")?; // 16-bit floats are always computed as `f32`.
    }
    let (element, count) = (call.input(0)?.element(), length_of_range(call)?);
    let [start, delta] = [0, 2].map(|index| call.input(index)?.scalar());
    call.net.iota(count)?.cast(element)?.mul(delta?)?.add(start?)
}

fn length_of_range(call: &Call) -> Result<Dim> {
    let whole = |index| call.as_formulas(call.optional(index)?).filter(|all| all.len() == 1)?.pop();
    if let [Some(start), Some(limit), Some(delta)] = [0, 1, 2].map(whole)
        && let Some(delta) = delta.number().filter(|&it| it != 0)
    {
        return Ok(((limit - start) * delta.signum()).max(0).div_ceil(delta.abs()));
    }
    let scalar = |index| match required(call.known(index)?, "three inputs")?[..] {
        [number] => Ok(number.as_f64()),
        _ => bail!("needs a single number as its input {index}"),
    };
    let [start, limit, delta] = [scalar(0)?, scalar(1)?, scalar(2)?];
    ensure!(delta != 0.0, "has a step of zero");
    ensure!([start, limit, delta].iter().all(|it| it.is_finite()), "needs finite numbers");
    Ok((((limit - start) / delta).ceil() as usize).into())
}

pub fn cast<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    cast_to(call, required(call.element_type("to")?, "to")?)
}

pub fn cast_to<'c>(call: &Call<'_, 'c>, to: DType) -> Result<Term<'c>> {
    // These two matter only for 8-bit floats.
    if call.opset >= 19 {
        call.integer("saturate")?;
    }
    if call.opset >= 24 {
        call.word("round_mode", &["up", "down", "nearest"])?;
    }
    call.input(0)?.cast(to)
}

/// The bounds were attributes until opset 11.
pub fn clip<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let x = call.input(0)?;
    if call.opset < 11 {
        return x.max(call.float("min", f32::MIN)?)?.min(call.float("max", f32::MAX)?);
    }
    let x = call.optional(1).map_or(Ok(x), |lowest| x.max(lowest.scalar()?))?;
    call.optional(2).map_or(Ok(x), |highest| x.min(highest.scalar()?))
}

/// At inference nothing is dropped, whatever the ratio and the seed.
pub fn dropout<'c>(call: &Call<'_, 'c>) -> Result<Vec<Term<'c>>> {
    let x = call.floats()?;
    if call.opset < 12 {
        call.float("ratio", 0.5)?;
    } else {
        call.integer("seed")?;
        call.optional(1);
        let trains = call.known_integers(2)?.is_some_and(|it| it != [0]);
        let drops = || Ok(call.known(1)?.is_none_or(|it| it != [Float(0.0)]));
        ensure!(!trains || !drops()?, "is in training mode, which is not supported");
    }
    let mask = if call.opset < 10 { x.element() } else { Bool };
    Ok(vec![x, call.net.filled(mask, &x.sizes(), Integer(1))?])
}

pub fn elu(x: Term, alpha: f64) -> Result<Term> {
    x.less(0.0)?.select(x.apply("exp")?.sub(1.0)?.mul(alpha)?, x)
}

/// Integers were allowed until opset 13.
pub fn erf<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    match call.input(0)? {
        x if call.opset < 13 && !x.element().is_float() => {
            x.cast(F64)?.apply("erf")?.cast(x.element())
        }
        x => x.apply("erf"),
    }
}

pub fn gelu<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let x = call.floats()?;
    let step = match call.word("approximate", &["none", "tanh"])? {
        "none" => x.mul(FRAC_1_SQRT_2)?.apply("erf")?,
        _ => x.mul(x)?.mul(x)?.mul(0.044715)?.add(x)?.mul(FRAC_2_PI.sqrt())?.apply("tanh")?,
    };
    x.mul(0.5)?.mul(step.add(1.0)?)
}

/// A line, cut off at 0 and at 1.
pub fn ramp(x: Term, slope: f64, offset: f64) -> Result<Term> {
    x.mul(slope)?.add(offset)?.min(1.0)?.max(0.0)
}

pub fn leaky<'c>(x: Term<'c>, slope: impl Operand<'c>) -> Result<Term<'c>> {
    x.less(0.0)?.select(x.mul(slope)?, x)
}

pub fn negate<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let x = call.input(0)?;
    if x.element().is_float() { x.apply("neg") } else { 0.0.beside(x)?.sub(x) }
}

/// The exponent may have another type than the base, whose type the result has.
pub fn power<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (base, exponent) = (call.input(0)?, call.input(1)?);
    ensure!(base.element() != Bool && exponent.element() != Bool, "needs numbers, but has bool");
    let within = if [base.element(), exponent.element()] == [F32; 2] { F32 } else { F64 };
    let rounded = call.net.map("pow", &[base.cast(within)?, exponent.cast(within)?])?;
    if base.element() != I64 || exponent.element().is_float() {
        return rounded.cast(base.element());
    }

    // An `f64` has fewer digits than an `i64`. So square and multiply, for exponents of six bits.
    let (mut exact, mut square, mut bits) = (1.0.beside(base)?, base, exponent);
    for _ in 0..6 {
        let half = bits.div(2.0)?;
        exact = half.add(half)?.equal(bits)?.select(exact, exact.mul(square)?)?;
        (square, bits) = (square.mul(square)?, half);
    }
    exponent.max(0.0)?.min(63.0)?.equal(exponent)?.select(exact, rounded.cast(I64)?)
}

pub fn reciprocal(x: Term) -> Result<Term> {
    1.0.beside(x)?.div(x)
}

pub fn sigmoid(x: Term) -> Result<Term> {
    reciprocal(x.apply("neg")?.apply("exp")?.add(1.0)?)
}

/// `log(1 + exp(x))`, in a form that cannot overflow. The kinks of its two terms cancel in a gradient.
pub fn softplus(x: Term) -> Result<Term> {
    x.max(0.0)?.add(x.apply("neg")?.min(x)?.apply("exp")?.log_of_one_plus()?)
}

pub fn logical<'c>(call: &Call<'_, 'c>, function: &str) -> Result<Term<'c>> {
    call.net.map(function, &[boolean(call.input(0)?)?, call.input(1)?])
}

pub fn boolean(x: Term) -> Result<Term> {
    ensure!(x.element() == Bool, "needs bool, but has {}", x.element());
    Ok(x)
}
