//! MLIR's own `mlir-opt` and language server, with a registry's dialects and passes.

use std::ffi::{CString, OsString, c_char, c_int};
use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Registry, Result, callback, ensure, ffi, pass};

/// `MlirOptMain`, less its file handling, which deletes an existing output file on failure.
pub struct Opt {
    registry: Registry,
    wants_statistics: bool,
    /// The file to read, where `-` is standard input. Flags such as `--show-dialects` need none.
    pub input: Option<PathBuf>,
    /// The file to write, where `-` is standard output.
    pub output: PathBuf,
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
        let (mut needs_input, mut output) = (true, Vec::new());
        let input = ffi::collect(|write, input| {
            output = ffi::collect(|_, output| {
                let _table = pass::registered();
                let (argc, registry) = (argv.len() as c_int, registry.to_raw());
                // SAFETY: the words are C strings, and `write` takes either buffer.
                needs_input = unsafe {
                    ffi::bridgeOptParseFlags(argc, argv.as_ptr(), registry, write, input, output)
                };
            });
        });
        let path = |bytes| PathBuf::from(OsString::from_vec(bytes));
        Ok(Self {
            registry,
            wants_statistics,
            input: needs_input.then(|| path(input)),
            output: path(output),
        })
    }

    /// Does what the flags ask to the contents of a file. Returns the output and whether it
    /// succeeded; MLIR prints its own errors.
    pub fn run(&self, name: &str, contents: &[u8]) -> (Vec<u8>, bool) {
        let (name, contents) = (ffi::string_ref(name), ffi::string_ref(contents));
        let (mut succeeded, earlier_failures) = (false, callback::failures());
        // SAFETY: the registry is alive, and C++ copies both strings.
        let output = ffi::collect(|write, output| unsafe {
            succeeded = ffi::bridgeOptRun(self.registry.to_raw(), name, contents, write, output);
        });
        if self.wants_statistics {
            _ = io::stderr().write_all(pass::report_statistics().as_bytes());
        }
        // MLIR carries on after an error in a fold.
        let is_clean = callback::failures() == earlier_failures || ffi::bridgeOptExpectsErrors();
        (output, succeeded && is_clean)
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
