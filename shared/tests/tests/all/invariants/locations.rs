//! Every op knows where in the source it came from.

use mountain_goat_driver::explore_command;
use mountain_goat_explorer::{Language, Line};
use snapshots::chapter;

/// A chapter, and the words that make it compile a program. Tests run in `shared/tests`.
const COMMANDS: &[(&str, &str)] = &[
    ("ch04", "../../example.mlir"),
    ("ch06", "../../shared/examples/library/add.mlir --entry add"),
    ("ch07", "../../book/programs/ch07/layer.mlir --entry layer"),
    ("ch08", "../../book/programs/ch07/layer.mlir --entry layer"),
    ("ch09", "../../shared/examples/onnx/lenet.onnx"),
    ("ch10", "--example conv"),
    ("ch10", "--example conv -O2"),
    ("ch11", "../../shared/examples/bril/walk.bril"),
];

#[test]
fn only_constants_and_shared_helpers_lack_a_location() {
    for &(name, words) in COMMANDS {
        let exploration =
            explore_command(&chapter(name), words.split(' ').map(Into::into).collect());
        for stage in exploration.unwrap().stages.iter().filter(|it| it.language == Language::Mlir) {
            let lines = outside_helpers(&stage.lines);
            let ops: Vec<_> = lines.filter(|it| it.text.trim_start().starts_with('%')).collect();
            assert!(!ops.is_empty(), "`{name} {words}` has no ops at `{}`", stage.name);
            for Line { text, origins } in ops {
                let is_located = !origins.is_empty() || text.contains(".constant");
                assert!(is_located, "`{name} {words}` at `{}`: {text}", stage.name);
            }
        }
    }
}

/// A helper is a function that has no location itself.
fn outside_helpers(lines: &[Line]) -> impl Iterator<Item = &Line> {
    let mut is_helper = false;
    lines.iter().filter(move |line| {
        if line.text.contains(".func ") {
            is_helper = line.origins.is_empty();
        }
        !is_helper
    })
}
