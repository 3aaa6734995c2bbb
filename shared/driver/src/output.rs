//! Writing results, so that a failure leaves existing files as they were.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use mountain_goat_bridge::{Error, Result};
use tempfile::NamedTempFile;

/// Writes to standard output. Unlike `print!`, this does not panic if that fails.
pub fn print(contents: impl AsRef<[u8]>) -> Result {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(contents.as_ref()).and_then(|()| stdout.flush());
    written.map_err(|error| Error::new(format!("cannot write to standard output: {error}")))
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn say(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Tells the user of something that is not an error.
pub fn note(message: &str) {
    say(&format!("note: {message}"));
}

/// Replaces a file in one step, or writes to standard output if the path is `-`.
pub fn write(path: &Path, contents: impl Into<Vec<u8>>) -> Result {
    write_all(&[File::new(path, contents)])
}

/// Replaces several files. None changes until all have been written out beside their places.
pub fn write_all(files: &[File]) -> Result {
    let staged: Vec<_> = files
        .iter()
        .map(|file| file.stage().map_err(|it| file.error(it)))
        .collect::<Result<_>>()?;
    for (file, staged) in files.iter().zip(staged) {
        match staged {
            Some((temporary, path)) => {
                _ = temporary.persist(path).map_err(|it| file.error(it.error))?
            }
            None if is_stdout(&file.path) => print(&file.contents)?,
            None => fs::write(&file.path, &file.contents).map_err(|it| file.error(it))?,
        }
    }
    Ok(())
}

pub(crate) fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// A file to be written.
pub struct File {
    path: PathBuf,
    contents: Vec<u8>,
    executable: bool,
}

impl File {
    /// An ordinary file.
    pub fn new(path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), contents: contents.into(), executable: false }
    }

    /// A file that may be run.
    pub fn executable(path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Self {
        Self { executable: true, ..Self::new(path, contents) }
    }

    /// Writes a temporary file, and returns it with the path that it is to take. A device or a pipe,
    /// such as `/dev/null`, must not be renamed over and gets none.
    fn stage(&self) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
        let existing = fs::metadata(&self.path).ok();
        if existing.as_ref().is_some_and(|it| it.is_dir()) {
            return Err(io::Error::other("it is a folder"));
        }
        if is_stdout(&self.path) || existing.as_ref().is_some_and(|it| !it.is_file()) {
            return Ok(None);
        }
        // A link stays, and what it points to is replaced.
        let path = self.path.canonicalize().or_else(|_| std::path::absolute(&self.path))?;
        let folder = path.parent().unwrap_or(&path);
        // Says that the folder is missing without naming a temporary file.
        fs::metadata(folder)?;

        let mode = Permissions::from_mode(if self.executable { 0o777 } else { 0o666 });
        let mut temporary = tempfile::Builder::new().permissions(mode).tempfile_in(folder)?;
        if let Some(existing) = existing.filter(|_| !self.executable) {
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        temporary.write_all(&self.contents)?;
        Ok(Some((temporary, path)))
    }

    fn error(&self, cause: io::Error) -> Error {
        Error::new(format!("cannot write {}: {cause}", self.path.display()))
    }
}
