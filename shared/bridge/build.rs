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

    Llvm::find()?
        .cpp()?
        .include(include)
        .files(
            ["analysis", "bufferize", "conversion", "inliner", "jit", "patterns", "tools"]
                .map(|name| format!("cpp/{name}.cpp")),
        )
        .try_compile("mountain_goat_bridge")?;
    Ok(())
}
