//! Signal handlers for a command-line program. They change the whole process, so a library should
//! not install them.

use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{io, mem, ptr, thread};

use mountain_goat_bridge::is_in_callback;
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::scratch;

/// The last line that [`explain_crash`] prints.
#[doc(hidden)]
pub const CRASH_NOTE: &str = "note: the crash was not in one of this compiler's own passes";

/// Makes the process exit with status 0 when the reader of its output has gone, as after `| head`.
///
/// Rust's own writes would return an error, but MLIR's runner library would carry on, and LLVM's
/// streams would abort.
pub fn exit_quietly_on_closed_pipe() {
    extern "C" fn exit(_: c_int) {
        // SAFETY: a signal handler may call this.
        unsafe { libc::_exit(0) }
    }
    install(libc::SIGPIPE, &handled_by(Some(exit)));
}

/// Makes Ctrl-C, `kill` and a closed terminal remove every [`Scratch`](crate::Scratch) folder before
/// they end the process.
#[doc(hidden)]
pub fn tidy_up_on_interrupt() -> io::Result<()> {
    // As under `nohup`.
    let is_ignored = |signal| {
        let mut current = handled_by(None);
        // SAFETY: without a new action, this only fills in the struct.
        unsafe { libc::sigaction(signal, ptr::null(), &mut current) };
        current.sa_sigaction == libc::SIG_IGN
    };
    let interrupts = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
    let mut signals = Signals::new(interrupts.into_iter().filter(|&it| !is_ignored(it)))?;
    let wait = move || {
        for signal in &mut signals {
            scratch::remove_all_and(|| _ = emulate_default_handler(signal));
        }
    };
    thread::Builder::new().spawn(wait).map(drop)
}

/// Runs `action`. If upstream's code crashes in it, the process prints `message` and exits with
/// status 1. A crash in a pass, a pattern or a hook of ours is a bug, and stays a signal.
///
/// Upstream trusts its input: damaged bytecode can make its reader overflow the stack or ask for all
/// memory, and its passes assume what they do not check. Only one thread at a time should use this.
pub fn explain_crash<T>(message: &str, action: impl FnOnce() -> T) -> T {
    static MESSAGE: AtomicPtr<c_char> = AtomicPtr::new(ptr::null_mut());

    extern "C" fn explain(signal: c_int) {
        if is_in_callback() {
            install(signal, &handled_by(None));
            // SAFETY: a handler may call this. The signal arrives when the handler returns.
            unsafe { libc::raise(signal) };
            return;
        }
        let message = MESSAGE.load(Ordering::Acquire);
        // SAFETY: the message is a C string that is never freed, and a handler may call all three.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.cast(), libc::strlen(message));
            libc::_exit(1)
        }
    }

    let message = CString::new(format!("{message}\n{CRASH_NOTE}\n")).unwrap_or_default();
    let outer = MESSAGE.swap(message.into_raw(), Ordering::AcqRel);
    let crashes =
        [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP];
    let previous = crashes.map(|signal| (signal, install(signal, &handled_by(Some(explain)))));
    let outcome = catch_unwind(AssertUnwindSafe(action));
    for (signal, action) in previous {
        install(signal, &action);
    }
    if !outer.is_null() {
        MESSAGE.store(outer, Ordering::Release);
    }
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

/// Without a handler, a signal does what it does by default.
fn handled_by(handler: Option<extern "C" fn(c_int)>) -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`.
    let mut action: libc::sigaction = unsafe { mem::zeroed() };
    action.sa_sigaction = handler.map_or(libc::SIG_DFL, |it| it as libc::sighandler_t);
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
