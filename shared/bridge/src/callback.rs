//! The boundary at which C++ calls Rust.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::Diagnose;
use crate::{Context, Op, Result, bail};

thread_local!(static IS_INSIDE: Cell<bool> = const { Cell::new(false) });

static FAILURES: AtomicUsize = AtomicUsize::new(0);

/// Whether this thread is in a pass, a pattern or a hook that is written in Rust. A signal handler
/// may ask.
pub fn is_in_callback() -> bool {
    IS_INSIDE.get()
}

/// How many callbacks have failed in this process. Some, such as a fold, have no way to fail the
/// pass that calls them.
pub(crate) fn failures() -> usize {
    FAILURES.load(Ordering::Relaxed)
}

/// Runs Rust code that C++ has called. An error or a panic goes to MLIR's diagnostics, and
/// gives `None`.
pub(crate) fn shield<T>(context: &Context, callback: impl FnOnce() -> Result<T>) -> Option<T> {
    let outcome = silenced(callback);
    let report = |error: crate::Error| {
        FAILURES.fetch_add(1, Ordering::Relaxed);
        error.emit(context)
    };
    outcome.map_err(report).ok()
}

/// [`shield`], for a callback about one op.
pub(crate) fn shield_op<T>(op: Op, callback: impl FnOnce() -> Result<T>) -> Option<T> {
    shield(op.context(), || silenced(callback).map_err(|error| error.blame(op)))
}

/// [`shield`], for a caller that reports the error itself.
pub(crate) fn silenced<T>(callback: impl FnOnce() -> Result<T>) -> Result<T> {
    let outer = IS_INSIDE.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(callback));
    IS_INSIDE.set(outer);
    outcome.unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str);
        let cause = cause.or(panic.downcast_ref::<&str>().copied());
        bail!("made the compiler panic: {}", cause.unwrap_or("no message"))
    })
}
