//! Operators that move elements and compute nothing.

use mountain_goat_bridge::{Result, bail, ensure};
use nn::{Operand, Term, shapes};

use super::call::{self, Call, required};

/// Every size is static, so a shape is a constant.
pub fn shape<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let sizes = call.input(0)?.sizes();
    let rank = sizes.len() as i64;
    let bound = |name, default| -> Result<usize> {
        let given = if call.opset >= 15 { call.integer(name)? } else { None }.unwrap_or(default);
        Ok((if given < 0 { given + rank } else { given }).clamp(0, rank) as usize)
    };
    let (start, end) = (bound("start", 0)?, bound("end", rank)?);
    call.net.integers(sizes[start..end.max(start)].iter().map(|&size| size as i64))
}

/// A 0 keeps the input's size, unless `allowzero` is set, and one -1 takes what is left.
pub fn reshape<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, wanted) = (call.input(0)?, required(call.known_integers(1)?, "shape")?);
    let (old, zero_is_zero) = (x.sizes(), call.flag_since("allowzero", 14)?);
    let size = |(axis, &size): (usize, &i64)| match size {
        -1 => Some(1),
        0 if !zero_is_zero => old.get(axis).copied(),
        _ => usize::try_from(size).ok(),
    };
    let complete = || {
        let mut sizes: Vec<_> = wanted.iter().enumerate().map(size).collect::<Option<_>>()?;
        let rest = sizes.iter().try_fold(1_usize, |all, &it| all.checked_mul(it))?;
        match (0..wanted.len()).filter(|&axis| wanted[axis] == -1).collect::<Vec<_>>()[..] {
            [] => {}
            [open] => {
                sizes[open] = x.count().checked_div(rest).filter(|it| it * rest == x.count())?
            }
            _ => return None,
        }
        Some(sizes)
    };
    complete().map_or_else(
        || bail!("cannot give the shape {wanted:?} to a tensor of {old:?}"),
        |it| x.reshape(&it),
    )
}

pub fn flatten<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, given) = (call.input(0)?, call.integer("axis")?.unwrap_or(1));
    let axis = if given == x.rank() as i64 { x.rank() } else { call::axis(given, x.rank())? };
    let sizes = x.sizes();
    x.reshape(&[sizes[..axis].iter().product(), sizes[axis..].iter().product()])
}

pub fn squeeze<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, old) = (call.input(0)?, call.input(0)?.sizes());
    // An empty attribute is as good as none, but an empty input names no axis.
    let axes = match call.moved("axes", 13, 1)?.filter(|it| call.opset >= 13 || !it.is_empty()) {
        Some(given) => call::axes(&given, old.len())?,
        None => (0..old.len()).filter(|&axis| old[axis] == 1).collect(),
    };
    ensure!(
        axes.iter().all(|&axis| old[axis] == 1),
        "cannot remove the axes {axes:?} from the shape {old:?}"
    );
    x.reshape(
        &(0..old.len())
            .filter(|axis| !axes.contains(axis))
            .map(|axis| old[axis])
            .collect::<Vec<_>>(),
    )
}

pub fn unsqueeze<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, given) = (call.input(0)?, required(call.moved("axes", 13, 1)?, "axes")?);
    shapes::check_sizes(&vec![1; given.len()])?;
    let (mut sizes, mut axes) = (x.sizes(), call::axes(&given, x.rank() + given.len())?);
    axes.sort_unstable();
    axes.into_iter().for_each(|axis| sizes.insert(axis, 1));
    x.reshape(&sizes)
}

pub fn expand<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, wanted) = (call.input(0)?, required(call.known_integers(1)?, "shape")?);
    x.broadcast(&shapes::broadcast(&x.sizes(), &call::sizes(&wanted, "shape")?)?)
}

pub fn transpose<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let x = call.input(0)?;
    x.transpose(call.for_each_axis("perm")?.unwrap_or_else(|| (0..x.rank() as i64).rev().collect()))
}

