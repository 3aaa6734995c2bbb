//! Which blocks lie on every path to which others.
//!
//! This is the Semi-NCA algorithm. Simpler ones take quadratic time on a long function in which
//! many blocks branch to one. A loop with two entries needs no special care.

use super::Graph;

pub struct Dominators {
    children: Vec<Vec<usize>>,
    frontiers: Vec<Vec<usize>>,
}

impl Dominators {
    pub fn of(graph: &Graph) -> Self {
        let count = graph.blocks.len();
        let mut predecessors = vec![Vec::new(); count];
        for (block, node) in graph.blocks.iter().enumerate() {
            node.successors.iter().for_each(|&it| predecessors[it].push(block));
        }
        let nearest = immediate_dominators(graph, &predecessors);

        let (mut children, mut frontiers) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        // ANCHOR: frontier
        for block in 1..count {
            children[nearest[block]].push(block);
            for mut above in predecessors[block].iter().copied() {
                while above != nearest[block] && frontiers[above].last() != Some(&block) {
                    frontiers[above].push(block);
                    above = nearest[above];
                }
            }
        }
        // ANCHOR_END: frontier
        Self { children, frontiers }
    }

    /// The blocks whose nearest dominator it is.
    pub fn children(&self, block: usize) -> &[usize] {
        &self.children[block]
    }

    /// The blocks where paths through it first meet paths that avoid it.
    pub fn frontier(&self, block: usize) -> &[usize] {
        &self.frontiers[block]
    }
}

/// Inside this function, blocks go by their places in depth-first order.
fn immediate_dominators(graph: &Graph, predecessors: &[Vec<usize>]) -> Vec<usize> {
    let order = graph.depth_first();
    let mut place = vec![0; order.len()];
    order.iter().enumerate().for_each(|(index, &(block, _))| place[block] = index);
    let parents: Vec<_> = order.iter().map(|&(_, parent)| place[parent]).collect();

    // A semidominator is the earliest block with a path to this one through later blocks only.
    let mut forest = Forest { ancestors: parents.clone(), earliest: (0..order.len()).collect() };
    let mut semidominators = parents.clone();
    for this in (1..order.len()).rev() {
        let candidates =
            predecessors[order[this].0].iter().map(|&it| forest.earliest_above(place[it], this));
        semidominators[this] = candidates.fold(parents[this], usize::min);
        forest.earliest[this] = semidominators[this];
    }

    let mut nearest = parents;
    for this in 1..order.len() {
        while nearest[this] > semidominators[this] {
            nearest[this] = nearest[nearest[this]];
        }
    }
    place.iter().map(|&it| order[nearest[it]].0).collect()
}

/// The search tree, with paths that get shorter as they are used.
struct Forest {
    ancestors: Vec<usize>,
    /// The earliest semidominator from a block up to its ancestor.
    earliest: Vec<usize>,
}

impl Forest {
    /// The earliest semidominator of a block and those of its ancestors that are later than `limit`.
    fn earliest_above(&mut self, block: usize, limit: usize) -> usize {
        let up = |&it: &usize| Some(self.ancestors[it]).filter(|&ancestor| ancestor > limit);
        let path: Vec<_> = std::iter::successors(Some(block), up).collect();
        for pair in path.windows(2).rev() {
            self.earliest[pair[0]] = self.earliest[pair[0]].min(self.earliest[pair[1]]);
            self.ancestors[pair[0]] = self.ancestors[pair[1]];
        }
        self.earliest[block]
    }
}
