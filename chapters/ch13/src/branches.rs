//! Fewer blocks, fewer branches and fewer block arguments.
//!
//! Each step only makes something unreachable or unused. The greedy driver then erases it.

use std::collections::HashSet;

use ch11::bril::{self, BrOp, FuncOp, JmpOp, NotOp, literal_of};
use ch11::syntax::Literal;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Dialect, Editor, Op, Pass, Patterns, Result, Value};

use crate::edges::{Edge, jump};
use crate::graph::{Graph, Node};
use crate::identities::{Rewritten, made_by};

/// One step can make work for another. The limit keeps a chain of such from taking quadratic time.
const MAX_ROUNDS: usize = 8;

/// `--simplify-branches`
pub struct SimplifyBranches;

impl Pass for SimplifyBranches {
    const NAME: &str = "simplify-branches";
    const DESCRIPTION: &str = "Remove needless branches, blocks and block arguments";
    const CREATES: &[Dialect] = &[bril::DIALECT];

    fn run(module: &mut Editor) -> Result {
        let patterns = Patterns::new().pattern::<BrOp>(2, one_way).pattern::<BrOp>(1, negated);
        module.apply_greedily(&patterns)?;
        for _ in 0..MAX_ROUNDS {
            let mut changes = 0;
            for function in module.root().find_all::<FuncOp>() {
                let graph = Graph::of(module, function);
                changes +=
                    graph.nodes.iter().map(|node| drop_arguments(module, node)).sum::<usize>();
                changes += graph
                    .nodes
                    .iter()
                    .rev()
                    .map(|node| thread(module, &graph, node))
                    .sum::<usize>();
            }
            module.apply_greedily(&patterns)?;
            changes += merge_blocks(module);
            module.apply_greedily(&patterns)?;
            if changes == 0 {
                break;
            }
        }
        Ok(())
    }
}

/// A branch on a constant is a jump, and so is one whose ways are alike.
fn one_way<'c>(b: &Builder<'c>, branch: BrOp<'c>) -> Rewritten<'c> {
    let [yes, no] = [true, false].map(|condition| Edge::taken(branch, condition));
    let edge = match literal_of(branch.condition()) {
        Some(Literal::Bool(condition)) => Edge::taken(branch, condition),
        _ if yes.target() == no.target() && yes.passed() == no.passed() => yes,
        _ => return Ok(None),
    };
    jump(b, edge.target(), edge.passed());
    Ok(Some(Vec::new()))
}

/// A branch on `not x` is one on `x`, with its ways swapped.
fn negated<'c>(b: &Builder<'c>, branch: BrOp<'c>) -> Rewritten<'c> {
    let Some(not) = made_by::<NotOp>(branch.condition()) else { return Ok(None) };
    let [yes, no] = [false, true].map(|condition| Edge::taken(branch, condition));
    let new = b.op("bril.br").operand_groups(&[&[not.x()], &yes.passed(), &no.passed()]);
    new.successor(yes.target()).successor(no.target()).insert();
    Ok(Some(Vec::new()))
}

/// An argument that gets one value on every edge, or else itself, is that value.
fn drop_arguments<'c>(module: &'c Editor, node: &Node<'c>) -> usize {
    let passed: Vec<_> = node.incoming.iter().map(|edge| edge.passed()).collect();
    let mut replaced = Vec::<(Value, Value)>::new();
    for (position, argument) in node.block.arguments().into_iter().enumerate() {
        let mut values = passed.iter().map(|all| all[position]).filter(|&value| value != argument);
        if let Some(only) = values.next().filter(|&first| values.all(|value| value == first)) {
            replaced.push((argument, only));
        }
    }
    replaced.iter().for_each(|&(argument, only)| module.replace_uses(argument, only));
    replaced.len()
}

/// Where a block does nothing but branch, has each edge that knows the way go there at once.
fn thread<'c>(module: &'c Editor, graph: &Graph<'c>, node: &Node<'c>) -> usize {
    let arguments = node.block.arguments();
    let is_local = |argument: &Value<'c>| argument.users().iter().all(|&op| op == node.terminator);
    if node.block.ops().len() > 1 || !arguments.iter().all(is_local) {
        return 0;
    }
    let mut threaded = 0;
    for edge in &node.incoming {
        let passed = edge.passed();
        let resolve = |value| {
            arguments.iter().position(|&it| it == value).map_or(value, |position| passed[position])
        };
        let is_taken = |onward: &Edge<'c>| {
            onward.condition().is_none_or(|(condition, wanted)| {
                literal_of(resolve(condition)) == Some(Literal::Bool(wanted))
            })
        };
        // An edge that could go backwards might circle an empty loop for ever.
        let leads_on = |onward: &Edge<'c>| graph[onward.target()].number > node.number;
        if let Some(onward) = Edge::leaving(node.terminator).find(is_taken).filter(leads_on) {
            edge.redirect(
                module,
                onward.target(),
                onward.passed().into_iter().map(resolve).collect(),
            );
            threaded += 1;
        }
    }
    threaded
}

/// Puts a block in the place of the only jump that leads to it.
fn merge_blocks(module: &mut Editor) -> usize {
    let mut jumps = HashSet::new();
    for function in module.root().find_all::<FuncOp>() {
        for node in &Graph::of(module, function).nodes {
            let [edge] = node.incoming[..] else { continue };
            if edge.branch.view::<JmpOp>().is_none() {
                continue;
            }
            for (argument, value) in node.block.arguments().into_iter().zip(edge.passed()) {
                module.replace_uses(argument, value);
            }
            node.block.ops().into_iter().for_each(|op| module.move_before(op, edge.branch));
            module.before(edge.branch).at_end(node.block).op("bril.ret").insert();
            jumps.insert(edge.branch.id());
        }
    }
    module.erase_where(|op: Op| jumps.contains(&op.id()));
    jumps.len()
}
