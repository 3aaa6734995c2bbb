//! Puts what a branch tells of a value where a sparse analysis can see it.
//!
//! The solver keeps one fact for each value. So behind a branch the value gets a new name, a `bril.id`
//! with the range that the branch has tested for. `--decide-by-ranges` takes these out again.

use std::collections::HashMap;

use ch11::bril::{self, BrilOp, FuncOp, IdOp, literal_of};
use ch11::syntax::Literal;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Pass, Result, Value};

use super::Range;
use crate::graph::{Graph, Node};

const RANGE: &str = "bril.range";

/// How many of `and`, `or` and `not` are looked through.
const MAX_DEPTH: usize = 3;

/// The range that a copy is known to be in.
pub fn promised(copy: IdOp) -> Range {
    match copy.attribute::<Vec<i64>>(RANGE).as_deref() {
        Some(&[low, high]) if low <= high => Range::new(low, high),
        _ => Range::ALL,
    }
}

/// `--narrow-at-branches`
pub struct NarrowAtBranches;

impl Pass for NarrowAtBranches {
    const NAME: &str = "narrow-at-branches";
    const DESCRIPTION: &str = "Give what a branch has tested a new name, with its range";
    const CREATES: &[Dialect] = &[bril::DIALECT];

    fn run(module: &mut Editor) -> Result {
        for function in module.root().find_all::<FuncOp>() {
            rename(module, &Graph::of(module, function));
        }
        module
            .erase_unused(|op| op.view::<IdOp>().is_some_and(|copy| promised(copy) != Range::ALL));
        Ok(())
    }
}

/// Walks the dominator tree, as chapter 11's renaming does.
fn rename<'c>(module: &'c Editor, graph: &Graph<'c>) {
    let known: Vec<_> = graph.nodes.iter().map(known_on_entry).collect();
    // The latest name of each value by its id, and what each new name has replaced.
    let (mut names, mut history) = (HashMap::new(), Vec::new());
    let mut pending = vec![(&graph.nodes[0], 0)];
    while let Some((node, inherited)) = pending.pop() {
        names.extend(history.drain(inherited..).rev());
        let ops = node.block.ops();
        for &(value, range) in &known[node.number] {
            let old = names.get(&value.id()).copied().unwrap_or(value);
            let b = module.before(ops[0]).with_location(node.incoming[0].branch.location());
            let copy =
                b.op("bril.id").operand(old).attribute(RANGE, vec![range.low(), range.high()]);
            names.insert(value.id(), copy.value(old.r#type()));
            history.push((value.id(), old));
        }
        for op in ops {
            for (index, operand) in op.operands().enumerate() {
                module.set_operand(op, index, names.get(&operand.id()).copied().unwrap_or(operand));
            }
        }
        pending.extend(node.children.iter().map(|&child| (&graph[child], history.len())));
    }
}

fn known_on_entry<'c>(node: &Node<'c>) -> Vec<(Value<'c>, Range)> {
    let [edge] = node.incoming[..] else { return Vec::new() };
    let mut known =
        edge.condition().map_or(Vec::new(), |(it, holds)| implied(it, holds, MAX_DEPTH));
    known.retain(|&(value, range)| literal_of(value).is_none() && range != Range::ALL);
    known
}

// ANCHOR: implied
/// What follows if a condition is true, or false. The identities have left no `gt` or `ge`.
fn implied(condition: Value, holds: bool, depth: usize) -> Vec<(Value, Range)> {
    let op = condition.defining_op().filter(|_| depth > 0).and_then(|op| op.view());
    let both = |x, y| [x, y].map(|operand| implied(operand, holds, depth - 1)).concat();
    let mut known = match (op, holds) {
        (Some(BrilOp::Lt(op)), true) => below(op.x(), op.y(), 1),
        (Some(BrilOp::Lt(op)), false) => below(op.y(), op.x(), 0),
        (Some(BrilOp::Le(op)), true) => below(op.x(), op.y(), 0),
        (Some(BrilOp::Le(op)), false) => below(op.y(), op.x(), 1),
        (Some(BrilOp::Eq(op)), true) => vec![(op.x(), as_written(op.y()))],
        (Some(BrilOp::And(op)), true) => both(op.x(), op.y()),
        (Some(BrilOp::Or(op)), false) => both(op.x(), op.y()),
        (Some(BrilOp::Not(op)), _) => implied(op.x(), !holds, depth - 1),
        _ => Vec::new(),
    };
    known.push((condition, Range::only(holds.into())));
    known
}

/// What follows from `x + gap <= y`. Even of an unknown `y`, `x < y` tells that `x + 1` does not overflow.
fn below<'c>(x: Value<'c>, y: Value<'c>, gap: i64) -> Vec<(Value<'c>, Range)> {
    vec![
        (x, Range::new(i64::MIN, as_written(y).high().saturating_sub(gap))),
        (y, Range::new(as_written(x).low().saturating_add(gap), i64::MAX)),
    ]
}
// ANCHOR_END: implied

fn as_written(value: Value) -> Range {
    match literal_of(value) {
        Some(Literal::Int(number)) => Range::only(number),
        _ => Range::ALL,
    }
}
