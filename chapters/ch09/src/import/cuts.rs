//! Operators that cut pieces from a tensor, or add a border to it.

use mountain_goat_bridge::{Result, bail, ensure};
use mountain_goat_tensor::shape::MAX_ELEMENTS;
use nn::{Dim, Net, Operand, Term};

use super::call::{self, Call, required};

/// The limit on a pad, and on a step along a dynamic axis.
const MAX_DISTANCE: i64 = (1 << 31) - 1;

pub fn split<'c>(call: &Call<'_, 'c>) -> Result<Vec<Term<'c>>> {
    let (x, count) = (call.input(0)?, call.output_count().max(1));
    let axis = call.axis(x, 0)?;
    let length = x.sizes()[axis];
    let declared = if call.opset >= 18 { call.integer("num_outputs")? } else { None };
    let sizes = match (call.moved_formulas("split", 13, 1)?.filter(|it| !it.is_empty()), declared) {
        (given @ Some(_), None) => call.sizes(given, "split")?,
        (None, None) => vec![length / count; count],
        (None, Some(parts)) if parts == count as i64 => {
            let most = length.div_ceil(count);
            (0..count).map(|part| (length - most * part).max(0).min(most)).collect()
        }
        _ => bail!("needs either `split`, or a `num_outputs` that is the number of its outputs"),
    };
    call.net.require(
        length.equal(sizes.iter().sum::<Dim>()) * Dim::from(count).equal(sizes.len()),
        || format!("cannot split {length} elements into {count} parts of the sizes {sizes:?}"),
    )?;
    let mut start = Dim::from(0);
    sizes
        .into_iter()
        .map(|size| x.slice(axis, start, 1, size).inspect(|_| start = start + size))
        .collect()
}

pub fn slice<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let mut x = call.input(0)?;
    let (starts, ends) = (
        required(call.moved_formulas("starts", 10, 1)?, "starts")?,
        required(call.moved_formulas("ends", 10, 2)?, "ends")?,
    );
    let axes = call.moved("axes", 10, 3)?.filter(|it| !it.is_empty());
    let axes = axes.unwrap_or_else(|| (0..starts.len() as i64).collect());
    let steps = if call.opset >= 10 { call.known_integers(4)? } else { None };
    let steps = steps.filter(|it| !it.is_empty()).unwrap_or(vec![1; starts.len()]);
    ensure!(
        [ends.len(), axes.len(), steps.len()] == [starts.len(); 3] && !steps.contains(&0),
        "needs as many ends, axes and steps as starts, and no step of zero"
    );
    for (i, axis) in call::axes(&axes, x.rank())?.into_iter().enumerate() {
        let size = x.sizes()[axis];
        let longest = size.known().map_or(MAX_DISTANCE as u64, |size| size.max(1) as u64);
        let stride = steps[i].unsigned_abs().min(longest) as usize;
        let [start, end] = [starts[i], ends[i]].map(|bound| from_the_start(call.net, bound, size));
        x = if steps[i] > 0 || size == 0 {
            let [start, end] = [start?, end?].map(|bound| bound.max(0).min(size));
            x.slice(axis, start, stride, (end - start).max(0).div_ceil(stride))?
        } else {
            let (start, end) = (start?.max(0).min(size - 1), end?.max(-1).min(size - 1));
            let rounds = call.net.iota((start - end).max(0).div_ceil(stride))?;
            x.gather(rounds.mul(-Dim::from(stride))?.add(start)?, axis)?
        };
    }
    Ok(x)
}

/// A negative bound counts from the end.
fn from_the_start(net: Net, bound: Dim, size: Dim) -> Result<Dim> {
    match bound.number() {
        Some(number) if number >= MAX_ELEMENTS as i128 => return Ok(size),
        Some(number) if -number > MAX_ELEMENTS as i128 => return Ok((-1).into()),
        _ => {}
    }
    // `x[-n:]` is all of `x` if `n` is 0. To allow for that would make every later size a long formula.
    if bound.number().is_none() && bound.is_at_most(0) {
        net.require(bound.less(0), || {
            format!("counts {bound} from the end, which must not come to 0")
        })?;
        return Ok(bound + size);
    }
    Ok(bound + bound.less(0) * size)
}

/// A negative width cuts elements off.
pub fn pad<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let mut x = call.input(0)?;
    let widths = required(call.moved_formulas("pads", 11, 1)?, "pads")?;
    let given = if call.opset >= 18 { call.known_integers(3)? } else { None };
    let axes = given.map_or(Ok((0..x.rank()).collect()), |it| call::axes(&it, x.rank()))?;
    let is_sane = |width: &Dim| width.number().is_none_or(|it| it.abs() <= MAX_DISTANCE.into());
    ensure!(
        widths.len() == 2 * axes.len() && widths.iter().all(is_sane),
        "needs two pads below 2^31 for each of {} axes, but has {widths:?}",
        axes.len()
    );
    let mode = call.word(
        "mode",
        &["constant", "reflect", "edge", "wrap"][..if call.opset >= 19 { 4 } else { 3 }],
    )?;
    let value = match call.opset {
        ..11 => call.float("value", 0.0)?.beside(x)?,
        _ => call.optional(2).map_or_else(|| 0.0.beside(x), |it| it.scalar())?,
    };

    let mut border = vec![[0.into(); 2]; x.rank()];
    for (i, &axis) in axes.iter().enumerate() {
        let (size, before, after) = (x.sizes()[axis], widths[i], widths[axes.len() + i]);
        let total = size + before + after;
        call.net.require(Dim::from(0).at_most(total), || {
            format!("cannot cut {} elements from the {size} of axis {axis}", size - total)
        })?;
        let kept = (size + before.min(0) + after.min(0)).max(0);
        x = x.slice(axis, (-before).max(0).min(size), 1, kept)?;
        let before = before.max(0).min(total - kept);
        border[axis] = [before, total - kept - before];
    }
    match mode {
        "constant" => x.pad(&border, value),
        _ => border
            .iter()
            .enumerate()
            .try_fold(x, |x, (axis, &widths)| repeat_border(x, axis, widths, mode)),
    }
}

/// Pads one axis with elements of its own.
fn repeat_border<'c>(
    x: Term<'c>,
    axis: usize,
    [before, after]: [Dim; 2],
    mode: &str,
) -> Result<Term<'c>> {
    let size = x.sizes()[axis];
    if before + after == 0 {
        return Ok(x);
    }
    x.net.require(Dim::from(0).less(size), || format!("cannot {mode} the empty axis {axis}"))?;
    let (places, last) = (x.net.iota(before + size + after)?, size - 1);
    // Whole periods are added first, since `div` truncates.
    let cycled = |period: Dim| {
        let shifted = places.add(before.div_ceil(period) * period - before)?;
        shifted.sub(shifted.div(period)?.mul(period)?)
    };
    let indices = match mode {
        "wrap" => cycled(size)?,
        "reflect" => {
            last.beside(places)?.sub(cycled((last * 2).max(1))?.sub(last)?.apply("abs")?)?
        }
        _ => places.sub(before)?.max(0.0)?.min(last)?,
    };
    // The middle needs no indices.
    let border = |start: Dim, width: Dim| x.gather(indices.slice(0, start, 1, width)?, axis);
    x.net.concat(&[border(0.into(), before)?, x, border(before + size, after)?], axis)
}
