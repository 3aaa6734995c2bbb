//! What the tests share.

mod corpus;
mod example;
mod python;
mod shell;

use std::path::{Path, PathBuf};

use mountain_goat_bridge::Result;
use mountain_goat_driver::output::note;
use mountain_goat_driver::{Chapter, Source};
use mountain_goat_runtime::{Hardware, Jit, Printed, Run, Target, capture_prints};

pub use corpus::corpus;
pub use example::Example;
pub use python::python;
pub use shell::Shell;

/// The chapters that run an `mg` program, each by its own route.
pub const ROUTES: &[snapshots::Named] = &[
    ("ch04", ch04::chapter),
    ("ch05", ch05::chapter),
    ("ch07", ch07::chapter),
    ("ch08", ch08::chapter),
];

/// A target for each width of vector that this machine can run, with one thread and with several.
pub fn targets() -> Vec<Target> {
    let on = |cpu, threads| Target::default().with_cpu(cpu).unwrap().with_threads(threads);
    let mut all = vec![on("host", 1), on("host", 2), on("generic", 3)];
    if Hardware::host().vector_bytes > 32 {
        all.push(on("x86-64-v3", 1));
    }
    all
}

/// The root of the repository.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

/// Says that a test is skipped for want of a tool. In CI, which has them all, it fails the test.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "{reason}");
    // Unlike `eprintln!`, this is shown for a test that passes.
    note(&format!("skipped: {reason}"));
}

/// Compares text with `snapshots/<folder>/<name>.snap`. Addresses become `0x...`.
pub fn snapshot(folder: &str, name: &str, text: &str) {
    insta::with_settings!({
        snapshot_path => root().join("snapshots").join(folder),
        prepend_module_to_snapshot => false,
        omit_expression => true,
        filters => vec![(r"base@ = 0x[0-9a-f]+", "base@ = 0x...")],
    }, {
        insta::allow_duplicates!(insta::assert_snapshot!(name, text));
    });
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

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
}
