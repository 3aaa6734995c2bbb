//! The program that mdBook starts. It reads the book on standard input and writes it back.

use std::process::ExitCode;
use std::{env, io};

fn main() -> ExitCode {
    // mdBook asks `supports RENDERER` first, and takes success for a yes.
    if env::args().nth(1).as_deref() == Some("supports") {
        return ExitCode::SUCCESS;
    }
    match mountain_goat_book::mdbook::preprocess(io::stdin().lock(), io::stdout().lock()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
