//! Chapters 11 and 13.

mod conformance;
mod errors;
mod generate;
mod interpreter;
mod language;
mod optimized;
mod profile;
mod random;

use crate::support::Shell;

/// Through MLIR's text, its canonicalizer and CSE, and back to Bril.
const ROUND_TRIP: &str = "--emit bril | ch11 opt - --canonicalize --cse | ch11 - --emit json";

fn shell_with(program: &str) -> Shell {
    let shell = Shell::new();
    shell.write("p.bril", program);
    shell
}

/// The number in what `-p` says.
#[track_caller]
fn count(stderr: &str) -> usize {
    stderr.strip_prefix("total_dyn_inst: ").and_then(|it| it.trim().parse().ok()).expect(stderr)
}
