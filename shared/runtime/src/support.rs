//! The C functions in `support/`, which compiled code calls.

use std::ffi::{CStr, c_char, c_int, c_void};

use mountain_goat_bridge::{Error, Result};

use crate::print::UnrankedMemref;

/// A function that takes an array of pointers: to each argument, and then to room for its result.
pub type Packed = unsafe extern "C" fn(*mut *mut c_void);

#[repr(C)]
#[derive(Default)]
pub struct Counts {
    pub allocations: usize,
    pub frees: usize,
}

unsafe extern "C" {
    pub fn mg_call(
        function: Packed,
        arguments: *mut *mut c_void,
        counts: &mut Counts,
    ) -> *const c_char;
    pub fn mg_check_descriptor(
        descriptor: *const c_void,
        rank: i64,
        sizes: *const i64,
        complaint: *const c_char,
    );
    pub fn mg_error_text() -> *const c_char;
    pub fn mg_allocate(size: usize, complaint: *const c_char) -> *mut c_void;
    pub fn mg_borrow(size: usize, complaint: *const c_char) -> *mut c_void;
    pub fn mg_borrow_all();
    pub safe fn mg_clear_workspaces();
    pub fn mg_free(buffer: *mut c_void);
    pub fn mg_report(message: *const c_char) -> c_int;
    pub fn mg_abandon() -> !;
    pub fn mg_team_size(wanted: c_int, stack_size: usize) -> c_int;
    pub fn mg_print_f32(memref: &UnrankedMemref);
    pub fn mg_print_f64(memref: &UnrankedMemref);
}

macro_rules! list_printers {
    ($($name:ident)*) => {
        unsafe extern "C" {
            $(fn $name(memref: &UnrankedMemref);)*
        }

        /// What [`list_printer`](mountain_goat_passes::list_printer) leads to, with its name in C.
        pub const LIST_PRINTERS: &[(&str, unsafe extern "C" fn(&UnrankedMemref))] =
            &[$((stringify!($name), $name)),*];
    };
}

list_printers!(mg_list_f32 mg_list_f64 mg_list_i32 mg_list_i64 mg_list_u8 mg_list_bool);

/// Calls compiled code, and turns a failed check into an error.
///
/// # Safety
///
/// The arguments must be those that the function takes.
pub unsafe fn call(function: Packed, arguments: &mut [*mut c_void]) -> Result<Counts> {
    let mut counts = Counts::default();
    // SAFETY: the caller vouches for the arguments. A failure jumps over compiled code and C,
    // never over Rust, and leaves a message.
    unsafe {
        match mg_call(function, arguments.as_mut_ptr(), &mut counts) {
            error if error.is_null() => Ok(counts),
            error => Err(Error::from_text(&CStr::from_ptr(error).to_string_lossy())),
        }
    }
}
