//! Chapter 12.

mod entries;
mod errors;
mod fuzz;
mod growth;
mod interpreter;
mod language;
mod numpy;
mod random;
mod writer;

use crate::support::Shell;

/// What a program prints, on one line.
#[track_caller]
fn output(program: &str) -> String {
    one_line(&Shell::new().write("f.toy", program).stdout("ch12 f.toy"))
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// A program whose `main` is some statements.
fn in_main(statements: &str) -> String {
    format!("def main() {{ {statements} }}")
}
