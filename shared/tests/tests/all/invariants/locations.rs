//! Every op knows where in the source it came from, and all that does work there can be followed
//! to the end.

use std::collections::BTreeSet;

use indoc::indoc;
use mountain_goat_driver::explore_command;
use mountain_goat_explorer::{Exploration, Language, Line, Listing, Origin};
use snapshots::chapter;

use crate::support::{Shell, assert_contains, assert_lacks};

/// A chapter, and the words that make it compile a program. Tests run in `shared/tests`.
pub const COMMANDS: &[(&str, &str)] = &[
    ("ch04", "../../example.mlir"),
    ("ch06", "../../shared/examples/library/add.mlir --entry add"),
    ("ch07", "../../book/programs/ch07/layer.mlir --entry layer"),
    ("ch08", "../../book/programs/ch07/layer.mlir --entry layer"),
    ("ch09", "../../shared/examples/onnx/lenet.onnx"),
    ("ch10", "--example conv"),
    ("ch10", "--example conv -O2"),
    ("ch11", "../../shared/examples/bril/walk.bril"),
    ("ch12", "../../shared/examples/toy/power.toy"),
    ("ch13", "../../shared/examples/bril/divisors.bril"),
    ("ch14", "../../book/programs/ch14/three.toy --entry slope"),
    ("ch15", "../../book/programs/ch15/cache.toy --entry append --donate cache"),
    ("ch16", "../../book/programs/ch16/scale.mlir"),
];

/// Programs in which every op and every weight has a part in the result.
const WITHOUT_WASTE: &[(&str, &str)] = &[
    ("ch08", "../../shared/examples/every-op.mlir"),
    ("ch08", "../../shared/examples/models/attention.mlir"),
    ("ch08", "../../shared/examples/models/linear-regression.mlir"),
    ("ch08", "../../shared/examples/programs/fold.mlir"),
    ("ch09", "../../shared/examples/onnx/block.onnx"),
    ("ch09", "../../shared/examples/onnx/lenet.onnx --threads 2"),
    ("ch09", "../../shared/examples/onnx/log-softmax.onnx"),
    ("ch09", "../../shared/examples/onnx/lookup.onnx --dim count=2"),
    ("ch10", "--example mlp"),
    ("ch10", "--example conv"),
    ("ch10", "--example conv -O2"),
];

/// Two layers that share a kernel. The second's weights are not at the start, and equal the first's.
const TWINS: &str = indoc! {"
    !m = tensor<2x2xf32>
    func.func @main(%x: !m) -> !m {
      %v = mg.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !m
      %a = mg.matmul %x, %v : !m, !m -> !m
      %b = mg.neg %a : !m -> !m
      %w = mg.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !m
      %c = mg.matmul %b, %w : !m, !m -> !m
      %d = mg.neg %c : !m -> !m
      return %d : !m
    }
"};

#[test]
fn only_constants_and_shared_helpers_lack_a_location() {
    for &(name, words) in COMMANDS {
        for stage in explore(name, words).stages.iter().filter(|it| it.language == Language::Mlir) {
            let lines = outside_helpers(&stage.lines);
            let ops: Vec<_> = lines.filter(|it| it.text.trim_start().starts_with('%')).collect();
            assert!(!ops.is_empty(), "`{name} {words}` has no ops at `{}`", stage.name);
            for Line { text, origins } in ops {
                let is_located = !origins.is_empty()
                    || [".const", "spirv.Constant", ".addressof"]
                        .iter()
                        .any(|it| text.contains(it));
                assert!(is_located, "`{name} {words}` at `{}`: {text}", stage.name);
            }
        }
    }
}

#[test]
fn every_op_and_weight_is_in_every_stage() {
    let origins = |stage: &Listing| -> BTreeSet<Origin> {
        let ops = stage.lines.iter().filter(|it| !it.text.starts_with("module"));
        ops.flat_map(|it| it.origins.clone()).collect()
    };
    for &(name, words) in WITHOUT_WASTE {
        let stages = explore(name, words).stages;
        for stage in &stages {
            let lost = &origins(&stages[0]) - &origins(stage);
            assert!(lost.is_empty(), "`{name} {words}` has lost {lost:?} at `{}`", stage.name);
        }
    }
}

#[test]
fn a_shared_kernel_or_weight_stands_for_each_of_its_uses() {
    let shell = Shell::new();
    let file = shell.write("twins.mlir", TWINS).path("twins.mlir");
    let stages = explore("ch08", file.to_str().unwrap()).stages;
    for (name, definition, global, multiply, negate) in [
        ("kernels", "func.func private", "memref.global", "vector.fma", "arith.negf"),
        ("llvm-ir", "define void @mg.product", "private constant", "fmuladd", "fneg"),
    ] {
        let stage = stages.iter().find(|it| it.name == name).unwrap();
        assert_eq!(stage.lines.iter().filter(|it| it.text.contains(definition)).count(), 1);
        let lit = |line| {
            let lit = stage.lines.iter().filter(|it| it.origins.contains(&Origin(line, 8)));
            lit.map(|it| &*it.text).collect::<String>()
        };
        for weights in [3, 6] {
            assert_contains(&lit(weights), global);
            assert_lacks(&lit(weights), multiply);
            assert_contains(&lit(weights + 1), multiply);
            assert_lacks(&lit(weights + 1), negate);
            assert_contains(&lit(weights + 2), negate);
        }
    }
}

fn explore(name: &str, words: &str) -> Exploration {
    explore_command(&chapter(name), words.split(' ').map(Into::into).collect()).unwrap()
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
