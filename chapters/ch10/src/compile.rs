//! From a trace to code that can be called.

use std::path::Path;

use mountain_goat_bridge::{Context, Error, Module, Result, ensure};
use mountain_goat_driver::Compilation;
use mountain_goat_driver::output::{self, File};
use mountain_goat_runtime::{Entry, Function, Target, aot};

use crate::tensor::{State, at_caller};
use crate::{Spec, Tensor, TensorFunction, Trace, chapter, tosa, trace};

/// The name of a traced function in TOSA, and in a library's symbols.
const ENTRY: &str = "main";

/// Traces a function, builds a shared library of it, and loads that.
#[track_caller]
pub fn compile<const N: usize>(
    function: impl TensorFunction<N>,
    arguments: [impl Into<Spec>; N],
) -> Result<Compiled> {
    trace(function, arguments)?.compile()
}

/// Traces a function, and compiles it to memory. That needs no linker.
#[track_caller]
pub fn jit<const N: usize>(
    function: impl TensorFunction<N>,
    arguments: [impl Into<Spec>; N],
) -> Result<Compiled> {
    trace(function, arguments)?.jit()
}

impl Trace {
    /// Chooses what to compile for. The default is `-O3`, on one thread of the host. `-O2` and
    /// below take the plain pipeline.
    pub fn with_target(self, target: impl Into<Target>) -> Self {
        Self { target: target.into(), ..self }
    }

    /// The function as TOSA, under the name `main`.
    pub fn module<'c>(&self, context: &'c Context) -> Module<'c> {
        tosa::emit(context, self, ENTRY)
    }

    /// The text of a stage, as `--emit` prints it.
    pub fn emit(&self, stage: &str) -> Result<String> {
        self.lower(ENTRY, |mut program, _| program.advance_to(stage).and_then(|()| program.text()))
    }

    /// Compiles it to memory.
    pub fn jit(&self) -> Result<Compiled> {
        let chapter = chapter();
        chapter.compile_module(self.module(&chapter.context()), ENTRY, &self.target).map(Compiled)
    }

    /// Builds a shared library in a temporary folder, and loads it.
    pub fn compile(&self) -> Result<Compiled> {
        let folder = tempfile::tempdir()
            .map_err(|it| Error::new(format!("cannot make a temporary folder: {it}")))?;
        let path = folder.path().join("traced.so");
        self.save(&path, ENTRY)?;
        Compiled::load(path, ENTRY)
    }

    // ANCHOR: save
    /// Writes a shared library that exports it under some name, and a C header beside that.
    pub fn save(&self, path: impl AsRef<Path>, name: &str) -> Result {
        let (library, header) = (path.as_ref(), path.as_ref().with_extension("h"));
        ensure!(library != header, "the path must name the library; its header goes beside it");
        self.lower(name, |mut program, entry| {
            program.finish()?;
            let code = aot::shared_library(program.module(), &entry, &self.target)?;
            output::write_all(&[
                File::executable(library, code),
                File::header(header, aot::header(&entry)?),
            ])
        })
    }
    // ANCHOR_END: save

    fn lower<T>(
        &self,
        name: &str,
        then: impl FnOnce(Compilation, Entry) -> Result<T>,
    ) -> Result<T> {
        let chapter = chapter();
        let context = chapter.context();
        let (program, entry) =
            chapter.start_module(tosa::emit(&context, self, name), name, &self.target)?;
        then(program, entry)
    }
}

/// A function in machine code. It can be called from several threads at once.
pub struct Compiled(Function);

impl Compiled {
    /// Loads what [`Trace::save`] has written. That runs the library's code, so trust it.
    pub fn load(library: impl AsRef<Path>, name: &str) -> Result<Self> {
        Function::load(library, name).map(Self)
    }

    /// Calls a function that has one result. Like an op, it gives a tensor that may hold an error.
    #[track_caller]
    pub fn call<'a>(&self, arguments: impl AsRef<[&'a Tensor]>) -> Tensor {
        let error = match self.call_all(arguments).map(<[Tensor; 1]>::try_from) {
            Ok(Ok([result])) => return result,
            Ok(Err(all)) => {
                at_caller(format!("the function has {} results; use `call_all`", all.len()))
            }
            Err(error) => error,
        };
        Tensor(State::Failed(error.into()))
    }

    // ANCHOR: call
    /// Calls it. Neither the arguments nor the results are copied.
    #[track_caller]
    pub fn call_all<'a>(&self, arguments: impl AsRef<[&'a Tensor]>) -> Result<Vec<Tensor>> {
        let mut views = Vec::new();
        for argument in arguments.as_ref() {
            views.push(argument.data()?.view());
        }
        match self.0.call(&views) {
            Ok(results) => {
                Ok(results.into_iter().map(|it| Tensor(State::Known(it.into()))).collect())
            }
            Err(error) if error.place.is_none() => Err(at_caller(error.message)),
            Err(error) => Err(error),
        }
    }
    // ANCHOR_END: call
}
