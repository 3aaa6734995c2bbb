//! What the driver needs in order to take an ONNX file where it would take MLIR.

mod random;

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use clap::builder::Resettable;
use clap::{Arg, ArgAction, Command};
use mountain_goat_bridge::{Context, Error, Result, Size, bail};
use mountain_goat_driver::tensors::npy;
use mountain_goat_driver::{FrontEnd, Imported, Program, Request, Source, read_bytes};

use crate::import::{Dimensions, Import};
use crate::onnx::{Model, read_tensor};

/// Protobuf can hold no more. A larger model keeps its weights in files of their own.
const MAX_MODEL_SIZE: usize = 2 << 30;

pub const FRONT_END: FrontEnd = FrontEnd { flags, read, tensor_format: Some(("pb", read_tensor)) };

struct Onnx {
    model: Model,
    text: Source,
}

/// A model as `nn` ops.
struct Mlir(Source);

fn flags(command: Command) -> Command {
    let dim = Arg::new("dim")
        .long("dim")
        .value_name("NAME=N")
        .action(ArgAction::Append)
        .value_parser(dimension)
        .help("The size of a symbolic dimension, where no input gives it");
    command
        .arg(dim)
        .mut_arg("file", |it| {
            it.help("An ONNX model, or a .mlir file of nn ops; `-` is standard input")
        })
        .mut_arg("entry", |it| it.help("The name of the model's exports [default: main]"))
        // Inputs decide shapes, so they matter even when nothing runs.
        .mut_arg("input", |it| {
            it.conflicts_with(Resettable::Reset)
                .help("Once for each input: a .npy, .pb or raw .bin file, or numbers such as 1,2,3")
        })
}

fn dimension(word: &str) -> Result<(String, usize)> {
    match word.rsplit_once('=').map(|(name, size)| (name, size.parse())) {
        Some((name, Ok(size))) => Ok((name.to_owned(), size)),
        _ => bail!("write a name and a size, as in batch=4"),
    }
}

fn read(request: &Request) -> Result<Box<dyn Program>> {
    let path = request.file();
    if path.extension().is_some_and(|it| it == "mlir" || it == "mlirbc") {
        return Ok(Box::new(Mlir(Source::read(path)?)));
    }
    let (name, bytes) = read_bytes(path, MAX_MODEL_SIZE)?;
    let model = Model::decode(bytes, folder_of(path))
        .map_err(|error| Error::new(format!("{name}: {error}")))?;
    Ok(Box::new(Onnx { text: Source::new(name, model.to_string())?, model }))
}

pub fn folder_of(path: &Path) -> Option<&Path> {
    let folder = path.parent().filter(|_| path != Path::new("-"))?;
    Some(if folder == Path::new("") { Path::new(".") } else { folder })
}

impl Program for Onnx {
    fn source(&self) -> &Source {
        &self.text
    }

    fn import<'c>(&self, context: &'c Context, request: &Request) -> Result<Imported<'c>> {
        let dimensions: Dimensions =
            request.matches().get_many("dim").into_iter().flatten().cloned().collect();
        let import = Import {
            file: self.text.name(),
            model: &self.model,
            dimensions: &dimensions,
            inputs: None,
        };
        import.check_operators()?;
        let words: Vec<&OsString> =
            request.matches().get_many("input").into_iter().flatten().collect();
        let any_sizes =
            |index: usize| Some(vec![Size::Dynamic; rank(Path::new(words.get(index)?))]);
        let given = request.given_inputs(import.parameters(any_sizes)?)?;
        let module = Import { inputs: given.as_deref(), ..import }.module(context)?;
        Ok(Imported { inputs: given.or(random::inputs(&module, request)?), module })
    }
}

impl Program for Mlir {
    fn source(&self) -> &Source {
        &self.0
    }

    fn import<'c>(&self, context: &'c Context, request: &Request) -> Result<Imported<'c>> {
        let module = self.0.import(context, request)?.module;
        Ok(Imported { inputs: random::inputs(&module, request)?, module })
    }
}

/// The rank of what an `--input` gives. Whatever is wrong with that shows when the driver reads it.
fn rank(word: &Path) -> usize {
    // A pipe could not be read again.
    if let Some(Ok(bytes)) = word.is_file().then(|| fs::read(word)) {
        let read =
            if word.extension().is_some_and(|it| it == "pb") { read_tensor } else { npy::read };
        return read(&bytes).map_or(1, |it| it.shape().len());
    }
    let text = word.to_string_lossy();
    match text.chars().take_while(|it| "[ ".contains(*it)).filter(|&it| it == '[').count() {
        0 => text.trim().contains([',', ' ']).into(),
        brackets => brackets,
    }
}
