//! The files of a checkpoint's folder.

use std::fmt::Display;
use std::path::Path;

use mountain_goat_bridge::{Blob, Error, Place, Result, ensure};
use mountain_goat_driver::{Source, map_bytes, output};
use serde_json::Value;

/// Maps a file into memory. Only the pages that are read take any.
pub fn map(path: &Path) -> Result<Blob> {
    output::protect(path);
    let (_, blob) = map_bytes(path, usize::MAX)?;
    check_is_fetched(path, &blob)?;
    Ok(blob)
}

pub fn text(path: &Path) -> Result<String> {
    output::protect(path);
    let source = Source::read_text(path)?;
    let text = source.text().ok_or_else(|| about(path, "it is no text"))?;
    check_is_fetched(path, text.as_bytes())?;
    Ok(text.to_owned())
}

pub fn json(path: &Path) -> Result<Value> {
    serde_json::from_str(&text(path)?).map_err(|cause| {
        let (file, line, column) =
            (path.display().to_string(), cause.line(), cause.column().max(1));
        let mut error = Error::new(format!("this is no JSON: {cause}"));
        error.place = Some(Place { file, line, column });
        error
    })
}

/// A file that a checkpoint need not have. Its absence is `null`, and so is anything looked up in that.
pub fn optional_json(path: &Path) -> Result<Value> {
    if path.exists() { json(path) } else { Ok(Value::Null) }
}

/// An error about a whole file.
pub fn about(path: &Path, cause: impl Display) -> Error {
    Error::in_file(path.display(), cause)
}

/// A clone without Git LFS has a few lines of text in the place of each large file.
fn check_is_fetched(path: &Path, bytes: &[u8]) -> Result {
    ensure!(
        !bytes.starts_with(b"version https://git-lfs"),
        "{} is a Git LFS pointer, and not the file itself; run `git lfs pull` in its folder",
        path.display()
    );
    Ok(())
}
