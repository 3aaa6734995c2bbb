//! The sizes of each op's result. Both the verifiers and the builder ask here.
//!
//! An error completes a sentence that begins with the op's name.

use mountain_goat_bridge::{IndexingMap, Result, ShapedType, Subscript, Type, bail, ensure};
use mountain_goat_tensor::shape::{self, MAX_RANK};

use crate::types::element_of;
use crate::{AnyOp, sizes};

/// Fails for a shape beyond the limits on rank and elements.
pub fn check_sizes(sizes: &[usize]) -> Result {
    ensure!(sizes.len() <= MAX_RANK, "has rank {}, but the limit is {MAX_RANK}", sizes.len());
    ensure!(!shape::is_too_large(sizes), "has the shape {sizes:?}, which is too large to allocate");
    Ok(())
}

pub(crate) fn check_type(r#type: Type) -> Result {
    let tensor =
        ShapedType::of(r#type).filter(|it| !it.has_encoding() && element_of(*it).is_some());
    match tensor.filter(|it| *it != it.to_memref()).and_then(ShapedType::static_sizes) {
        Some(sizes) => check_sizes(&sizes),
        None => bail!("uses {type}, but a model has only plain tensors of static shape"),
    }
}

/// numpy's rule.
pub fn broadcast(x: &[usize], y: &[usize]) -> Result<Vec<usize>> {
    match shape::broadcast_static(x, y) {
        Some(sizes) => Ok(sizes),
        None => bail!("cannot broadcast the shapes {x:?} and {y:?} to one"),
    }
}

/// The sizes in their new order.
pub fn transpose(input: &[usize], permutation: &[i64]) -> Result<Vec<usize>> {
    let is_whole = (0..input.len() as i64).all(|axis| permutation.contains(&axis));
    ensure!(
        is_whole && permutation.len() == input.len(),
        "needs an order of the axes of {input:?}, but has {permutation:?}"
    );
    Ok(permutation.iter().map(|&axis| input[axis as usize]).collect())
}

/// The sizes of the inputs, which add up along the axis.
pub fn concat(inputs: &[Vec<usize>], axis: i64) -> Result<Vec<usize>> {
    let Some(first) = inputs.first() else { bail!("needs an input") };
    let axis = check_axis(first, axis)?;
    let others = |it: &[usize]| {
        it.split_at_checked(axis + 1).map(|(before, after)| [&before[..axis], after].concat())
    };
    ensure!(
        inputs.iter().all(|it| others(it) == others(first)),
        "needs shapes that differ only in axis {axis}, but has {inputs:?}"
    );
    let length = inputs.iter().fold(0_usize, |sum, it| sum.saturating_add(it[axis]));
    Ok([&first[..axis], &[length], &first[axis + 1..]].concat())
}

/// The input's sizes, with those of the indices in place of the axis.
pub fn gather(input: &[usize], indices: &[usize], axis: i64) -> Result<Vec<usize>> {
    let axis = check_axis(input, axis)?;
    Ok([&input[..axis], indices, &input[axis + 1..]].concat())
}

/// The rows of a matrix, and so many columns.
pub fn top(input: &[usize], count: usize) -> Result<Vec<usize>> {
    let &[rows, columns] = input else { bail!("needs a matrix, but has the shape {input:?}") };
    ensure!(count <= columns, "cannot take {count} of {columns} elements");
    Ok(vec![rows, count])
}

/// With the axes kept as size 1, and without them.
pub fn reduce(input: &[usize], axes: &[i64]) -> Result<[Vec<usize>; 2]> {
    axes.iter().try_for_each(|&axis| check_axis(input, axis).map(drop))?;
    let size = |axis: usize| (!axes.contains(&(axis as i64))).then_some(input[axis]);
    let all = || (0..input.len()).map(size);
    Ok([all().map(|size| size.unwrap_or(1)).collect(), all().flatten().collect()])
}

/// The batch, the rows of the left and the columns of the right.
pub fn matmul(lhs: &[usize], rhs: &[usize]) -> Result<Vec<usize>> {
    match (lhs, rhs) {
        ([batch @ .., rows, depth], [same @ .., terms, columns])
            if batch == same && depth == terms =>
        {
            Ok([batch, &[*rows, *columns]].concat())
        }
        _ => bail!("cannot multiply matrices of the shapes {lhs:?} and {rhs:?}"),
    }
}

/// The input's leading axes, and then the number of places that the window has along each other.
pub fn positions(
    input: &[usize],
    window: &[usize],
    strides: &[i64],
    dilations: &[i64],
) -> Result<Vec<usize>> {
    let count = window.len();
    ensure!(
        count <= input.len() && strides.len() == count && dilations.len() == count,
        "needs a stride, a dilation and an axis of {input:?} for each axis of its window {window:?}"
    );
    let is_sane = |&it: &i64| (1..1 << 31).contains(&it);
    ensure!(
        strides.iter().chain(dilations).all(is_sane),
        "needs positive strides and dilations below 2^31"
    );
    let (leading, image) = input.split_at(input.len() - count);
    let places = |axis: usize| {
        let span = window[axis].checked_sub(1)?.checked_mul(dilations[axis] as usize)?;
        Some(image[axis].checked_sub(span)?.checked_sub(1)? / strides[axis] as usize + 1)
    };
    match (0..count).map(places).collect::<Option<Vec<_>>>() {
        Some(places) => Ok([leading, &places].concat()),
        None => {
            bail!("cannot fit a window of {window:?} with dilations {dilations:?} in {image:?}")
        }
    }
}

/// The batch, the outputs, and the [`positions`] of the filters.
pub fn conv(
    input: &[usize],
    filters: &[usize],
    strides: &[i64],
    dilations: &[i64],
) -> Result<Vec<usize>> {
    let divides = |part: usize, all: usize| part > 0 && all > 0 && all.is_multiple_of(part);
    match (input, filters) {
        (&[_, channels, ..], &[outputs, in_group, ref window @ ..])
            if input.len() == filters.len()
                && divides(in_group, channels)
                && divides(channels / in_group, outputs) =>
        {
            let mut result = positions(input, window, strides, dilations)?;
            result[1] = outputs;
            Ok(result)
        }
        _ => bail!(
            "cannot apply filters of the shape {filters:?} to an input of the shape {input:?}"
        ),
    }
}

fn check_axis(shape: &[usize], axis: i64) -> Result<usize> {
    ensure!((0..shape.len() as i64).contains(&axis), "has no axis {axis} in the shape {shape:?}");
    Ok(axis as usize)
}

/// For an op that only moves elements: from a position in its result to one in its input.
pub(crate) fn source_map(op: AnyOp) -> Option<IndexingMap> {
    Some(match op {
        AnyOp::Broadcast(op) => {
            let (input, result) = (sizes(op.input()), sizes(op.result()));
            let axes = (result.len() - input.len()..).zip(input);
            IndexingMap::select(
                result.len(),
                axes.map(|(axis, size)| (size == result[axis]).then_some(axis)),
            )
        }
        AnyOp::Transpose(op) => {
            let order = op.permutation();
            IndexingMap::select(
                order.len(),
                (0..order.len() as i64).map(|axis| order.iter().position(|&it| it == axis)),
            )
        }
        AnyOp::Windows(op) => {
            let (rank, count) = (sizes(op.input()).len(), op.strides().len());
            let mut map = IndexingMap::select(rank + count, 0..rank - count);
            map.subscripts.extend(sliding(
                map.loops,
                [rank - count, rank],
                &op.strides(),
                &op.dilations(),
            ));
            map
        }
        _ => return None,
    })
}

/// `position * stride + tap * dilation` for each axis, given the first loop of each kind.
pub(crate) fn sliding(
    loops: usize,
    [position, tap]: [usize; 2],
    strides: &[i64],
    dilations: &[i64],
) -> Vec<Subscript> {
    let subscript = |axis| {
        let start = Subscript::constant(loops, 0)
            .plus(strides[axis], &Subscript::of_loop(loops, position + axis));
        start.plus(dilations[axis], &Subscript::of_loop(loops, tap + axis))
    };
    (0..strides.len()).map(subscript).collect()
}
