//! A test program on its way through a compiler. Each step's error is worded for the reader.

use mountain_goat_bridge::melior::ir::operation::OperationLike;
use mountain_goat_bridge::{
    Builder, Context, Editor, Error, Function, Module, Op, Registry, Result, apply_schedule,
    capture, op_view, run_passes,
};
use mountain_goat_driver::{Source, Stage, render};
use mountain_goat_runtime::{Jit, OptLevel, Printed, Run, capture_prints};

use crate::Verdict;

op_view!(LlvmFunction = "llvm.func");

/// The path and the text of a file in `programs/`.
macro_rules! program_file {
    ($name:literal) => {
        (
            concat!("book/exercises/programs/", $name),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/programs/", $name)),
        )
    };
}
pub(crate) use program_file;

/// A context with every dialect loaded, as building ops outside a pass requires.
pub fn context(registry: Registry) -> Context {
    let context = registry.context();
    context.load_all_available_dialects();
    context
}

/// A parsed program. Its `// PRINTS: ` comments give the output that it must have.
pub struct Program<'c> {
    context: &'c Context,
    source: Source,
    expected: Vec<String>,
    module: Module<'c>,
}

impl<'c> Program<'c> {
    /// Parses and verifies a program.
    pub fn parse(context: &'c Context, (path, text): (&str, &str)) -> Verdict<Self> {
        let source = Source::new(path, text).map_err(|error| error.to_string())?;
        let module = source.parse(context);
        let module =
            module.map_err(|error| explain("MLIR refuses this program", &error, &source))?;
        let comments = text.lines().filter_map(|line| line.trim().strip_prefix("// PRINTS: "));
        Ok(Self { context, source, expected: comments.map(str::to_owned).collect(), module })
    }

    /// The module.
    pub fn root(&self) -> Op<'_> {
        Op::root(&self.module)
    }

    /// The module, for a compiler to take over.
    pub fn into_module(self) -> Module<'c> {
        self.module
    }

    /// Runs a pipeline of passes.
    pub fn passes(&mut self, passes: &str) -> Verdict {
        if passes.trim().is_empty() {
            return Ok(());
        }
        run_passes(&mut self.module, passes.trim())
            .map_err(|error| explain("A pass fails", &error, &self.source))
    }

    /// Runs the passes of some stages.
    pub fn stages(&mut self, stages: &[Stage]) -> Verdict {
        stages.iter().try_for_each(|stage| self.passes(stage.passes))
    }

    /// Applies a script of the transform dialect.
    pub fn schedule(&mut self, file: (&str, &str)) -> Verdict {
        let schedule = Self::parse(self.context, file)?;
        apply_schedule(&mut self.module, &schedule.module)
            .map_err(|error| explain("The schedule fails", &error, &schedule.source))
    }

    /// Changes the program as a pass would, and verifies the result.
    pub fn edit(&mut self, change: impl FnOnce(&mut Editor) -> Result) -> Verdict {
        capture(self.context, || change(&mut Editor::new(&mut self.module)).ok())
            .map_err(|error| explain("The lowering fails", &error, &self.source))?;
        capture(self.context, || self.module.as_operation().verify().then_some(()))
            .map_err(|error| explain("The new IR does not verify", &error, &self.source))
    }

    /// Replaces the declaration of a function with the definition that `make` builds.
    pub fn define(
        &mut self,
        name: &str,
        make: impl for<'e> FnOnce(&Builder<'e>) -> Op<'e>,
    ) -> Verdict {
        let is_declaration =
            |op: Op| op.attribute::<String>("sym_name").is_some_and(|it| it == name);
        self.edit(|module| {
            module.rewrite::<Function>(|_, op| Ok(is_declaration(*op).then(Vec::new)))?;
            module.rewrite::<LlvmFunction>(|_, op| Ok(is_declaration(*op).then(Vec::new)))?;
            module.append().define_symbol(name, make);
            Ok(())
        })
    }

    /// Runs a program in the LLVM dialect, and returns each tensor that it prints.
    pub fn run(&self) -> Verdict<(Run, Vec<String>)> {
        let (run, printed) = capture_prints(|| Jit::new(&self.module, OptLevel::O0)?.run_main());
        let run = run.map_err(|error| explain("The program fails", &error, &self.source))?;
        Ok((run, printed.iter().map(|Printed { sizes, values }| nested(sizes, values)).collect()))
    }

    /// Runs a program in the LLVM dialect, and compares what it prints with its comments.
    pub fn check_output(&self) -> Verdict<Run> {
        let (run, printed) = self.run()?;
        let nothing = "nothing".to_owned();
        for index in 0..printed.len().max(self.expected.len()) {
            let [is, should] =
                [&printed, &self.expected].map(|it| it.get(index).unwrap_or(&nothing));
            if is != should {
                let (number, name) = (index + 1, self.source.name());
                return Err(format!(
                    "Print {number} of {name} is wrong.\n  expected  {should}\n  but got   {is}"
                ));
            }
        }
        Ok(run)
    }

    /// Takes a program of loops over buffers the rest of the way, and checks its output.
    pub fn lower_and_check_output(&mut self) -> Verdict<Run> {
        self.stages(&[ch03::STAGES, ch04::STAGES].concat())?;
        self.check_output()
    }
}

/// An error with its line of the source, after a few words on what failed.
pub fn explain(what: &str, error: &Error, source: &Source) -> String {
    format!("{what}:\n{}", render(error, Some(source)))
}

/// `[[1, 2], [3, 4]]`
fn nested(sizes: &[usize], values: &[f64]) -> String {
    let [size, inner @ ..] = sizes else { return number(values[0]) };
    let length: usize = inner.iter().product();
    let rows: Vec<_> = (0..*size).map(|row| nested(inner, &values[row * length..])).collect();
    format!("[{}]", rows.join(", "))
}

/// Memory that nothing has written often holds a number of hundreds of digits.
fn number(value: f64) -> String {
    let is_short = value == 0.0 || (1e-9..1e15).contains(&value.abs());
    if is_short { value.to_string() } else { format!("{value:e}") }
}
