//! The loops of a control-flow graph, and a guess at how often each block runs.

use std::collections::HashMap;

use mountain_goat_bridge::Block;

use crate::cost::ROUNDS;
use crate::edges::Edge;
use crate::graph::{Graph, Node};

/// A loop goes by its *header*, the block through which it is entered. A cycle with two ways in has
/// none, and does not count.
pub struct Loops<'c> {
    /// For each block, from the outermost loop to the innermost.
    headers: HashMap<Block<'c>, Vec<Block<'c>>>,
    /// For each block, the chance that it runs in one round of the loops around it.
    chances: HashMap<Block<'c>, f64>,
}

impl<'c> Loops<'c> {
    // ANCHOR: find
    pub fn of(graph: &Graph<'c>) -> Self {
        let mut headers = HashMap::<_, Vec<_>>::new();
        for header in graph.nodes.iter().map(|node| node.block) {
            // The loop is all that leads to a latch without passing the header.
            let mut pending = latches(graph, header);
            while let Some(block) = pending.pop() {
                let around = headers.entry(block).or_default();
                if around.last() != Some(&header) {
                    around.push(header);
                    let incoming = graph[block].incoming.iter().filter(|_| block != header);
                    pending.extend(incoming.map(|edge| edge.source()));
                }
            }
        }
        // ANCHOR_END: find
        let mut loops = Self { headers, chances: HashMap::new() };
        for node in &graph.nodes {
            loops.chances.insert(node.block, loops.guess_chance(node));
        }
        loops
    }

    /// The loops that a block is in, the outermost first.
    pub fn around(&self, block: Block<'c>) -> &[Block<'c>] {
        self.headers.get(&block).map_or(&[], Vec::as_slice)
    }

    pub fn holds(&self, header: Block<'c>, block: Block<'c>) -> bool {
        self.around(block).get(self.around(header).len() - 1) == Some(&header)
    }

    /// How often a block is taken to run in one call of its function.
    pub fn frequency(&self, block: Block<'c>) -> f64 {
        self.chances[&block] * ROUNDS.powi(self.around(block).len() as i32)
    }

    /// A branch goes either way half of the time. But one that can leave a loop nearly always stays,
    /// and yet leaves in the end.
    fn guess_chance(&self, node: &Node<'c>) -> f64 {
        let along = |edge: &Edge<'c>| {
            let (source, targets) = (edge.source(), edge.branch.successors());
            let leaves = |&header| targets.iter().any(|&target| !self.holds(header, target));
            let ways =
                if self.around(source).last().is_some_and(leaves) { 1 } else { targets.len() };
            Some(self.chances.get(&source)? / ways as f64)
        };
        let sum: f64 = node.incoming.iter().filter_map(along).sum();
        node.parent.map_or(1.0, |parent| sum.min(self.chances[&parent]))
    }
}

// ANCHOR: latches
/// The blocks that go back to one that dominates them.
pub fn latches<'c>(graph: &Graph<'c>, header: Block<'c>) -> Vec<Block<'c>> {
    let predecessors = graph[header].incoming.iter().map(|edge| edge.source());
    predecessors.filter(|&block| graph.dominance.block_dominates(header, block)).collect()
}
// ANCHOR_END: latches
