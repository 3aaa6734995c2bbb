//! Elementwise functions that `nn.map` lacks, made of those that it has.

use std::f64::consts::LN_2;

use mountain_goat_bridge::Result;
use nn::{Operand, Term};

use super::call::Call;
use super::elementwise::boolean;

/// From here on, `x * x + 1` is `x * x` in either type of floats, and may overflow.
const LARGE: f64 = 1e9;

pub fn is_nan(x: Term) -> Result<Term> {
    not(x.equal(x)?)
}

pub fn is_inf<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    // Nothing equals a NaN.
    let is = |flag, infinity| {
        call.floats()?.equal(if call.flag(flag, true)? { infinity } else { f64::NAN })
    };
    is("detect_positive", f64::INFINITY)?.max(is("detect_negative", f64::NEG_INFINITY)?)
}

pub fn xor<'c>(x: Term<'c>, y: Term<'c>) -> Result<Term<'c>> {
    not(boolean(x)?.equal(y)?)
}

fn not(x: Term) -> Result<Term> {
    x.equal(0.0)
}

/// `exp(x) - 1`. Near 0, the logarithm has the same rounding error as the difference, and cancels it.
pub fn expm1(x: Term) -> Result<Term> {
    let power = x.apply("exp")?;
    let plain = power.sub(1.0)?;
    let near = power.equal(1.0)?.select(x, plain.mul(x.div(power.apply("log")?)?)?)?;
    x.apply("abs")?.less(1.0)?.select(near, plain)
}

/// `log(1 + x)`, for any `x`.
pub fn log1p(x: Term) -> Result<Term> {
    let size = x.apply("abs")?;
    x.equal(0.0)?
        .select(x, size.less(1.0)?.select(x.log_of_one_plus()?, x.add(1.0)?.apply("log")?)?)
}

pub fn asinh(x: Term) -> Result<Term> {
    // `abs` would pass no gradient at 0.
    let size = with_sign_of(x, x)?;
    let square = size.mul(size)?;
    let small = log1p(size.add(square.div(square.add(1.0)?.apply("sqrt")?.add(1.0)?)?)?)?;
    with_sign_of(x, size.less(LARGE)?.select(small, size.apply("log")?.add(LN_2)?)?)
}

pub fn acosh(x: Term) -> Result<Term> {
    let above = x.sub(1.0)?;
    let small = log1p(above.add(above.apply("sqrt")?.mul(x.add(1.0)?.apply("sqrt")?)?)?)?;
    x.less(LARGE)?.select(small, x.apply("log")?.add(LN_2)?)
}

pub fn atanh(x: Term) -> Result<Term> {
    log1p(x)?.sub(log1p(x.apply("neg")?)?)?.mul(0.5)
}

fn with_sign_of<'c>(x: Term<'c>, size: Term<'c>) -> Result<Term<'c>> {
    x.less(0.0)?.select(size.apply("neg")?, size)
}

/// A zero and a NaN stay as they are, and have the slope 0 as the rest does.
pub fn sign(x: Term) -> Result<Term> {
    let at_least_zero = 0.0.beside(x)?.less(x)?.select(1.0.beside(x)?, x.mul(0.0)?)?;
    x.less(0.0)?.select((-1.0).beside(x)?, at_least_zero)
}

pub fn softsign(x: Term) -> Result<Term> {
    x.div(x.apply("abs")?.add(1.0)?)
}

pub fn celu<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, alpha) = (call.floats()?, call.float("alpha", 1.0)?);
    x.less(0.0)?.select(expm1(x.div(alpha)?)?.mul(alpha)?, x)
}

pub fn selu<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, alpha) = (call.floats()?, call.float("alpha", 1.673_263_2)?);
    x.less(0.0)?.select(expm1(x)?.mul(alpha)?, x)?.mul(call.float("gamma", 1.050_701)?)
}

pub fn thresholded_relu(x: Term, threshold: f64) -> Result<Term> {
    threshold.beside(x)?.less(x)?.select(x, 0.0)
}

pub fn mean<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let all = call.all_inputs()?;
    all[1..].iter().try_fold(call.floats()?, |sum, &x| sum.add(x))?.div(all.len() as f64)
}

/// With `fmod` the remainder has the sign of `x`, and without it that of `y`.
pub fn modulo<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, y) = (call.input(0)?, call.input(1)?);
    let is_negative = y.less(0.0)?;
    let rest = if x.element().is_float() {
        call.net.map("rem", &[x, y])?
    } else {
        // The lowest integer over -1 would overflow, and over 1 it leaves the same.
        let divisor = is_negative.min(y.equal(-1.0)?)?.select(1.0.beside(y)?, y)?;
        x.sub(x.div(divisor)?.mul(divisor)?)?
    };
    if call.flag("fmod", false)? {
        return Ok(rest);
    }
    let zero = is_negative.select((-0.0).beside(rest)?, 0.0)?;
    rest.equal(0.0)?.select(zero, rest.less(0.0)?.equal(is_negative)?.select(rest, rest.add(y)?)?)
}
