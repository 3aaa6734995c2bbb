//! Public test data, which is not part of the repository.

use std::env;
use std::path::PathBuf;

use super::say_skipped;

/// A folder of the corpus that `MG_CORPUS` names. Without one, says that the test is skipped.
pub fn corpus(folder: &str) -> Option<PathBuf> {
    let path = folder_named_by("MG_CORPUS")?.join(folder);
    assert!(path.exists(), "{} is missing", path.display());
    Some(path)
}

/// Even CI may lack such data, so it only counts the tests that are skipped for want of it.
pub fn folder_named_by(variable: &str) -> Option<PathBuf> {
    let folder = env::var_os(variable).map(PathBuf::from);
    if folder.is_none() {
        say_skipped(&format!("{variable} is not set"));
    }
    folder
}
