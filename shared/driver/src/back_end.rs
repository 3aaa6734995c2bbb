//! Programs that do not run on the CPU alone.

use clap::Command;
use mountain_goat_bridge::{Module, Result, Stage};
use mountain_goat_runtime::{Prototype, Target, Tensor, TensorView};
use mountain_goat_tensor::Function;

use crate::{Compilation, Request};

/// How a [calling](crate::Chapter::calling) chapter compiles for some other machine, and runs there.
/// It then makes no libraries or executables.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct BackEnd {
    pub(crate) flags: fn(Command) -> Command,
    pub(crate) formats: &'static [(&'static str, &'static str)],
    pub(crate) choose: fn(&Request) -> Result<Box<dyn Machine>>,
}

impl BackEnd {
    /// `flags` adds to the command line, and `choose` reads that. Each of the `formats` is a further
    /// word for `--emit`, with its help.
    pub const fn new(
        flags: fn(Command) -> Command,
        formats: &'static [(&'static str, &'static str)],
        choose: fn(&Request) -> Result<Box<dyn Machine>>,
    ) -> Self {
        Self { flags, formats, choose }
    }
}

/// The machine that a command line has asked for.
pub trait Machine {
    /// What takes the place of one of the chapter's stages, under the same name.
    fn adapt(&self, stage: Stage) -> Stage;

    /// Takes a program as far as it must go for the format that `--emit` names, and writes that.
    fn export(&self, program: &mut Compilation) -> Result<Vec<u8>>;

    /// Makes a program at its last stage ready to be called.
    fn load(&self, module: &Module, entry: &Prototype, target: &Target) -> Result<Box<dyn Loaded>>;
}

/// An entry that is ready to be called.
pub trait Loaded {
    /// Calls it.
    fn call(&self, arguments: &[TensorView]) -> Result<Vec<Tensor>>;

    /// Lines for `--bench`, about all calls but the first.
    fn report(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Loaded for Function {
    fn call(&self, arguments: &[TensorView]) -> Result<Vec<Tensor>> {
        self.call(arguments)
    }
}
