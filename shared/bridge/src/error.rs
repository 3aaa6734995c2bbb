//! Errors, and their way into and out of MLIR's diagnostics.

use std::ffi::CString;
use std::fmt::{self, Display};

use mlir_sys::*;

use crate::{Context, Location, Op, ffi};

/// The result of anything that can fail with an [`Error`].
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// What went wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The cause.
    pub message: String,
    /// Where in the source, if it is known.
    pub place: Option<Place>,
    /// Other places that bear on it.
    pub notes: Vec<Note>,
    /// Whether MLIR's diagnostics already hold the cause.
    reported: bool,
}

/// A remark that goes with an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The remark.
    pub message: String,
    /// What it is about.
    pub place: Option<Place>,
}

/// A position in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's name, as it was given to the parser.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column in bytes, from 1.
    pub column: usize,
}

/// Returns an [`Error`] with a formatted message.
#[macro_export]
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::Error::new(format!($($message)+)))
    };
}

/// Returns an [`Error`] with a formatted message unless a condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if $condition {
        } else {
            $crate::bail!($($message)+);
        }
    };
}

impl Error {
    /// An error without a place. One that leaves a hook or a pattern gets the place of its op.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None, notes: Vec::new(), reported: false }
    }

    /// Places the error at a location.
    pub fn at(self, location: Location) -> Self {
        Self { place: Place::of(location), ..self }
    }

    pub(crate) fn already_reported(message: &str) -> Self {
        Self { reported: true, ..Self::new(message) }
    }

    /// Blames an op for the error, in MLIR's usual words, unless it has a place already.
    pub(crate) fn blame(mut self, op: Op) -> Self {
        if self.place.is_none() && !self.reported {
            self.message = format!("'{}' op {}", op.name(), self.message);
            self.place = Place::of(op.location());
        }
        self
    }

    /// Hands the error to MLIR's diagnostics.
    pub(crate) fn emit(self, context: &Context) {
        if self.reported {
            return;
        }
        let location = match &self.place {
            Some(place) => Location::new(context, &place.file, place.line, place.column),
            None => Location::unknown(context),
        };
        let message = CString::new(self.message.replace('\0', "\\00")).unwrap_or_default();
        // SAFETY: the location's context is alive, and MLIR copies the message.
        unsafe { mlirEmitError(location.to_raw(), message.as_ptr()) }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{place}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

impl Place {
    /// The first position that a location names.
    pub fn of(location: Location) -> Option<Self> {
        Self::all(location).into_iter().next()
    }

    /// Every position that a location names. An op that merges several others has several.
    pub fn all(location: Location) -> Vec<Self> {
        if location.is_file_line_col_range() {
            // SAFETY: an identifier lives as long as its context.
            let file = unsafe {
                ffi::bytes(mlirIdentifierStr(location.file_line_col_range_filename().to_raw()))
            };
            vec![Self {
                file: String::from_utf8_lossy(file).into_owned(),
                line: location.file_line_col_range_start_line(),
                column: location.file_line_col_range_start_column(),
            }]
        } else if location.is_fused() {
            let parts = (0..location.fused_num_locations()).map(|i| location.fused_location(i));
            parts.flat_map(Self::all).collect()
        } else if location.is_name() {
            Self::all(location.name_child_location())
        } else if location.is_call_site() {
            Self::all(location.call_site_callee())
        } else {
            Vec::new()
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
