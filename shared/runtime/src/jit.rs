//! Compiling to memory, through MLIR's `ExecutionEngine`.
//!
//! melior's wrapper checks neither the engine nor a lookup for null, so this uses the C API. The
//! engine itself comes from the bridge's `jit.cpp`.

use std::env::consts::DLL_EXTENSION;
use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::path::Path;

use mlir_sys::*;
use mountain_goat_bridge::melior::StringRef;
use mountain_goat_bridge::{
    Attribute, Blob, Editor, Module, Op, Result, Type, bail, capture, ensure,
};
use mountain_goat_passes::{KERNEL_ENDS, KERNEL_STARTS};

use crate::harness::{self, LlvmFunction};
use crate::openmp::uses_threads;
use crate::support::{self, Packed};
use crate::weights::Weights;
use crate::{Cpu, Target, debug, llvm, print, profile};

/// A program compiled to memory, ready to run its `@main`.
///
/// ```
/// use mountain_goat_bridge::{Registry, parse, run_passes};
/// use mountain_goat_runtime::{Jit, OptLevel};
///
/// let context = Registry::new().context();
/// let text = "func.func @main() {
///     %buffer = memref.alloc() : memref<4xf32>
///     memref.dealloc %buffer : memref<4xf32>
///     return
/// }";
/// let mut module = parse(&context, "buffer.mlir", text)?;
/// run_passes(&mut module, "convert-to-llvm")?;
/// let run = Jit::new(&module, OptLevel::O0)?.run_main()?;
/// assert_eq!((run.result, run.allocations, run.frees), (None, 1, 1));
/// # Ok::<(), mountain_goat_bridge::Error>(())
/// ```
pub struct Jit {
    _engine: Engine,
    main: Packed,
    returns_i32: bool,
}

/// What came of running a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// What `@main` returned, if it returns anything.
    pub result: Option<i32>,
    /// The number of buffers that it allocated.
    pub allocations: usize,
    /// The number of buffers that it freed. Freeing one twice is an error.
    pub frees: usize,
}

impl Jit {
    /// Compiles a module in the LLVM dialect, whose `@main` takes nothing and returns nothing or
    /// an `i32`.
    pub fn new(module: &Module, target: impl Into<Target>) -> Result<Self> {
        let returns_i32 = main_returns_i32(module)?;
        let engine = Engine::new(harness::attach(module, Some("main"))?, &target.into())?;
        // The engine gives each function a packed twin.
        let main = engine.lookup(&format!("_mlir_{}", harness::own_name("main")))?;
        // SAFETY: that is the twin's signature.
        let main = unsafe { transmute::<*mut c_void, Packed>(main) };
        Ok(Self { _engine: engine, main, returns_i32 })
    }

    /// Runs `@main`. A failed run-time check is an error, with the place of its op.
    pub fn run_main(&self) -> Result<Run> {
        let mut result = 0_i32;
        // SAFETY: `new` has checked that there is no argument, and at most this result.
        let counts = unsafe { support::call(self.main, &mut [(&raw mut result).cast()]) }?;
        print::check_stdout()?;
        Ok(Run {
            result: self.returns_i32.then_some(result),
            allocations: counts.allocations,
            frees: counts.frees,
        })
    }
}

/// Refuses a module without a `@main` that can be run.
pub(crate) fn main_returns_i32(module: &Module) -> Result<bool> {
    let is_main = |it: &LlvmFunction| it.attribute("sym_name") == Some("main".to_owned());
    let main = Op::root(module).find_all().into_iter().find(is_main);
    let main = main.filter(|main| !main.children().is_empty());
    let signature = main.and_then(|main| main.attribute::<Type>("function_type"));
    match signature.map(|it| it.to_string()).as_deref() {
        Some("!llvm.func<void ()>") => Ok(false),
        Some("!llvm.func<i32 ()>") => Ok(true),
        _ => {
            bail!("there is no `llvm.func @main` that takes nothing and returns nothing or an i32")
        }
    }
}

unsafe extern "C" {
    fn bridgeCreateEngine(
        module: MlirModule,
        level: c_int,
        count: usize,
        paths: *const MlirStringRef,
    ) -> MlirExecutionEngine;
}

/// An `ExecutionEngine` that knows the support functions. It needs no MLIR context once made.
pub(crate) struct Engine {
    raw: MlirExecutionEngine,
    weights: Vec<Blob>,
}

// SAFETY: LLVM's JIT may be used and destroyed from any thread.
unsafe impl Send for Engine {}
// SAFETY: as above.
unsafe impl Sync for Engine {}

impl Engine {
    pub fn new(module: Module, target: &Target) -> Result<Self> {
        Self::with_libraries(module, target, Vec::new())
    }

