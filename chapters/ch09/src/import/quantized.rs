//! Quantized tensors, whose integers `q` stand for the floats `(q - zero point) * scale`.

use mountain_goat_bridge::{Result, ensure};
use mountain_goat_tensor::DType::{self, F32, F64, I32, U8};
use nn::{Dim, Operand, Term, dims};

use super::call::{self, Call};
use super::{layers, windows};

pub fn quantize<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, scale, zero) = (call.input(0)?, call.input(1)?, call.optional(2));
    if call.opset >= 19 {
        call.integer("saturate")?; // It matters only for 8-bit floats.
    }
    let wanted = type_since(call, "output_dtype", 21)?;
    let to = zero.map(Term::element).or(wanted).unwrap_or(U8);
    ensure!(
        wanted.is_none_or(|it| it == to),
        "has a zero point of {to}, which is not its `output_dtype`"
    );

    let precision = type_since(call, "precision", 23)?.unwrap_or(scale.element());
    let precision = if precision.is_float() { precision } else { F64 };
    let rounded = |it: Term<'c>| it.cast(precision)?.widened();
    let steps = rounded(rounded(x)?.div(spread(call, rounded(scale)?, x)?)?)?;
    to_integers(steps, zero.map(|it| spread(call, it, x)).transpose()?, to)
}

pub fn dequantize<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, scale) = (call.input(0)?, call.input(1)?);
    let to = type_since(call, "output_dtype", 23)?.unwrap_or(scale.element());
    ensure!(to.is_float(), "needs a scale of floats, but has {to}");
    let steps = centred(x, call.optional(2).map(|it| spread(call, it, x)).transpose()?)?;
    steps.cast(F32)?.mul(spread(call, scale.cast(F32)?, x)?)?.cast(to)
}

/// Finds the scale and the zero point with which the bytes cover the input and 0.
pub fn quantize_dynamically<'c>(call: &Call<'_, 'c>) -> Result<Vec<Term<'c>>> {
    let x = call.floats()?;
    let extreme = |function| x.reduce(function, &Vec::from_iter(0..x.rank()), false);
    let (lowest, highest) = (extreme("min")?.min(0.0)?, extreme("max")?.max(0.0)?);
    let scale = highest.equal(lowest)?.select(1.0.beside(x)?, highest.sub(lowest)?.div(255.0)?)?;
    let zero = to_integers(lowest.div(scale)?.apply("neg")?, None, U8)?;
    Ok(vec![to_integers(x.div(scale)?, Some(zero), U8)?, scale, zero])
}

pub fn matmul_integer<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    product([call.input(0)?, call.input(1)?], [call.optional(2), call.optional(3)])
}

pub fn matmul<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let sums = product([call.input(0)?, call.input(3)?], [call.optional(2), call.optional(5)])?;
    requantize(call, sums, for_each(call.input(1)?, 1)?.mul(for_each(call.input(4)?, 0)?)?)
}

pub fn conv_integer<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    convolution(call, [call.input(0)?, call.input(1)?], [call.optional(2), call.optional(3)])
}

pub fn conv<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let sums =
        convolution(call, [call.input(0)?, call.input(3)?], [call.optional(2), call.optional(5)])?;
    let scale = call.input(1)?.scalar()?.mul(for_each(call.input(4)?, sums.rank() - 2)?)?;
    requantize(call, windows::with_bias(sums, call.optional(8))?, scale)
}

