//! The programs in `shared/examples/models`, against numpy, and one program that uses every op.

use std::process::Command;

use mg::MgOp;
use mountain_goat_bridge::View;
use mountain_goat_interpreter::Liberties;
use mountain_goat_runtime::{OptLevel, Printed};

use super::{Expected, Route, compare};
use crate::support::{Example, assert_contains, python, root, run};

/// Loose enough for f32, which attention uses.
const TOLERANCE: f64 = 1e-6;

#[test]
fn models_match_numpy() {
    let Some(python) = python() else { return };
    for model in Example::folder("models") {
        let script = root().join("shared/examples/models/reference.py");
        let output = Command::new(&python).arg(script).arg(&model.name).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let numpy: Vec<(Vec<usize>, Vec<f64>)> = serde_json::from_slice(&output.stdout).unwrap();

        let check = |who: &str, printed: Vec<Printed>| {
            assert_eq!(printed.len(), numpy.len(), "{} by {who}", model.name);
            for (ours, (sizes, values)) in printed.iter().zip(&numpy) {
                let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= TOLERANCE * b.abs().max(1.0);
                let agrees = ours.sizes == *sizes && ours.values.iter().zip(values).all(is_close);
                assert!(agrees, "{} by {who}: {ours:?}, but numpy has {values:?}", model.name);
            }
        };
        let interpreted = Expected::of(&model.text, Liberties::NONE).printed.into_iter();
        let interpreted = interpreted
            .map(|it| Printed { sizes: it.sizes().to_vec(), values: it.values().unwrap() });
        check("the interpreter", interpreted.collect());
        for route in Route::all() {
            let (outcome, printed) = run(&route.chapter, &model.source(), OptLevel::O3);
            outcome.unwrap();
            check(route.name, printed);
        }
    }
}

#[test]
fn every_op_agrees_with_the_interpreter_at_every_level() {
    let program = every_op().text;
    MgOp::NAMES.iter().for_each(|name| assert_contains(&program, &format!("{name} ")));
    for route in Route::all() {
        let expected = Expected::of(&program, route.terms.liberties);
        for level in [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3] {
            let verdict = compare::compiled(&route, &program, level, &expected);
            assert_eq!(verdict, Ok(()), "{} at {level:?}", route.name);
        }
    }
}

fn every_op() -> Example {
    Example::read("shared/examples/every-op.mlir")
}
