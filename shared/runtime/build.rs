//! Compiles the C functions that compiled code calls, and finds MLIR's runner library.

use mountain_goat_build::{Llvm, or_exit};

fn main() {
    or_exit(build());
}

fn build() -> anyhow::Result<()> {
    let libraries = Llvm::find()?.library_folder()?;
    println!("cargo::rustc-env=MLIR_LIBRARY_FOLDER={}", libraries.display());
    println!("cargo::rerun-if-changed=support");

    // The JIT calls the copy in this crate, and code compiled ahead of time gets one of its own.
    let mut support = cc::Build::new();
    support.std("c11").opt_level(2).debug(false).pic(true).file("support/support.c");
    let objects = support.try_compile_intermediates()?;
    println!("cargo::rustc-env=SUPPORT_OBJECT={}", objects[0].display());
    cc::Build::new().objects(objects).try_compile("mountain_goat_support")?;
    Ok(())
}