/// The left factor may have a zero point for each row, and the right one for each column.
fn product<'c>([x, y]: [Term<'c>; 2], [x_zero, y_zero]: [Option<Term<'c>>; 2]) -> Result<Term<'c>> {
    let x = centred(x, x_zero.map(|it| for_each(it, 1)).transpose()?)?;
    layers::matmul(x, centred(y, y_zero.map(|it| for_each(it, 0)).transpose()?)?)
}

/// Each filter may have a zero point of its own.
fn convolution<'c>(
    call: &Call<'_, 'c>,
    [x, filters]: [Term<'c>; 2],
    [x_zero, filter_zero]: [Option<Term<'c>>; 2],
) -> Result<Term<'c>> {
    let x = centred(x, x_zero.map(|it| it.scalar()).transpose()?)?;
    let zero = filter_zero.map(|it| for_each(it, filters.rank().saturating_sub(1))).transpose()?;
    windows::convolve(call, x, centred(filters, zero)?)
}

/// From sums of products, whose factors had that scale together, to the integers of the output.
fn requantize<'c>(call: &Call<'_, 'c>, sums: Term<'c>, scale: Term<'c>) -> Result<Term<'c>> {
    let (factor, zero) = (scale.div(for_each(call.input(6)?, 1)?)?, for_each(call.input(7)?, 1)?);
    to_integers(sums.cast(F32)?.mul(factor.broadcast(&sums.sizes())?)?, Some(zero), zero.element())
}

/// `x - zero`, as `i32`.
fn centred<'c>(x: Term<'c>, zero: Option<Term<'c>>) -> Result<Term<'c>> {
    let element = x.element();
    ensure!(
        element.is_integer() && (element.size() <= 2 || element == I32),
        "needs quantized integers, but has {element}"
    );
    let Some(zero) = zero else { return x.cast(I32) };
    ensure!(
        zero.element() == element,
        "has a zero point of {} for a tensor of {element}",
        zero.element()
    );
    x.cast(I32)?.sub(zero.cast(I32)?.broadcast(&x.sizes())?)
}

/// `round(steps) + zero`. The cast saturates.
fn to_integers<'c>(steps: Term<'c>, zero: Option<Term<'c>>, to: DType) -> Result<Term<'c>> {
    ensure!(to.is_integer(), "cannot quantize to {to}");
    let whole = steps.apply("round")?;
    let shift = |zero: Term<'c>| whole.add(zero.cast(whole.element())?.broadcast(&whole.sizes())?);
    zero.map_or(Ok(whole), shift)?.cast(to)
}

/// A scale or a zero point, in a shape that broadcasts over `x`. There is one for the whole tensor,
/// for each place along an axis, or for each block of such places.
fn spread<'c>(call: &Call<'_, 'c>, parameter: Term<'c>, x: Term<'c>) -> Result<Term<'c>> {
    let integer = |name, since| if call.opset >= since { call.integer(name) } else { Ok(None) };
    let (axis, block) =
        (integer("axis", 13)?.unwrap_or(1), integer("block_size", 21)?.unwrap_or(0));
    if parameter.count() == 1 {
        return parameter.scalar();
    }
    let (axis, given, mut needed) = (call::axis(axis, x.rank())?, parameter.sizes(), x.sizes());
    let length = needed[axis];
    if block == 0 && given.len() == 1 && given[0].equal(length) != 0 {
        x.net
            .require(given[0].equal(length), || format!("needs {length} scales or zero points"))?;
        return for_each(parameter, x.rank() - axis - 1);
    }
    needed[axis] = length.div_ceil(block.max(1) as usize);
    let mismatch = || {
        let sizes = x.sizes();
        format!(
            "has scales or zero points of the shape {given:?}, which do not fit axis {axis} of {sizes:?}"
        )
    };
    ensure!(block > 0, "{}", mismatch());
    let (parameter, given) = (parameter.fit(&needed, mismatch)?, needed.clone());
    let block = length.known().map_or(block.into(), |length| Dim::from(block).min(length));
    let apart = [&given[..=axis], &dims![1], &given[axis + 1..]].concat();
    let repeated = [&given[..=axis], &[block], &given[axis + 1..]].concat();
    needed[axis] = needed[axis] * block;
    parameter.reshape(&apart)?.broadcast(&repeated)?.reshape(&needed)?.slice(axis, 0, 1, length)
}

/// One number for all, or a list for the axis that has so many others after it.
fn for_each(parameter: Term, later_axes: usize) -> Result<Term> {
    match parameter.sizes()[..] {
        [count] if count == 1 => parameter.scalar(),
        [count] => parameter.reshape(&[vec![count], vec![1.into(); later_axes]].concat()),
        _ => Ok(parameter),
    }
}

/// An attribute that came with some opset, and in which 0 stands for the default.
fn type_since(call: &Call, name: &str, since: i64) -> Result<Option<DType>> {
    let is_given = call.opset >= since && call.integer(name)?.is_some_and(|it| it != 0);
    if is_given { call.element_type(name) } else { Ok(None) }
}
