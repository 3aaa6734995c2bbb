//! What the tests share.

mod corpus;
mod gpu;
mod python;

use mountain_goat_driver::output::note;
use mountain_goat_runtime::{Hardware, Target};

pub use corpus::{corpus, folder_named_by};
pub use gpu::{Gpu, call};
pub use python::python;
pub use snapshots::{
    Example, ROUTES, Shell, assert_contains, assert_lacks, emit, root, run, snapshot,
};

/// A target for each width of vector that this machine can run, with one thread and with several.
pub fn targets() -> Vec<Target> {
    let on = |cpu, threads| Target::default().with_cpu(cpu).unwrap().with_threads(threads);
    let mut all = vec![on("host", 1), on("host", 2), on("generic", 3)];
    if Hardware::host().vector_bytes > 32 {
        all.push(on("x86-64-v3", 1));
    }
    all
}

/// A number from the environment.
pub fn setting(name: &str, default: u32) -> u32 {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} is not a number"));
    std::env::var(name).map_or(default, parse)
}

/// Says that a test is skipped for want of a tool. In CI, which has them all, it fails the test.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "{reason}");
    say_skipped(reason);
}

/// `./run-all.sh test` counts these lines. Unlike `eprintln!`, they are shown for a test that passes.
fn say_skipped(reason: &str) {
    note(&format!("skipped {}: {reason}", std::thread::current().name().unwrap_or("a test")));
}
