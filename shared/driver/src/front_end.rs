//! Programs that do not begin as MLIR.

use std::path::Path;

use clap::{ArgMatches, Command};
use mountain_goat_bridge::{Context, Module, Result};
use mountain_goat_runtime::{Prototype, Target, Tensor, TensorType, signals};
use mountain_goat_tensor::{Function, Names};

use crate::flags::Flags;
use crate::{Source, tensors};

/// How a chapter reads its programs.
#[derive(Clone, Copy)]
pub struct FrontEnd {
    /// Adds its own flags to the command line.
    pub flags: fn(Command) -> Command,
    /// Reads the program that the command line names.
    pub read: fn(&Request) -> Result<Box<dyn Program>>,
    /// A further kind of file for `--input`.
    pub tensor_format: Option<TensorFormat>,
}

/// An extension, and what reads a file that has it. An error completes a sentence about the file.
pub type TensorFormat = (&'static str, fn(&[u8]) -> Result<Tensor>);

/// A program that has been read.
pub trait Program {
    /// The text that its locations point into.
    fn source(&self) -> &Source;

    /// What `--emit` prints for a [stage of the front end's own](crate::Stage::source).
    fn own_stage(&self) -> Result<String> {
        Ok(self.source().text().unwrap_or_default().to_owned())
    }

    /// Makes MLIR of it.
    fn import<'c>(&self, context: &'c Context, request: &Request) -> Result<Imported<'c>>;

    /// Whether its large constants come from a binary file, and are better not printed.
    fn has_weights_apart(&self) -> bool {
        false
    }

    /// What it calls the arguments and results of an entry. This is asked after it has been imported.
    fn names(&self, _entry: &str) -> Names {
        Names::default()
    }

    /// The entry's arguments that are [donated](crate::donate), beside those that `--donate` names.
    fn donated(&self) -> Vec<String> {
        Vec::new()
    }

    /// Takes the place of the driver's run, which is one call, unless it gives `None`. `compile` takes
    /// the program the rest of its way.
    fn run(&self, _compile: &mut dyn FnMut() -> Result<Function>) -> Option<Result> {
        None
    }

    /// What to print after a run, if not the results as they are.
    fn present(&self, _inputs: &[Tensor], _results: &[Tensor]) -> Option<String> {
        None
    }
}

/// A program as MLIR.
pub struct Imported<'c> {
    /// The program.
    pub module: Module<'c>,
    /// The entry's inputs, if importing has read them already.
    pub inputs: Option<Vec<Tensor>>,
}

/// The command line, as a front end sees it.
pub struct Request<'a> {
    pub(crate) flags: &'a Flags,
    pub(crate) names: Names,
}

impl FrontEnd {
    /// MLIR text or bytecode.
    pub const MLIR: Self = Self {
        flags: |command| command,
        read: |request| Ok(Box::new(Source::read(request.file())?)),
        tensor_format: None,
    };
}

impl Program for Source {
    fn source(&self) -> &Source {
        self
    }

    fn import<'c>(&self, context: &'c Context, _: &Request) -> Result<Imported<'c>> {
        let name = self.name();
        let excuse = format!(
            "{name}: error: MLIR's reader crashed; the file is damaged or nests too deeply"
        );
        Ok(Imported {
            module: signals::explain_crash(&excuse, || self.parse(context))?,
            inputs: None,
        })
    }
}

impl Request<'_> {
    /// The same, where `--input NAME=X` knows the names of the arguments.
    pub fn with_names(&self, names: Names) -> Self {
        Self { flags: self.flags, names }
    }

    /// The program's file. It is `-`, for standard input, unless one is named.
    pub fn file(&self) -> &Path {
        self.flags.file.as_deref().unwrap_or(Path::new("-"))
    }

    /// Everything that clap has parsed, the front end's own flags too.
    pub fn matches(&self) -> &ArgMatches {
        &self.flags.matches
    }

    /// The name that `--entry` gives, or `main`.
    pub fn entry_name(&self) -> &str {
        self.flags.call.entry_name()
    }

    /// The word after `--emit`, unless the program is to run.
    pub fn emit(&self) -> Option<&str> {
        self.flags.emit.as_deref()
    }

    /// What the program is to be compiled for.
    pub fn target(&self) -> &Target {
        &self.flags.target
    }

    /// Whether there is a `-g`.
    pub fn wants_debug_info(&self) -> bool {
        self.flags.target.debug_info
    }

    /// What `--input` gives for so many arguments of any type, unless there is no such flag. A file
    /// that states an element type keeps it, and other numbers are `f64`.
    pub fn arguments_as_given(&self, count: usize) -> Result<Option<Vec<Tensor>>> {
        let call = &self.flags.call;
        (!call.input.is_empty())
            .then(|| tensors::inputs_as_given(call, count, &self.names.arguments))
            .transpose()
    }

    /// What `--input` gives for some arguments, unless there is no such flag. Those at the indices
    /// in `unranked` take whatever shape their input has, and must be listed with one `?`.
    pub fn given_arguments(
        &self,
        arguments: Vec<TensorType>,
        unranked: Vec<usize>,
    ) -> Result<Option<Vec<Tensor>>> {
        let call = &self.flags.call;
        let entry =
            Prototype::new(call.entry_name(), arguments, Vec::new()).named(self.names.clone());
        (!call.input.is_empty()).then(|| tensors::inputs(call, &entry, &unranked)).transpose()
    }
}
