//! The job of a compiler whose programs have a `@main`: run it, or build an executable.

use std::path::Path;

use mountain_goat_bridge::Result;
use mountain_goat_runtime::{Jit, aot};

use crate::output::{self, File};
use crate::{Compilation, progress};

pub fn run(mut program: Compilation) -> Result {
    let jit = progress::finish(&mut program, |it| Jit::new(it.module(), it.target().clone()))?;
    match jit.run_main()?.result {
        Some(number) => output::print(format!("{number}\n")),
        None => Ok(()),
    }
}

pub fn emit_executable(mut program: Compilation, out: &Path) -> Result {
    let file =
        progress::finish(&mut program, |it| aot::executable_of_main(it.module(), it.target()))?;
    output::write_all(&[File::executable(out, file)])
}
