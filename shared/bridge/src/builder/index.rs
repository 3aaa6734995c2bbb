//! Numbers that may be known now or only at run time.

use crate::{ShapedType, Size, Value};

/// A size or a subscript: a number known now, or a value of type `index` known at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Index<'c> {
    /// Known now.
    Static(usize),
    /// Known at run time.
    Dynamic(Value<'c>),
}

impl<'c> Index<'c> {
    /// How a type states it.
    pub fn size(self) -> Size {
        match self {
            Self::Static(size) => Size::Static(size),
            Self::Dynamic(_) => Size::Dynamic,
        }
    }

    /// The sizes of a type, with the next of some values for each `?`, as `tensor.empty` and
    /// `memref.alloc` take them. Panics if there are too few.
    pub fn of_type(shape: ShapedType, mut values: impl Iterator<Item = Value<'c>>) -> Vec<Self> {
        let index = |size| match size {
            Size::Static(size) => Self::Static(size),
            Size::Dynamic => Self::Dynamic(values.next().expect("there is a value for each `?`")),
        };
        shape.sizes().into_iter().map(index).collect()
    }

    /// The values among some indices.
    pub fn dynamic(indices: &[Self]) -> Vec<Value<'c>> {
        let value = |index: &Self| match *index {
            Self::Static(_) => None,
            Self::Dynamic(value) => Some(value),
        };
        indices.iter().filter_map(value).collect()
    }

    /// The numbers among some indices, with a marker in the place of each value. Ops such as
    /// `memref.subview` take these as an attribute, and the values as operands.
    pub fn statics(indices: &[Self]) -> Vec<i64> {
        indices.iter().map(|index| index.size().to_raw()).collect()
    }
}

impl From<usize> for Index<'_> {
    fn from(number: usize) -> Self {
        Self::Static(number)
    }
}

impl<'c> From<Value<'c>> for Index<'c> {
    fn from(value: Value<'c>) -> Self {
        Self::Dynamic(value)
    }
}
