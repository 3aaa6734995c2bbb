//! The job of the chapters that call an entry: run it on inputs, or compile it ahead of time.

use std::path::Path;
use std::time::Instant;

use mountain_goat_bridge::Result;
use mountain_goat_runtime::{Entry, Function, Target, Tensor, aot};

use crate::flags::{CallFlags, Product};
use crate::output::{self, File};
use crate::{Compilation, tensors, timing};

/// `started` is when compiling began.
pub fn run(
    mut program: Compilation,
    entry: &Entry,
    target: &Target,
    flags: &CallFlags,
    started: Instant,
) -> Result {
    let parse_time = started.elapsed();
    // A mistake in the inputs should not have to wait for the compiler.
    let inputs = tensors::inputs(flags, entry)?;
    let arguments: Vec<_> = inputs.iter().map(Tensor::view).collect();

    let resumed = Instant::now();
    program.finish()?;
    let function = Function::jit(program.module(), entry, target)?;
    let compile_time = parse_time + resumed.elapsed();

    tensors::deliver(flags, &function.call(&arguments)?)?;
    if flags.bench {
        timing::report(compile_time, || function.call(&arguments))?;
    }
    Ok(())
}

pub fn emit(
    mut program: Compilation,
    entry: &Entry,
    target: &Target,
    product: Product,
    out: &Path,
) -> Result {
    program.finish()?;
    let module = program.module();
    output::write_all(&match product {
        Product::Asm => vec![File::new(out, aot::assembly(module, entry, target)?)],
        Product::Object => vec![File::new(out, aot::object(module, entry, target)?)],
        Product::Exe => vec![File::executable(out, aot::executable(module, entry, target)?)],
        Product::Shared => vec![
            File::executable(out, aot::shared_library(module, entry, target)?),
            File::new(out.with_extension("h"), aot::header(entry)?),
        ],
    })
}
