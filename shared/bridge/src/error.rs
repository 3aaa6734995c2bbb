//! Errors, and their way into and out of MLIR's diagnostics.

use mlir_sys::*;
use mountain_goat_tensor::mlir;
pub use mountain_goat_tensor::{Error, Note, Place, Result};

use crate::{Context, Location, Op, ffi};

/// Stands for this crate in the traits of [`mlir`].
pub enum Bridge {}

/// What the bridge does with an [`Error`].
pub(crate) trait Diagnose {
    /// An error whose cause MLIR's diagnostics already hold.
    fn already_reported(message: &str) -> Self;

    /// Blames an op for the error, in MLIR's usual words, unless it has a place already.
    fn blame(self, op: Op) -> Self;

    /// Hands the error to MLIR's diagnostics.
    fn emit(self, context: &Context);
}

impl Diagnose for Error {
    fn already_reported(message: &str) -> Self {
        let mut error = Self::new(message);
        error.reported = true;
        error
    }

    fn blame(mut self, op: Op) -> Self {
        if self.place.is_none() && !self.reported {
            self.message = format!("'{}' op {}", op.name(), self.message);
            self.place = Place::of(op.location());
        }
        self
    }

    fn emit(self, context: &Context) {
        if self.reported {
            return;
        }
        let whole = Note { message: self.message, place: self.place };
        let parts = [vec![whole], self.notes].concat();
        let locate = |part: &Note| match &part.place {
            Some(place) => Location::new(context, &place.file, place.line, place.column).to_raw(),
            None => Location::unknown(context).to_raw(),
        };
        let locations: Vec<_> = parts.iter().map(locate).collect();
        let texts: Vec<_> = parts.iter().map(|part| part.message.replace('\0', "\\00")).collect();
        let messages: Vec<_> = texts.iter().map(ffi::string_ref).collect();
        // SAFETY: both lists have an entry for the error and for each note, and MLIR copies the messages.
        unsafe { ffi::bridgeError(parts.len(), locations.as_ptr(), messages.as_ptr()) }
    }
}

/// The name that a location has, as `"sum"("add.onnx":4:1)` has.
pub fn name_of(location: Location) -> Option<String> {
    // SAFETY: it has a name, and an identifier lives as long as its context.
    let name = || unsafe { ffi::bytes(mlirIdentifierStr(location.name_value().to_raw())) };
    location.is_name().then(|| String::from_utf8_lossy(name()).into_owned())
}

impl mlir::Location<Bridge> for Location<'_> {
    fn places(self) -> Vec<Place> {
        if self.is_file_line_col_range() {
            // SAFETY: an identifier lives as long as its context.
            let file = unsafe {
                ffi::bytes(mlirIdentifierStr(self.file_line_col_range_filename().to_raw()))
            };
            vec![Place {
                file: String::from_utf8_lossy(file).into_owned(),
                line: self.file_line_col_range_start_line(),
                column: self.file_line_col_range_start_column(),
            }]
        } else if self.is_fused() {
            let parts = (0..self.fused_num_locations()).map(|i| self.fused_location(i));
            parts.flat_map(Place::all).collect()
        } else if self.is_name() {
            Place::all(self.name_child_location())
        } else if self.is_call_site() {
            [self.call_site_callee(), self.call_site_caller()]
                .into_iter()
                .flat_map(Place::all)
                .collect()
        } else {
            Vec::new()
        }
    }
}
