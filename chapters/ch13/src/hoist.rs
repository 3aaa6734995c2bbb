//! Loop-invariant code motion.

use std::collections::HashMap;

use ch11::bril::FuncOp;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Block, Dialect, Editor, Op, Pass, PassOption, Result, Statistic, Value,
};

use crate::graph::Graph;
use crate::loops::{Loops, latches};

// ANCHOR: pass
/// `--hoist-invariants`
pub struct HoistInvariants;

impl Pass for HoistInvariants {
    const NAME: &str = "hoist-invariants";
    const DESCRIPTION: &str = "Move what is the same in every round to before its loop";
    const CREATES: &[Dialect] = &[];
    const OPTIONS: &[PassOption] =
        &[PassOption::new("speculate", "true", "Also move ops that some rounds do not run")];
    const STATISTICS: &[Statistic] = &[Statistic::new("hoisted", "ops that left a loop")];

    fn run(module: &mut Editor) -> Result {
        let speculates = module.option("speculate")?;
        for function in module.root().find_all::<FuncOp>() {
            let hoister = Hoister::new(module, function, speculates);
            // In this order an op's operands have moved before it has its turn.
            for node in &hoister.graph.nodes {
                for op in node.block.ops().into_iter().filter(|op| op.results().len() == 1) {
                    hoister.hoist(op, node.block);
                }
            }
        }
        Ok(())
    }
}
// ANCHOR_END: pass

struct Hoister<'c> {
    module: &'c Editor<'c>,
    graph: Graph<'c>,
    loops: Loops<'c>,
    /// The block of each argument, by its id.
    homes: HashMap<usize, Block<'c>>,
    speculates: bool,
}

impl<'c> Hoister<'c> {
    fn new(module: &'c Editor, function: FuncOp<'c>, speculates: bool) -> Self {
        let graph = Graph::of(module, function);
        let arguments =
            |block: Block<'c>| block.arguments().into_iter().map(move |value| (value.id(), block));
        let homes = function.block_list().into_iter().flat_map(arguments).collect();
        Self { module, loops: Loops::of(&graph), graph, homes, speculates }
    }

    // ANCHOR: hoist
    /// Takes an op out of one loop after another, from the innermost.
    fn hoist(&self, op: Op<'c>, mut block: Block<'c>) {
        while let Some(&header) = self.loops.around(block).last() {
            if op.operands().any(|operand| self.loops.holds(header, self.home(operand))) {
                return;
            }
            let before = self.graph[header].parent.expect("nothing leads back to the first block");
            let is_always_run = |&latch| self.graph.dominance.block_dominates(block, latch);
            let obstacle = if !op.is_pure() {
                "it has an effect, or may fail"
            } else if !self.speculates && !latches(&self.graph, header).iter().all(is_always_run) {
                "some rounds do not run it"
            } else if self.loops.frequency(before) >= self.loops.frequency(block) {
                "it would run no less often before it"
            } else {
                self.module.move_before(op, self.graph[before].terminator);
                self.module.count("hoisted", 1);
                block = before;
                continue;
            };
            return op.remark(format!("`{}` stays in its loop: {obstacle}", op.name()));
        }
    }
    // ANCHOR_END: hoist

    fn home(&self, value: Value<'c>) -> Block<'c> {
        value.defining_op().and_then(Op::block).unwrap_or_else(|| self.homes[&value.id()])
    }
}
