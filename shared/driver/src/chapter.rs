//! A compiler, as data.

use mountain_goat_bridge::{Context, Module, Registry, Result, StageKind, bail};
use mountain_goat_runtime::process::Support;
use mountain_goat_runtime::{Callable, Entry, Function, OptLevel, Prototype, Target};

use crate::{BackEnd, Compilation, FrontEnd, Machine, Pipeline, Request, Source};

/// All that the driver needs to know of a chapter's compiler.
pub struct Chapter {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) registry: Registry,
    pub(crate) pipeline: Pipeline,
    /// The pipeline for `-O2` and below, if that is another.
    pub(crate) plain: Option<Pipeline>,
    pub(crate) job: Job,
    pub(crate) front_end: FrontEnd,
    pub(crate) back_end: Option<BackEnd>,
    pub(crate) export: Option<Export>,
    /// Whether it has `--donate`.
    pub(crate) takes_donations: bool,
    /// The exit status for bad input.
    pub(crate) failure: u8,
}

/// A format that `--emit` can write a program in.
#[derive(Clone, Copy)]
pub(crate) struct Export {
    pub name: &'static str,
    pub about: &'static str,
    pub write: fn(&Module) -> Result<String>,
    /// The stage that it writes, if not the first.
    pub stage: Option<&'static str>,
}

/// What `chNN FILE` does. It also decides which flags the chapter takes.
pub(crate) enum Job {
    PrintLastStage,
    Run(fn(Compilation, OptLevel) -> Result),
    RunMain,
    StandAlone(Support),
    Call(Box<ChooseEntry>),
}

pub(crate) type ChooseEntry = dyn Fn(&mut Compilation, &str) -> Result<Prototype> + Send + Sync;

impl Chapter {
    /// A chapter that prints its last stage. `about` is the first line of its `--help`.
    pub fn new(
        name: &'static str,
        about: &'static str,
        registry: Registry,
        pipeline: Pipeline,
    ) -> Self {
        assert!(!pipeline.is_empty(), "a chapter needs a stage");
        Self {
            name,
            about,
            registry,
            pipeline,
            plain: None,
            job: Job::PrintLastStage,
            front_end: FrontEnd::MLIR,
            back_end: None,
            export: None,
            takes_donations: false,
            failure: 1,
        }
    }

    /// Another compiler, which reads and calls programs as this one does.
    pub fn remade(
        self,
        name: &'static str,
        about: &'static str,
        registry: Registry,
        pipeline: Pipeline,
    ) -> Self {
        Self {
            front_end: self.front_end,
            job: self.job,
            ..Self::new(name, about, registry, pipeline)
        }
    }

    /// Gives the chapter another pipeline for `-O2` and below.
    pub fn below_o3(self, pipeline: Pipeline) -> Self {
        Self { plain: Some(pipeline), ..self }
    }

    /// Makes the chapter read something other than MLIR.
    pub fn reading(self, front_end: FrontEnd) -> Self {
        Self { front_end, ..self }
    }

    /// Makes the chapter run programs instead, and gives it `-O` and `-g`. `run` gets a program at
    /// its first stage.
    pub fn running(self, run: fn(Compilation, OptLevel) -> Result) -> Self {
        Self { job: Job::Run(run), ..self }
    }

    /// Makes the chapter run a program's `@main` and print what it returns, and gives it `-O`, `-g`
    /// and `--emit exe`. The last stage must be in the LLVM dialect, with a `@main` that takes
    /// nothing and returns nothing or an `i32`.
    pub fn running_main(self) -> Self {
        Self { job: Job::RunMain, ..self }
    }

