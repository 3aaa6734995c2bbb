//! From the words of `--input` to an entry's arguments.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use mountain_goat_bridge::{Error, Result, bail, ensure};
use mountain_goat_runtime::Tensor;

use super::convert::Stored;
use super::interface::{Interface, Port};
use super::{literal, npy, random_inputs, shape, table};
use crate::flags::CallFlags;
use crate::source::{self, encoding};
use crate::{MAX_FILE_SIZE, TensorFormat, output};

const TEXT_EXTENSIONS: [&str; 3] = ["csv", "tsv", "txt"];

/// The entry's arguments, from `--input` or `--random-inputs`.
pub fn inputs(flags: &CallFlags, interface: &Interface) -> Result<Vec<Tensor>> {
    let (name, parameters) = (&interface.entry.name, &interface.entry.signature.arguments);
    if flags.random_inputs {
        return random_inputs(parameters, flags.seed.unwrap_or(0), |_| 0..10);
    }
    let (count, given) = (parameters.len(), flags.input.len());
    let types: Vec<_> = interface.arguments().map(|port| port.to_string()).collect();
    ensure!(
        given == count,
        "@{name} takes ({}), so it needs {count} --input, but has {given}{}",
        types.join(", "),
        if given == 0 { "; or use --random-inputs" } else { "" }
    );
    let read = |(index, (word, port)): (usize, (&OsString, Port))| {
        let what = format!("argument {index} of @{name}");
        Input { word: Path::new(word), port, what: &what, other_format: flags.tensor_format }
            .read()
            .map_err(|error| Error::new(format!("{what} is {port}, but {error}")))
    };
    flags.input.iter().zip(interface.arguments()).enumerate().map(read).collect()
}

struct Input<'a> {
    word: &'a Path,
    port: Port<'a>,
    /// How a note names the argument.
    what: &'a str,
    other_format: Option<TensorFormat>,
}

impl Input<'_> {
    /// An error completes a sentence that ends in "but".
    fn read(&self) -> Result<Tensor> {
        let text = self.word.to_string_lossy();
        let extension = self.word.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (name, outcome) = match &*extension {
            known if TEXT_EXTENSIONS.contains(&known) => (&*text, self.text_file()),
            known if self.binary_extensions().any(|it| it == known) => {
                (&*text, self.binary_file(known))
            }
            _ if literal::looks_like(&text) => ("the input", literal::parse(&text, self.port)),
            _ => (&*text, self.unnamed_format()),
        };
        outcome.map_err(|error| Error::new(format!("{name} {error}")))
    }

    fn binary_extensions(&self) -> impl Iterator<Item = &str> {
        ["npy", "npz", "bin"].into_iter().chain(self.other_format.map(|it| it.0))
    }

    fn text_file(&self) -> Result<Tensor> {
        let bytes = source::read_file(self.word, MAX_FILE_SIZE).map_err(unreadable)?;
        let text = encoding::decode(&bytes, "is not text").map_err(Error::new)?;
        // As a run prints its results.
        if text.trim_start().starts_with('[') {
            return literal::parse(&text, self.port);
        }
        let table = table::parse(&text, self.port)?;
        if let Some(line) = table.last_heading {
            let lines = if line == 1 { "line 1".to_owned() } else { format!("lines 1 to {line}") };
            output::note(&format!("took {lines} of {} for headings", self.word.display()));
        }
        Ok(table.tensor)
    }

    fn binary_file(&self, extension: &str) -> Result<Tensor> {
        let bytes = read_file(self.word)?;
        match self.other_format.filter(|it| it.0 == extension) {
            Some((_, read)) => self.fit(&Stored::of(read(&bytes)?.view())),
            None if extension == "bin" => self.fit(&self.raw(&bytes)?),
            None => self.fit(&npy::parse(&bytes)?),
        }
    }

    /// A pipe has no extension, and numpy's files say what they are.
    fn unnamed_format(&self) -> Result<Tensor> {
        let other = self.other_format.map(|it| format!(".{}, ", it.0)).unwrap_or_default();
        let formats =
            format!("an input is numbers such as 1,2,3, or a .npy, {other}.csv or .txt file");
        match read_file(self.word) {
            Ok(bytes) if bytes.starts_with(npy::MAGIC) => self.fit(&npy::parse(&bytes)?),
            Ok(_) => bail!("is in no known format; {formats}, so convert it to one of those"),
            Err(error) => bail!("{error}; {formats}"),
        }
    }

    /// A `.bin` file: the elements in row-major order, little-endian, and nothing else.
    fn raw<'b>(&self, bytes: &'b [u8]) -> Result<Stored<'b>> {
        let (length, size) = (bytes.len(), self.port.parameter.element.size());
        ensure!(!bytes.starts_with(npy::MAGIC), "is a .npy file; give it that extension");
        ensure!(
            length % size == 0,
            "has {length} bytes, which is no whole number of {size}-byte elements"
        );
        Ok(Stored::raw(self.port, shape::of_list(self.port.parameter, length / size)?, bytes))
    }

    fn fit(&self, stored: &Stored) -> Result<Tensor> {
        ensure!(self.port.fits(&stored.shape), "has the shape {:?}", stored.shape);
        let tensor = match self.port.is_i8 {
            true => stored.convert_to_i8()?,
            false => stored.convert(self.port.parameter.element)?,
        };
        let (from, to) = (stored.type_name(), self.port.element_name());
        if from != to {
            let (file, what) = (self.word.display(), self.what);
            output::note(&format!("converted {file} from {from} to {to} for {what}"));
        }
        Ok(tensor)
    }
}

/// A pipe is read too, but not a device, which may never end.
fn read_file(path: &Path) -> Result<Vec<u8>> {
    let is_device = fs::metadata(path).map_err(unreadable)?.file_type().is_char_device();
    ensure!(!is_device, "cannot be read: it is a device");
    fs::read(path).map_err(unreadable)
}

fn unreadable(cause: io::Error) -> Error {
    Error::new(format!("cannot be read: {cause}"))
}
