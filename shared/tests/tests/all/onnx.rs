//! Chapter 9.

mod command_line;
mod conformance;
mod dialect;
mod dynamic;
mod edges;
mod errors;
mod exporters;
mod files;
mod formulas;
mod fusion;
mod gpu;
mod growth;
mod kernels;
mod libraries;
mod loops;
mod names;
mod nested;
mod random;
mod types;
mod weights;

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Shell, python, skip};

/// Without ONNX's packages, the tests that make models are skipped, or fail in CI.
static PYTHON: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let python = python()?;
    let import = Command::new(&python).args(["-c", "import onnx, onnxruntime"]).output().unwrap();
    if !import.status.success() {
        skip("Python lacks onnx or onnxruntime; `./run-all.sh test` installs them");
    }
    import.status.success().then_some(python)
});

/// The start of a command that runs a script in `onnx/models`.
fn script(name: &str) -> Option<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/all/onnx/models");
    let python = PYTHON.as_ref()?.display();
    // Each of numpy's threads would take its share of the shell's 4 GB.
    Some(format!("OPENBLAS_NUM_THREADS=1 '{python}' -B '{folder}/{name}'"))
}

/// A shell with a `NAME.onnx` for each name and graph. A graph is in ONNX's text syntax, less its
/// own name, and is for opset 17 unless it says otherwise.
pub fn shell_with(models: &[(&str, &str)]) -> Option<Shell> {
    let shell = Shell::new();
    for (name, graph) in models {
        shell.write(&format!("{name}.onnxtxt"), graph);
    }
    shell.stdout(&format!("{} *.onnxtxt", script("assemble.py")?));
    Some(shell)
}
