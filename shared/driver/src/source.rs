//! Reading a program, in whatever form people bring it.

pub(crate) mod encoding;
mod nesting;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use mountain_goat_bridge::{Blob, Context, Error, Module, Result, ensure, parse, print};

pub use nesting::MAX_NESTING;

/// The largest file that is read, in bytes.
pub const MAX_FILE_SIZE: usize = 256 << 20;

/// How MLIR bytecode begins.
const BYTECODE_MAGIC: &[u8] = b"ML\xefR";

/// A program that has been read but not yet parsed.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    contents: Contents,
}

#[derive(Clone, Debug)]
enum Contents {
    /// Without a byte-order mark, and with `\n` between lines.
    Text(String),
    Bytecode(Vec<u8>),
}

impl Source {
    /// Reads a file, or standard input if the path is `-`.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, bytes) = read_bytes(path, MAX_FILE_SIZE)?;
        Self::new(name, bytes)
    }

    /// [`read`](Self::read), for a front end whose users may never have heard of MLIR.
    pub fn read_text(path: &Path) -> Result<Self> {
        let (name, bytes) = read_bytes(path, MAX_FILE_SIZE)?;
        Self::decode(name, bytes, "is not text")
    }

    /// Takes MLIR bytecode, or text in UTF-8 or in an encoding that a byte-order mark names.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::decode(name.into(), bytes.into(), "is neither MLIR text nor bytecode")
    }

    fn decode(name: String, bytes: Vec<u8>, is_not: &str) -> Result<Self> {
        if bytes.starts_with(BYTECODE_MAGIC) {
            return Ok(Self { name, contents: Contents::Bytecode(bytes) });
        }
        let text = encoding::decode(&bytes, is_not)
            .map_err(|cause| Error::new(format!("{name} {cause}")))?;
        ensure!(!text.trim().is_empty(), "{name} is empty");
        Ok(Self { name, contents: Contents::Text(text) })
    }

    /// The name that locations and errors use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, unless it is bytecode.
    pub fn text(&self) -> Option<&str> {
        match &self.contents {
            Contents::Text(text) => Some(text),
            Contents::Bytecode(_) => None,
        }
    }

    /// Parses and verifies it.
    pub fn parse<'c>(&self, context: &'c Context) -> Result<Module<'c>> {
        self.check_nesting()?;
        let module = parse(context, &self.name, self.bytes())?;
        if self.text().is_none() {
            nesting::check(&self.name, &print(&module))
                .map_err(|error| Error::new(error.message))?;
        }
        Ok(module)
    }

    /// Refuses text that would overflow the stack of MLIR's parser.
    pub(crate) fn check_nesting(&self) -> Result {
        self.text().map_or(Ok(()), |text| nesting::check(&self.name, text))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match &self.contents {
            Contents::Text(text) => text.as_bytes(),
            Contents::Bytecode(bytes) => bytes,
        }
    }
}

/// The name and the contents of a file of at most `limit` bytes. `-` is standard input.
pub fn read_bytes(path: &Path, limit: usize) -> Result<(String, Vec<u8>)> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
    let bytes = if is_stdin { read_to_limit(io::stdin(), limit) } else { read_file(path, limit) };
    let bytes = bytes.map_err(|error| Error::new(format!("cannot read {name}: {error}")))?;
    Ok((name, bytes))
}

/// [`read_bytes`], without a copy of an ordinary file. No one may change that while the bytes are in use.
pub fn map_bytes(path: &Path, limit: usize) -> Result<(String, Blob)> {
    if path == Path::new("-") || !path.is_file() {
        return read_bytes(path, limit).map(|(name, bytes)| (name, Blob::new(bytes)));
    }
    let map = |file: File| {
        let length = file.metadata()?.len();
        check_size(length, limit).and_then(|()| Blob::map(&file, 0, length as usize))
    };
    let name = path.display().to_string();
    let bytes = File::open(path).and_then(map);
    let bytes = bytes.map_err(|error| Error::new(format!("cannot read {name}: {error}")))?;
    Ok((name, bytes))
}

pub(crate) fn read_file(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(io::Error::other("it is a folder"));
    }
    check_size(metadata.len(), limit)?;
    read_to_limit(file, limit)
}

/// A pipe or a device has no length to ask for.
fn read_to_limit(stream: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64, limit)?;
    Ok(bytes)
}

fn check_size(size: u64, limit: usize) -> io::Result<()> {
    if size > limit as u64 {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MiB",
            limit >> 20
        )));
    }
    Ok(())
}
