//! Writing results, so that a failure leaves an existing file as it was.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use mountain_goat_bridge::{Error, Result};

/// Writes to standard output. Unlike `print!`, this does not panic if that fails.
pub fn print(contents: impl AsRef<[u8]>) -> Result {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(contents.as_ref()).and_then(|()| stdout.flush());
    written.map_err(|error| Error::new(format!("cannot write to standard output: {error}")))
}

/// Replaces a file in one step, or writes to standard output if the path is `-`.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result {
    if is_stdout(path) {
        return print(contents);
    }
    replace(path, contents.as_ref())
        .map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
}

pub(crate) fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe, such as /dev/null, must not be renamed over.
    if existing.as_ref().is_some_and(|it| !it.is_file()) {
        return fs::write(path, contents);
    }
    // A link stays, and what it points to is replaced.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // Says that the folder is missing without naming a temporary file.
    fs::metadata(folder)?;

    let mut file =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(contents)?;
    file.persist(&path)?;
    Ok(())
}
