//! Compiles the C functions that compiled code calls, and finds MLIR's runner libraries.

use mountain_goat_build::{Llvm, or_exit};

fn main() {
    or_exit(build());
}

fn build() -> anyhow::Result<()> {
    let libraries = Llvm::find()?.library_folder()?;
    println!("cargo::rustc-env=MLIR_LIBRARY_FOLDER={}", libraries.display());
    println!("cargo::rerun-if-changed=support");

    cc::Build::new()
        .std("c11")
        .opt_level(2)
        .debug(false)
        .files(["support/call.c", "support/print.c"])
        .try_compile("mountain_goat_support")?;
    Ok(())
}
