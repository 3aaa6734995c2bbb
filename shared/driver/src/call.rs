//! The job of the chapters that call an entry: run it on inputs, or compile it ahead of time.

use std::path::Path;
use std::time::Instant;

use mountain_goat_bridge::{Module, Result};
use mountain_goat_runtime::aot::Binary;
use mountain_goat_runtime::{Prototype, Target, Tensor, aot, jit_function};

use crate::chapter::ChooseEntry;
use crate::flags::{Flags, Product};
use crate::output::{self, File};
use crate::{Compilation, Loaded, Machine, Program, donate, profile, progress, tensors, timing};

/// What a run needs beside the program.
pub struct Run<'a> {
    pub flags: &'a Flags,
    pub read: &'a dyn Program,
    /// Where it runs, if not on the CPU alone.
    pub machine: Option<&'a dyn Machine>,
    /// The inputs, if the front end has read them.
    pub inputs: Option<Vec<Tensor>>,
    /// When compiling began.
    pub started: Instant,
}

/// Chooses the entry that the command line names, with its names and its donations.
pub fn entry(
    program: &mut Compilation,
    choose: &ChooseEntry,
    (read, flags): (&dyn Program, &Flags),
) -> Result<Prototype> {
    let name = flags.call.entry_name();
    let entry = choose(program, name)?.named(read.names(name));
    donate(program, entry, &[read.donated(), flags.donate.clone()].concat())
}

pub fn run(mut program: Compilation, entry: &Prototype, run: Run) -> Result {
    let Run { flags: Flags { target, call: flags, .. }, read, machine, inputs, started } = run;
    let parse_time = started.elapsed();
    let mut compile =
        || progress::finish(&mut program, |it| jit_function(it.module(), entry, target));
    if let Some(outcome) = read.run(&mut compile) {
        return outcome;
    }
    // A mistake in the inputs should not have to wait for the compiler.
    let inputs = inputs.map_or_else(|| tensors::inputs(flags, entry, &[]), Ok)?;
    tensors::result_paths(flags, entry)
        .iter()
        .try_for_each(|it| output::check_spares_inputs(it))?;
    let arguments: Vec<_> = inputs.iter().map(Tensor::view).collect();

    let resumed = Instant::now();
    let function: Box<dyn Loaded> = match machine {
        Some(machine) => {
            progress::finish(&mut program, |it| machine.load(it.module(), entry, target))?
        }
        None => Box::new(compile()?),
    };
    let compile_time = parse_time + resumed.elapsed();

    let results = function.call(&arguments)?;
    match read.present(&inputs, &results).filter(|_| flags.output.is_none() && !flags.bench) {
        Some(text) => output::print(text)?,
        None => tensors::deliver(flags, entry, &results)?,
    }
    if flags.bench {
        timing::report(compile_time, || function.call(&arguments))?;
        function.report().iter().for_each(|line| output::say(line));
    }
    if target.timers {
        profile::report(|| function.call(&arguments))?;
    }
    Ok(())
}

pub fn emit(
    mut program: Compilation,
    entry: &Prototype,
    target: &Target,
    product: Product,
    out: &Path,
) -> Result {
    output::write_all(&progress::finish(&mut program, |it| {
        files(it.module(), entry, target, product, out)
    })?)
}

fn files(
    module: &Module,
    entry: &Prototype,
    target: &Target,
    product: Product,
    out: &Path,
) -> Result<Vec<File>> {
    let linked = |path: &Path, binary| {
        aot::link(module, entry, target, binary).map(|it| File::linked(path, it))
    };
    Ok(match product {
        Product::Asm => vec![File::new(out, aot::assembly(module, entry, target)?)],
        Product::Object => vec![linked(out, Binary::Object)?],
        Product::Exe => vec![linked(out, Binary::Executable)?],
        Product::Shared => vec![
            linked(out, Binary::SharedLibrary(out.file_name().unwrap_or_default()))?,
            File::header(out.with_extension("h"), aot::header(entry)?),
        ],
        Product::Python => vec![
            File::new(out, aot::python_module(entry)),
            linked(&out.with_extension(aot::PYTHON_LIBRARY_EXTENSION), Binary::PythonLibrary)?,
        ],
    })
}
