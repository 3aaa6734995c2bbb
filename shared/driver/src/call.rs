//! The job of the chapters that call an entry: run it on inputs, or compile it ahead of time.

use std::path::Path;
use std::time::Instant;

use mountain_goat_bridge::{Module, Result};
use mountain_goat_runtime::{Function, Target, Tensor, aot};

use crate::flags::{Flags, Product};
use crate::output::{self, File};
use crate::tensors::Interface;
use crate::{Compilation, Program, progress, tensors, timing};

/// What a run needs beside the program.
pub struct Run<'a> {
    pub flags: &'a Flags,
    pub read: &'a dyn Program,
    /// The inputs, if the front end has read them.
    pub inputs: Option<Vec<Tensor>>,
    /// When compiling began.
    pub started: Instant,
}

pub fn run(mut program: Compilation, interface: &Interface, run: Run) -> Result {
    let entry = &interface.entry;
    let Run { flags: Flags { target, call: flags, .. }, read, inputs, started } = run;
    let parse_time = started.elapsed();
    // A mistake in the inputs should not have to wait for the compiler.
    let inputs = inputs.map_or_else(|| tensors::inputs(flags, interface), Ok)?;
    tensors::result_paths(flags, interface)
        .iter()
        .try_for_each(|it| output::check_spares_inputs(it))?;
    let arguments: Vec<_> = inputs.iter().map(Tensor::view).collect();

    let resumed = Instant::now();
    let function = progress::finish(&mut program, |it| Function::jit(it.module(), entry, target))?;
    let compile_time = parse_time + resumed.elapsed();

    let results = function.call(&arguments)?;
    match read.present(&inputs, &results).filter(|_| flags.output.is_none() && !flags.bench) {
        Some(text) => output::print(text)?,
        None => tensors::deliver(flags, interface, &results)?,
    }
    if flags.bench {
        timing::report(compile_time, || function.call(&arguments))?;
    }
    Ok(())
}

pub fn emit(
    mut program: Compilation,
    interface: &Interface,
    target: &Target,
    product: Product,
    out: &Path,
) -> Result {
    output::write_all(&progress::finish(&mut program, |it| {
        files(it.module(), interface, target, product, out)
    })?)
}

fn files(
    module: &Module,
    interface: &Interface,
    target: &Target,
    product: Product,
    out: &Path,
) -> Result<Vec<File>> {
    let entry = &interface.entry;
    Ok(match product {
        Product::Asm => vec![File::new(out, aot::assembly(module, entry, target)?)],
        Product::Object => vec![File::new(out, aot::object(module, entry, target)?)],
        Product::Exe => {
            let types: Vec<_> = interface.results().map(|it| it.to_string()).collect();
            vec![File::executable(out, aot::executable_printing(module, entry, target, &types)?)]
        }
        Product::Shared => vec![
            File::executable(out, aot::shared_library(module, entry, target)?),
            File::header(out.with_extension("h"), aot::header(entry)?),
        ],
    })
}
