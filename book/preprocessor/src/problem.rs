//! What is wrong with the book, and where.

use std::collections::BTreeSet;
use std::error::Error;
use std::fmt;
use std::path::PathBuf;

/// A value, or the message of a problem whose place the caller knows.
pub(crate) type Outcome<T> = Result<T, String>;

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The file's path from the root of the repository.
    pub file: PathBuf,
    /// The line, from 1.
    pub line: usize,
}

/// One thing that is missing, stale or broken.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// Where it is.
    pub place: Place,
    /// What it is.
    pub message: String,
}

/// Everything that is wrong with a book. It prints as one `file:line: message` for each problem.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Problems(BTreeSet<Problem>);

impl Problems {
    /// The problems, by file and line.
    pub fn iter(&self) -> impl Iterator<Item = &Problem> {
        self.0.iter()
    }

    pub(crate) fn report(&mut self, place: Place, message: impl Into<String>) {
        let message = message.into();
        self.0.insert(Problem { place, message });
    }

    /// The problems if there are any, or else `value`.
    pub(crate) fn or<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines: Vec<_> = self.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

/// The same text as `Display`, so that a test that unwraps fails with a readable list.
impl fmt::Debug for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl Error for Problems {}
