//! Operators that depend on where an element stands.

use mountain_goat_bridge::{Result, bail, ensure};
use mountain_goat_tensor::DType::I64;
use mountain_goat_tensor::shape::MAX_ELEMENTS;
use nn::{Dim, Net, Number, Operand, Term, dims, shapes};

use super::call::{self, Call, required};
use super::formulas::fixed;

/// No diagonal is further out.
const FAR: i128 = MAX_ELEMENTS as i128;

/// Each element's index along one axis, in a shape that broadcasts along the others.
pub fn places<'c>(net: Net<'c>, sizes: &[Dim], axis: usize) -> Result<Term<'c>> {
    net.iota(sizes[axis])?
        .reshape(&[vec![sizes[axis]], vec![1.into(); sizes.len() - axis - 1]].concat())
}

/// How far each element of a matrix is to the right of the diagonal `k`.
fn beyond_diagonal<'c>(x: Term<'c>, k: Dim) -> Result<Term<'c>> {
    let sizes = x.sizes();
    let Some(&[rows, columns]) = sizes.last_chunk() else {
        bail!("needs matrices, but has the shape {sizes:?}")
    };
    let [row, column] = [0, 1].map(|axis| places(x.net, &[rows, columns], axis));
    column?.sub(row?)?.sub(k.number().map_or(k, |k| k.clamp(-FAR, FAR).into()))
}

pub fn trilu<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let x = call.input(0)?;
    let [k] = call.formulas(1)?.unwrap_or(vec![0.into()])[..] else {
        bail!("needs a single number as its input 1")
    };
    let beyond = beyond_diagonal(x, k)?;
    let is_kept = if call.flag("upper", true)? {
        (-1.0).beside(beyond)?.less(beyond)?
    } else {
        beyond.less(1.0)?
    };
    is_kept.select(x, 0.0)
}

pub fn eye_like<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let x = call.input(0)?;
    ensure!(x.rank() == 2, "needs a matrix, but has the shape {:?}", x.sizes());
    let is_on = beyond_diagonal(x, call.integer("k")?.unwrap_or(0).into())?.equal(0.0)?;
    is_on.cast(call.element_type("dtype")?.unwrap_or(x.element()))
}

/// An index that is out of range leaves every place off.
pub fn one_hot<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (indices, values) = (call.input(0)?.cast(I64)?, call.input(2)?.reshape(&[2])?);
    let depths = match call.optional(1).and_then(|it| call.as_formulas(it)) {
        Some(whole) => whole,
        None => required(call.known(1)?, "depth")?
            .iter()
            .map(|it| (it.as_f64() as usize).into())
            .collect(),
    };
    let depth = if let [only] = depths[..] { only } else { 0.into() };
    call.net
        .require(Dim::from(0).less(depth), || "needs one positive number as its `depth`".into())?;
    let axis = call::axis(call.integer("axis")?.unwrap_or(-1), indices.rank() + 1)?;
    let mut sizes = indices.sizes();
    sizes.insert(axis, 1.into());
    let indices = from_the_start(indices, depth)?.reshape(&sizes)?;
    sizes[axis] = depth;
    let [off, on] = [0, 1].map(|index| values.slice(0, index, 1, 1)?.scalar());
    indices.equal(places(call.net, &sizes, axis)?)?.select(on?, off?)
}

/// `result[i, j] = x[indices[i, j], j]`, for axis 0.
pub fn gather_elements<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let x = call.input(0)?;
    x.reshape(&[x.count()])?.gather(offsets_of_elements(call)?, 0)
}

pub fn gather_nd<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let given = if call.opset >= 12 { call.integer("batch_dims")? } else { None };
    let (slices, offsets) = as_slices(call, call::sizes(&[given.unwrap_or(0)], "batch_dims")?[0])?;
    slices.gather(offsets, 0)
}

/// Where in the first input, as one row, the elements are that the second names along an axis.
pub fn offsets_of_elements<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, indices) = (call.input(0)?, call.indices(1)?);
    let (axis, sizes, wanted) = (call.axis(x, 0)?, x.sizes(), indices.sizes());
    let mismatch =
        || format!("cannot index a tensor of the shape {sizes:?} with one of {wanted:?}");
    ensure!(wanted.len() == sizes.len(), "{}", mismatch());
    for other in (0..sizes.len()).filter(|&other| other != axis) {
        call.net.require(wanted[other].at_most(sizes[other]), mismatch)?;
    }
    let mut offsets = call.net.filled(I64, &wanted, Number::Integer(0))?;
    for (other, &size) in sizes.iter().enumerate() {
        let index = if other == axis {
            in_range(indices, size)?
        } else {
            places(call.net, &wanted, other)?
        };
        offsets = offsets.mul(size)?.add(index)?;
    }
    Ok(offsets)
}

