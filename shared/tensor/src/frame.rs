//! The packed calling convention: memref descriptors, and an array of pointers to them.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::mem::take;
use std::ptr::{self, NonNull};

use crate::{DType, Error, Prototype, Result, Tensor, TensorType, TensorView};

// ANCHOR: packed
/// Takes a pointer to each argument and then to each result. Returns null, or why it failed.
pub type Packed = unsafe extern "C" fn(*const *mut c_void) -> *const c_char;
// ANCHOR_END: packed

/// The memory of a frame. It is on the stack for all but very long signatures.
///
/// A `SmallVec` would do, but filling and moving one takes as long as a tiny function does.
pub struct Room {
    stack: [usize; 80],
    heap: Vec<usize>,
}

thread_local! {
    /// The heap of the last long call, so that the next one allocates nothing.
    static SPARE: Cell<Vec<usize>> = const { Cell::new(Vec::new()) };
}

impl Drop for Room {
    #[inline]
    fn drop(&mut self) {
        if !self.heap.is_empty() {
            self.heap.clear();
            _ = SPARE.try_with(|spare| spare.set(take(&mut self.heap)));
        }
    }
}

impl Room {
    #[inline]
    pub fn new() -> Self {
        Self { stack: [0; 80], heap: Vec::new() }
    }
}

/// One call's words: a pointer for each argument and result, and then their descriptors.
pub struct Frame<'a> {
    pub words: &'a mut [usize],
    next_pointer: usize,
    next_descriptor: usize,
}

impl<'a> Frame<'a> {
    /// The number of words that a call needs.
    pub fn size(prototype: &Prototype) -> usize {
        prototype.arguments.iter().chain(&prototype.results).map(|it| 1 + word_count(it)).sum()
    }

    /// An empty frame for a prototype of that [`size`](Self::size).
    #[inline]
    pub fn new(room: &'a mut Room, prototype: &Prototype, size: usize) -> Self {
        let words = room.stack.get_mut(..size).unwrap_or_else(|| {
            room.heap = SPARE.try_with(Cell::take).unwrap_or_default();
            room.heap.resize(size, 0);
            &mut room.heap
        });
        let pointers = prototype.arguments.len() + prototype.results.len();
        Self { words, next_pointer: 0, next_descriptor: pointers }
    }

    #[inline]
    // ANCHOR: descriptor
    pub fn push(&mut self, parameter: &TensorType, tensor: TensorView) {
        if parameter.is_scalar {
            return self.push_pointer(tensor.data().as_ptr().expose_provenance());
        }
        let descriptor = self.push_words(parameter);
        let (pointers, rest) = descriptor.split_at_mut(3);
        let (sizes, strides) = rest.split_at_mut(parameter.sizes.len());
        // The allocated and the aligned pointer. The offset stays 0.
        pointers[..2].fill(tensor.data().as_ptr().expose_provenance());
        let mut stride = 1;
        for (axis, &size) in tensor.shape().iter().enumerate().rev() {
            (sizes[axis], strides[axis]) = (size, stride);
            stride *= size;
        }
    }
    // ANCHOR_END: descriptor

    /// Adds zeroed room for a descriptor, or for a scalar result.
    #[inline]
    pub fn push_words(&mut self, parameter: &TensorType) -> &mut [usize] {
        let start = self.next_descriptor;
        self.next_descriptor += word_count(parameter);
        self.push_pointer(self.words.as_ptr().wrapping_add(start).addr());
        &mut self.words[start..self.next_descriptor]
    }

    #[inline]
    fn push_pointer(&mut self, address: usize) {
        self.words[self.next_pointer] = address;
        self.next_pointer += 1;
    }

    /// Where among the words the next descriptor will be.
    pub fn position(&self) -> usize {
        self.next_descriptor
    }

    /// # Safety
    ///
    /// The frame must hold what the function takes.
    #[inline]
    pub unsafe fn call(&mut self, function: Packed) -> Result {
        let words = self.words.as_mut_ptr();
        // The function reaches the descriptors by their addresses.
        words.expose_provenance();
        // SAFETY: the caller vouches for the frame, and an error is a C string.
        unsafe {
            match function(words.cast()) {
                error if error.is_null() => Ok(()),
                error => Err(Error::from_text(&CStr::from_ptr(error).to_string_lossy())),
            }
        }
    }
}

fn word_count(parameter: &TensorType) -> usize {
    if parameter.is_scalar { 1 } else { 3 + 2 * parameter.sizes.len() }
}

/// # Safety
///
/// The words must begin with such a result, fresh from a call.
#[inline]
pub unsafe fn take_result(result: &TensorType, words: &mut &[usize]) -> Tensor {
    let descriptor;
    (descriptor, *words) = words.split_at(word_count(result));
    // SAFETY: the caller vouches for the descriptor. A scalar is copied to memory of its own.
    unsafe {
        let tensor = if result.is_scalar {
            let mut tensor = Tensor::zeros(result.dtype, &[]).expect("one element fits in memory");
            let data = tensor.view_mut().view().data().as_ptr();
            data.copy_from(descriptor.as_ptr().cast(), result.dtype.size());
            tensor
        } else {
            let [allocated, aligned] =
                [0, 1].map(|i| ptr::with_exposed_provenance_mut::<u8>(descriptor[i]));
            let shape = &descriptor[3..][..result.sizes.len()];
            Tensor::from_result(
                result.dtype,
                shape,
                allocated.cast(),
                NonNull::new_unchecked(aligned),
            )
        };
        make_bools_valid(tensor.view());
        tensor
    }
}

/// LLVM defines only the lowest bit of a stored `i1`, and Rust needs all eight.
///
/// # Safety
///
/// The caller must have the sole right to write to the tensor.
#[inline]
pub unsafe fn make_bools_valid(tensor: TensorView) {
    if tensor.dtype() == DType::Bool {
        // SAFETY: the caller vouches for the tensor, whose elements are one byte each.
        (0..tensor.len()).for_each(|i| unsafe { *tensor.data().as_ptr().add(i) &= 1 });
    }
}
