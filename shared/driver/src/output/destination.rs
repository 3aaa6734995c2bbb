//! What an output's path leads to.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub enum Destination {
    /// A file that is made or replaced. The path has no links, so a link to it stays one.
    File(PathBuf),
    /// What is written to as it is, and never renamed over or emptied.
    Stream(Stream),
}

pub enum Stream {
    Stdout,
    Stderr,
    /// A device, a pipe, or another file that the shell has opened, such as `/dev/fd/3`.
    Other(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::Stream(Stream::Stdout));
        }
        if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(io::Error::other("it is a folder"));
        }
        let open_files = Path::new("/dev/fd").canonicalize().ok();
        let mut path = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let folder = path.parent().unwrap_or(&path).canonicalize()?;
            let name = path.file_name().unwrap_or_default().to_owned();
            path = folder.join(&name);
            if Some(&folder) == open_files.as_ref() {
                return Ok(Self::Stream(match name.to_str() {
                    Some("1") => Stream::Stdout,
                    Some("2") => Stream::Stderr,
                    _ => Stream::Other(path),
                }));
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder.join(target),
                Err(_) if path.exists() && !path.is_file() => {
                    return Ok(Self::Stream(Stream::Other(path)));
                }
                Err(_) => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("its links form a loop"))
    }
}

impl Stream {
    pub fn open(self) -> io::Result<Box<dyn Write>> {
        Ok(match self {
            Self::Stdout => Box::new(io::stdout()),
            Self::Stderr => Box::new(io::stderr()),
            Self::Other(path) => Box::new(File::options().append(true).open(path)?),
        })
    }
}

pub fn is_stdout(path: &Path) -> bool {
    matches!(Destination::of(path), Ok(Destination::Stream(Stream::Stdout)))
}
