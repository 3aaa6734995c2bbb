//! Finding a Python that has numpy.

use std::path::PathBuf;
use std::process::Command;

use super::{root, skip};

/// The Python that `./run-all.sh test` sets up, or else the system's if it has numpy.
///
/// Without one, the calling test should return: this says that it is skipped, or fails it in CI.
pub fn python() -> Option<PathBuf> {
    let has_numpy = |python: &PathBuf| {
        let import = Command::new(python).args(["-c", "import numpy"]).output();
        import.is_ok_and(|output| output.status.success())
    };
    let found =
        [root().join("target/python/bin/python"), "python3".into()].into_iter().find(has_numpy);
    if found.is_none() {
        skip("no Python has numpy; `./run-all.sh test` sets one up");
    }
    found
}
