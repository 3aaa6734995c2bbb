//! Large programs take another path through the compiler. It must give the same answers and errors.

use std::fmt::Write;

use mountain_goat_driver::Source;
use mountain_goat_runtime::OptLevel;

use crate::support::{ROUTES, assert_contains, emit, run};

const STEPS: usize = 150;

/// Makes `x + i` for each `i`, then adds them all up, and prints now and then. The last add has the
/// operand `last`.
fn program(last: &str) -> String {
    let mut text = "!t = tensor<?xf64>\nfunc.func @f(%x: !t, %other: !t) -> !t {\n".to_owned();
    for i in 0..STEPS {
        writeln!(text, r#"%v{i} = mg.scalar %x {{op = "add", value = {}.0}} : !t -> !t"#, i % 3)
            .unwrap();
    }
    text += "%s0 = mg.neg %x : !t -> !t\n";
    for i in 0..STEPS {
        writeln!(text, "%s{} = mg.add %s{i}, %v{i} : !t, !t -> !t", i + 1).unwrap();
        if i % 50 == 0 {
            writeln!(text, "mg.print %s{i} : !t").unwrap();
        }
    }
    text + &format!(
        "%r = mg.add %s{STEPS}, {last} : !t, !t -> !t
         return %r : !t }}
         func.func @main() {{
           %two = mg.constant dense<[1.0, 2.0]> : tensor<2xf64>
           %three = mg.constant dense<0.0> : tensor<3xf64>
           %x = tensor.cast %two : tensor<2xf64> to !t
           %other = tensor.cast %three : tensor<3xf64> to !t
           %r = call @f(%x, %other) : (!t, !t) -> !t
           mg.print %r : !t
           return
         }}"
    )
}

#[test]
fn a_large_program_gives_the_right_answer() {
    let sum = |x: f64, steps: usize| (0..steps).map(|i| x + (i % 3) as f64).sum::<f64>() - x;
    let mut expected = [0, 50, 100].map(|steps| vec![sum(1.0, steps), sum(2.0, steps)]).to_vec();
    expected.push(vec![sum(1.0, STEPS) + 1.0, sum(2.0, STEPS) + 2.0]);
    for (name, chapter) in ROUTES {
        let (outcome, printed) =
            run(&chapter(), &Source::new("f.mlir", program("%x")).unwrap(), OptLevel::O3);
        let outcome = outcome.unwrap();
        assert_eq!(printed.into_iter().map(|it| it.values).collect::<Vec<_>>(), expected, "{name}");
        assert!(*name == "ch04" || outcome.frees == outcome.allocations, "{name}: {outcome:?}");
    }
}

#[test]
fn a_failed_check_in_a_large_program_names_its_own_line() {
    let text = program("%other");
    let line = text.lines().position(|line| line.starts_with("%r = mg.add")).unwrap() + 1;
    for (name, chapter) in ROUTES {
        let (outcome, printed) =
            run(&chapter(), &Source::new("f.mlir", &*text).unwrap(), OptLevel::O3);
        assert_contains(
            &outcome.unwrap_err().to_string(),
            &format!("f.mlir:{line}:6: 'mg.add' op"),
        );
        assert_eq!(printed.len(), 3, "{name}");
    }
}

#[test]
fn loops_that_are_alike_are_compiled_once() {
    let cf = emit(&ch04::chapter(), &program("%x"), "cf").unwrap();
    // One for each of the three scalars, and one for the sum of two tensors.
    assert_eq!(cf.matches("arith.addf").count(), 4);
}