    /// Makes the chapter call an entry on inputs, or compile it ahead of time, and gives it the flags
    /// for that. `choose_entry` gets a program at its first stage, and the entry's name.
    pub fn calling<E: Callable + 'static>(
        self,
        choose_entry: fn(&mut Compilation, &str) -> Result<E>,
    ) -> Self {
        let choose = move |program: &mut Compilation, name: &str| {
            Ok(choose_entry(program, name)?.prototype())
        };
        Self { job: Job::Call(Box::new(choose)), ..self }
    }

    /// Has a [calling](Self::calling) chapter run its entries on another machine.
    pub fn targeting(self, back_end: BackEnd) -> Self {
        Self { back_end: Some(back_end), ..self }
    }

    /// Gives a [calling](Self::calling) chapter the flag `--donate`.
    pub fn taking_donations(self) -> Self {
        Self { takes_donations: true, ..self }
    }

    /// Makes the chapter run programs that have a `main` of their own, or build executables of them.
    /// The words after the file are the program's.
    pub fn standing_alone(self, support: Support) -> Self {
        Self { job: Job::StandAlone(support), ..self }
    }

    /// Lets `--emit` write a program's first stage in another format.
    pub fn exporting(
        self,
        name: &'static str,
        about: &'static str,
        write: fn(&Module) -> Result<String>,
    ) -> Self {
        Self { export: Some(Export { name, about, write, stage: None }), ..self }
    }

    /// Has [that format](Self::exporting) written at a later stage.
    pub fn exporting_from(self, stage: &'static str) -> Self {
        Self { export: self.export.map(|it| Export { stage: Some(stage), ..it }), ..self }
    }

    /// Sets the exit status for bad input, which is otherwise 1.
    pub fn failing_with(self, status: u8) -> Self {
        Self { failure: status, ..self }
    }

    /// The name of its binary.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its stages.
    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// Its stages at some level.
    pub fn pipeline_at(&self, level: OptLevel) -> &Pipeline {
        self.plain.as_ref().filter(|_| level < OptLevel::O3).unwrap_or(&self.pipeline)
    }

    /// Whether it has a [schedule stage](crate::Stage::schedule).
    pub(crate) fn optimizes(&self) -> bool {
        self.pipeline.iter().any(|stage| stage.kind() == StageKind::Schedule)
    }

    /// Whether it has a [quiet](crate::Stage::quiet) stage, or a schedule that may make remarks.
    pub(crate) fn holds_remarks(&self) -> bool {
        self.optimizes() || self.pipeline.iter().any(|stage| stage.is_quiet())
    }

    /// A new context that knows the chapter's dialects.
    pub fn context(&self) -> Context {
        self.registry.context()
    }

    /// Compiles one function of a program to memory. The chapter must be a [calling](Self::calling) one.
    pub fn compile(&self, source: &Source, entry: &str, target: &Target) -> Result<Function> {
        let context = self.context();
        self.compile_module(source.parse(&context)?, entry, target)
    }

    /// [`compile`](Self::compile), for a module that was made in one of the chapter's contexts.
    pub fn compile_module(&self, module: Module, entry: &str, target: &Target) -> Result<Function> {
        let (mut program, entry) = self.start_call(module, entry, target)?;
        program.finish()?;
        Function::jit(program.module(), &entry, target)
    }

    /// Takes such a module to the first stage on its way to a target, and chooses its entry.
    pub fn start_call<'c>(
        &'c self,
        module: Module<'c>,
        entry: &str,
        target: &Target,
    ) -> Result<(Compilation<'c>, Prototype)> {
        let mut program = Compilation::new(module, self.pipeline_at(target.level))?;
        program.set_target(target.clone());
        let entry = self.choose_entry(&mut program, entry)?;
        Ok((program, entry))
    }

    /// [`start_call`](Self::start_call), for a function whose types an [`Entry`] has.
    pub fn start_module<'c>(
        &'c self,
        module: Module<'c>,
        entry: &str,
        target: &Target,
    ) -> Result<(Compilation<'c>, Entry)> {
        let (program, entry) = self.start_call(module, entry, target)?;
        Ok((program, Entry::try_from(&entry)?))
    }

    /// [`start`](Self::start), with one function chosen as the entry.
    pub fn start_entry<'c>(
        &'c self,
        context: &'c Context,
        source: &Source,
        entry: &str,
    ) -> Result<(Compilation<'c>, Entry)> {
        let mut program = self.start(context, source)?;
        let entry = self.choose_entry(&mut program, entry)?;
        Ok((program, Entry::try_from(&entry)?))
    }

    /// Its stages for a command line, and the machine that this asks for if the chapter has a back end.
    pub(crate) fn route(&self, request: &Request) -> Result<(Pipeline, Option<Box<dyn Machine>>)> {
        let machine = self.back_end.map(|back_end| (back_end.choose)(request)).transpose()?;
        let adapted = |&stage| machine.as_ref().map_or(stage, |machine| machine.adapt(stage));
        Ok((self.pipeline_at(request.target().level).iter().map(adapted).collect(), machine))
    }

    /// Makes a function of a program at its first stage the entry. The chapter must be a
    /// [calling](Self::calling) one.
    pub fn choose_entry(&self, program: &mut Compilation, name: &str) -> Result<Prototype> {
        match &self.job {
            Job::Call(choose_entry) => choose_entry(program, name),
            _ => bail!("{} cannot call a function", self.name),
        }
    }

    /// Parses a program, and takes it to the first stage.
    pub fn start<'c>(&'c self, context: &'c Context, source: &Source) -> Result<Compilation<'c>> {
        Compilation::new(source.parse(context)?, &self.pipeline)
    }
}
