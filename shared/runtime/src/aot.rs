//! Compiling ahead of time, to files that need neither MLIR nor LLVM.
//!
//! Each function takes a module as [`Function::jit`](crate::Function::jit) does, and returns the
//! contents of a file.
//!
//! ```
//! # use mountain_goat_bridge::{Registry, parse, run_passes};
//! use mountain_goat_runtime::{Entry, Function, Target, Tensor, aot};
//!
//! # let context = Registry::new().context();
//! # let body = "(%x: i32) -> i32 attributes {llvm.emit_c_interface} {
//! #     %y = arith.muli %x, %x : i32
//! #     return %y : i32
//! # }";
//! # let text = format!("func.func @square{body} func.func @mg.into.square{body}");
//! # let mut module = parse(&context, "square.mlir", text)?;
//! let entry = Entry::find(&module, "square")?;
//! run_passes(&mut module, "convert-to-llvm")?;
//! assert!(aot::header(&entry)?.contains("int32_t _mlir_ciface_square(int32_t argument0);"));
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("libsquare.so");
//! std::fs::write(&path, aot::shared_library(&module, &entry, &Target::default())?)?;
//! let square = Function::load(&path, "square")?;
//! assert_eq!(square.call(&[Tensor::scalar(7).view()])?, [Tensor::scalar(49)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod header;
pub(crate) mod link;
mod main_function;
mod names;
mod python;

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsStr;

use mountain_goat_bridge::{Editor, Module, Result, Symbol, ensure};

use crate::jit::openmp_library;
use crate::llvm::{self, FileType};
use crate::openmp::uses_threads;
use crate::weights::Weights;
use crate::{Callable, Prototype, Target, debug, exports};
use link::Product;

pub use header::header;
#[doc(hidden)]
pub use header::is_header;
pub use link::Linked;
pub use main_function::executable_of_main;
pub use python::{PYTHON_LIBRARY_EXTENSION, python_module};

/// The program's assembly, without that of the support functions.
pub fn assembly(module: &Module, entry: &impl Callable, target: &Target) -> Result<Vec<u8>> {
    llvm::compile(&exported(module, entry)?, target, FileType::Assembly)
}

/// An object file that holds the support functions too. It needs only `libc` and `libm`, and
/// for more than one thread `libomp`.
pub fn object(module: &Module, entry: &impl Callable, target: &Target) -> Result<Vec<u8>> {
    link(module, entry, target, Binary::Object)?.bytes()
}

/// A shared library, with the functions that [`header`] declares. On macOS, callers look for it as `libNAME.dylib`.
pub fn shared_library(module: &Module, entry: &impl Callable, target: &Target) -> Result<Vec<u8>> {
    let name = format!("{DLL_PREFIX}{}{DLL_SUFFIX}", entry.prototype().name);
    link(module, entry, target, Binary::SharedLibrary(name.as_ref()))?.bytes()
}

/// An executable that calls an entry without arguments, and prints its results.
pub fn executable(module: &Module, entry: &impl Callable, target: &Target) -> Result<Vec<u8>> {
    link(module, entry, target, Binary::Executable)?.bytes()
}

/// What [`link`] can make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binary<'a> {
    /// An [`object()`].
    Object,
    /// A [`shared_library`], for a file of this name.
    SharedLibrary(&'a OsStr),
    /// One for a [`python_module`]. Its exports are named after `entry`, whatever the entry's name.
    PythonLibrary,
    /// An [`executable`].
    Executable,
}

/// Makes one of those in a file, which suits a model whose weights should not be in memory twice.
pub fn link(
    module: &Module,
    entry: &impl Callable,
    target: &Target,
    binary: Binary,
) -> Result<Linked> {
    let entry = &entry.prototype();
    let (module, product) = match binary {
        Binary::Object => (exported(module, entry)?, Product::Object),
        Binary::SharedLibrary(name) => (exported(module, entry)?, Product::SharedLibrary(name)),
        // Its module opens it by its path.
        Binary::PythonLibrary => {
            (exports::attach(module, entry, "entry")?, Product::SharedLibrary("entry".as_ref()))
        }
        Binary::Executable => with_main(module, entry, target)?,
    };
    linked(module, c_name(entry).unwrap_or("entry"), target, product)
}

fn with_main<'c>(
    module: &Module<'c>,
    entry: &Prototype,
    target: &Target,
) -> Result<(Module<'c>, Product<'static>)> {
    let types: Vec<_> = entry.results.iter().map(ToString::to_string).collect();
    ensure!(
        entry.arguments.is_empty(),
        "@{} takes arguments, but an executable has no inputs to give it",
        entry.name
    );
    let mut module = exports::attach(module, entry, "entry")?;
    {
        let editor = Editor::new(&mut module);
        let int = editor.append().integer_type(32);
        editor.append().define_llvm_function("main", &[], Some(int), |b, _| {
            let call = b.address_of(Symbol("entry_packed".to_owned()));
            b.llvm_call("mg_main", &[call, b.c_string(&(types.join(", ") + ")"))], Some(int))
        });
    }
    let product = debug::prepare_executable(&mut module, target);
    Ok((module, product))
}

fn exported<'c>(module: &Module<'c>, entry: &impl Callable) -> Result<Module<'c>> {
    let entry = &entry.prototype();
    exports::attach(module, entry, c_name(entry)?)
}

fn linked(mut module: Module, name: &str, target: &Target, product: Product) -> Result<Linked> {
    let architecture = target.cpu.architecture();
    ensure!(architecture == ARCH, "code for {architecture} cannot be linked here; use --emit asm");
    ensure!(!target.timers, "only the JIT runs code that has timers");
    let openmp = uses_threads(&module).then(openmp_library).transpose()?;
    // Their object file is ELF. Elsewhere they go through LLVM.
    let weights =
        cfg!(target_os = "linux").then(|| Weights::take(&mut module, &format!("{name}.")));
    let program = llvm::compile(&module, target, FileType::Object)?;
    link::link([&program, link::SUPPORT], &weights.unwrap_or_default(), product, openmp.as_deref())
}

fn c_name(entry: &Prototype) -> Result<&str> {
    let name = &entry.name;
    let in_identifier = |c: char| c.is_ascii_alphanumeric() || c == '_';
    ensure!(
        name.chars().all(in_identifier) && name.starts_with(|c: char| !c.is_ascii_digit()),
        "@{name} cannot be exported: its name is not a C identifier"
    );
    Ok(name)
}