pub fn tile<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let repeats = call::sizes(&required(call.known_integers(1)?, "repeats")?, "repeats")?;
    let mut x = call.input(0)?;
    ensure!(repeats.len() == x.rank(), "needs {} repeats, but has {repeats:?}", x.rank());
    for (axis, &count) in repeats.iter().enumerate().filter(|&(_, &count)| count != 1) {
        let sizes = x.sizes();
        let with = |middle: &[usize]| [&sizes[..axis], middle, &sizes[axis + 1..]].concat();
        let repeated =
            x.reshape(&with(&[1, sizes[axis]]))?.broadcast(&with(&[count, sizes[axis]]))?;
        x = repeated.reshape(&with(&[count * sizes[axis]]))?;
    }
    Ok(x)
}

pub fn depth_to_space<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, [batch, channels, height, width], side) = in_blocks(call)?;
    ensure!(
        channels % (side * side) == 0,
        "cannot make blocks of {side} by {side} from {channels} channels"
    );
    let depth = channels / (side * side);
    let spread = match call.opset >= 11 && call.word("mode", &["DCR", "CRD"])? == "CRD" {
        true => x
            .reshape(&[batch, depth, side, side, height, width])?
            .transpose(vec![0, 1, 4, 2, 5, 3])?,
        false => x
            .reshape(&[batch, side, side, depth, height, width])?
            .transpose(vec![0, 3, 4, 1, 5, 2])?,
    };
    spread.reshape(&[batch, depth, height * side, width * side])
}

pub fn space_to_depth<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, [batch, channels, height, width], side) = in_blocks(call)?;
    ensure!(
        height % side == 0 && width % side == 0,
        "cannot cut {height} by {width} into blocks of {side}"
    );
    let order = match call.opset >= 28 && call.word("mode", &["DCR", "CRD"])? == "CRD" {
        true => vec![0, 1, 3, 5, 2, 4],
        false => vec![0, 3, 5, 1, 2, 4],
    };
    let (rows, columns) = (height / side, width / side);
    let gathered = x.reshape(&[batch, channels, rows, side, columns, side])?.transpose(order)?;
    gathered.reshape(&[batch, channels * side * side, rows, columns])
}

/// Some images, their sizes, and the side of a block.
fn in_blocks<'c>(call: &Call<'_, 'c>) -> Result<(Term<'c>, [usize; 4], usize)> {
    let x = call.input(0)?;
    let Ok(sizes) = x.sizes().try_into() else { bail!("needs four axes, but has {}", x.rank()) };
    Ok((x, sizes, call.positive("blocksize")?))
}

pub fn concat<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let parts = call.all_inputs()?;
    call.net.concat(&parts, call::axis(required(call.integer("axis")?, "axis")?, parts[0].rank())?)
}

pub fn split<'c>(call: &Call<'_, 'c>) -> Result<Vec<Term<'c>>> {
    let (x, count) = (call.input(0)?, call.output_count().max(1));
    let axis = call.axis(x, 0)?;
    let length = x.sizes()[axis];
    let declared = if call.opset >= 18 { call.integer("num_outputs")? } else { None };
    let sizes = match (call.moved("split", 13, 1)?.filter(|it| !it.is_empty()), declared) {
        (Some(given), None) => call::sizes(&given, "split")?,
        (None, None) => vec![length / count; count],
        (None, Some(parts)) if parts == count as i64 => {
            let most = length.div_ceil(count);
            (0..count).map(|part| length.saturating_sub(part * most).min(most)).collect()
        }
        _ => bail!("needs either `split`, or a `num_outputs` that is the number of its outputs"),
    };
    ensure!(
        sizes.len() == count
            && sizes.iter().try_fold(length, |rest, &it| rest.checked_sub(it)) == Some(0),
        "cannot split {length} elements into {count} parts of the sizes {sizes:?}"
    );
    let mut start = 0;
    sizes.into_iter().map(|size| x.slice(axis, start, 1, size).inspect(|_| start += size)).collect()
}

