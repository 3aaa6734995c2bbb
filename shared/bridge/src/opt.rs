//! MLIR's own `mlir-opt` and language server, with a registry's dialects and passes.

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use mlir_sys::{MlirContext, MlirOpPassManager, mlirParsePassPipeline, mlirPrintPassPipeline};

use crate::wire::{self, Call};
use crate::{Registry, Result, callback, ensure, ffi, ir, pass, trace};

/// `MlirOptMain`, less its file handling, which deletes an existing output file on failure.
pub struct Opt {
    registry: Registry,
    wants_statistics: bool,
    wants_trace: bool,
    /// The file to read, where `-` is standard input. Flags such as `--show-dialects` need none.
    pub input: Option<PathBuf>,
    /// The file to write, where `-` is standard output.
    pub output: PathBuf,
    /// The file that `--explore` names. To write it is the caller's job.
    pub explore: Option<PathBuf>,
}

impl Opt {
    /// Parses a command line, whose first word names the tool. LLVM keeps flags in globals, so
    /// this works once in a process. It exits after `--help` or a mistake.
    pub fn parse(registry: Registry, words: impl IntoIterator<Item = OsString>) -> Result<Self> {
        let words: Vec<_> = words.into_iter().collect();
        let wants_statistics = words
            .iter()
            .any(|word| word.to_string_lossy().trim_start_matches('-') == "mlir-pass-statistics");
        let argv = command_line(words)?;
        let _table = pass::registered();
        let argv: Vec<_> = argv.iter().map(|word| word.cast::<c_void>()).collect();
        let arguments = (argv, registry.to_raw().ptr.cast_const());
        // SAFETY: these are the function's arguments and its answer, and the words are C strings.
        let parsed = unsafe { wire::call(ffi::bridgeOptParseFlags, arguments) };
        let ((needs_input, wants_trace), (input, output, page)) =
            parsed.expect("it always answers");
        let path = |bytes| PathBuf::from(OsString::from_vec(bytes));
        Ok(Self {
            registry,
            wants_statistics,
            wants_trace,
            input: bool::then(needs_input, || path(input)),
            explore: Some(path(page)).filter(|it| !it.as_os_str().is_empty()),
            output: path(output),
        })
    }

    /// Does what the flags ask to the contents of a file. Returns the output and whether it
    /// succeeded; MLIR prints its own errors.
    pub fn run(&self, name: &str, contents: &[u8]) -> (Vec<u8>, bool) {
        self.run_edited(name, contents, None)
    }

    /// [`run`](Self::run), with the pipeline that `edit` makes of the one that the flags ask for. Both
    /// are written as `--pass-pipeline` takes them.
    pub fn run_edited(&self, name: &str, contents: &[u8], edit: Option<Edit>) -> (Vec<u8>, bool) {
        let (registry, plan) = (self.registry.to_raw(), Plan { traces: self.wants_trace, edit });
        let (name, contents) = (ffi::string_ref(name), ffi::string_ref(contents));
        let (mut succeeded, earlier_failures) = (false, callback::failures());
        // SAFETY: the registry and the plan are alive, and C++ copies both strings.
        let output = ffi::collect(|write, output| unsafe {
            succeeded = ffi::bridgeOptRun(
                registry,
                name,
                contents,
                write,
                output,
                prepare,
                wire::address(&plan),
            );
        });
        if self.wants_statistics {
            _ = io::stderr().write_all(pass::report_statistics().as_bytes());
        }
        // MLIR carries on after an error in a fold.
        let is_clean = callback::failures() == earlier_failures || ffi::bridgeOptExpectsErrors();
        (output, succeeded && is_clean)
    }
}

type Edit<'e> = &'e dyn Fn(&str) -> String;

struct Plan<'e> {
    traces: bool,
    edit: Option<Edit<'e>>,
}

unsafe extern "C" fn prepare(call: &mut Call) -> bool {
    // SAFETY: C++ passes the plan, the pass manager and its context, which all outlive the call.
    unsafe {
        let (plan, passes, context): (*const c_void, *const c_void, *const c_void) = call.take();
        let (plan, passes) = (&*plan.cast::<Plan>(), MlirOpPassManager { ptr: passes.cast_mut() });
        let context = ir::context(MlirContext { ptr: context.cast_mut() });
        if plan.traces {
            trace::watch(context);
        }
        let Some(edit) = plan.edit else { return true };
        let replace = || {
            let new =
                edit(&ffi::collect_text(|write, text| mlirPrintPassPipeline(passes, write, text)));
            let (_table, mut is_parsed) = (pass::registered(), false);
            let complaint = ffi::collect_text(|write, text| {
                is_parsed =
                    mlirParsePassPipeline(passes, ffi::string_ref(&new), write, text).value != 0;
            });
            ensure!(is_parsed, "bad pass pipeline: {}", complaint.trim());
            Ok(())
        };
        callback::shield(context, replace).is_some()
    }
}

/// Runs MLIR's language server on standard input and output, until the editor ends it. The first
/// word names the tool. Returns whether all went well.
pub fn serve_language(
    registry: Registry,
    words: impl IntoIterator<Item = OsString>,
) -> Result<bool> {
    let argv = command_line(words.into_iter().collect())?;
    // SAFETY: the words are C strings, and the registry is alive.
    Ok(unsafe { ffi::bridgeServeLanguage(argv.len() as c_int, argv.as_ptr(), registry.to_raw()) })
}

/// LLVM keeps flags in globals, and pointers into the words.
fn command_line(words: Vec<OsString>) -> Result<Vec<*const c_char>> {
    static PARSED: AtomicBool = AtomicBool::new(false);
    ensure!(!PARSED.swap(true, Ordering::Relaxed), "opt's flags can be parsed only once");
    let words: Vec<_> = words.into_iter().flat_map(|word| CString::new(word.into_vec())).collect();
    ensure!(!words.is_empty(), "opt needs a name for itself");
    Ok(words.leak().iter().map(|word| word.as_ptr()).collect())
}
