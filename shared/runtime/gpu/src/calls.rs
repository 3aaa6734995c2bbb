//! The functions that the host's part of a program calls. Every address, size and count is an `i64`.
//!
//! None of them can end the call, since that would jump over Rust's frames. One that fails notes why,
//! and the program must then ask [`SUCCEEDED`], and give up by itself.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::ffi::{CStr, c_char};
use std::rc::Rc;
use std::slice;

use mountain_goat_tensor::Result;

use crate::driver::{Argument, Launch};
use crate::function::State;
use crate::memory::is_on_device;

// ANCHOR: calls
/// `(bytes) -> memref<?xi8>`, with a C interface: a new buffer on the device.
pub const ALLOCATE: &str = "mg_gpu_allocate";
/// `(address, bytes) -> memref<?xi8>`, with a C interface: the device's copy of a constant, which is
/// made only once.
pub const WEIGHTS: &str = "mg_gpu_weights";
/// `(address)`
pub const FREE: &str = "mg_gpu_free";
/// `(to, from, bytes)`, of which at least one is on the device.
pub const COPY: &str = "mg_gpu_copy";
/// `(code, bytes, name, groups across, groups down, threads, arguments, count)`. The arguments are
/// pairs: a buffer's address and its bytes, or a number's bits and [`SCALAR`].
pub const LAUNCH: &str = "mg_gpu_launch";
/// `() -> i1`: whether all has gone well so far.
pub const SUCCEEDED: &str = "mg_gpu_succeeded";
// ANCHOR_END: calls

/// What stands for the size of an argument that is no buffer.
pub const SCALAR: i64 = -1;

pub(crate) const FUNCTIONS: &[(&str, *const ())] = &[
    ("_mlir_ciface_mg_gpu_allocate", allocate as _),
    ("_mlir_ciface_mg_gpu_weights", weights as _),
    (FREE, free as _),
    (COPY, copy as _),
    (LAUNCH, launch as _),
    (SUCCEEDED, succeeded as _),
];

thread_local! {
    static CALLER: RefCell<Option<Rc<RefCell<State>>>> = const { RefCell::new(None) };
}

/// Has these functions work for one caller on this thread, during `call`.
pub(crate) fn serve<T>(caller: &Rc<RefCell<State>>, call: impl FnOnce() -> T) -> T {
    CALLER.set(Some(caller.clone()));
    let outcome = call();
    CALLER.set(None);
    outcome
}

fn attempt<T: Default>(work: impl FnOnce(&mut State) -> Result<T>) -> T {
    CALLER.with_borrow(|caller| {
        let state =
            &mut *caller.as_ref().expect("only `Function::call` runs such code").borrow_mut();
        work(state).map_err(|error| state.failure = Some(error)).unwrap_or_default()
    })
}

/// The descriptor of a `memref<?xi8>`.
type Bytes = [u64; 5];

fn describe(address: u64, bytes: usize) -> Bytes {
    [address, address, 0, bytes as u64, 1]
}

/// # Safety
///
/// There must be room for the result.
unsafe extern "C" fn allocate(result: *mut Bytes, bytes: usize) {
    let address = attempt(|state| {
        let address = state.memory.borrow_mut().allocate(bytes)?;
        state.temporaries.insert(address);
        state.tally.allocations += 1;
        Ok(address)
    });
    // SAFETY: the caller vouches for it.
    unsafe { result.write(describe(address, bytes)) }
}

/// # Safety
///
/// There must be room for the result, and so many bytes that never change.
unsafe extern "C" fn weights(result: *mut Bytes, host: *const u8, bytes: usize) {
    let address = attempt(|state| {
        let key = (host.addr(), bytes);
        if let Some(&address) = state.weights.get(&key) {
            return Ok(address);
        }
        let address = state.memory.borrow_mut().allocate(bytes)?;
        state.temporaries.insert(address);
        // SAFETY: the caller vouches for the bytes.
        unsafe { move_bytes(state, address, host.expose_provenance() as u64, bytes) }?;
        state.temporaries.remove(&address);
        state.weights.insert(key, address);
        Ok(address)
    });
    // SAFETY: the caller vouches for it.
    unsafe { result.write(describe(address, bytes)) }
}

extern "C" fn free(address: u64) {
    attempt(|state| {
        state.temporaries.remove(&address);
        state.tally.frees += 1;
        state.memory.borrow_mut().free(address)
    });
}

/// # Safety
///
/// As for [`move_bytes`].
unsafe extern "C" fn copy(to: u64, from: u64, bytes: usize) {
    // SAFETY: the caller vouches for it.
    attempt(|state| unsafe { move_bytes(state, to, from, bytes) });
}

/// # Safety
///
/// An address on the host must be that of so many bytes.
unsafe fn move_bytes(state: &mut State, to: u64, from: u64, bytes: usize) -> Result {
    match (is_on_device(to), is_on_device(from)) {
        _ if bytes == 0 || to == from => Ok(()),
        (true, false) => {
            state.tally.uploaded += bytes;
            // SAFETY: the caller vouches for it.
            let from = unsafe { slice::from_raw_parts(from as *const u8, bytes) };
            state.transfer(|memory| {
                memory.piece(to, bytes).and_then(|to| memory.driver.upload(from, to))
            })
        }
        (false, true) => {
            state.tally.downloaded += bytes;
            // SAFETY: as above. The driver only writes to the bytes.
            let to = unsafe { slice::from_raw_parts_mut(to as *mut u8, bytes) };
            state.transfer(|memory| {
                memory.piece(from, bytes).and_then(|from| memory.driver.download(from, to))
            })
        }
        _ => state.compute(|memory| {
            let (from, to) = (memory.piece(from, bytes)?, memory.piece(to, bytes)?);
            memory.driver.copy(from, to)
        }),
    }
}

/// # Safety
///
/// The code must have so many bytes, the name must be a C string, and there must be so many pairs.
unsafe extern "C" fn launch(
    code: *const u8,
    bytes: usize,
    name: *const c_char,
    across: u64,
    down: u64,
    threads: u64,
    arguments: *const [i64; 2],
    count: usize,
) {
    if across == 0 || down == 0 {
        return;
    }
    // SAFETY: the caller vouches for all three.
    let (code, kernel, arguments) = unsafe {
        (
            slice::from_raw_parts(code, bytes),
            CStr::from_ptr(name),
            slice::from_raw_parts(arguments, count),
        )
    };
    attempt(|state| {
        let module = match state.modules.entry(code.as_ptr().addr()) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(state.memory.borrow_mut().driver.load(code)?),
        };
        let argument = |&[value, bytes]: &[i64; 2]| match bytes {
            SCALAR => Ok(Argument::Scalar(value as u64)),
            _ => state.memory.borrow().argument(value as u64, bytes as usize).map(Argument::Buffer),
        };
        let arguments = arguments.iter().map(argument).collect::<Result<_>>()?;
        let (grid, threads) = ([across as u32, down as u32], threads as u32);
        state.launch(&Launch { module, kernel, grid, threads, arguments })
    });
}

extern "C" fn succeeded() -> bool {
    attempt(|state| Ok(state.failure.is_none()))
}
