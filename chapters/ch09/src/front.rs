//! What the driver needs in order to take an ONNX file where it would take MLIR.

mod random;

use std::path::Path;

use clap::builder::Resettable;
use clap::{Arg, ArgAction, Command};
use mountain_goat_bridge::{Context, Error, Result, Size, bail};
use mountain_goat_driver::{FrontEnd, Imported, Program, Request, Source, map_bytes};
use mountain_goat_tensor::Names;

use crate::import::{Dimensions, Import};
use crate::onnx::{Model, Port, read_tensor};

/// Protobuf can hold no more. A larger model keeps its weights in files of their own.
pub const MAX_MODEL_SIZE: usize = 2 << 30;

/// Reads an ONNX model, or a file of `nn` ops.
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
    let dynamic = Arg::new("dynamic")
        .long("dynamic")
        .action(ArgAction::SetTrue)
        .help("Compile for any size of the symbolic dimensions that --dim does not fix");
    command
        .args([dim, dynamic])
        .mut_arg("file", |it| {
            it.help("An ONNX model, or a .mlir file of nn ops; `-` is standard input")
        })
        .mut_arg("entry", |it| it.help("The name of the model's exports [default: main]"))
        // Inputs decide shapes, so they matter even when nothing runs.
        .mut_arg("input", |it| {
            it.conflicts_with(Resettable::Reset).help(
                "Once for each input, as X or NAME=X: a .npy, .pb or raw .bin file, or numbers",
            )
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
    let (name, bytes) = map_bytes(path, MAX_MODEL_SIZE)?;
    let model =
        Model::decode_blob(bytes, folder_of(path)).map_err(|error| Error::in_file(&name, error))?;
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

    fn has_weights_apart(&self) -> bool {
        true
    }

    fn names(&self, _: &str) -> Names {
        let names = |ports: &[Port]| ports.iter().map(|port| port.name.clone()).collect();
        Names::new(names(&self.model.inputs), names(&self.model.outputs))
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
        let inputs = &self.model.inputs;
        let unranked = (0..inputs.len()).filter(|&it| inputs[it].dimensions.is_none()).collect();
        let parameters = import.parameters(|_| Some(vec![Size::Dynamic]))?;
        let given = request
            .with_names(self.names(request.entry_name()))
            .given_arguments(parameters, unranked)?;
        let import = Import { inputs: given.as_deref(), ..import };
        let module = match request.matches().get_flag("dynamic") {
            true => import.dynamic_module(context)?,
            false => import.module(context)?,
        };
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
