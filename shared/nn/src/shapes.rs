//! The sizes of each op's result. Both the verifiers and the builder ask here.
//!
//! An error completes a sentence that begins with the op's name.

use std::collections::BTreeSet;
use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Error, IndexingMap, Result, ShapedType, Subscript, Type, bail, ensure};
use mountain_goat_tensor::shape::{self, MAX_RANK};

use crate::types::{dims_of, element_of};
use crate::{AnyOp, Dim, dims};

/// Numbers or sizes, as sizes.
pub fn all(sizes: &[impl Copy + Into<Dim>]) -> Vec<Dim> {
    sizes.iter().map(|&size| size.into()).collect()
}

/// Sizes as numbers, if all are.
pub fn known(sizes: &[Dim]) -> Option<Vec<usize>> {
    sizes.iter().map(|size| size.known()).collect()
}

/// Fails for a shape beyond the limits on rank, elements and formulas.
pub fn check_sizes(sizes: &[Dim]) -> Result {
    ensure!(sizes.len() <= MAX_RANK, "has rank {}, but the limit is {MAX_RANK}", sizes.len());
    let numbers = Vec::from_iter(sizes.iter().filter_map(|size| size.number()));
    ensure!(numbers.iter().all(|&size| size >= 0), "has a negative size in the shape {sizes:?}");
    let numbers =
        Vec::from_iter(numbers.into_iter().map(|size| size.try_into().unwrap_or(usize::MAX)));
    ensure!(
        !shape::is_too_large(&numbers),
        "has the shape {sizes:?}, which is too large to allocate"
    );
    if sizes.iter().product::<Dim>().is_too_involved() { Err(too_involved(sizes)) } else { Ok(()) }
}

/// The error for sizes whose names must have numbers. `why` completes a sentence about an op.
pub fn cannot_stay(sizes: &[Dim], why: &str) -> Error {
    let names = BTreeSet::from_iter(sizes.iter().flat_map(|size| size.names()));
    if names.is_empty() {
        return Error::new(format!(
            "{why}, so some dimension cannot stay dynamic; give --dim NAME=N"
        ));
    }
    let list =
        |each: fn(&&str) -> String, between| Vec::from_iter(names.iter().map(each)).join(between);
    let (names, flags) =
        (list(|name| format!("`{name}`"), " and "), list(|name| format!("--dim {name}=N"), " "));
    Error::new(format!("{why}, so {names} cannot stay dynamic; give {flags}"))
}

pub(crate) fn too_involved(sizes: &[Dim]) -> Error {
    cannot_stay(sizes, "has sizes whose formulas are too long")
}

