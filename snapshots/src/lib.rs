//! What the quick tests here share with the slow ones in `shared/tests`.

#![forbid(unsafe_code)]

mod chapters;
mod example;
mod shell;
mod snapshot;

use std::path::{Path, PathBuf};

pub use chapters::{CHAPTERS, Named, ROUTES, chapter, emit, run, stand_in_for_cargo};
pub use example::Example;
pub use shell::{Outcome, Shell};
pub use snapshot::{Mode, Snapshot, snapshot};

/// The root of the repository.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

/// Fails unless a text has some part.
#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// Fails if a text has some part.
#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
}
