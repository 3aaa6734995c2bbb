//! The optimizer, on `linalg` that no front end limits: what it computes, and what code it makes.

mod accuracy;
mod attention;
mod code;
mod control;
mod gate;
mod integers;
mod products;
mod profile;
mod random;
mod remarks;
mod schedules;
mod stages;
mod thin;
mod winograd;
mod workspace;

use mountain_goat_bridge::Registry;
use mountain_goat_driver::{Chapter, Source, Stage, choose_entry};
use mountain_goat_optimizer as optimizer;
use mountain_goat_runtime::{Function, Target, Tensor};

/// The optimizer by itself, with no chapter's dialect or pass.
fn backend() -> Chapter {
    let stages = [&[Stage::new("input", "", "")], optimizer::STAGES].concat();
    Chapter::new("backend", "", optimizer::register(Registry::new()), stages).calling(choose_entry)
}

/// Compiles a program's `@f`.
fn compile(program: &str, target: &Target) -> Function {
    let source = Source::new("test.mlir", program).unwrap();
    backend().compile(&source, "f", target).unwrap_or_else(|error| panic!("{error}\n{program}"))
}

/// An integer division gets no kernel, and both of these would like the same destination.
#[test]
fn a_kernel_can_still_read_a_result_after_a_later_op_has_run() {
    let op = |result, name, x, y| {
        format!("%{result} = linalg.{name} ins(%{x}, %{y} : !t, !t) outs(%empty : !t) -> !t\n")
    };
    let program = [
        "!t = tensor<2xi64>
         func.func @f(%x: !t, %y: !t) -> (!t, !t) { %empty = tensor.empty() : !t\n"
            .to_owned(),
        op("half", "div", "x", "y"),
        op("early", "mul", "half", "y"),
        op("quarter", "div", "half", "y"),
        op("late", "sub", "half", "quarter"),
        "return %early, %late : !t, !t }".to_owned(),
    ];
    let [x, y] = [vec![40_i64, 9], vec![2, 3]].map(Tensor::from);
    let results =
        compile(&program.concat(), &Target::default()).call(&[x.view(), y.view()]).unwrap();
    assert_eq!(results, [vec![40_i64, 9], vec![10, 2]].map(Tensor::from));
}
