//! Borrowed tensors.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

use super::{check_count, with_room_for};
use crate::{DType, Number, Result, Scalar, Tensor, ensure, shape, with_dtype};

/// A borrowed tensor: an argument of a call.
#[derive(Clone, Copy)]
pub struct TensorView<'a> {
    pub(super) dtype: DType,
    pub(super) shape: &'a [usize],
    pub(super) data: NonNull<u8>,
}

/// A tensor borrowed for writing: room for the result of a call.
pub struct TensorViewMut<'a> {
    pub(super) view: TensorView<'a>,
    pub(super) _exclusive: PhantomData<&'a mut [u8]>,
}

/// A [`TensorView`] whose element type is known to Rust, for code that computes.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct TypedView<'a, T> {
    /// The size of each axis.
    pub shape: &'a [usize],
    /// Its elements in row-major order.
    pub data: &'a [T],
}

// SAFETY: a view borrows plain numbers, as a slice does.
unsafe impl Send for TensorView<'_> {}
// SAFETY: as above.
unsafe impl Sync for TensorView<'_> {}

impl<'a> TensorView<'a> {
    /// Borrows elements in row-major order.
    pub fn new<T: Scalar>(shape: &'a [usize], elements: &'a [T]) -> Result<Self> {
        check_count(shape, elements.len())?;
        Ok(Self { dtype: T::DTYPE, shape, data: NonNull::from(elements).cast() })
    }

    /// The type of its elements.
    #[inline]
    pub fn dtype(self) -> DType {
        self.dtype
    }

    /// The size of each axis.
    pub fn shape(self) -> &'a [usize] {
        self.shape
    }

    /// Its elements in row-major order, if they are of type `T`.
    pub fn as_slice<T: Scalar>(self) -> Result<&'a [T]> {
        ensure!(T::DTYPE == self.dtype, "the tensor holds {}, not {}", self.dtype, T::DTYPE);
        // SAFETY: the view borrows that many valid elements of this type.
        Ok(unsafe { slice::from_raw_parts(self.data.as_ptr().cast(), self.len()) })
    }

    /// Its shape and its elements, if they are of type `T`.
    pub fn typed<T: Scalar>(self) -> Result<TypedView<'a, T>> {
        Ok(TypedView { shape: self.shape, data: self.as_slice()? })
    }

    /// The element at an offset in row-major order. Panics if there are fewer.
    pub fn number(self, offset: usize) -> Number {
        with_dtype!(self.dtype, T => {
            Number::of(self.as_slice::<T>().expect("the type is the view's own")[offset])
        })
    }

    /// The same bits as another type, if both are integers of one size.
    pub fn reinterpret(self, dtype: DType) -> Result<Self> {
        let is_alike =
            self.dtype.is_integer() && dtype.is_integer() && self.dtype.size() == dtype.size();
        ensure!(is_alike, "the bits of {} cannot be taken for {dtype}", self.dtype);
        Ok(Self { dtype, ..self })
    }

    /// A copy whose axis `i` is this one's axis `order[i]`.
    pub fn transpose(self, order: &[usize]) -> Result<Tensor> {
        let rank = self.shape.len();
        ensure!(
            order.len() == rank && (0..rank).all(|axis| order.contains(&axis)),
            "{order:?} is no order of the axes of {:?}",
            self.shape
        );
        let reorder = |of: &[usize]| order.iter().map(|&axis| of[axis]).collect::<Vec<_>>();
        let (sizes, strides) = (reorder(self.shape), reorder(&shape::strides(self.shape, rank)));
        with_dtype!(self.dtype, T => {
            let (elements, mut moved) = (self.as_slice::<T>()?, with_room_for(&sizes)?);
            shape::for_each_offset(&sizes, [&strides], |[offset]| moved.push(elements[offset]));
            Tensor::new(&sizes, moved)
        })
    }

    /// The bytes of its elements, in this machine's order.
    pub fn as_bytes(self) -> &'a [u8] {
        // SAFETY: the view borrows that many elements, and no element type has padding.
        unsafe { slice::from_raw_parts(self.data.as_ptr(), self.len() * self.dtype.size()) }
    }

    /// A copy that owns its elements.
    pub fn to_tensor(self) -> Tensor {
        let copy = with_dtype!(self.dtype, T => {
            self.as_slice::<T>().and_then(|elements| Tensor::new(self.shape, elements.to_vec()))
        });
        copy.expect("the type and the shape are the view's own")
    }

    pub(crate) fn data(self) -> NonNull<u8> {
        self.data
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        // The elements fit in memory, so this wraps only on its way to a size of 0.
        self.shape.iter().fold(1, |count, &size| count.wrapping_mul(size))
    }
}

impl<'a> TensorViewMut<'a> {
    /// Borrows room for elements in row-major order.
    pub fn new<T: Scalar>(shape: &'a [usize], elements: &'a mut [T]) -> Result<Self> {
        check_count(shape, elements.len())?;
        let view = TensorView { dtype: T::DTYPE, shape, data: NonNull::from(elements).cast() };
        Ok(Self { view, _exclusive: PhantomData })
    }

    /// The same room as another type, if both are integers of one size.
    pub fn reinterpret(&mut self, dtype: DType) -> Result<TensorViewMut<'_>> {
        Ok(TensorViewMut { view: self.view.reinterpret(dtype)?, _exclusive: PhantomData })
    }

    /// Lends the same room on, for a shorter time.
    pub fn reborrow(&mut self) -> TensorViewMut<'_> {
        TensorViewMut { view: self.view, _exclusive: PhantomData }
    }

    /// What it holds now.
    pub fn view(&self) -> TensorView<'_> {
        self.view
    }
}