pub fn gather<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let x = call.input(0)?;
    x.gather(call.indices(1)?, call.axis(x, 0)?)
}

pub fn slice<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let mut x = call.input(0)?;
    let (starts, ends) = (
        required(call.moved("starts", 10, 1)?, "starts")?,
        required(call.moved("ends", 10, 2)?, "ends")?,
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
        let (size, step) = (x.sizes()[axis] as i64, steps[i]);
        let [start, end] = [starts[i], ends[i]].map(|it| if it < 0 { it + size } else { it });
        let count = |distance: i64| (distance.max(0) as u64).div_ceil(step.unsigned_abs()) as usize;
        x = if step > 0 || size == 0 {
            let start = start.clamp(0, size);
            x.slice(axis, start as usize, step as usize, count(end.clamp(0, size) - start))?
        } else {
            let start = start.clamp(0, size - 1);
            let rounds = call.net.iota(count(start - end.clamp(-1, size - 1)))?;
            x.gather(rounds.mul(step.max(-size) as f64)?.add(start as f64)?, axis)?
        };
    }
    Ok(x)
}

/// A negative width cuts elements off.
pub fn pad<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let mut x = call.input(0)?;
    let widths = required(call.moved("pads", 11, 1)?, "pads")?;
    let given = if call.opset >= 18 { call.known_integers(3)? } else { None };
    let axes = given.map_or(Ok((0..x.rank()).collect()), |it| call::axes(&it, x.rank()))?;
    ensure!(
        widths.len() == 2 * axes.len() && widths.iter().all(|it| it.unsigned_abs() < 1 << 31),
        "needs two pads below 2^31 for each of {} axes, but has {widths:?}",
        axes.len()
    );
    let mode = call.word(
        "mode",
        &["constant", "reflect", "edge", "wrap"][..if call.opset >= 19 { 4 } else { 3 }],
    )?;
    let value = match call.opset {
        ..11 => call.float("value", 0.0)?.beside(x)?,
        _ => call.optional(2).map_or_else(|| 0.0.beside(x), |it| it.reshape(&[]))?,
    };

    let mut border = vec![[0; 2]; x.rank()];
    for (i, &axis) in axes.iter().enumerate() {
        let (size, before, after) = (x.sizes()[axis] as i64, widths[i], widths[axes.len() + i]);
        let total = size + before + after;
        ensure!(total >= 0, "cannot cut {} elements from the {size} of axis {axis}", size - total);
        let kept = (size + before.min(0) + after.min(0)).max(0);
        let before = before.clamp(0, total - kept);
        x = x.slice(axis, widths[i].min(0).unsigned_abs() as usize, 1, kept as usize)?;
        border[axis] = [before as usize, (total - kept - before) as usize];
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
    [before, after]: [usize; 2],
    mode: &str,
) -> Result<Term<'c>> {
    let size = x.sizes()[axis];
    if before + after == 0 {
        return Ok(x);
    }
    ensure!(size > 0, "cannot {mode} the empty axis {axis}");
    let (places, last) = (x.net.iota(before + size + after)?, size as f64 - 1.0);
    // Whole periods are added first, since `div` truncates.
    let cycled = |period: usize| {
        let shifted = places.add((before.next_multiple_of(period) - before) as f64)?;
        shifted.sub(shifted.div(period as f64)?.mul(period as f64)?)
    };
    let indices = match mode {
        "wrap" => cycled(size)?,
        "reflect" if size > 1 => {
            last.beside(places)?.sub(cycled(2 * size - 2)?.sub(last)?.apply("abs")?)?
        }
        _ => places.sub(before as f64)?.max(0.0)?.min(last)?,
    };
    x.gather(indices, axis)
}
