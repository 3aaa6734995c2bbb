//! Keeps upstream's solver in step with the size of a program. Whenever it finds one more edge to a
//! block, it joins what all of that block's edges pass. `--simplify-branches` takes the funnels out again.

use ch11::bril::{self, FuncOp};
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Block, Dialect, Editor, Pass, Result};

use crate::edges::{Edge, jump};
use crate::graph::Graph;

/// Up to here, the square of a block's edges costs less than the rest of the solver's work on them.
const MAX_EDGES: usize = 32;

/// `--limit-edges`
pub struct LimitEdges;

impl Pass for LimitEdges {
    const NAME: &str = "limit-edges";
    const DESCRIPTION: &str = "Lead very many edges to one block through a tree of others";
    const CREATES: &[Dialect] = &[bril::DIALECT];

    fn run(module: &mut Editor) -> Result {
        for function in module.root().find_all::<FuncOp>() {
            for node in Graph::of(module, function).nodes {
                let mut edges = node.incoming;
                while edges.len() > MAX_EDGES {
                    edges = edges
                        .chunks(MAX_EDGES)
                        .map(|some| funnel(module, some, node.block))
                        .collect();
                }
            }
        }
        Ok(())
    }
}

/// Has some edges meet in a new block, and gives the one that leads on from there.
fn funnel<'c>(module: &'c Editor, edges: &[Edge<'c>], target: Block<'c>) -> Edge<'c> {
    let b = module.before(edges[0].branch);
    let block = b.new_block(&Vec::from_iter(target.arguments().iter().map(|it| it.r#type())));
    edges.iter().for_each(|edge| edge.redirect(module, block, edge.passed()));
    jump(&b.at_end(block), target, block.arguments())
}