    /// Each library's path ends in a zero byte.
    pub fn with_libraries(
        mut module: Module,
        target: &Target,
        mut libraries: Vec<String>,
    ) -> Result<Self> {
        target.cpu.check_runs_here()?;
        restrict_to(&Editor::new(&mut module), &target.cpu);
        let weights = Weights::take(&mut module, "");
        let module = debug::described(&module, target).unwrap_or(module);
        let (root, level) = (Op::root(&module), target.level);
        let is_printer = |op: &Op| {
            op.attribute::<String>("sym_name").is_some_and(|it| it.starts_with("mg_print_"))
        };
        // The runner library loads all of libLLVM, which takes longer than a small compilation.
        let prints = root.children().iter().any(is_printer);
        libraries.extend(prints.then(runner_library).transpose()?);
        if uses_threads(&module) {
            libraries.push(openmp_library()? + "\0");
        }
        let libraries: Vec<_> =
            libraries.iter().map(|path| StringRef::new(path).to_raw()).collect();

        llvm::register_back_ends();
        let mut engine = capture(root.context(), || {
            let (count, paths) = (libraries.len(), libraries.as_ptr());
            // SAFETY: the module and the paths outlive the call, and each path ends in a zero byte.
            let raw = unsafe { bridgeCreateEngine(module.to_raw(), level as c_int, count, paths) };
            (!raw.ptr.is_null()).then(|| Self { raw, weights: Vec::new() })
        })?;

        for (name, bytes) in weights.0 {
            let bytes = bytes.resident();
            engine.define(&name, bytes.as_ptr().cast_mut().cast());
            engine.weights.push(bytes);
        }
        engine.define("mg_call", support::mg_call as _);
        engine.define("mg_check_descriptor", support::mg_check_descriptor as _);
        engine.define("mg_error_text", support::mg_error_text as _);
        engine.define("mg_allocate", support::mg_allocate as _);
        engine.define("mg_borrow", support::mg_borrow as _);
        engine.define("mg_borrow_all", support::mg_borrow_all as _);
        engine.define("mg_free", support::mg_free as _);
        engine.define("mg_report", support::mg_report as _);
        engine.define("mg_abandon", support::mg_abandon as _);
        engine.define("mg_team_size", support::mg_team_size as _);
        engine.define(KERNEL_STARTS, profile::kernel_starts as _);
        engine.define(KERNEL_ENDS, profile::kernel_ends as _);
        support::LIST_PRINTERS
            .iter()
            .for_each(|&(name, printer)| engine.define(name, printer as _));
        if prints {
            let runner =
                ["F32", "F64"].map(|it| engine.lookup(&format!("_mlir_ciface_printMemref{it}")));
            let [f32, f64] = runner;
            // SAFETY: these are the runner's printers, and LLVM never unloads a library.
            unsafe { print::set_runner(f32?, f64?) };
            engine.define("mg_print_f32", print::print_f32 as _);
            engine.define("mg_print_f64", print::print_f64 as _);
        }
        Ok(engine)
    }

    /// The address of a function. The first lookup of the module's own compiles it.
    pub fn lookup(&self, name: &str) -> Result<*mut c_void> {
        // SAFETY: the engine is alive.
        let address = unsafe { mlirExecutionEngineLookup(self.raw, StringRef::new(name).to_raw()) };
        ensure!(!address.is_null(), "the JIT could not link `{name}`");
        Ok(address)
    }

    pub fn define(&self, name: &str, address: *mut c_void) {
        // SAFETY: the engine is alive. Its weights and this binary's functions last as long.
        unsafe {
            mlirExecutionEngineRegisterSymbol(self.raw, StringRef::new(name).to_raw(), address)
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // All JIT code shares them, and what remains may need far less.
        support::mg_clear_workspaces();
        // SAFETY: this owns the engine, and whoever holds one of its functions holds this too.
        unsafe { mlirExecutionEngineDestroy(self.raw) }
    }
}

/// The engine compiles for the host, but a function's own attributes come first.
fn restrict_to(module: &Editor, cpu: &Cpu) {
    let Some((tune, baseline)) = cpu.names_in_jit() else { return };
    // Any list of features takes the place of the host's.
    let feature = if cpu.architecture() == "aarch64" { "neon" } else { "sse2" };
    let text = format!(r#"#llvm.target_features<["+{feature}"]>"#);
    let features = Attribute::parse(module.root().context(), &text).expect("the dialect is loaded");
    for function in module.root().find_all::<LlvmFunction>() {
        module.set_attribute(*function, "target_cpu", baseline.to_owned());
        module.set_attribute(*function, "tune_cpu", tune.to_owned());
        module.set_attribute(*function, "target_features", features);
    }
}

/// The path of MLIR's runner library. The engine ignores its length and reads to a zero byte.
///
/// Its companion, `mlir_c_runner_utils`, has nothing that a program calls, and loads all of libMLIR.
fn runner_library() -> Result<String> {
    Ok(library(
        &[env!("MLIR_LIBRARY_FOLDER")],
        "mlir_runner_utils",
        "printing needs MLIR's runner library",
    )? + "\0")
}

/// The path of LLVM's OpenMP library, which code for more than one thread needs.
pub fn openmp_library() -> Result<String> {
    // Homebrew has it in a package of its own.
    let folders =
        [env!("MLIR_LIBRARY_FOLDER"), "/opt/homebrew/opt/libomp/lib", "/usr/local/opt/libomp/lib"];
    library(&folders, "omp", "more than one thread needs LLVM's OpenMP library")
}

/// The path of one of LLVM's libraries, in the first folder that has it.
fn library(folders: &[&str], name: &str, why: &str) -> Result<String> {
    let path = |folder| format!("{folder}/lib{name}.{DLL_EXTENSION}");
    let found = folders.iter().map(path).find(|path| Path::new(path).exists());
    found.map_or_else(|| bail!("{why}, {}", path(&folders[0])), Ok)
}
