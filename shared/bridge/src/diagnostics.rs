//! Collecting some of MLIR's diagnostics, and leaving the rest to the handlers before.

use std::ffi::c_void;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

use mlir_sys::*;

use crate::{Context, Error, Location, Note, Place, Result, ffi};

/// Runs something that reports through MLIR's diagnostics and gives `None` on failure, and returns
/// the first error instead of printing it. Later errors mostly follow from the first.
pub fn capture<T>(context: &Context, action: impl FnOnce() -> Option<T>) -> Result<T> {
    first_error(context, || true, action)
}

/// [`capture`], for an action that starts no threads. Others may be running passes of their own.
pub(crate) fn capture_here<T>(context: &Context, action: impl FnOnce() -> Option<T>) -> Result<T> {
    let here = thread::current().id();
    first_error(context, || thread::current().id() == here, action)
}

/// Runs something, and collects the [remarks](crate::Op::remark) and warnings that it makes.
pub fn capture_remarks<T>(context: &Context, action: impl FnOnce() -> T) -> (T, Vec<Note>) {
    let remarks = Mutex::new(Vec::new());
    let collect = |is_error: bool, Error { message, place, .. }| {
        if !is_error {
            remarks.lock().unwrap_or_else(PoisonError::into_inner).push(Note { message, place });
        }
        !is_error
    };
    let outcome = handling(context, &collect, action);
    (outcome, remarks.into_inner().unwrap_or_else(PoisonError::into_inner))
}

fn first_error<T>(
    context: &Context,
    is_ours: impl Fn() -> bool + Sync,
    action: impl FnOnce() -> Option<T>,
) -> Result<T> {
    let first = OnceLock::new();
    let keep = |is_error: bool, error| {
        let is_kept = is_error && is_ours();
        is_kept.then(|| first.set(error)).is_some()
    };
    let outcome = handling(context, &keep, action);
    match first.into_inner() {
        Some(error) => Err(error),
        None => outcome.ok_or_else(|| Error::new("MLIR failed without saying why")),
    }
}

/// Gets whether a diagnostic is an error, and the diagnostic. Returns whether it has dealt with it.
type Handler<'a> = &'a (dyn Fn(bool, Error) -> bool + Sync);

fn handling<T>(context: &Context, handler: Handler, action: impl FnOnce() -> T) -> T {
    unsafe extern "C" fn handle(it: MlirDiagnostic, handler: *mut c_void) -> MlirLogicalResult {
        // SAFETY: MLIR lends the diagnostic for this call, and the handler outlives its attachment.
        unsafe {
            let is_error =
                mlirDiagnosticGetSeverity(it) == MlirDiagnosticSeverity_MlirDiagnosticError;
            MlirLogicalResult { value: (*handler.cast::<Handler>())(is_error, read(it)).into() }
        }
    }

    struct Detach(MlirContext, MlirDiagnosticHandlerID);
    impl Drop for Detach {
        fn drop(&mut self) {
            // SAFETY: the context is borrowed for longer than this guard lives.
            unsafe { mlirContextDetachDiagnosticHandler(self.0, self.1) }
        }
    }

    let (context, data) = (context.to_raw(), (&raw const handler).cast_mut().cast());
    // SAFETY: the guard detaches the handler before that goes, even if `action` panics.
    let id = unsafe { mlirContextAttachDiagnosticHandler(context, Some(handle), data, None) };
    let _guard = Detach(context, id);
    action()
}

/// # Safety
///
/// The diagnostic must be alive.
unsafe fn read(diagnostic: MlirDiagnostic) -> Error {
    // SAFETY: the caller vouches for the diagnostic, which owns its notes.
    unsafe {
        let note = |diagnostic| Note {
            message: ffi::collect_text(|write, text| mlirDiagnosticPrint(diagnostic, write, text)),
            place: Place::of(Location::from_raw(mlirDiagnosticGetLocation(diagnostic))),
        };
        let Note { message, place } = note(diagnostic);
        let mut error = Error::new(message);
        error.place = place;
        error.notes = (0..mlirDiagnosticGetNumNotes(diagnostic))
            .map(|i| note(mlirDiagnosticGetNote(diagnostic, i)))
            .collect();
        error
    }
}
