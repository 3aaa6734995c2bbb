//! The pass: it finds the requests for gradients, and starts a sweep for each output.

use std::collections::HashSet;
use std::iter::successors;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, FUNC, SCF, TENSOR};
use mountain_goat_bridge::{Dialect, Editor, Function, Op, Pass, Result, Shaped, ensure};
use mountain_goat_passes::program::refuse_recursion;
use nn::Net;

use crate::activity::Activity;
use crate::control::{CallOp, Workshop};
use crate::sweep::Sweep;
use crate::totals::{filled_like, gradient_element, is_of_nn};
use crate::train::{GradientOp, TrainOp, VariableOp};

/// `--differentiate`
pub struct Differentiate;

impl Pass for Differentiate {
    const NAME: &str = "differentiate";
    const DESCRIPTION: &str = "Replace each train.gradient with the ops that compute it";
    const CREATES: &[Dialect] = &[ARITH, FUNC, SCF, TENSOR, nn::DIALECT];

    fn run(module: &mut Editor) -> Result {
        refuse_recursion(module.root(), "which cannot be differentiated")?;
        let (workshop, mut done) = (Workshop::new(module), HashSet::new());
        for function in module.root().find_all::<Function>() {
            answer_all(&workshop, *function, &mut done)?;
        }
        let repeated_effects = workshop.into_repeated_effects();
        module.erase_where(|op| repeated_effects.contains(&op.id()));
        module.erase_unused(|op| op.view::<GradientOp>().is_some());
        module.rewrite::<TrainOp>(|_, op| {
            let only_marks = matches!(op, TrainOp::Variable(_) | TrainOp::Stop(_));
            Ok(only_marks.then(|| vec![op.op().operand(0)]))
        })
    }
}

/// In the order of the program, so a gradient of a gradient finds ordinary ops where the first was.
fn answer_all<'c>(workshop: &Workshop<'c>, function: Op<'c>, done: &mut HashSet<usize>) -> Result {
    if !done.insert(function.id()) {
        return Ok(());
    }
    for call in function.find_all::<CallOp>() {
        answer_all(workshop, *workshop.callee(call), done)?;
    }
    for request in function.find_all::<GradientOp>() {
        if !request.result().is_unused() {
            answer(workshop, request)?;
        }
    }
    Ok(())
}

// ANCHOR: answer
/// One sweep answers all the requests that are about the same output.
fn answer<'c>(workshop: &Workshop<'c>, first: GradientOp<'c>) -> Result {
    let (output, requests) = (first.output(), requests_beside(first));
    let variables: Vec<_> = requests.iter().map(|&it| variable_of(it)).collect::<Result<_>>()?;
    let earliest = variables.iter().fold(*first, |x, &y| if y.is_before(x) { *y } else { x });
    let forward =
        Vec::from_iter(successors(Some(earliest), |op| op.next()).take_while(|&op| op != *first));

    let mut activity = Activity::of(variables.iter().map(|variable| variable.result()));
    activity.spread(workshop, &forward);

    let b = workshop.module.before(*first);
    let mut sweep = Sweep::new(workshop, b, &mut activity);
    sweep.add(output, filled_like(&b, output, 1.0)?)?;
    sweep.run(&forward)?;
    // ANCHOR_END: answer

    for request in requests {
        let (b, variable) = (b.with_location(request.location()), request.variable());
        let gradient = Net(b).term(Shaped::new(sweep.totals.or_zeros(&b, variable)?));
        workshop
            .module
            .replace_uses(request.result(), *gradient.cast(nn::element(variable))?.value);
    }
    Ok(())
}

/// Those whose variables are there by the time of the first.
fn requests_beside(first: GradientOp<'_>) -> Vec<GradientOp<'_>> {
    let is_ready = |request: &GradientOp| {
        request.output() == first.output()
            && request.block() == first.block()
            && request.variable().defining_op().is_some_and(|op| op.is_before(*first))
    };
    let others = first.output().users().into_iter().filter_map(Op::view).filter(is_ready);
    others.filter(|&other| other != first).chain([first]).collect()
}

fn variable_of(request: GradientOp<'_>) -> Result<VariableOp<'_>> {
    let check = || {
        let is_single = Shaped::of(request.output()).and_then(|it| it.shape().element_count());
        ensure!(is_single == Some(1), "needs an output of one element");
        let are_floats =
            request.operands().all(|it| is_of_nn(it) && gradient_element(it).is_some());
        ensure!(are_floats, "needs `nn`'s tensors of floats");
        ensure!(
            request.result().r#type() == request.variable().r#type(),
            "needs its variable's type"
        );
        Ok(())
    };
    check().map_err(|error: mountain_goat_bridge::Error| request.error(error.message))?;
    let variable = request.variable().defining_op().filter(|op| op.is_before(*request));
    variable
        .and_then(Op::view)
        .ok_or_else(|| request.error("needs a `train.variable` of its own block"))
}
