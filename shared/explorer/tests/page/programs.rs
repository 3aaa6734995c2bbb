//! Programs to explore.

use mountain_goat_explorer::{Exploration, Language, Line, Listing, Origin};

/// A stage in which a line such as `x.y @ 3:8 4:8` ends with its origins.
pub fn stage(name: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Listing {
    let origin = |text: &str| {
        let (line, column) = text.split_once(':').unwrap();
        Origin(line.parse().unwrap(), column.parse().unwrap())
    };
    let line = |line: &str| {
        let (text, origins) = line.rsplit_once(" @ ").unwrap_or((line, ""));
        Line { text: text.into(), origins: origins.split_whitespace().map(origin).collect() }
    };
    Listing {
        name: name.into(),
        summary: format!("The {name} stage"),
        language: Language::Mlir,
        lines: lines.into_iter().map(|text| line(text.as_ref())).collect(),
    }
}

pub fn program(source: &str, stages: impl Into<Vec<Listing>>) -> Exploration {
    Exploration { title: "example.mlir".into(), source: source.into(), stages: stages.into() }
}

/// An addition, a negation and a print. The last stage merges the first two.
pub fn small() -> Exploration {
    let source = "\
// Adds and negates.
%b = mg.add %a, %a
  : T, T -> T
%c = mg.neg %b
mg.print %c
";
    let mg = ["%0 = mg.add %a, %a @ 2:6", "%1 = mg.neg %0 @ 4:6", "mg.print %1 @ 5:1"];
    let affine = [
        "affine.for %i = 0 to 2 { @ 2:6",
        "  %0 = arith.addf %a, %a @ 2:6",
        "}",
        "%1 = arith.negf %0 @ 4:6",
        "func.call @print(%1) @ 5:1",
    ];
    let llvm = [
        "llvm.func @print(f64) @ 0:0",
        "%0 = llvm.fadd %a, %a @ 2:6",
        "%1 = llvm.fma %0 @ 2:6 4:6",
        "llvm.call @print(%1) @ 5:1",
    ];
    program(source, [stage("mg", mg), stage("affine", affine), stage("llvm", llvm)])
}

/// Ops `x.op1_` to `x.op6000_`, a stage that reverses them, and one with a huge constant first.
pub fn large() -> Exploration {
    let numbers = 1..=6000;
    let line = |n| format!("x.op{n}_ %a, %b : tensor<2xf64>");
    let located = |n| format!("{} @ {n}:1", line(n));
    let source: String = numbers.clone().map(|n| line(n) + "\n").collect();
    let constant = format!("x.big dense<[{}]> : T @ 1:1", "1.5, ".repeat(200_000));
    let weights = [constant].into_iter().chain(numbers.clone().map(located));
    program(&source, [stage("reversed", numbers.rev().map(located)), stage("weights", weights)])
}
