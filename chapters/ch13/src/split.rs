//! Gives the ways out of a branch blocks of their own.

use ch11::bril::{self, FuncOp};
use mountain_goat_bridge::{Dialect, Editor, Pass, Result};

use crate::edges::jump;
use crate::graph::Graph;

/// `--split-edges`
pub struct SplitEdges;

impl Pass for SplitEdges {
    const NAME: &str = "split-edges";
    const DESCRIPTION: &str = "Give each way out of a bril.br a block that nothing else leads to";
    const CREATES: &[Dialect] = &[bril::DIALECT];

    /// Afterwards there is a place for what is to happen on one edge alone, and only jumps pass values.
    fn run(module: &mut Editor) -> Result {
        for function in module.root().find_all::<FuncOp>() {
            let graph = Graph::of(module, function);
            for node in &graph.nodes {
                if node.incoming.len() == 1 && node.block.arguments().is_empty() {
                    continue;
                }
                for edge in node.incoming.iter().filter(|edge| edge.condition().is_some()) {
                    let b = module.before(edge.branch);
                    let between = b.new_block(&[]);
                    jump(&b.at_end(between), node.block, edge.passed());
                    edge.redirect(module, between, Vec::new());
                }
            }
        }
        Ok(())
    }
}
