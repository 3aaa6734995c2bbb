//! Chapter 15.

mod allocation;
mod donation;
mod errors;
mod language;
mod scores;
mod streams;
mod text;

use std::path::PathBuf;

use crate::support::{Shell, python};

const TINY: &str = "shared/examples/tiny-llama";

/// Makes a random checkpoint in the shell's folder `model`, unless there is no Python.
fn make(shell: &Shell, flags: &str) -> Option<PathBuf> {
    shell.stdout(&format!(
        "'{}' -B shared/examples/make_llama.py model {flags}",
        python()?.display()
    ));
    Some(shell.path("model"))
}
