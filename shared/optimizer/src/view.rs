//! Where a tensor's elements lie. A transpose, a broadcast, a slice and most reshapes only change
//! that, and so cost nothing.

use std::ops::Range;

use mountain_goat_bridge::{Attribute, Dense, IndexingMap, Shaped, Subscript, Type};

use crate::extent::Extent;
use crate::origin::Origin;

// ANCHOR: view
/// The element at `[i, j]` is `storage[offset + i * strides[0] + j * strides[1]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct View<'c> {
    pub storage: Storage<'c>,
    pub element: Type<'c>,
    pub offset: Extent,
    pub strides: Vec<Extent>,
}

/// A row of elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage<'c> {
    /// One number, at every offset.
    Splat(Attribute<'c>),
    /// Each offset itself.
    Counter,
    /// Known at compile time, and where in the source.
    Constant(Dense<'c>, Origin<'c>),
    /// An argument, or the result of an op that the optimizer leaves alone.
    Tensor(Shaped<'c>),
    /// The buffer of that number, which a kernel fills.
    Buffer(usize),
}
// ANCHOR_END: view

/// A view with a size for each axis.
#[derive(Clone, Debug)]
pub struct Array<'c> {
    pub sizes: Vec<Extent>,
    pub view: View<'c>,
}

impl<'c> View<'c> {
    /// The view that has a stride for each of a map's loops.
    pub fn through(&self, map: &IndexingMap) -> Option<Self> {
        let sum = |start: Extent, steps: &dyn Fn(&Subscript) -> i64| {
            let mut axes = map.subscripts.iter().zip(&self.strides);
            axes.try_fold(start, |sum, (subscript, stride)| sum.plus(&(stride * steps(subscript))))
        };
        let strides = (0..map.loops).map(|r#loop| sum(Extent::ZERO, &|it| it.steps[r#loop]));
        Some(Self {
            offset: sum(self.offset.clone(), &|it| it.offset)?,
            strides: strides.collect::<Option<_>>()?,
            ..*self
        })
    }
}

impl<'c> Array<'c> {
    /// An array that fills its storage. `order` lists its axes from the outermost to the innermost.
    pub fn dense(
        storage: Storage<'c>,
        element: Type<'c>,
        sizes: Vec<Extent>,
        order: &[usize],
    ) -> Self {
        let (mut strides, mut next) = (vec![Extent::ZERO; sizes.len()], Extent::ONE);
        for &axis in order.iter().rev() {
            strides[axis] = next.clone();
            next = &next * &sizes[axis];
        }
        Self { sizes, view: View { storage, element, offset: Extent::ZERO, strides } }
    }

    pub fn row_major(storage: Storage<'c>, element: Type<'c>, sizes: Vec<Extent>) -> Self {
        let order: Vec<_> = (0..sizes.len()).collect();
        Self::dense(storage, element, sizes, &order)
    }

    pub fn splat(number: Attribute<'c>, element: Type<'c>, sizes: Vec<Extent>) -> Self {
        Self::dense(Storage::Splat(number), element, sizes, &[])
    }

    /// Whether it starts at its storage's start, and has neither gaps nor another order.
    pub fn is_row_major(&self) -> bool {
        let stride = self.common_stride(0..self.sizes.len());
        self.view.offset.is(0) && stride.is_some_and(|it| it.is(1))
    }

    /// Its axes, from the one with the longest stride to the one with the shortest.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.sizes.len()).collect();
        let stride = |&axis: &usize| self.view.strides[axis].estimate();
        order.sort_by(|x, y| stride(y).total_cmp(&stride(x)));
        order
    }

    /// Merges each group of axes into one, if no element has to move for that.
    pub fn collapse(&self, groups: &[Range<usize>]) -> Option<Self> {
        let strides = groups.iter().map(|axes| self.common_stride(axes.clone()));
        Some(Self {
            sizes: groups.iter().map(|axes| Extent::product(&self.sizes[axes.clone()])).collect(),
            view: View { strides: strides.collect::<Option<_>>()?, ..self.view.clone() },
        })
    }

    /// Splits each axis into a group of the new ones.
    pub fn expand(&self, groups: &[Range<usize>], sizes: Vec<Extent>) -> Self {
        let mut strides = vec![Extent::ZERO; sizes.len()];
        for (axes, stride) in groups.iter().zip(&self.view.strides) {
            for axis in axes.clone() {
                strides[axis] = stride * &Extent::product(&sizes[axis + 1..axes.end]);
            }
        }
        Self { sizes, view: View { strides, ..self.view.clone() } }
    }

    /// The one stride that steps through all the elements of some axes in order.
    fn common_stride(&self, axes: Range<usize>) -> Option<Extent> {
        let (sizes, strides) = (&self.sizes, &self.view.strides);
        let axes: Vec<_> = axes.filter(|&axis| !sizes[axis].is(1)).collect();
        let follow = axes.windows(2).all(|it| strides[it[0]] == &strides[it[1]] * &sizes[it[1]]);
        follow.then(|| axes.last().map_or(Extent::ONE, |&axis| strides[axis].clone()))
    }
}

/// The elements at `offset + i * strides[0] + ...` in row-major order, each of `width` bytes.
pub fn gather(bytes: &[u8], width: usize, offset: i64, axes: &[(i64, i64)], into: &mut Vec<u8>) {
    match axes {
        [] => into.extend_from_slice(&bytes[offset as usize * width..][..width]),
        &[(size, 1)] => {
            into.extend_from_slice(&bytes[offset as usize * width..][..size as usize * width])
        }
        [(size, stride), inner @ ..] => {
            (0..*size).for_each(|i| gather(bytes, width, offset + i * stride, inner, into));
        }
    }
}
