//! Tensors, and finding elements in them.

use std::rc::Rc;

use mountain_goat_bridge::{Result, bail};

use crate::{Precision, Range};

/// The most elements in a tensor that the interpreter makes. Each takes 32 bytes.
const MAX_ELEMENTS: usize = 1 << 26;

/// A tensor of [`Range`]s. A clone shares its elements.
#[derive(Clone, Debug)]
pub struct Tensor {
    precision: Precision,
    sizes: Vec<usize>,
    elements: Rc<[Range]>,
}

impl Tensor {
    /// A tensor of these values in row-major order, rounded to the precision.
    ///
    /// Panics if their number does not fit the sizes.
    pub fn new(
        precision: Precision,
        sizes: &[usize],
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        let elements = values.into_iter().map(|x| Range::exactly(precision.round(x))).collect();
        Self { precision, sizes: Vec::new(), elements }.reshape(sizes)
    }

    /// The type of its elements.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// The size of each axis.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// Its elements in row-major order.
    pub fn elements(&self) -> &[Range] {
        &self.elements
    }

    /// Its elements as numbers, if each has one right value.
    pub fn values(&self) -> Option<Vec<f64>> {
        self.elements.iter().map(|element| element.value()).collect()
    }

    /// The tensor whose element at each index is `element(index)`.
    pub(crate) fn from_fn(
        precision: Precision,
        sizes: &[usize],
        element: impl Fn(&[usize]) -> Range,
    ) -> Result<Self> {
        let count = sizes.iter().fold(1, |count: usize, &size| count.saturating_mul(size));
        if count > MAX_ELEMENTS {
            bail!("has sizes {sizes:?}, but the interpreter's limit is {MAX_ELEMENTS} elements");
        }
        let mut index = vec![0; sizes.len()];
        let elements = (0..count).map(|mut position| {
            for (i, size) in index.iter_mut().zip(sizes).rev() {
                (position, *i) = (position / size, position % size);
            }
            element(&index)
        });
        Ok(Self { precision, sizes: sizes.to_vec(), elements: elements.collect() })
    }

    pub(crate) fn at(&self, index: &[usize]) -> Range {
        let axes = index.iter().zip(&self.sizes);
        self.elements[axes.fold(0, |position, (i, size)| position * size + i)]
    }

    pub(crate) fn reshape(&self, sizes: &[usize]) -> Self {
        let count = self.elements.len();
        assert_eq!(count, sizes.iter().product(), "{count} elements do not fit {sizes:?}");
        Self { sizes: sizes.to_vec(), ..self.clone() }
    }
}
