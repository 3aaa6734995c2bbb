//! Sorting blocks into rows, so that only the edges that close a loop point upwards.

use std::collections::BTreeSet;

use super::Graph;

/// Pairs of blocks, of which the first must be above the second.
type Order = Vec<(usize, usize)>;

/// Gives the rows from top to bottom, each with its blocks from left to right.
pub fn rows(graph: &Graph) -> Vec<Vec<usize>> {
    let mut search = Search::default();
    for block in 0..graph.blocks.len() {
        search.visit(graph, block);
    }
    let order = with_exits_below_loops(search.forward, &search.back);

    let mut depths = vec![0; graph.blocks.len()];
    while let Some(&(above, below)) = order.iter().find(|&&(a, b)| depths[a] >= depths[b]) {
        depths[below] = depths[above] + 1;
    }
    // The order of the search puts a branch's `true` side left of its `false` side.
    let mut rows = vec![Vec::new(); depths.iter().max().map_or(0, |deepest| deepest + 1)];
    for block in search.seen {
        rows[depths[block]].push(block);
    }
    rows
}

/// A depth-first search, which tells the edges that close a loop from the others.
#[derive(Default)]
struct Search {
    seen: Vec<usize>,
    path: Vec<usize>,
    forward: Order,
    back: Vec<(usize, usize)>,
}

impl Search {
    fn visit(&mut self, graph: &Graph, block: usize) {
        if self.seen.contains(&block) {
            return;
        }
        self.seen.push(block);
        self.path.push(block);
        for next in graph.successors(block) {
            if self.path.contains(&next) {
                self.back.push((block, next));
            } else {
                self.forward.push((block, next));
                self.visit(graph, next);
            }
        }
        self.path.pop();
    }
}

/// Puts what follows a loop below all of it, so that nested loops nest on the page too.
fn with_exits_below_loops(forward: Order, back: &[(usize, usize)]) -> Order {
    let mut order = forward.clone();
    for &(latch, header) in back {
        let latches: Vec<_> =
            back.iter().filter(|edge| edge.1 == header).map(|edge| edge.0).collect();
        let mut body = reachable(&forward, header);
        body.retain(|&block| reachable(&forward, block).iter().any(|b| latches.contains(b)));
        for &(inside, exit) in &forward {
            let leaves = body.contains(&inside) && !body.contains(&exit);
            if leaves && !reachable(&order, exit).contains(&latch) {
                order.push((latch, exit));
            }
        }
    }
    order
}

/// `start`, and the blocks that must be below it.
fn reachable(order: &Order, start: usize) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(block) = pending.pop() {
        if found.insert(block) {
            pending.extend(order.iter().filter(|pair| pair.0 == block).map(|pair| pair.1));
        }
    }
    found
}
