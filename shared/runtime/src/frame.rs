//! The packed calling convention: memref descriptors, and an array of pointers to them.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{self, NonNull};

use mountain_goat_bridge::Result;
use smallvec::SmallVec;

use crate::{ElementType, Parameter, Tensor, TensorView, support};

// ANCHOR: packed
/// Takes a pointer to each argument and then to each result. Returns null, or why it failed.
pub type Packed = unsafe extern "C" fn(*const *mut c_void) -> *const c_char;
// ANCHOR_END: packed

/// The descriptors of one call, and where each argument or result is.
#[derive(Default)]
pub struct Frame {
    pub words: SmallVec<[usize; 64]>,
    places: SmallVec<[Place; 12]>,
}

enum Place {
    Word(usize),
    Scalar(NonNull<u8>),
}

impl Frame {
    // ANCHOR: descriptor
    pub fn push(&mut self, parameter: &Parameter, tensor: TensorView) {
        if parameter.is_scalar {
            return self.places.push(Place::Scalar(tensor.data()));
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
    pub fn push_words(&mut self, parameter: &Parameter) -> &mut [usize] {
        let start = self.words.len();
        self.places.push(Place::Word(start));
        self.words.extend(std::iter::repeat_n(0, word_count(parameter)));
        &mut self.words[start..]
    }

    /// # Safety
    ///
    /// The frame must hold what the function takes.
    pub unsafe fn call(&mut self, function: Packed) -> Result {
        let words = self.words.as_mut_ptr();
        let mut pointers = SmallVec::<[*mut c_void; 12]>::new();
        for place in &self.places {
            pointers.push(match *place {
                Place::Word(index) => words.wrapping_add(index).cast(),
                Place::Scalar(address) => address.as_ptr().cast(),
            });
        }
        // SAFETY: the caller vouches for the frame, and an error is a C string.
        unsafe {
            match function(pointers.as_ptr()) {
                error if error.is_null() => Ok(()),
                error => Err(support::read_error(CStr::from_ptr(error))),
            }
        }
    }
}

fn word_count(parameter: &Parameter) -> usize {
    if parameter.is_scalar { 1 } else { 3 + 2 * parameter.sizes.len() }
}

/// # Safety
///
/// The words must begin with such a result, fresh from a call.
pub unsafe fn take_result(result: &Parameter, words: &mut &[usize]) -> Tensor {
    let descriptor;
    (descriptor, *words) = words.split_at(word_count(result));
    // SAFETY: the caller vouches for the descriptor. A scalar is copied to memory of its own.
    unsafe {
        let tensor = if result.is_scalar {
            let mut tensor =
                Tensor::zeros(result.element, &[]).expect("one element fits in memory");
            let data = tensor.view_mut().view().data().as_ptr();
            data.copy_from(descriptor.as_ptr().cast(), result.element.size());
            tensor
        } else {
            let [allocated, aligned] =
                [0, 1].map(|i| ptr::with_exposed_provenance_mut::<u8>(descriptor[i]));
            let shape = &descriptor[3..][..result.sizes.len()];
            Tensor::from_result(
                result.element,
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
pub unsafe fn make_bools_valid(tensor: TensorView) {
    if tensor.element_type() == ElementType::Bool {
        // SAFETY: the caller vouches for the tensor, whose elements are one byte each.
        (0..tensor.len()).for_each(|i| unsafe { *tensor.data().as_ptr().add(i) &= 1 });
    }
}
