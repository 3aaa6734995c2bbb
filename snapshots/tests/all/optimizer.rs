//! The optimizer, on `linalg` that no front end limits: what it computes, and what code it makes.

mod accuracy;
mod code;
mod products;
mod schedules;

use mountain_goat_driver::{Chapter, Source, Stage};
use mountain_goat_runtime::{Function, Target};

/// Chapter 8 without `mg`.
fn backend() -> Chapter {
    let stages = [&[Stage::new("input", "", "")], ch08::STAGES].concat();
    Chapter::new("backend", "", ch08::registry(), stages).calling(ch06::choose_entry)
}

/// Compiles a program's `@f`.
fn compile(program: &str, target: &Target) -> Function {
    let source = Source::new("test.mlir", program).unwrap();
    backend().compile(&source, "f", target).unwrap_or_else(|error| panic!("{error}\n{program}"))
}
