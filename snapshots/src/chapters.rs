//! The chapters, as lists for tests to go through, and ways to run one.

use std::env;
use std::process::ExitCode;

use mountain_goat_bridge::Result;
use mountain_goat_driver::{Chapter, Source};
use mountain_goat_runtime::{Jit, Printed, Run, Target, capture_prints};

/// The name of a chapter's package, and the function that describes the chapter.
pub type Named = (&'static str, fn() -> Chapter);

/// Every chapter, in order.
pub const CHAPTERS: &[Named] = &[
    ("ch01", ch01::chapter),
    ("ch02", ch02::chapter),
    ("ch03", ch03::chapter),
    ("ch04", ch04::chapter),
    ("ch05", ch05::chapter),
    ("ch06", ch06::chapter),
    ("ch07", ch07::chapter),
    ("ch08", ch08::chapter),
    ("ch09", ch09::chapter),
    ("ch10", ch10::chapter),
    ("ch11", ch11::chapter),
    ("ch12", ch12::chapter),
    ("ch13", ch13::chapter),
    ("ch14", ch14::chapter),
    ("ch15", ch15::chapter),
    ("ch16", ch16::chapter),
];

/// The chapters that run an `mg` program, each by its own route.
pub const ROUTES: &[Named] = &[
    ("ch04", ch04::chapter),
    ("ch05", ch05::chapter),
    ("ch07", ch07::chapter),
    ("ch08", ch08::chapter),
];

/// The chapter of that name.
pub fn chapter(name: &str) -> Chapter {
    CHAPTERS.iter().find(|(known, _)| *known == name).expect("there is such a chapter").1()
}

/// Does what `cargo run -p PACKAGE -- WORDS` would, for the book's packages and some `others`.
///
/// Cargo builds a test only the binaries of its own package. So a package of tests has this as its
/// binary, which a [`Shell`](crate::Shell) puts on `PATH` as `cargo`.
pub fn stand_in_for_cargo(others: &[Named]) -> ExitCode {
    let mut words = env::args_os().skip_while(|word| word != "-p").skip(1);
    let package = words.next().expect("usage: cargo run -p PACKAGE -- WORDS");
    let words: Vec<_> = words.skip_while(|word| word != "--").skip(1).collect();
    let appendix: Named = ("own-dialect", own_dialect::compiler);
    match CHAPTERS.iter().chain(others).chain([&appendix]).find(|(name, _)| package == *name) {
        _ if package == "ch14" => mountain_goat_driver::main_with(ch14::chapter_for(&words), words),
        _ if package == "ch16" => mountain_goat_driver::main_with(ch16::chapter_for(&words), words),
        Some(&(_, chapter)) => mountain_goat_driver::main_with(chapter, words),
        None if package == "exercises" => exercises::main(words),
        None => panic!("tests cannot run the package {package:?}"),
    }
}

/// A program's text at a stage.
pub fn emit(chapter: &Chapter, program: &str, stage: &str) -> Result<String> {
    let context = chapter.context();
    let mut compilation = chapter.start(&context, &Source::new("test.mlir", program)?)?;
    compilation.advance_to(stage)?;
    compilation.text()
}

/// Compiles and runs a program in this process, and returns what it printed to the last digit.
pub fn run(
    chapter: &Chapter,
    source: &Source,
    target: impl Into<Target>,
) -> (Result<Run>, Vec<Printed>) {
    let target = target.into();
    capture_prints(|| {
        let context = chapter.context();
        let mut compilation = chapter.start(&context, source)?;
        compilation.set_target(target.clone());
        compilation.finish()?;
        Jit::new(compilation.module(), target)?.run_main()
    })
}
