//! Tensors in memory: contiguous, row-major, and of any rank.

mod arrays;
mod element;
mod text;

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::{array, slice};

use mountain_goat_bridge::{Error, Result, bail, ensure};
use smallvec::SmallVec;

pub use element::{Element, ElementType};

/// A tensor that owns its elements.
///
/// ```
/// use mountain_goat_runtime::Tensor;
///
/// let tensor = Tensor::new(&[2, 2], vec![1.0_f32, 2.0, 3.0, 4.5])?;
/// assert_eq!(tensor.to_string(), "[[1, 2],\n [3, 4.5]]");
/// assert_eq!(tensor.as_array::<f32>()?[[1, 0]], 3.0);
/// assert!(tensor.as_slice::<f64>().is_err());
/// # Ok::<(), mountain_goat_bridge::Error>(())
/// ```
pub struct Tensor {
    element: ElementType,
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

/// A borrowed tensor: an argument of a call.
#[derive(Clone, Copy)]
pub struct TensorView<'a> {
    element: ElementType,
    shape: &'a [usize],
    data: NonNull<u8>,
}

/// A tensor borrowed for writing: room for the result of a call.
pub struct TensorViewMut<'a> {
    view: TensorView<'a>,
    _exclusive: PhantomData<&'a mut [u8]>,
}

// SAFETY: a tensor owns plain numbers, as a `Vec` does, and a view borrows them as a slice does.
unsafe impl Send for Tensor {}
// SAFETY: as above.
unsafe impl Sync for Tensor {}
// SAFETY: as above.
unsafe impl Send for TensorView<'_> {}
// SAFETY: as above.
unsafe impl Sync for TensorView<'_> {}

impl Tensor {
    /// Takes over elements in row-major order, without copying them.
    pub fn new<T: Element>(shape: &[usize], elements: Vec<T>) -> Result<Self> {
        unsafe fn release<T>(start: *mut c_void, capacity: usize) {
            // SAFETY: these are the parts of the vector below.
            drop(unsafe { Vec::from_raw_parts(start.cast::<T>(), 0, capacity) });
        }
        check_count(shape, elements.len())?;
        let mut elements = ManuallyDrop::new(elements);
        let (start, capacity) = (elements.as_mut_ptr().cast(), elements.capacity());
        Ok(Self {
            element: T::TYPE,
            shape: shape.into(),
            data: NonNull::<c_void>::new(start).expect("a vector is never null").cast(),
            _allocation: Allocation { start, capacity, release: release::<T> },
        })
    }

    /// A tensor of rank 0.
    pub fn scalar<T: Element>(value: T) -> Self {
        Self::new(&[], vec![value]).expect("rank 0 has one element")
    }

    /// A tensor whose elements come from a function of their position in row-major order. Too
    /// little memory is an error.
    pub fn from_fn<T: Element>(shape: &[usize], element: impl FnMut(usize) -> T) -> Result<Self> {
        let mut elements = Vec::new();
        let Some(count) = count(shape).filter(|&count| elements.try_reserve_exact(count).is_ok())
        else {
            bail!("there is not enough memory for a tensor of shape {shape:?}");
        };
        elements.extend((0..count).map(element));
        Self::new(shape, elements)
    }

    /// A tensor of zeros, or of `false`.
    pub fn zeros(element: ElementType, shape: &[usize]) -> Result<Self> {
        crate::with_element!(element, T => Self::from_fn(shape, |_| T::default()))
    }

    /// A tensor from the little-endian bytes of its elements. Any `bool` but 0 is true.
    pub fn from_bytes(element: ElementType, shape: &[usize], bytes: &[u8]) -> Result<Self> {
        fn read<T: Element, const N: usize>(
            shape: &[usize],
            bytes: &[u8],
            one: fn([u8; N]) -> T,
        ) -> Result<Tensor> {
            let (elements, rest) = bytes.as_chunks();
            ensure!(rest.is_empty(), "{} bytes are no whole number of {}", bytes.len(), T::TYPE);
            Tensor::new(shape, elements.iter().copied().map(one).collect())
        }
        match element {
            ElementType::F32 => read(shape, bytes, f32::from_le_bytes),
            ElementType::F64 => read(shape, bytes, f64::from_le_bytes),
            ElementType::I32 => read(shape, bytes, i32::from_le_bytes),
            ElementType::I64 => read(shape, bytes, i64::from_le_bytes),
            ElementType::U8 => read(shape, bytes, u8::from_le_bytes),
            ElementType::Bool => read(shape, bytes, |[byte]| byte != 0),
        }
    }

    /// Takes over a result of compiled code.
    ///
    /// # Safety
    ///
    /// `allocated` must come from `malloc` and have no other owner, and `data` must point to as many
    /// elements inside it as the shape says.
    #[inline]
    pub(crate) unsafe fn from_result(
        element: ElementType,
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
        Self { element, shape, data, _allocation: allocation }
    }

    /// The type of its elements.
    pub fn element_type(&self) -> ElementType {
        self.element
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Its elements in row-major order, if they are of type `T`.
    pub fn as_slice<T: Element>(&self) -> Result<&[T]> {
        self.view().as_slice()
    }

    /// Borrows it as an argument.
    #[inline]
    pub fn view(&self) -> TensorView<'_> {
        TensorView { element: self.element, shape: &self.shape, data: self.data }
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
        let same =
            crate::with_element!(self.element, T => self.as_slice::<T>() == other.as_slice::<T>());
        same && self.shape == other.shape
    }
}

impl<T: Element> From<Vec<T>> for Tensor {
    fn from(elements: Vec<T>) -> Self {
        Self::new(&[elements.len()], elements).expect("the shape is the length")
    }
}

impl<'a> TensorView<'a> {
    /// Borrows elements in row-major order.
    pub fn new<T: Element>(shape: &'a [usize], elements: &'a [T]) -> Result<Self> {
        check_count(shape, elements.len())?;
        Ok(Self { element: T::TYPE, shape, data: NonNull::from(elements).cast() })
    }

    /// The type of its elements.
    pub fn element_type(self) -> ElementType {
        self.element
    }

    /// The size of each axis.
    pub fn shape(self) -> &'a [usize] {
        self.shape
    }

    /// Its elements in row-major order, if they are of type `T`.
    pub fn as_slice<T: Element>(self) -> Result<&'a [T]> {
        ensure!(T::TYPE == self.element, "the tensor holds {}, not {}", self.element, T::TYPE);
        // SAFETY: the view borrows that many valid elements of this type.
        Ok(unsafe { slice::from_raw_parts(self.data.as_ptr().cast(), self.len()) })
    }

    /// The bytes of its elements, in this machine's order.
    pub fn as_bytes(self) -> &'a [u8] {
        // SAFETY: the view borrows that many elements, and no element type has padding.
        unsafe { slice::from_raw_parts(self.data.as_ptr(), self.len() * self.element.size()) }
    }

    /// A copy that owns its elements.
    pub fn to_tensor(self) -> Tensor {
        let copy = crate::with_element!(self.element, T => {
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
    pub fn new<T: Element>(shape: &'a [usize], elements: &'a mut [T]) -> Result<Self> {
        check_count(shape, elements.len())?;
        let view = TensorView { element: T::TYPE, shape, data: NonNull::from(elements).cast() };
        Ok(Self { view, _exclusive: PhantomData })
    }

    /// What it holds now.
    pub fn view(&self) -> TensorView<'_> {
        self.view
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
