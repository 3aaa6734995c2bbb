//! Signal handlers for a command-line program. They change the whole process, so a library should
//! not install them.

use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{mem, ptr};

/// Makes the process exit with status 0 when the reader of its output has gone, as after `| head`.
///
/// Rust's own writes would return an error, but MLIR's runner library would carry on, and LLVM's
/// streams would abort.
pub fn exit_quietly_on_closed_pipe() {
    extern "C" fn exit(_: c_int) {
        // SAFETY: a signal handler may call this.
        unsafe { libc::_exit(0) }
    }
    install(libc::SIGPIPE, &handled_by(exit));
}

/// Runs `action`. If it crashes, the process prints `message` and exits with status 1.
///
/// This is for MLIR's readers, which trust their input: damaged bytecode can make them overflow the
/// stack or ask for all memory. Only one thread at a time should use it.
pub fn explain_crash<T>(message: &str, action: impl FnOnce() -> T) -> T {
    static MESSAGE: AtomicPtr<c_char> = AtomicPtr::new(ptr::null_mut());

    extern "C" fn explain(_: c_int) {
        let message = MESSAGE.load(Ordering::Acquire);
        // SAFETY: the message is a C string that is never freed, and a handler may call all three.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.cast(), libc::strlen(message));
            libc::_exit(1)
        }
    }

    let message = CString::new(format!("{message}\n")).unwrap_or_default();
    let outer = MESSAGE.swap(message.into_raw(), Ordering::AcqRel);
    let crashes =
        [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP];
    let previous = crashes.map(|signal| (signal, install(signal, &handled_by(explain))));
    let outcome = catch_unwind(AssertUnwindSafe(action));
    for (signal, action) in previous {
        install(signal, &action);
    }
    if !outer.is_null() {
        MESSAGE.store(outer, Ordering::Release);
    }
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

fn handled_by(handler: extern "C" fn(c_int)) -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`.
    let mut action: libc::sigaction = unsafe { mem::zeroed() };
    action.sa_sigaction = handler as libc::sighandler_t;
    // Rust gives each thread a spare stack, so the handler can run after a stack overflow.
    action.sa_flags = libc::SA_ONSTACK;
    action
}

/// Sets what a signal does, and returns what it did.
fn install(signal: c_int, action: &libc::sigaction) -> libc::sigaction {
    let mut previous = *action;
    // SAFETY: both structs are valid, and the handlers in this file only write and exit.
    unsafe { libc::sigaction(signal, action, &mut previous) };
    previous
}
