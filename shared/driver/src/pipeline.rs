//! Stages, and a program's way through them.

use mountain_goat_bridge::{Editor, Module, Result, ensure, print, run_passes};
use mountain_goat_explorer::Language;
use mountain_goat_runtime::to_llvm_ir;

// ANCHOR: stage
/// A list of named stages. The command line, the snapshots, the book and the explorer all read it.
pub type Pipeline = Vec<Stage>;

/// A point at which a program can be looked at, and the passes that lead there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stage {
    /// Its name, for `--emit`.
    pub name: &'static str,
    /// What a program is like at this stage.
    pub summary: &'static str,
    /// The passes that lead here from the stage before, as `--pass-pipeline` takes them.
    pub passes: &'static str,
    pub(crate) language: Language,
}
// ANCHOR_END: stage

impl Stage {
    /// A stage that is printed as MLIR.
    pub const fn new(name: &'static str, summary: &'static str, passes: &'static str) -> Self {
        Self { name, summary, passes, language: Language::Mlir }
    }

    /// A stage that is the one before, translated from the LLVM dialect to LLVM IR.
    pub const fn llvm_ir(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, passes: "", language: Language::LlvmIr }
    }
}

/// A program at some stage of a pipeline.
pub struct Compilation<'c> {
    module: Module<'c>,
    /// The stage that the module is at, and those to come.
    stages: &'c [Stage],
}

impl<'c> Compilation<'c> {
    /// Takes a module to the first of some stages.
    pub fn new(module: Module<'c>, stages: &'c [Stage]) -> Result<Self> {
        ensure!(!stages.is_empty(), "a pipeline needs a stage");
        let mut compilation = Self { module, stages };
        compilation.run_stage()?;
        Ok(compilation)
    }

    /// The program.
    pub fn module(&self) -> &Module<'c> {
        &self.module
    }

    /// The program, to change between stages.
    pub fn editor(&mut self) -> Editor<'_> {
        Editor::new(&mut self.module)
    }

    /// The stage that it is at.
    pub fn stage(&self) -> Stage {
        self.stages[0]
    }

    /// The program as text.
    pub fn text(&self) -> Result<String> {
        match self.stage().language {
            Language::LlvmIr => to_llvm_ir(&self.module),
            _ => Ok(print(&self.module)),
        }
    }

    /// Goes on to the next stage, and returns whether there was one.
    pub fn advance(&mut self) -> Result<bool> {
        if self.stages.len() == 1 {
            return Ok(false);
        }
        self.stages = &self.stages[1..];
        self.run_stage()?;
        Ok(true)
    }

    /// Goes on to the stage of that name.
    pub fn advance_to(&mut self, name: &str) -> Result {
        while self.stage().name != name {
            ensure!(self.advance()?, "no stage named `{name}` lies ahead");
        }
        Ok(())
    }

    /// Goes on to the last stage.
    pub fn finish(&mut self) -> Result {
        while self.advance()? {}
        Ok(())
    }

    /// Looks at the program at this stage and at each later one.
    pub fn map_stages<T>(mut self, mut look: impl FnMut(&Self) -> Result<T>) -> Result<Vec<T>> {
        let mut seen = vec![look(&self)?];
        while self.advance()? {
            seen.push(look(&self)?);
        }
        Ok(seen)
    }

    fn run_stage(&mut self) -> Result {
        match self.stage().passes {
            "" => Ok(()),
            passes => run_passes(&mut self.module, passes),
        }
    }
}
