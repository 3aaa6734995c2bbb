//! Shapes: their sizes and limits, broadcasting, and the order of their elements.

use std::array;
use std::fmt::{self, Display};
use std::iter::Product;
use std::ops::Range;

/// The highest rank of a tensor in a program. Each axis becomes a loop inside the last.
pub const MAX_RANK: usize = 32;

/// The most elements that a type in a program may state. Their size in bytes must fit an `i64`.
pub const MAX_ELEMENTS: usize = 1 << 59;

/// The size of one axis of a tensor or memref type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    /// A size that the type states.
    Static(usize),
    /// `?`: a size known only at run time.
    Dynamic,
}

impl Size {
    /// The size, if the type states it.
    #[inline]
    pub fn known(self) -> Option<usize> {
        match self {
            Self::Static(size) => Some(size),
            Self::Dynamic => None,
        }
    }

    /// What is known of an axis that has both sizes, or `None` if no axis can.
    ///
    /// ```
    /// # use mountain_goat_tensor::Size::*;
    /// assert_eq!(Dynamic.merge(Static(2)), Some(Static(2)));
    /// assert_eq!(Static(3).merge(Static(2)), None);
    /// ```
    pub fn merge(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Dynamic, size) | (size, Self::Dynamic) => Some(size),
            _ => (self == other).then_some(self),
        }
    }

    /// The sizes of a shape that is known.
    pub fn all_static(shape: &[usize]) -> Vec<Self> {
        shape.iter().copied().map(Self::Static).collect()
    }
}

impl From<usize> for Size {
    fn from(size: usize) -> Self {
        Self::Static(size)
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Static(size) => write!(f, "{size}"),
            Self::Dynamic => f.write_str("?"),
        }
    }
}

/// Whether a type with these sizes admits a shape.
#[inline]
pub fn fits(sizes: &[Size], shape: &[usize]) -> bool {
    let fits = |(size, &actual): (&Size, &usize)| size.known().is_none_or(|it| it == actual);
    sizes.len() == shape.len() && sizes.iter().zip(shape).all(fits)
}

/// Whether some sizes state more than [`MAX_ELEMENTS`]. A `?` counts as 1, and so does a 0, since
/// strides multiply the other sizes all the same.
pub fn is_too_large(sizes: &[impl Copy + Into<Size>]) -> bool {
    let mut factors = sizes.iter().filter_map(|&size| size.into().known()).map(|size| size.max(1));
    factors.try_fold(1, usize::checked_mul).is_none_or(|count| count > MAX_ELEMENTS)
}

/// numpy's rule: the last axes line up, and a size that is 1 or missing gives way to the other. A
/// `?` may turn out to be 1.
///
/// ```
/// use mountain_goat_tensor::Size::{Dynamic, Static};
/// use mountain_goat_tensor::shape::broadcast;
///
/// assert_eq!(broadcast(&[Dynamic, Static(1)], &[Static(3)]), Some(vec![Dynamic, Static(3)]));
/// assert_eq!(broadcast(&[Static(2)], &[Static(3)]), None);
/// ```
pub fn broadcast(x: &[Size], y: &[Size]) -> Option<Vec<Size>> {
    let rank = x.len().max(y.len());
    let size = |of: &[Size], axis: usize| {
        (axis + of.len()).checked_sub(rank).map_or(Size::Static(1), |own_axis| of[own_axis])
    };
    let merge = |axis| match (size(x, axis), size(y, axis)) {
        (Size::Static(1), size) | (size, Size::Static(1)) => Some(size),
        (size, other) => size.merge(other),
    };
    (0..rank).map(merge).collect()
}

/// [`broadcast`], for shapes that are known.
pub fn broadcast_static(x: &[usize], y: &[usize]) -> Option<Vec<usize>> {
    broadcast(&Size::all_static(x), &Size::all_static(y))?.into_iter().map(Size::known).collect()
}

/// Cuts two lists of sizes into as many runs as possible that hold equally many elements.
pub fn matching_groups<T: Copy + PartialEq + Product>(
    old: &[T],
    new: &[T],
) -> Vec<(Range<usize>, Range<usize>)> {
    // A tensor of rank 0 has no axis to split or to merge into.
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    let count = |sizes: &[T]| sizes.iter().copied().product::<T>();
    let (mut groups, mut start) = (Vec::new(), (0, 0));
    for i in 1..old.len() {
        if let Some(j) = (start.1 + 1..new.len()).find(|&j| count(&new[..j]) == count(&old[..i])) {
            groups.push((start.0..i, start.1..j));
            start = (i, j);
        }
    }
    groups.push((start.0..old.len(), start.1..new.len()));
    groups
}

/// The row-major strides of a shape that is broadcast to some rank. An axis that it lacks or has
/// size 1 in gets 0.
pub fn strides(shape: &[usize], rank: usize) -> Vec<usize> {
    let stride = |axis: usize| match shape[axis] {
        1 => 0,
        _ => shape[axis + 1..].iter().product(),
    };
    (shape.len()..rank).map(|_| 0).chain((0..shape.len()).map(stride)).collect()
}

/// Where a position is among the elements, in row-major order.
pub fn offset(shape: &[usize], position: &[usize]) -> usize {
    position.iter().zip(shape).fold(0, |offset, (subscript, size)| offset * size + subscript)
}

/// Every position in a shape, in row-major order.
pub fn positions(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let strides = strides(shape, shape.len());
    (0..shape.iter().product()).map(move |offset: usize| {
        let subscript = |(&stride, size)| offset.checked_div(stride).unwrap_or(0) % size;
        strides.iter().zip(shape).map(subscript).collect()
    })
}

/// Goes through a shape in row-major order, with an offset into each of some tensors that have
/// these strides.
///
/// ```
/// use mountain_goat_tensor::shape::{for_each_offset, strides};
///
/// let mut seen = Vec::new();
/// for_each_offset(&[2, 2], [&strides(&[2, 1], 2), &strides(&[2], 2)], |pair| seen.push(pair));
/// assert_eq!(seen, [[0, 0], [0, 1], [1, 0], [1, 1]]);
/// ```
pub fn for_each_offset<const N: usize>(
    shape: &[usize],
    strides: [&[usize]; N],
    mut body: impl FnMut([usize; N]),
) {
    fn visit<const N: usize>(
        shape: &[usize],
        strides: [&[usize]; N],
        start: [usize; N],
        body: &mut impl FnMut([usize; N]),
    ) {
        let Some((&size, inner)) = shape.split_first() else { return body(start) };
        for i in 0..size {
            let offsets = array::from_fn(|n| start[n] + i * strides[n][0]);
            visit(inner, strides.map(|all| &all[1..]), offsets, body);
        }
    }
    if !shape.contains(&0) {
        visit(shape, strides, [0; N], &mut body);
    }
}
