//! Public test data, which is not part of the repository.

use std::env;
use std::path::PathBuf;

/// A folder of the corpus that `MG_CORPUS` names. Without one, says that the test is skipped.
pub fn corpus(folder: &str) -> Option<PathBuf> {
    let Some(root) = env::var_os("MG_CORPUS") else {
        // Unlike `eprintln!`, this is shown for a test that passes.
        mountain_goat_driver::output::note(&format!(
            "skipped a test on {folder}: MG_CORPUS is not set"
        ));
        return None;
    };
    let path = PathBuf::from(root).join(folder);
    assert!(path.exists(), "{} is missing", path.display());
    Some(path)
}
