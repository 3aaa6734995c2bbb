//! Turns an ODS file into an MLIR dialect, from a build script.
//!
//! A crate that depends on `mountain-goat-bridge` calls [`dialect`] in its `build.rs`:
//!
//! ```no_run
//! mountain_goat_build::dialect("Mg.td");
//! ```
//!
//! and then `mountain_goat_bridge::include_dialect!("mg")` in its library.

#![forbid(unsafe_code)]

mod glue;
mod llvm;
mod ods;
mod reference;
mod views;

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use anyhow::{Context, Result};

pub use llvm::Llvm;

/// Builds the dialect that an ODS file declares. The path is relative to the crate.
///
/// For a dialect named `mg`, `OUT_DIR` then holds:
///
/// - a static library, linked into the crate: the classes that `mlir-tblgen` generates, and glue
///   that forwards their verifiers, folders and canonicalizers to Rust;
/// - `mg.rs`, with a typed view of each op;
/// - `mg.md`, a reference page.
pub fn dialect(ods_file: impl AsRef<Path>) {
    or_exit(build_dialect(ods_file.as_ref()));
}

/// Compiles a C file that compiled programs call. `OUT_DIR` then holds `support.o`, for executables,
/// and `support.so`, for the JIT.
pub fn support(c_file: impl AsRef<Path>) {
    or_exit(build_support(c_file.as_ref()));
}

fn build_support(c_file: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed={}", c_file.display());
    let out = PathBuf::from(env::var_os("OUT_DIR").context("only a build script can do this")?);
    let compiler =
        cc::Build::new().std("c11").opt_level(2).debug(false).pic(true).try_get_compiler()?;
    for (name, flags) in
        [("support.o", &["-c"][..]), ("support.so", &["-shared", "-pthread", "-lm"])]
    {
        let status =
            compiler.to_command().arg(c_file).args(flags).arg("-o").arg(out.join(name)).status()?;
        anyhow::ensure!(status.success(), "cannot compile {}", c_file.display());
    }
    Ok(())
}

/// Unwraps the result of a build step. A failure is printed without a backtrace, which would
/// only bury it.
pub fn or_exit<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        process::exit(1)
    })
}

fn build_dialect(ods_file: &Path) -> Result<()> {
    let llvm = Llvm::find()?;
    let out = PathBuf::from(env::var_os("OUT_DIR").context("only a build script can do this")?);
    let bridge = env::var_os("DEP_MOUNTAIN_GOAT_BRIDGE_INCLUDE")
        .map(PathBuf::from)
        .context("add `mountain-goat-bridge` to this crate's [dependencies]")?;
    let includes = [bridge.as_path(), ods_file.parent().unwrap_or(&bridge)];

    let records = llvm.tablegen("llvm-tblgen", &["--dump-json"], ods_file, &includes)?;
    let dialect = ods::Dialect::read(&serde_json::from_str(&records)?)
        .with_context(|| format!("cannot use {}", ods_file.display()))?;
    for file in dialect.files.iter().filter_map(|name| find(name, &includes)) {
        println!("cargo::rerun-if-changed={}", file.display());
    }
    println!("cargo::rerun-if-changed={}", ods_file.display());

    let name = &dialect.name;
    for part in
        ["dialect-decls", "dialect-defs", "op-decls", "op-defs", "typedef-decls", "typedef-defs"]
    {
        let flags = [
            &*format!("--gen-{part}"),
            &format!("--dialect={name}"),
            &format!("--typedefs-dialect={name}"),
        ];
        let code = llvm.tablegen("mlir-tblgen", &flags, ods_file, &includes)?;
        fs::write(out.join(format!("{name}.{part}.inc")), code)?;
    }
    let glue_file = out.join(format!("{name}.cpp"));
    fs::write(&glue_file, glue::generate(&dialect))?;
    fs::write(out.join(format!("{name}.rs")), views::generate(&dialect))?;
    fs::write(out.join(format!("{name}.md")), reference::generate(&dialect))?;

    llvm.cpp()?.include(&bridge).file(glue_file).try_compile(&format!("{name}_dialect"))?;
    Ok(())
}

/// Looks for a file in the include folders.
fn find(name: &str, folders: &[&Path]) -> Option<PathBuf> {
    folders.iter().map(|folder| folder.join(name)).find(|file| file.exists())
}
