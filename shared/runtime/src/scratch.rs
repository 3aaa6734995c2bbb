//! Temporary folders that go away even if the process is interrupted.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

/// A folder that is removed when this is dropped, or [on a signal](crate::signals::tidy_up_on_interrupt).
pub struct Scratch(PathBuf);

impl Scratch {
    /// Makes one inside another folder.
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        let mut live = live();
        let path = tempfile::tempdir_in(parent)?.keep();
        live.push(path.clone());
        Ok(Self(path))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Has an interrupt wait for the end of `action`, which must neither make nor drop a folder.
    pub fn uninterrupted<T>(action: impl FnOnce() -> T) -> T {
        let _live = live();
        action()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut live = live();
        _ = fs::remove_dir_all(&self.0);
        live.retain(|path| *path != self.0);
    }
}

/// Removes every folder, and lets none be made while the process ends.
pub(crate) fn remove_all_and(end: impl FnOnce()) {
    let live = live();
    for path in live.iter() {
        _ = fs::remove_dir_all(path);
    }
    end();
}

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}
