//! Where to compute each constant.
//!
//! Upstream's folding gathers constants at the start of their function, since to a CPU they are free.
//! To Bril each is an instruction, which a call that returns early should not pay for.

use std::collections::BTreeMap;

use ch11::bril::{self, ConstOp, FuncOp, JmpOp};
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Block, Builder, Dialect, Editor, Op, Pass, Result};

use crate::graph::Graph;
use crate::loops::Loops;

/// `--place-constants`
pub struct PlaceConstants;

impl Pass for PlaceConstants {
    const NAME: &str = "place-constants";
    const DESCRIPTION: &str = "Compute each constant in the blocks where that costs least";
    const CREATES: &[Dialect] = &[bril::DIALECT];

    fn run(module: &mut Editor) -> Result {
        for function in module.root().find_all::<FuncOp>() {
            let graph = Graph::of(module, function);
            let loops = Loops::of(&graph);
            for constant in function.find_all::<ConstOp>() {
                let users = constant.result().users().into_iter();
                let (jumps, others): (Vec<_>, _) =
                    users.partition(|op| op.view::<JmpOp>().is_some());
                // To pass a shared constant would take a copy, which costs as much as a new one.
                for jump in jumps {
                    repeat(module, &module.before(jump), constant, &[jump]);
                }
                for (block, users) in cheapest(&graph, &loops, others).homes {
                    let b = module.before(users[0]).at_end(block).at_start();
                    repeat(module, &b, constant, &users);
                }
            }
        }
        module.erase_unused(|op| op.view::<ConstOp>().is_some());
        Ok(())
    }
}

/// A way to give a constant to all its users in one part of the dominator tree.
#[derive(Default)]
struct Placement<'c> {
    cost: f64,
    /// The blocks that compute it, each with the users that it serves.
    homes: Vec<(Block<'c>, Vec<Op<'c>>)>,
}

// ANCHOR: cheapest
/// Climbs the dominator tree from the users. Each block on the way either computes the constant for
/// all below it, or leaves that to them.
fn cheapest<'c>(graph: &Graph<'c>, loops: &Loops<'c>, users: Vec<Op<'c>>) -> Placement<'c> {
    let mut pending = BTreeMap::<usize, Placement>::new();
    for user in users {
        if let Some(block) = user.block().filter(|&block| graph.reaches(block)) {
            // A block that has a user has no choice.
            let below = pending.entry(graph[block].number).or_default();
            below.cost = f64::INFINITY;
            below.homes.push((block, vec![user]));
        }
    }
    while let Some((number, mut best)) = pending.pop_last() {
        let block = graph.nodes[number].block;
        if loops.frequency(block) <= best.cost || best.cost.is_infinite() {
            let users = best.homes.into_iter().flat_map(|(_, users)| users).collect();
            best = Placement { cost: loops.frequency(block), homes: vec![(block, users)] };
        }
        // Once all ways have met, only a block before the loop can be cheaper.
        let top = if pending.is_empty() { loops.around(block).last() } else { Some(&block) };
        let Some(parent) = top.and_then(|&top| graph[top].parent) else { return best };
        let above = pending.entry(graph[parent].number).or_default();
        above.cost += best.cost;
        above.homes.append(&mut best.homes);
    }
    Placement::default()
}
// ANCHOR_END: cheapest

/// Makes a copy of a constant for some of its users.
fn repeat<'c>(module: &'c Editor, b: &Builder<'c>, constant: ConstOp<'c>, users: &[Op<'c>]) {
    let old = constant.result();
    let new = ConstOp::build(b, constant.value(), old.r#type()).result();
    for &user in users {
        for (index, _) in user.operands().enumerate().filter(|&(_, operand)| operand == old) {
            module.set_operand(user, index, new);
        }
    }
}
