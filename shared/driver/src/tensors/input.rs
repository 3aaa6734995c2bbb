//! From the words of `--input` to an entry's arguments.

use std::fs;
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use mountain_goat_bridge::{Error, Result, bail, ensure};
use mountain_goat_tensor::{DType, Prototype, Size, Tensor, TensorType, npy};

use super::convert::convert;
use super::port::Port;
use super::{literal, named, random_arguments, shape, table};
use crate::flags::CallFlags;
use crate::source::{self, encoding};
use crate::{MAX_FILE_SIZE, TensorFormat, output};

const TEXT_EXTENSIONS: [&str; 3] = ["csv", "tsv", "txt"];

/// The entry's arguments, from `--input` or `--random-inputs`. Those at the indices in `unranked`
/// take a tensor of any rank.
pub fn inputs(flags: &CallFlags, entry: &Prototype, unranked: &[usize]) -> Result<Vec<Tensor>> {
    let (name, ports) = (&entry.name, Port::all(entry, unranked));
    if flags.random_inputs {
        return random_arguments(&entry.arguments, flags.seed.unwrap_or(0), |_| 0..10);
    }
    let words = named::in_order(&flags.input, &entry.names.arguments)?;
    let (count, given) = (ports.len(), words.len());
    let types: Vec<_> = ports.iter().map(Port::to_string).collect();
    ensure!(
        given == count,
        "@{name} takes ({}), so it needs {count} --input, but has {given}{}",
        types.join(", "),
        if given == 0 { "; or use --random-inputs" } else { "" }
    );
    let read = |(index, (word, port)): (usize, (&Path, Port))| {
        let what = describe(index, name, &entry.names.arguments);
        Input { word, port, what: Some(&what), other_format: flags.tensor_format }
            .read()
            .map_err(|error| Error::new(format!("{what} is {port}, but {error}")))
    };
    words.into_iter().zip(ports).enumerate().map(read).collect()
}

/// So many arguments, each with the shape and the element type of its input.
pub fn inputs_as_given(flags: &CallFlags, count: usize, names: &[String]) -> Result<Vec<Tensor>> {
    let words = named::in_order(&flags.input, names)?;
    let (name, given) = (flags.entry_name(), words.len());
    ensure!(given == count, "@{name} needs {count} --input, one for each tensor, but has {given}");
    let port =
        Port { parameter: &TensorType::new(DType::F64, vec![Size::Dynamic]), is_unranked: true };
    let read = |(index, word): (usize, &Path)| {
        Input { word, port, what: None, other_format: flags.tensor_format }
            .read()
            .map_err(|error| Error::new(format!("for {}, {error}", describe(index, name, names))))
    };
    words.into_iter().enumerate().map(read).collect()
}

fn describe(index: usize, entry: &str, names: &[String]) -> String {
    match names.get(index) {
        Some(name) => format!("the input `{name}`"),
        None => format!("argument {index} of @{entry}"),
    }
}

struct Input<'a> {
    word: &'a Path,
    port: Port<'a>,
    /// How a note names the argument if a file is converted for it. Without one, no file is.
    what: Option<&'a str>,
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
            Some((_, read)) => self.fit(read(&bytes)?),
            None if extension == "bin" => self.fit(self.raw(&bytes)?),
            None => self.fit(npy::decode(&bytes)?),
        }
    }

    /// A pipe has no extension, and numpy's files say what they are.
    fn unnamed_format(&self) -> Result<Tensor> {
        let other = self.other_format.map(|it| format!(".{}, ", it.0)).unwrap_or_default();
        let formats =
            format!("an input is numbers such as 1,2,3, or a .npy, {other}.csv or .txt file");
        match read_file(self.word) {
            Ok(bytes) if bytes.starts_with(npy::MAGIC) => self.fit(npy::decode(&bytes)?),
            Ok(_) => bail!("is in no known format; {formats}, so convert it to one of those"),
            Err(error) => bail!("{error}; {formats}"),
        }
    }

    /// A `.bin` file: the elements in row-major order, little-endian, and nothing else.
    fn raw(&self, bytes: &[u8]) -> Result<Tensor> {
        let (length, size) = (bytes.len(), self.port.parameter.dtype.size());
        ensure!(!bytes.starts_with(npy::MAGIC), "is a .npy file; give it that extension");
        ensure!(
            length % size == 0,
            "has {length} bytes, which is no whole number of {size}-byte elements"
        );
        let shape = shape::of_list(self.port.parameter, length / size)?;
        Tensor::from_bytes(self.port.parameter.dtype, &shape, bytes)
            .or_else(|error| bail!("cannot be held: {error}"))
    }

    fn fit(&self, tensor: Tensor) -> Result<Tensor> {
        ensure!(self.port.fits(tensor.shape()), "has the shape {:?}", tensor.shape());
        let (from, to) = (tensor.dtype(), self.port.parameter.dtype);
        let Some(what) = self.what.filter(|_| from != to) else { return Ok(tensor) };
        let (converted, file) = (convert(&tensor, to)?, self.word.display());
        output::note(&format!("converted {file} from {from} to {to} for {what}"));
        Ok(converted)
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