pub(crate) fn check_type(r#type: Type) -> Result {
    let tensor = ShapedType::of(r#type).filter(|it| it.is_tensor() && element_of(*it).is_some());
    match tensor.and_then(dims_of) {
        Some(sizes) => check_sizes(&sizes),
        None => {
            bail!("uses {type}, but a model has only plain tensors, with a formula for each `?`")
        }
    }
}

/// numpy's rule.
pub fn broadcast(x: &[Dim], y: &[Dim]) -> Result<Vec<Dim>> {
    let widened =
        |sizes: &[Dim]| [&vec![1.into(); x.len().max(y.len()) - sizes.len()], sizes].concat();
    let merge = |(a, b): (Dim, Dim)| {
        let size = a.broadcast(b);
        ensure!(
            stretches(a, size) * stretches(b, size) != 0,
            "cannot broadcast the shapes {x:?} and {y:?} to one"
        );
        Ok(size)
    };
    zip(widened(x), widened(y)).map(merge).collect()
}

/// Whether an axis can be broadcast to a size.
pub fn stretches(from: Dim, to: Dim) -> Dim {
    if from != 1 && from.keeps_beside(to) {
        from.equal(to)
    } else {
        from.equal(to).max(from.equal(1))
    }
}

/// The sizes in their new order.
pub fn transpose(input: &[Dim], permutation: &[i64]) -> Result<Vec<Dim>> {
    let is_whole = (0..input.len() as i64).all(|axis| permutation.contains(&axis));
    ensure!(
        is_whole && permutation.len() == input.len(),
        "needs an order of the axes of {input:?}, but has {permutation:?}"
    );
    Ok(permutation.iter().map(|&axis| input[axis as usize]).collect())
}

/// The sizes of the inputs, which add up along the axis. Along another, a number goes before a formula.
pub fn concat(inputs: &[Vec<Dim>], axis: i64) -> Result<Vec<Dim>> {
    let Some(first) = inputs.first() else { bail!("needs an input") };
    let axis = check_axis(first, axis)?;
    ensure!(
        inputs.iter().all(|input| input.len() == first.len()),
        "needs shapes that differ only in axis {axis}, but has {inputs:?}"
    );
    let size = |other: usize| {
        let mut all = inputs.iter().map(|input| input[other]);
        if other == axis {
            all.sum()
        } else {
            all.find(|it| it.known().is_some()).unwrap_or(first[other])
        }
    };
    Ok((0..first.len()).map(size).collect())
}

/// The input's sizes, with those of the indices in place of the axis.
pub fn gather(input: &[Dim], indices: &[Dim], axis: i64) -> Result<Vec<Dim>> {
    let axis = check_axis(input, axis)?;
    Ok([&input[..axis], indices, &input[axis + 1..]].concat())
}

/// The rows of a matrix, and so many columns.
pub fn top(input: &[Dim], count: Dim) -> Result<Vec<Dim>> {
    let &[rows, _] = input else { bail!("needs a matrix, but has the shape {input:?}") };
    Ok(vec![rows, count])
}

/// With the axes kept as size 1, and without them.
pub fn reduce(input: &[Dim], axes: &[i64]) -> Result<[Vec<Dim>; 2]> {
    axes.iter().try_for_each(|&axis| check_axis(input, axis).map(drop))?;
    let size = |axis: usize| (!axes.contains(&(axis as i64))).then_some(input[axis]);
    let all = || (0..input.len()).map(size);
    Ok([all().map(|size| size.unwrap_or(1.into())).collect(), all().flatten().collect()])
}

/// The batch, the rows of the left and the columns of the right.
pub fn matmul(lhs: &[Dim], rhs: &[Dim]) -> Result<Vec<Dim>> {
    match (lhs, rhs) {
        ([batch @ .., rows, _], [same @ .., _, columns]) if batch == same => {
            Ok([batch, &[*rows, *columns]].concat())
        }
        _ => bail!("cannot multiply matrices of the shapes {lhs:?} and {rhs:?}"),
    }
}

/// The input's leading axes, and then the number of places that the window has along each other.
pub fn positions(
    input: &[Dim],
    window: &[Dim],
    strides: &[i64],
    dilations: &[i64],
) -> Result<Vec<Dim>> {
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
        let span = Dim::from(window[axis].known()?.checked_sub(1)?) * dilations[axis];
        (span.less(image[axis]) != 0).then(|| (image[axis] - span - 1) / strides[axis] + 1)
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
    input: &[Dim],
    filters: &[Dim],
    strides: &[i64],
    dilations: &[i64],
) -> Result<Vec<Dim>> {
    let divides = |part: usize, all: usize| part > 0 && all > 0 && all.is_multiple_of(part);
    match (input.get(1).and_then(|channels| channels.known()), known(filters).as_deref()) {
        (Some(channels), Some(&[outputs, in_group, ..]))
            if input.len() == filters.len()
                && divides(in_group, channels)
                && divides(channels / in_group, outputs) =>
        {
            let mut result = positions(input, &filters[2..], strides, dilations)?;
            result[1] = outputs.into();
            Ok(result)
        }
        _ => bail!(
            "cannot apply filters of the shape {filters:?} to an input of the shape {input:?}"
        ),
    }
}

pub(crate) fn check_axis(shape: &[Dim], axis: i64) -> Result<usize> {
    ensure!((0..shape.len() as i64).contains(&axis), "has no axis {axis} in the shape {shape:?}");
    Ok(axis as usize)
}

/// For an op that only moves elements: from a position in its result to one in its input.
pub(crate) fn source_map(op: AnyOp) -> Option<IndexingMap> {
    Some(match op {
        AnyOp::Broadcast(op) => {
            let (input, result) = (dims(op.input()), dims(op.result()));
            let axes = (result.len() - input.len()..).zip(input);
            IndexingMap::select(
                result.len(),
                axes.map(|(axis, size)| (size != 1 || result[axis] == 1).then_some(axis)),
            )
        }
        AnyOp::Transpose(op) => {
            let order = op.permutation();
            IndexingMap::select(
                order.len(),
                (0..order.len() as i64).map(|axis| order.iter().position(|&it| it == axis)),
            )
        }
        AnyOp::Reverse(op) => {
            let sizes = dims(op.input());
            let mut map = IndexingMap::identity(sizes.len());
            for axis in op.axes().into_iter().map(|axis| axis as usize) {
                let last = Subscript::constant(map.loops, sizes[axis].known()? as i64 - 1);
                map.subscripts[axis] = last.plus(-1, &Subscript::of_loop(map.loops, axis));
            }
            map
        }
        AnyOp::Windows(op) => {
            let (rank, count) = (dims(op.input()).len(), op.strides().len());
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
