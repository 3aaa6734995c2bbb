//! Gives a tensor that a loop carries one buffer for all rounds, and the result of an `scf.if` one
//! for both branches.
//!
//! A nest's result gets the buffer of its destination. So it is enough that what a round hands on has
//! come from what the round was given, by way of destinations. Only speed depends on this pass: where
//! a buffer cannot be overwritten after all, One-Shot Bufferize allocates another.

use std::iter::successors;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result, Shaped, Value};

use super::CREATES;
use crate::analysis::arrays::Array;
use crate::analysis::control::{Carried, Handover, IfOp, branch_ends, branch_values};
use crate::analysis::extent::Extent;
use crate::analysis::tensor_ops::{DimOp, destination, is_empty_op};
use crate::analysis::updates::holder_beside;
use crate::plan::{Loops, Nest, NestOp, Source, Subscript, check_type};
use crate::program::Program;

/// `--update-in-place`
pub struct UpdateInPlace;

impl Pass for UpdateInPlace {
    const NAME: &str = "update-in-place";
    const DESCRIPTION: &str = "Have loops and branches write their tensors where those are already";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            // From the outside in, since a loop gives the branches inside it their destinations.
            for &op in program.ops.iter().rev() {
                match op.view() {
                    Some(branches) => share_destinations(program, branches),
                    None => keep_carried_tensors(program, op),
                }
            }
            Ok(())
        })
    }
}

fn keep_carried_tensors<'c>(program: &'c Program<'c>, op: Op<'c>) {
    let mut all = Carried::by(op);
    all.retain(|carried| as_tensor(carried.result).is_some());
    all.retain(|carried| {
        let stays = program.sizes.stay_the_same(carried);
        op.remark(match stays {
            true => format!("updates its {} in place", carried.result.r#type()),
            false => format!(
                "allocates its {} in each round: the sizes may change",
                carried.result.r#type()
            ),
        });
        stays
    });
    let steps = || all.iter().flat_map(|carried| &carried.steps);
    steps().for_each(|step| redirect(program, step.handover, Shaped::new(step.argument)));

    // What comes from another carried tensor is set aside first, since that may be overwritten.
    let arguments = op.block_arguments();
    for step in steps() {
        let origin = origin(step.passed(), op);
        if origin != step.argument && arguments.contains(&origin) {
            let b = program.before(step.handover.terminator);
            hand_over_copy(
                program,
                step.handover,
                program.empty_like(&b, Shaped::new(step.passed())),
            );
        }
    }
    steps().for_each(|step| copy_unless_there(program, step.handover, Shaped::new(step.argument)));
}

fn share_destinations<'c>(program: &'c Program<'c>, op: IfOp<'c>) {
    for (position, result) in op.results().enumerate() {
        let has_known_sizes = |&tensor: &Shaped<'c>| {
            tensor.shape().static_sizes().is_some() || program.sizes.are_derived(tensor)
        };
        if let Some(tensor) =
            as_tensor(result).filter(|_| earlier_version(result).is_none()).filter(has_known_sizes)
        {
            let target = program.empty_like(&program.before(*op), tensor);
            write_branches_into(program, op, position, target);
        }
    }
}

fn write_branches_into<'c>(
    program: &'c Program<'c>,
    op: IfOp<'c>,
    result: usize,
    target: Shaped<'c>,
) {
    for end in branch_ends(op, result) {
        redirect(program, end, target);
        copy_unless_there(program, end, target);
    }
}

// ANCHOR: redirect
/// Has the op that makes what a block hands over write it into a target, if that is free by then.
fn redirect<'c>(program: &'c Program<'c>, handover: Handover<'c>, target: Shaped<'c>) {
    let is_made =
        |&tensor: &Value<'c>| Shaped::of(tensor).is_some_and(|tensor| !is_empty_op(tensor));
    let first = versions(handover.value(), handover.holder()).take_while(is_made).last();
    let Some((first, op)) = first.and_then(|first| Some((first, first.defining_op()?))) else {
        return;
    };
    let target = latest_version(target, op);
    if op.block() != handover.terminator.block()
        || first.r#type() != target.r#type()
        || is_read_after(op, target)
    {
        return;
    }
    if let Some(branches) = op.view::<IfOp>() {
        let result = op.results().position(|result| result == first).expect("it is a result");
        write_branches_into(program, branches, result, target);
    } else if let Some(op) = op.view::<NestOp>().filter(|op| is_empty_op(op.destination())) {
        let mut nest = program.nest(op);
        if can_overwrite(&nest, target) {
            nest.output.source = Source::Tensor(target);
            program.update_nest(op, &nest);
        }
    }
}
// ANCHOR_END: redirect

