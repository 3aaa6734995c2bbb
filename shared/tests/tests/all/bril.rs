//! Chapter 11.

mod conformance;
mod errors;
mod language;
mod random;

use crate::support::Shell;

/// Through MLIR's text, its canonicalizer and CSE, and back to Bril.
const ROUND_TRIP: &str = "--emit bril | ch11 opt - --canonicalize --cse | ch11 - --emit json";

fn shell_with(program: &str) -> Shell {
    let shell = Shell::new();
    shell.write("p.bril", program);
    shell
}
