//! Tensors in memory: contiguous, row-major, and of any rank.

mod arrays;
mod text;
mod view;

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::{array, slice};

use smallvec::SmallVec;

use crate::{DType, Error, Number, Result, Scalar, bail, ensure, shape, with_dtype};

pub use view::{TensorView, TensorViewMut, TypedView};

/// A tensor that owns its elements.
///
/// ```
/// use mountain_goat_tensor::Tensor;
///
/// let tensor = Tensor::new(&[2, 2], vec![1.0_f32, 2.0, 3.0, 4.5])?;
/// assert_eq!(tensor.to_string(), "[[1, 2],\n [3, 4.5]]");
/// assert_eq!(tensor.as_array::<f32>()?[[1, 0]], 3.0);
/// assert!(tensor.as_slice::<f64>().is_err());
/// # Ok::<(), mountain_goat_tensor::Error>(())
/// ```
pub struct Tensor {
    dtype: DType,
    shape: SmallVec<[usize; 4]>,
    /// As many valid elements as the shape says.
    data: NonNull<u8>,
    _allocation: Allocation,
}

/// Memory from a `Vec` or from compiled code's `malloc`, and how to give it back.
struct Allocation {
    start: *mut c_void,
    capacity: usize,
    release: unsafe fn(*mut c_void, usize),
}

// SAFETY: a tensor owns plain numbers, as a `Vec` does.
unsafe impl Send for Tensor {}
// SAFETY: as above.
unsafe impl Sync for Tensor {}

impl Tensor {
    /// Takes over elements in row-major order, without copying them.
    pub fn new<T: Scalar>(shape: &[usize], elements: Vec<T>) -> Result<Self> {
        unsafe fn release<T>(start: *mut c_void, capacity: usize) {
            // SAFETY: these are the parts of the vector below.
            drop(unsafe { Vec::from_raw_parts(start.cast::<T>(), 0, capacity) });
        }
        check_count(shape, elements.len())?;
        let mut elements = ManuallyDrop::new(elements);
        let (start, capacity) = (elements.as_mut_ptr().cast(), elements.capacity());
        Ok(Self {
            dtype: T::DTYPE,
            shape: shape.into(),
            data: NonNull::<c_void>::new(start).expect("a vector is never null").cast(),
            _allocation: Allocation { start, capacity, release: release::<T> },
        })
    }

    /// A tensor of rank 0.
    pub fn scalar<T: Scalar>(value: T) -> Self {
        Self::new(&[], vec![value]).expect("rank 0 has one element")
    }

    /// A tensor whose elements come from a function of their position in row-major order. Too
    /// little memory is an error.
    pub fn from_fn<T: Scalar>(shape: &[usize], element: impl FnMut(usize) -> T) -> Result<Self> {
        let mut elements = with_room_for(shape)?;
        elements.extend((0..shape.iter().product()).map(element));
        Self::new(shape, elements)
    }

    /// A tensor of zeros, or of `false`.
    pub fn zeros(dtype: impl Into<DType>, shape: &[usize]) -> Result<Self> {
        with_dtype!(dtype.into(), T => Self::from_fn(shape, |_| T::default()))
    }

    /// [`from_fn`](Self::from_fn), for a type that is known at run time. Each number is
    /// [cast](Number::cast) to it.
    pub fn from_numbers(
        dtype: DType,
        shape: &[usize],
        mut number: impl FnMut(usize) -> Number,
    ) -> Result<Self> {
        with_dtype!(dtype, T => Self::from_fn(shape, |offset| number(offset).cast::<T>()))
    }

    /// A tensor from the little-endian bytes of its elements. Any `bool` but 0 is true.
    pub fn from_bytes(dtype: impl Into<DType>, shape: &[usize], bytes: &[u8]) -> Result<Self> {
        let (dtype, length) = (dtype.into(), bytes.len());
        ensure!(length % dtype.size() == 0, "{length} bytes are no whole number of {dtype}");
        check_count(shape, length / dtype.size())?;
        if dtype == DType::Bool {
            return Self::from_fn(shape, |offset| bytes[offset] != 0);
        }
        let tensor = Self::zeros(dtype, shape)?;
        // SAFETY: the tensor is new and has that many bytes, and any bits make a number.
        let room = unsafe { slice::from_raw_parts_mut(tensor.data.as_ptr(), length) };
        room.copy_from_slice(bytes);
        if cfg!(target_endian = "big") {
            room.chunks_mut(dtype.size()).for_each(<[u8]>::reverse);
        }
        Ok(tensor)
    }