/// Whether a nest reads nothing of a tensor but the very element that it is about to write.
fn can_overwrite<'c>(nest: &Nest<'c>, tensor: Shaped<'c>) -> bool {
    let mut reads = nest.inputs.iter().filter(|view| view.source.tensor() == Some(tensor));
    reads.all(|view| nest.reads_where_it_writes(view))
}

/// Whether an op later in the same block, or one inside that, uses a tensor's elements.
fn is_read_after<'c>(op: Op<'c>, tensor: Shaped<'c>) -> bool {
    let readers = tensor.users().into_iter().filter(|user| user.view::<DimOp>().is_none());
    readers.filter_map(|user| holder_beside(user, op)).any(|other| op.is_before(other))
}

/// The tensor whose buffer an op keeps for this one, if all goes well.
fn earlier_version(tensor: Value<'_>) -> Option<Value<'_>> {
    let op = tensor.defining_op()?;
    let Some(branches) = op.view::<IfOp>() else {
        return Carried::to(tensor).map(|carried| carried.initial).or_else(|| destination(tensor));
    };
    let result = op.results().position(|result| result == tensor)?;
    let [then, otherwise] = branch_values(branches, result).map(|value| origin(value, op));
    (then == otherwise).then_some(then)
}

/// A tensor and its earlier versions, up to the first that no op inside another has changed.
fn versions<'c>(tensor: Value<'c>, scope: Op<'c>) -> impl Iterator<Item = Value<'c>> {
    let is_inside = move |tensor: &Value<'c>| {
        tensor.defining_op().is_some_and(|op| op != scope && scope.holds(op))
    };
    successors(Some(tensor), move |tensor| is_inside(tensor).then(|| earlier_version(*tensor))?)
}

fn origin<'c>(tensor: Value<'c>, scope: Op<'c>) -> Value<'c> {
    versions(tensor, scope).last().unwrap_or(tensor)
}

/// What the ops before one in its block have made of a tensor.
fn latest_version<'c>(tensor: Shaped<'c>, op: Op<'c>) -> Shaped<'c> {
    let next = |&old: &Value<'c>| {
        let beside = old.users().into_iter().filter_map(|user| holder_beside(user, op));
        let mut results = beside.filter(|user| user.is_before(op)).flat_map(Op::results);
        results.find(|&new| earlier_version(new) == Some(old))
    };
    successors(Some(*tensor), next).last().map_or(tensor, Shaped::new)
}

fn copy_unless_there<'c>(program: &'c Program<'c>, handover: Handover<'c>, target: Shaped<'c>) {
    if origin(handover.value(), handover.holder()) != *target {
        hand_over_copy(program, handover, latest_version(target, handover.terminator));
    }
}

/// Has a block hand over a copy of what it did, in a destination.
fn hand_over_copy<'c>(program: &'c Program<'c>, handover: Handover<'c>, destination: Shaped<'c>) {
    let (b, source) = (program.before(handover.terminator), Shaped::new(handover.value()));
    let b = b.with_location(source.location());
    let count = vec![Extent::product(&program.sizes.of(source))];
    let in_order =
        |tensor| Array::dense(tensor, count.clone(), &[0]).at(1, &Subscript::identity(1));
    let inputs = [in_order(source)].into_iter().collect();
    let nest = Nest { loops: Loops::over(&count), inputs, output: in_order(destination) };
    let copy = program.add_nest((&b, b.location()), &nest, |_, elements| elements[0]);
    copy.remark(format!(
        "is copied to the place that its `{}` keeps for it",
        handover.holder().name()
    ));
    program.set_operand(handover.terminator, handover.operand, *copy.tensor());
}

fn as_tensor(value: Value<'_>) -> Option<Shaped<'_>> {
    check_type(Op::owning(value)?, value.r#type()).ok().and_then(|()| Shaped::of(value))
}
