//! Operators that move elements and compute nothing.

use mountain_goat_bridge::{Result, bail, ensure};
use nn::{Dim, Term, dims, shapes};

use super::call::{self, Call, required};
use super::formulas::{cannot_stay, fixed};

/// A constant, unless a size is dynamic.
pub fn shape<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let sizes = call.input(0)?.sizes();
    let rank = sizes.len() as i64;
    let bound = |name, default| -> Result<usize> {
        let given = if call.opset >= 15 { call.integer(name)? } else { None }.unwrap_or(default);
        Ok((if given < 0 { given + rank } else { given }).clamp(0, rank) as usize)
    };
    let (start, end) = (bound("start", 0)?, bound("end", rank)?);
    let sizes = &sizes[start..end.max(start)];
    call.net.sizes(sizes, &[sizes.len()])
}

/// A 0 keeps the input's size, unless `allowzero` is set, and one -1 takes what is left.
pub fn reshape<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, wanted) = (call.input(0)?, required(call.formulas(1)?, "shape")?);
    let (old, zero_is_zero) = (x.sizes(), call.flag_since("allowzero", 14)?);
    let size = |(axis, &size): (usize, &Dim)| match size.number() {
        Some(-1) => Some(1.into()),
        Some(0) if !zero_is_zero => old.get(axis).copied(),
        Some(..0) => None,
        _ => Some(size),
    };
    let complete = || {
        let mut sizes: Vec<_> = wanted.iter().enumerate().map(size).collect::<Option<_>>()?;
        let rest: Dim = sizes.iter().product();
        match Vec::from_iter((0..wanted.len()).filter(|&axis| wanted[axis].number() == Some(-1)))[..]
        {
            [] => return Some(sizes),
            [open] if rest != 0 => sizes[open] = x.count() / rest,
            _ => return None,
        }
        (sizes.iter().product::<Dim>().equal(x.count()) != 0).then_some(sizes)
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
    x.reshape(&[&sizes[..axis], &sizes[axis..]].map(|part| part.iter().product::<Dim>()))
}

pub fn squeeze<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, old) = (call.input(0)?, call.input(0)?.sizes());
    // An empty attribute is as good as none, but an empty input names no axis.
    let axes = match call.moved("axes", 13, 1)?.filter(|it| call.opset >= 13 || !it.is_empty()) {
        Some(given) => call::axes(&given, old.len())?,
        None => match old.iter().find(|size| size.equal(1).number().is_none()) {
            Some(&size) => return Err(cannot_stay(size, "to know which axes have size 1")),
            None => (0..old.len()).filter(|&axis| old[axis] == 1).collect(),
        },
    };
    for &axis in &axes {
        x.net.require(old[axis].equal(1), || {
            format!("cannot remove the axes {axes:?} from the shape {old:?}")
        })?;
    }
    x.reshape(
        &(0..old.len())
            .filter(|axis| !axes.contains(axis))
            .map(|axis| old[axis])
            .collect::<Vec<_>>(),
    )
}

pub fn unsqueeze<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, given) = (call.input(0)?, required(call.moved("axes", 13, 1)?, "axes")?);
    shapes::check_sizes(&vec![1.into(); given.len()])?;
    let (mut sizes, mut axes) = (x.sizes(), call::axes(&given, x.rank() + given.len())?);
    axes.sort_unstable();
    axes.into_iter().for_each(|axis| sizes.insert(axis, 1.into()));
    x.reshape(&sizes)
}

pub fn expand<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, wanted) = (call.input(0)?, call.sizes(call.formulas(1)?, "shape")?);
    let sizes = shapes::broadcast(&x.sizes(), &wanted)?;
    for (&given, &size) in wanted.iter().rev().zip(sizes.iter().rev()) {
        x.net.require(shapes::stretches(given, size), || {
            format!("cannot expand {:?} to {wanted:?}", x.sizes())
        })?;
    }
    x.broadcast(&sizes)
}

pub fn transpose<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let x = call.input(0)?;
    x.transpose(call.for_each_axis("perm")?.unwrap_or_else(|| (0..x.rank() as i64).rev().collect()))
}

pub fn tile<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let repeats = call.sizes(call.formulas(1)?, "repeats")?;
    let mut x = call.input(0)?;
    ensure!(repeats.len() == x.rank(), "needs {} repeats, but has {repeats:?}", x.rank());
    for (axis, &count) in repeats.iter().enumerate().filter(|&(_, &count)| count != 1) {
        let sizes = x.sizes();
        let with = |middle: &[Dim]| [&sizes[..axis], middle, &sizes[axis + 1..]].concat();
        let repeated =
            x.reshape(&with(&dims![1, sizes[axis]]))?.broadcast(&with(&[count, sizes[axis]]))?;
        x = repeated.reshape(&with(&[count * sizes[axis]]))?;
    }
    Ok(x)
}

pub fn depth_to_space<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, [batch, channels, height, width], side) = in_blocks(call)?;
    let channels = fixed(channels, "its number of channels")?;
    ensure!(
        channels % (side * side) == 0,
        "cannot make blocks of {side} by {side} from {channels} channels"
    );
    let depth = channels / (side * side);
    let spread = match call.opset >= 11 && call.word("mode", &["DCR", "CRD"])? == "CRD" {
        true => x
            .reshape(&dims![batch, depth, side, side, height, width])?
            .transpose(vec![0, 1, 4, 2, 5, 3])?,
        false => x
            .reshape(&dims![batch, side, side, depth, height, width])?
            .transpose(vec![0, 3, 4, 1, 5, 2])?,
    };
    spread.reshape(&dims![batch, depth, height * side, width * side])
}

pub fn space_to_depth<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (x, [batch, channels, height, width], side) = in_blocks(call)?;
    for size in [height, width] {
        x.net.require((size / side * side).equal(size), || {
            format!("cannot cut {height} by {width} into blocks of {side}")
        })?;
    }
    let order = match call.opset >= 28 && call.word("mode", &["DCR", "CRD"])? == "CRD" {
        true => vec![0, 1, 3, 5, 2, 4],
        false => vec![0, 3, 5, 1, 2, 4],
    };
    let (rows, columns) = (height / side, width / side);
    let gathered =
        x.reshape(&dims![batch, channels, rows, side, columns, side])?.transpose(order)?;
    gathered.reshape(&dims![batch, channels * side * side, rows, columns])
}

/// Some images, their sizes, and the side of a block.
fn in_blocks<'c>(call: &Call<'_, 'c>) -> Result<(Term<'c>, [Dim; 4], usize)> {
    let x = call.input(0)?;
    let Ok(sizes) = x.sizes().try_into() else { bail!("needs four axes, but has {}", x.rank()) };
    Ok((x, sizes, call.positive("blocksize")?))
}

pub fn concat<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let parts = call.all_inputs()?;
    call.net.concat(&parts, call::axis(required(call.integer("axis")?, "axis")?, parts[0].rank())?)
}

pub fn gather<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let x = call.input(0)?;
    x.gather(call.indices(1)?, call.axis(x, 0)?)
}
