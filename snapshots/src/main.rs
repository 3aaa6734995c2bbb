//! Stands in for `cargo run -p PACKAGE -- WORDS` in tests, which put it on `PATH` as `cargo`.
//!
//! Cargo builds a test only the binaries of its own package, and each takes seconds to link.

#![forbid(unsafe_code)]

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut words = env::args_os().skip_while(|word| word != "-p").skip(1);
    let package = words.next().expect("usage: any-chapter -p PACKAGE -- WORDS");
    let words = words.skip_while(|word| word != "--").skip(1).collect();
    match snapshots::CHAPTERS.iter().find(|(name, _)| package == *name) {
        Some(&(_, chapter)) => mountain_goat_driver::main_with(chapter, words),
        None if package == "exercises" => exercises::main(words),
        None if package == "own-dialect" => {
            mountain_goat_driver::main_with(own_dialect::compiler, words)
        }
        None => panic!("tests cannot run the package {package:?}"),
    }
}
