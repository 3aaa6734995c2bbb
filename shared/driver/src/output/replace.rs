//! Replacing several files, or none.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use mountain_goat_runtime::Scratch;

/// A file's new contents, in a folder beside it. The old file goes there too, in case it is needed.
pub struct Replacement {
    path: PathBuf,
    folder: Scratch,
}

impl Replacement {
    pub fn new(
        path: PathBuf,
        is_executable: bool,
        write: impl FnOnce(&File) -> io::Result<()>,
    ) -> io::Result<Self> {
        // A rename would not ask whether the file is protected.
        match File::options().write(true).open(&path) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Err(error),
            _ => {}
        }
        // The error would name a temporary folder.
        let folder = Scratch::new_in(path.parent().unwrap_or(&path)).map_err(|it| it.kind())?;
        let replacement = Self { path, folder };

        let mode = if is_executable { 0o777 } else { 0o666 };
        let new =
            File::options().write(true).create_new(true).mode(mode).open(replacement.new_file())?;
        if let (Ok(old), false) = (fs::metadata(&replacement.path), is_executable) {
            new.set_permissions(old.permissions())?;
        }
        write(&new)?;
        Ok(replacement)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn new_file(&self) -> PathBuf {
        self.folder.path().join("new")
    }

    fn old_file(&self) -> PathBuf {
        self.folder.path().join("old")
    }

    fn commit(&self, may_be_undone: bool) -> io::Result<()> {
        if may_be_undone && self.path.exists() {
            fs::rename(&self.path, self.old_file())?;
        }
        fs::rename(self.new_file(), &self.path)
    }

    /// Takes back as much of [`Self::commit`] as has happened.
    fn undo(&self) {
        if self.old_file().exists() {
            _ = fs::rename(self.old_file(), &self.path);
        } else if !self.new_file().exists() {
            _ = fs::remove_file(&self.path);
        }
    }
}

/// An error has the index of the file that could not be replaced.
pub fn all(replacements: &[Replacement]) -> Result<(), (usize, io::Error)> {
    Scratch::uninterrupted(|| {
        let commit = |(index, it): (usize, &Replacement)| {
            it.commit(index + 1 < replacements.len()).map_err(|error| (index, error))
        };
        let outcome = replacements.iter().enumerate().try_for_each(commit);
        outcome.inspect_err(|_| replacements.iter().for_each(Replacement::undo))
    })
}
