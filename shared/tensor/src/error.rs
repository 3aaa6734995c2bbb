//! The one error type of all the crates.

use std::fmt::{self, Display};

/// The result of anything that can fail with an [`Error`].
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// What went wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The cause.
    pub message: String,
    /// Where in the source, if it is known.
    pub place: Option<Place>,
    /// Other places that bear on it.
    pub notes: Vec<Note>,
    /// Whether MLIR's diagnostics already hold the cause.
    #[doc(hidden)]
    pub reported: bool,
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
    /// The line, from 1. With 0 the place is the whole file.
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

    /// An error about a whole file, or one that has no lines.
    pub fn in_file(file: impl Display, message: impl Display) -> Self {
        let place = Some(Place { file: file.to_string(), line: 0, column: 0 });
        Self { place, ..Self::new(message.to_string()) }
    }

    /// Takes `file:line:column: message` apart again, as compiled code reports it. A file's name
    /// may hold colons too.
    pub fn from_text(text: &str) -> Self {
        let split_at = |(index, _): (usize, &str)| {
            let mut parts = text[..index].rsplitn(3, ':');
            let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            let place = Some(Place { file: parts.next()?.to_owned(), line, column });
            Some(Self { place, ..Self::new(&text[index + 2..]) })
        };
        text.match_indices(": ").find_map(split_at).unwrap_or_else(|| Self::new(text))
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

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            0 => f.write_str(&self.file),
            line => write!(f, "{}:{line}:{}", self.file, self.column),
        }
    }
}
