//! Large programs take another path through the compiler. It must give the same answers and errors.

use std::fmt::Write;

use mountain_goat_driver::Source;
use mountain_goat_runtime::{OptLevel, Target, Tensor};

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

/// Past 256 scalar parameters or 16 results, the runtime passes them through memory.
#[test]
fn a_function_with_many_arguments_and_results_gives_each_its_own() {
    const COUNT: usize = 70;
    let list = |item: &dyn Fn(usize) -> String| Vec::from_iter((0..COUNT).map(item)).join(", ");
    let (types, parameters) = (list(&|_| "!t".into()), list(&|i| format!("%a{i}: !t")));
    let sums: String =
        (0..COUNT).map(|i| format!("%s{i} = mg.add %a{i}, %a0 : !t, !t -> !t\n")).collect();
    let text = format!(
        "!t = tensor<?xf32>
         func.func @inner({parameters}) -> ({types}) attributes {{llvm.emit_c_interface}} {{
           {sums} return {} : {types} }}
         func.func @f({parameters}) -> ({types}) {{
           %r:{COUNT} = call @inner({}) : ({types}) -> ({types})
           return {} : {types} }}",
        list(&|i| format!("%s{i}")),
        list(&|i| format!("%a{i}")),
        list(&|i| format!("%r#{}", COUNT - 1 - i)),
    );
    let inputs: Vec<_> = (1..=COUNT).map(|i| Tensor::from(vec![i as f32, 0.5])).collect();
    let views: Vec<_> = inputs.iter().map(Tensor::view).collect();
    let expected: Vec<_> =
        (1..=COUNT).rev().map(|i| Tensor::from(vec![i as f32 + 1.0, 1.0])).collect();
    for chapter in [ch06::chapter(), ch08::chapter()] {
        let f = chapter
            .compile(&Source::new("f.mlir", &*text).unwrap(), "f", &Target::default())
            .unwrap();
        assert!(f.call(&views).unwrap() == expected);
        let mut results = inputs.clone();
        f.call_into(&views, &mut Vec::from_iter(results.iter_mut().map(Tensor::view_mut))).unwrap();
        assert!(results == expected);
    }
}
