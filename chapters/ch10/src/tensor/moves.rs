//! The ops that only move elements, as methods.

use std::borrow::Borrow;
use std::ops::{Bound, RangeBounds};

use mountain_goat_bridge::{Size, bail};

use super::Tensor;
use crate::op::Op;

impl Tensor {
    /// The same elements in another shape. One size may be -1, to take what is left.
    #[track_caller]
    pub fn reshape(&self, shape: impl AsRef<[isize]>) -> Self {
        Self::apply("reshape", Op::Reshape(shape.as_ref().to_vec()), &[self])
    }

    /// A matrix with a row for each index of the first axis.
    #[track_caller]
    pub fn flatten(&self) -> Self {
        let sizes = self.spec().sizes;
        let count = |sizes: &[Size]| sizes.iter().map(|it| it.known()).product::<Option<usize>>();
        let (first, rest) = sizes.split_at(sizes.len().min(1));
        let shape = [first, rest].map(|it| count(it).map_or(-1, |it| it as isize));
        Self::apply("flatten", Op::Reshape(shape.into()), &[self])
    }

    /// The tensor whose axis `i` is axis `order[i]` of this one.
    #[track_caller]
    pub fn transpose(&self, order: impl AsRef<[usize]>) -> Self {
        Self::apply("transpose", Op::Transpose(order.as_ref().to_vec()), &[self])
    }

    /// A range of one axis, which must hold an element and lie inside it.
    #[track_caller]
    pub fn slice(&self, axis: usize, range: impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => Some(last.saturating_add(1)),
            Bound::Excluded(&end) => Some(end),
            Bound::Unbounded => None,
        };
        Self::apply("slice", Op::Slice { axis, start, end }, &[self])
    }

    /// Tensors joined along an axis. They must agree in all others.
    #[track_caller]
    pub fn concat(parts: &[impl Borrow<Self>], axis: usize) -> Self {
        match Vec::from_iter(parts.iter().map(Borrow::borrow))[..] {
            [] => Self::attempt("concat", &[], || bail!("needs a tensor")),
            ref parts => Self::apply("concat", Op::Concat(axis), parts),
        }
    }

    /// The slices that some indices pick along an axis, as numpy's `take`. The axes of the indices
    /// take its place. An index that is negative or too large is an error.
    #[track_caller]
    pub fn gather(&self, axis: usize, indices: impl Borrow<Self>) -> Self {
        let (x, indices) = (self.fit_for("gather", &[Op::Concat(axis)]), indices.borrow());
        let (rank, count) = (x.spec().sizes.len(), indices.spec().sizes.len());
        if axis == 0 || axis >= rank {
            return Self::apply("gather", Op::Gather, &[&x, indices]);
        }
        // TOSA gathers rows, so the axis goes to the front and back.
        let rows = x.transpose(Vec::from_iter((axis..=axis).chain(0..axis).chain(axis + 1..rank)));
        let back = (count..count + axis).chain(0..count).chain(count + axis..count + rank - 1);
        Self::apply("gather", Op::Gather, &[&rows, indices]).transpose(Vec::from_iter(back))
    }
}
