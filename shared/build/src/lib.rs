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

mod complaint;
mod generated;
mod glue;
mod hooks;
mod llvm;
mod ods;
mod records;
mod reference;
mod rust_type;
mod views;

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use anyhow::{Context, Result, bail};

use generated::Generated;
pub use llvm::Llvm;

/// Builds the dialect that an ODS file declares. The path is relative to the crate.
///
/// For a dialect named `mg`, `OUT_DIR` then holds:
///
/// - a static library, linked into the crate: the classes that `mlir-tblgen` generates, and glue
///   that forwards their hooks and interfaces to Rust;
/// - `mg.rs`, with a typed view of each op, type and attribute;
/// - `mg.md`, a reference page.
pub fn dialect(ods_file: impl AsRef<Path>) {
    or_exit(build_dialect(ods_file.as_ref()));
}

/// Compiles a file of PDLL patterns, such as `Rules.pdll`, for `include_pdll!("Rules")`. It may include
/// the ODS files beside it.
pub fn pdll(file: impl AsRef<Path>) {
    or_exit(build_pdll(file.as_ref()));
}

/// Compiles a C file that compiled programs call. `OUT_DIR` then holds `support.o`, for executables,
/// and `support.so`, for the JIT.
pub fn support(c_file: impl AsRef<Path>) {
    or_exit(build_support(c_file.as_ref()));
}

fn build_support(c_file: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed={}", c_file.display());
    let out = out_folder()?;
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
    let (llvm, out, bridge) = (Llvm::find()?, out_folder()?, bridge_folder()?);
    let includes = [bridge.as_path(), ods_file.parent().unwrap_or(&bridge)];
    let (records, included) =
        read_with_includes(&llvm, "llvm-tblgen", &["--dump-json"], ods_file, &includes)?;
    let include = llvm.include_folder()?;
    let (upstreams, own): (Vec<_>, Vec<_>) =
        included.into_iter().partition(|it| it.starts_with(&include));
    let names = own.iter().filter_map(|it| Some(it.file_name()?.to_str()?.to_owned()));
    let dialect = ods::Dialect::read(&serde_json::from_str(&records)?, &names.collect::<Vec<_>>())?;

    let mut generated = Generated::new(&llvm, &dialect, ods_file, &includes)?;
    let methods_of =
        |op| hooks::methods(&dialect, op, &mut generated).with_context(|| op.title.clone());
    let methods = dialect.ops.iter().map(methods_of).collect::<Result<Vec<_>>>()?;
    let headers = generated::headers(&include, &upstreams, &dialect.dependencies);

    let name = &dialect.name;
    let glue_file = out.join(format!("{name}.cpp"));
    fs::write(&glue_file, glue::generate(&dialect, &methods, &headers, &mut generated))?;
    generated.write(&out, name)?;
    fs::write(out.join(format!("{name}.rs")), views::generate(&dialect, &methods, &generated))?;
    fs::write(out.join(format!("{name}.md")), reference::generate(&dialect, &methods))?;

    // Cargo would show all that the compiler and its crate have said, and bury the cause.
    let mut cpp = llvm.cpp()?;
    cpp.include(&bridge).file(&glue_file).cargo_metadata(false).cargo_warnings(false);
    let compiles = |cpp: &cc::Build| cpp.try_compile(&format!("{name}_dialect")).is_ok();
    // Clang refuses it once an upgrade has touched any header, which Cargo does not notice.
    let compiles_with = |header| compiles(cpp.clone().flag("-include-pch").flag(header));
    if !env::var_os("DEP_MOUNTAIN_GOAT_BRIDGE_PCH").is_some_and(compiles_with) && !compiles(&cpp) {
        let said =
            cpp.try_get_compiler()?.to_command().arg("-fsyntax-only").arg(&glue_file).output()?;
        bail!(complaint::explain(&dialect, &String::from_utf8_lossy(&said.stderr), &out));
    }
    println!(
        "cargo::rustc-link-lib=static={name}_dialect\ncargo::rustc-link-search=native={}",
        out.display()
    );
    own.iter().for_each(|file| println!("cargo::rerun-if-changed={}", file.display()));
    Ok(())
}

fn build_pdll(file: &Path) -> Result<()> {
    let (llvm, bridge) = (Llvm::find()?, bridge_folder()?);
    let includes = [bridge.as_path(), file.parent().unwrap_or(&bridge)];
    let (patterns, included) =
        read_with_includes(&llvm, "mlir-pdll", &["-x=mlir"], file, &includes)?;
    // MLIR ends the process if such a function fails, as it would after a panic.
    if let Some((_, rest)) = patterns.split_once("apply_native_rewrite \"") {
        let name = rest.split('"').next().unwrap_or_default();
        bail!(
            "{}: {name}: a `Rewrite` without a body is not supported; declare it as \
             `Constraint {name}(...) -> Attr;`, or with another result, and call it before `replace`",
            file.display()
        );
    }
    let name = Path::new(file.file_name().context("the path names no file")?);
    fs::write(out_folder()?.join(name.with_extension("pdl.mlir")), patterns)?;
    let include = llvm.include_folder()?;
    let own = included.iter().filter(|it| !it.starts_with(&include));
    own.for_each(|file| println!("cargo::rerun-if-changed={}", file.display()));
    Ok(())
}

/// What one of LLVM's programs makes of a file, and every file that it has read.
fn read_with_includes(
    llvm: &Llvm,
    program: &str,
    flags: &[&str],
    file: &Path,
    includes: &[&Path],
) -> Result<(String, Vec<PathBuf>)> {
    let output = out_folder()?.join("output");
    let rule = output.with_extension("d");
    let more = [format!("-o={}", output.display()), format!("-d={}", rule.display())];
    llvm.tablegen(program, &[flags, &[&more[0], &more[1]]].concat(), file, includes)?;

    // It is a rule for make, but a space in a path is not escaped. Every path is absolute.
    let rule = fs::read_to_string(rule)?;
    let paths = rule.trim_end().split(" /").skip(1).map(|it| Path::new("/").join(it));
    Ok((fs::read_to_string(output)?, paths.chain([file.to_owned()]).collect()))
}

fn out_folder() -> Result<PathBuf> {
    Ok(env::var_os("OUT_DIR").context("only a build script can do this")?.into())
}

fn bridge_folder() -> Result<PathBuf> {
    let folder = env::var_os("DEP_MOUNTAIN_GOAT_BRIDGE_INCLUDE");
    Ok(folder.context("add `mountain-goat-bridge` to this crate's [dependencies]")?.into())
}
