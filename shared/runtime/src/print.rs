//! Where the JIT sends what a program prints.

use std::cell::RefCell;
use std::ffi::c_void;
use std::mem::transmute;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::OnceLock;
use std::{io, ptr, slice};

use mountain_goat_bridge::{Result, bail};

use crate::support;

/// A tensor that a program has printed.
#[derive(Clone, Debug, PartialEq)]
pub struct Printed {
    /// The size of each axis.
    pub sizes: Vec<usize>,
    /// The elements in row-major order, to their last digit.
    pub values: Vec<f64>,
}

thread_local! {
    static CAPTURED: RefCell<Option<Vec<Printed>>> = const { RefCell::new(None) };
}

/// Collects the tensors that JIT code on this thread prints during `action`, instead of writing
/// them to standard output.
pub fn capture_prints<T>(action: impl FnOnce() -> T) -> (T, Vec<Printed>) {
    let outer = CAPTURED.replace(Some(Vec::new()));
    let outcome = catch_unwind(AssertUnwindSafe(action));
    let printed = CAPTURED.replace(outer).unwrap_or_default();
    (outcome.unwrap_or_else(|panic| resume_unwind(panic)), printed)
}

/// `memref<*xT>`, as compiled code passes it.
#[repr(C)]
pub struct UnrankedMemref {
    rank: usize,
    descriptor: *const Header,
}

/// The start of a memref descriptor. The sizes and the strides follow.
#[repr(C)]
struct Header {
    allocated: *mut c_void,
    aligned: *const c_void,
    offset: usize,
}

type Printer = unsafe extern "C" fn(&UnrankedMemref);

/// The runner library's `printMemrefF32` and `printMemrefF64`.
static RUNNER: OnceLock<[Printer; 2]> = OnceLock::new();

/// # Safety
///
/// The addresses must be those of the runner's printers, for as long as the process lives.
pub unsafe fn set_runner(f32: *mut c_void, f64: *mut c_void) {
    // SAFETY: the caller vouches for both.
    RUNNER.get_or_init(|| [f32, f64].map(|it| unsafe { transmute::<*mut c_void, Printer>(it) }));
}

pub unsafe extern "C" fn print_f32(memref: &UnrankedMemref) {
    // SAFETY: compiled code passes a memref of f32.
    unsafe { print::<f32>(memref, RUNNER.get().map(|it| it[0]), support::mg_print_f32) }
}

pub unsafe extern "C" fn print_f64(memref: &UnrankedMemref) {
    // SAFETY: compiled code passes a memref of f64.
    unsafe { print::<f64>(memref, RUNNER.get().map(|it| it[1]), support::mg_print_f64) }
}

/// # Safety
///
/// The memref must be a valid one of `T`, and both printers must take such a memref.
unsafe fn print<T: Copy + Into<f64>>(
    memref: &UnrankedMemref,
    runner: Option<Printer>,
    own: Printer,
) {
    // SAFETY: the caller vouches for the memref, and each position is inside it.
    unsafe {
        let header = &*memref.descriptor;
        let numbers =
            slice::from_raw_parts(memref.descriptor.add(1).cast::<usize>(), 2 * memref.rank);
        let (sizes, strides) = numbers.split_at(memref.rank);
        let is_empty = sizes.contains(&0);
        let element = |mut flat: usize| {
            let mut position = header.offset;
            for (size, stride) in sizes.iter().zip(strides).rev() {
                position += flat % size * stride;
                flat /= size;
            }
            header.aligned.cast::<T>().add(position).read().into()
        };
        CAPTURED.with_borrow_mut(|captured| match (captured, runner) {
            (Some(captured), _) => {
                let count = if is_empty { 0 } else { sizes.iter().product() };
                let values = (0..count).map(element).collect();
                captured.push(Printed { sizes: sizes.to_vec(), values });
            }
            // The runner would read an element that is not there.
            (None, Some(runner)) if !is_empty => runner(memref),
            (None, _) => own(memref),
        });
    }
}

/// Flushes what compiled code has printed, and fails if any of it could not be written. The
/// runner library keeps quiet about that.
pub fn check_stdout() -> Result {
    unsafe extern "C" {
        #[cfg_attr(target_vendor = "apple", link_name = "__stdoutp")]
        static mut stdout: *mut libc::FILE;
    }
    // SAFETY: the C library sets `stdout` before the program starts.
    let failed = unsafe {
        let stream = ptr::read(&raw const stdout);
        libc::fflush(stream) != 0 || libc::ferror(stream) != 0
    };
    if failed {
        bail!("cannot write to standard output: {}", io::Error::last_os_error());
    }
    Ok(())
}
