//! A compiler, as data.

use mountain_goat_bridge::{Context, Registry, Result};
use mountain_goat_runtime::OptLevel;

use crate::{Compilation, Pipeline, Source};

/// All that the driver needs to know of a chapter's compiler.
pub struct Chapter {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) registry: Registry,
    pub(crate) pipeline: Pipeline,
    pub(crate) job: Job,
}

/// What `chNN FILE` does. It also decides which flags the chapter takes.
pub(crate) enum Job {
    PrintLastStage,
    Run(fn(Compilation, OptLevel) -> Result),
}

impl Chapter {
    /// A chapter that prints its last stage. `about` is the first line of its `--help`.
    pub fn new(
        name: &'static str,
        about: &'static str,
        registry: Registry,
        pipeline: Pipeline,
    ) -> Self {
        assert!(!pipeline.is_empty(), "a chapter needs a stage");
        Self { name, about, registry, pipeline, job: Job::PrintLastStage }
    }

    /// Makes the chapter run programs instead, and gives it `-O`. `run` gets a program at its
    /// first stage.
    pub fn running(self, run: fn(Compilation, OptLevel) -> Result) -> Self {
        Self { job: Job::Run(run), ..self }
    }

    /// The name of its binary.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its stages.
    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// A new context that knows the chapter's dialects.
    pub fn context(&self) -> Context {
        self.registry.context()
    }

    /// Parses a program, and takes it to the first stage.
    pub fn start<'c>(&'c self, context: &'c Context, source: &Source) -> Result<Compilation<'c>> {
        Compilation::new(source.parse(context)?, &self.pipeline)
    }
}