    /// The same bits as another type, if both are integers of one size.
    pub fn reinterpret(self, dtype: DType) -> Result<Self> {
        let dtype = self.view().reinterpret(dtype)?.dtype;
        Ok(Self { dtype, ..self })
    }

    /// Takes over a result of compiled code.
    ///
    /// # Safety
    ///
    /// `allocated` must come from `malloc` and have no other owner, and `data` must point to as many
    /// elements inside it as the shape says.
    #[inline]
    pub(crate) unsafe fn from_result(
        dtype: DType,
        shape: &[usize],
        allocated: *mut c_void,
        data: NonNull<u8>,
    ) -> Self {
        unsafe fn release(start: *mut c_void, _: usize) {
            // SAFETY: it came from `malloc`.
            unsafe { libc::free(start) }
        }
        let allocation = Allocation { start: allocated, capacity: 0, release };
        // A copy of fixed length stays in registers, where `from_slice` calls `memcpy`.
        let padded: [usize; 4] = array::from_fn(|axis| shape.get(axis).copied().unwrap_or(0));
        let shape = match shape.len() {
            rank if rank <= padded.len() => SmallVec::from_buf_and_len(padded, rank),
            _ => SmallVec::from_slice(shape),
        };
        Self { dtype, shape, data, _allocation: allocation }
    }

    /// The type of its elements.
    #[inline]
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Its elements in row-major order, if they are of type `T`.
    pub fn as_slice<T: Scalar>(&self) -> Result<&[T]> {
        self.view().as_slice()
    }

    /// The element at a position. Panics if that is outside.
    pub fn at(&self, position: &[usize]) -> Number {
        let is_inside = position.len() == self.shape.len()
            && position.iter().zip(&self.shape).all(|(subscript, size)| subscript < size);
        assert!(is_inside, "{position:?} is outside the shape {:?}", self.shape);
        self.view().number(shape::offset(&self.shape, position))
    }

    /// Its elements in row-major order, whatever their type.
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = Number> {
        (0..self.view().len()).map(|offset| self.view().number(offset))
    }

    /// Borrows it as an argument.
    #[inline]
    pub fn view(&self) -> TensorView<'_> {
        TensorView { dtype: self.dtype, shape: &self.shape, data: self.data }
    }

    /// Borrows it as room for a result.
    #[inline]
    pub fn view_mut(&mut self) -> TensorViewMut<'_> {
        TensorViewMut { view: self.view(), _exclusive: PhantomData }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: each constructor pairs the memory with its own way to release it.
        unsafe { (self.release)(self.start, self.capacity) }
    }
}

impl Clone for Tensor {
    fn clone(&self) -> Self {
        self.view().to_tensor()
    }
}

/// Compares as the elements do, so a NaN differs from itself.
impl PartialEq for Tensor {
    fn eq(&self, other: &Self) -> bool {
        let same = with_dtype!(self.dtype, T => self.as_slice::<T>() == other.as_slice::<T>());
        same && self.shape == other.shape
    }
}

impl<T: Scalar> From<Vec<T>> for Tensor {
    fn from(elements: Vec<T>) -> Self {
        Self::new(&[elements.len()], elements).expect("the shape is the length")
    }
}

/// An empty vector that can take the elements of a shape.
fn with_room_for<T>(shape: &[usize]) -> Result<Vec<T>> {
    let mut elements = Vec::new();
    match count(shape).map(|count| elements.try_reserve_exact(count)) {
        Some(Ok(())) => Ok(elements),
        _ => bail!("there is not enough memory for a tensor of shape {shape:?}"),
    }
}

/// The number of elements, unless the sizes overflow what compiled code can multiply.
fn count(shape: &[usize]) -> Option<usize> {
    let nonzero = shape
        .iter()
        .try_fold(1_isize, |product, &size| product.checked_mul(size.max(1).try_into().ok()?))?;
    Some(if shape.contains(&0) { 0 } else { nonzero as usize })
}

fn check_count(shape: &[usize], given: usize) -> Result {
    let needed =
        count(shape).ok_or_else(|| Error::new(format!("the shape {shape:?} is too large")))?;
    ensure!(needed == given, "the shape {shape:?} has {needed} elements, but there are {given}");
    Ok(())
}
