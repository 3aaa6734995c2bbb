//! The Markdown files under `book/src`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::problem::{Outcome, Place, Problems};

/// The folder of the pages, from the root of the repository.
pub const SOURCE: &str = "book/src";

/// A page, as it was written or with its directives filled in.
pub struct Page {
    /// The path from [`SOURCE`].
    pub path: PathBuf,
    /// The Markdown.
    pub text: String,
    /// For each line of `text`, the line of the file that it came from.
    pub origins: Vec<usize>,
}

impl Page {
    /// The place in the file that the byte at `offset` came from.
    pub fn place(&self, offset: usize) -> Place {
        let index = self.text[..offset].matches('\n').count();
        place(&self.path, self.origins.get(index).copied().unwrap_or(1))
    }
}

/// A line of the file at `path` under [`SOURCE`].
pub fn place(path: &Path, line: usize) -> Place {
    let file = Path::new(SOURCE).join(path);
    Place { file, line }
}

/// Reads every page, `SUMMARY.md` included, in order of path.
pub fn read_all(root: &Path, problems: &mut Problems) -> Vec<Page> {
    let mut paths = Vec::new();
    if let Err(error) = find(&root.join(SOURCE), Path::new(""), &mut paths) {
        let message = format!("cannot list the pages: {error}");
        problems.report(place(Path::new("SUMMARY.md"), 1), message);
    }
    paths.sort();

    let mut pages = Vec::new();
    for path in paths {
        match read(root, Path::new(SOURCE).join(&path)) {
            Ok(text) => {
                let origins = (1..=text.lines().count()).collect();
                pages.push(Page { path, text, origins });
            }
            Err(message) => problems.report(place(&path, 1), message),
        }
    }
    pages
}

/// Reads a text file of the repository, with Unix line breaks.
pub fn read(root: &Path, path: impl AsRef<Path>) -> Outcome<String> {
    let path = path.as_ref();
    if path.is_absolute() || path.iter().any(|part| part == "..") {
        return Err(format!("{} is not a path from the repository's root", path.display()));
    }
    match fs::read_to_string(root.join(path)) {
        Ok(text) => Ok(text.replace("\r\n", "\n")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(format!("{} does not exist", path.display()))
        }
        Err(error) => Err(format!("cannot read {}: {error}", path.display())),
    }
}

fn find(source: &Path, folder: &Path, paths: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(source.join(folder))? {
        let entry = entry?;
        let path = folder.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            find(source, &path, paths)?;
        } else if path.extension().is_some_and(|extension| extension == "md") {
            paths.push(path);
        }
    }
    Ok(())
}
