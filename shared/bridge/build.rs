//! Compiles the C++ layer, and tells the crates that define dialects where its headers are.

use std::path::Path;

use mountain_goat_build::{Llvm, or_exit};

fn main() {
    or_exit(build());
}

fn build() -> anyhow::Result<()> {
    let include = Path::new("include").canonicalize()?;
    println!("cargo::metadata=include={}", include.display());
    println!("cargo::rerun-if-changed=include");
    println!("cargo::rerun-if-changed=cpp");

    let llvm = Llvm::find()?;
    let mut cpp = llvm.cpp()?;
    // MLIR's headers are most of what each file, and each dialect's glue, takes to compile.
    if let Some(header) =
        llvm.precompile(cpp.include(&include), &include.join("bridge/dialect.h"))?
    {
        println!("cargo::metadata=pch={}", header.display());
        cpp.flag("-include-pch").flag(header);
    }
    let names = ["analysis", "bufferize", "conversion", "inliner", "jit", "patterns", "tools"];
    cpp.files(names.map(|name| format!("cpp/{name}.cpp"))).try_compile("mountain_goat_bridge")?;
    Ok(())
}