/// The first input as a list of slices, and where in it those are that the second names. The last
/// axis of that has an index for each of the first axes after the batch.
pub fn as_slices<'c>(call: &Call<'_, 'c>, batch: usize) -> Result<(Term<'c>, Term<'c>)> {
    let (x, indices) = (call.input(0)?, call.indices(1)?);
    let (sizes, shape) = (x.sizes(), indices.sizes());
    let mismatch = || {
        format!(
            "cannot index a tensor of the shape {sizes:?} with one of {shape:?}, after {batch} axes"
        )
    };
    let Some((&depth, outer)) = shape.split_last() else { bail!("{}", mismatch()) };
    let depth = fixed(depth, "the number of axes that it indexes")?;
    ensure!(batch <= outer.len() && batch + depth <= sizes.len(), "{}", mismatch());
    (0..batch).try_for_each(|axis| call.net.require(outer[axis].equal(sizes[axis]), mismatch))?;
    let (indexed, kept) = sizes.split_at(batch + depth);
    let mut offsets = call.net.filled(I64, outer, Number::Integer(0))?;
    for (axis, &size) in indexed.iter().enumerate() {
        let index = match axis.checked_sub(batch) {
            Some(column) => {
                in_range(indices.slice(outer.len(), column, 1, 1)?.reshape(outer)?, size)?
            }
            None => places(call.net, outer, axis)?,
        };
        offsets = offsets.mul(size)?.add(index)?;
    }
    Ok((x.reshape(&[&[indexed.iter().product()], kept].concat())?, offsets))
}

/// A negative index counts from the end.
fn from_the_start(indices: Term, size: Dim) -> Result<Term> {
    indices.less(0.0)?.select(indices.add(size)?, indices)
}

/// Once it is part of an offset, an index that is out of range could pass for another.
fn in_range(indices: Term, size: Dim) -> Result<Term> {
    let indices = from_the_start(indices, size)?;
    let is_valid = (-1.0).beside(indices)?.less(indices)?.min(indices.less(size)?)?;
    is_valid.expect_all(format!("an index is out of range for an axis of {size} elements"))?;
    Ok(indices)
}

/// Turns pairs of each head's numbers by an angle that depends on the token's position.
pub fn rotary_embedding<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    const WIDTH: &str = "the width of its heads";
    let (input, heads) = (call.floats()?, call.integer("num_heads")?.unwrap_or(0) as usize);
    let (x, head_axis) = match input.sizes()[..] {
        [_, _, _, _] => (input, 1),
        [batch, tokens, all] if fixed(all, WIDTH)?.checked_rem(heads) == Some(0) => {
            (input.reshape(&dims![batch, tokens, heads, all / heads])?, 2)
        }
        _ => bail!("needs four axes, or three and a `num_heads` that divides the last"),
    };
    let width = fixed(x.sizes()[3], WIDTH)?;
    let turned =
        call.integer("rotary_embedding_dim")?.filter(|&it| it != 0).map_or(width, |it| it as usize);
    ensure!(
        turned <= width && turned % 2 == 0,
        "cannot make pairs of {turned} of a head's {width} numbers"
    );

    let half = turned / 2;
    let for_each_token = |index| {
        let cache = call.input(index)?;
        let angles =
            if call.optional(3).is_some() { cache.gather(call.indices(3)?, 0)? } else { cache };
        let mut sizes = vec![x.sizes()[0], x.sizes()[3 - head_axis], half.into()];
        let angles = angles.broadcast(&sizes)?;
        sizes.insert(head_axis, 1.into());
        angles.reshape(&sizes)
    };
    let (cos, sin, is_interleaved) =
        (for_each_token(1)?, for_each_token(2)?, call.flag("interleaved", false)?);
    let (second, step) = if is_interleaved { (1, 2) } else { (half, 1) };
    let (real, imaginary) = (x.slice(3, 0, step, half)?, x.slice(3, second, step, half)?);
    let pair = [cos.mul(real)?.sub(sin.mul(imaginary)?)?, sin.mul(real)?.add(cos.mul(imaginary)?)?];

    let with = |last: &[usize]| [&x.sizes()[..3], &shapes::all(last)].concat();
    let joined = match is_interleaved {
        true => call.net.concat(
            &[pair[0].reshape(&with(&[half, 1]))?, pair[1].reshape(&with(&[half, 1]))?],
            4,
        )?,
        false => call.net.concat(&pair, 3)?,
    };
    let mut result = joined.reshape(&with(&[turned]))?;
    if turned < width {
        result = call.net.concat(&[result, x.slice(3, turned, 1, width - turned)?], 3)?;
    }
    result.reshape(&input.sizes())
}
