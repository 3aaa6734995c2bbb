//! Conversions to and from `ndarray`.

use ndarray::{Array, ArrayBase, ArrayD, ArrayViewD, Data, DataMut, Dimension};

use crate::{Error, Result, Scalar, Tensor, TensorView, TensorViewMut, bail};

const NOT_ROW_MAJOR: &str = "the array is not contiguous and row-major; use `as_standard_layout`";

impl Tensor {
    /// Borrows it as an array, if its elements are of type `T`.
    pub fn as_array<T: Scalar>(&self) -> Result<ArrayViewD<'_, T>> {
        ArrayViewD::from_shape(self.shape(), self.as_slice()?)
            .map_err(|error| Error::new(error.to_string()))
    }
}

/// Copies the elements only if they are not in row-major order already.
impl<T: Scalar, D: Dimension> From<Array<T, D>> for Tensor {
    fn from(array: Array<T, D>) -> Self {
        let (shape, count) = (array.shape().to_vec(), array.len());
        let elements = if array.is_standard_layout() {
            // A sliced array still owns the elements around it.
            let (mut elements, first) = array.into_raw_vec_and_offset();
            elements.drain(..first.unwrap_or(0));
            elements.truncate(count);
            elements
        } else {
            array.iter().copied().collect()
        };
        Self::new(&shape, elements).expect("an array has as many elements as its shape says")
    }
}

/// Copies the elements, since a result's memory does not come from Rust's allocator.
impl<T: Scalar> TryFrom<Tensor> for ArrayD<T> {
    type Error = Error;

    fn try_from(tensor: Tensor) -> Result<Self> {
        Ok(tensor.as_array()?.to_owned())
    }
}

impl<'a, S: Data<Elem: Scalar>, D: Dimension> TryFrom<&'a ArrayBase<S, D>> for TensorView<'a> {
    type Error = Error;

    fn try_from(array: &'a ArrayBase<S, D>) -> Result<Self> {
        let Some(elements) = array.as_slice() else { bail!("{NOT_ROW_MAJOR}") };
        Self::new(array.shape(), elements)
    }
}

impl<'a, S: DataMut<Elem: Scalar>, D: Dimension> TryFrom<&'a mut ArrayBase<S, D>>
    for TensorViewMut<'a>
{
    type Error = Error;

    fn try_from(array: &'a mut ArrayBase<S, D>) -> Result<Self> {
        let Some(elements) = array.as_slice_mut() else { bail!("{NOT_ROW_MAJOR}") };
        let elements = std::ptr::from_mut(elements);
        // SAFETY: the array is borrowed mutably for `'a`, and its shape is not among its elements.
        Self::new(array.shape(), unsafe { &mut *elements })
    }
}
