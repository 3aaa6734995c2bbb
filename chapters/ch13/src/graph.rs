//! A function's control-flow graph and its dominator tree, as they are when a pass begins.

use std::collections::{HashMap, HashSet};
use std::iter::successors;
use std::ops::Index;

use ch11::bril::FuncOp;
use mountain_goat_bridge::{Block, Dominance, Editor, Op};

use crate::edges::Edge;

pub struct Graph<'c> {
    /// The blocks that can be reached, in *reverse postorder*: each comes before its successors,
    /// unless the edge closes a cycle.
    pub nodes: Vec<Node<'c>>,
    pub dominance: Dominance<'c>,
    numbers: HashMap<Block<'c>, usize>,
}

pub struct Node<'c> {
    /// Its place among the nodes.
    pub number: usize,
    pub block: Block<'c>,
    pub terminator: Op<'c>,
    pub incoming: Vec<Edge<'c>>,
    /// The nearest block that dominates it, unless it is the first.
    pub parent: Option<Block<'c>>,
    /// The blocks whose parent it is.
    pub children: Vec<Block<'c>>,
}

impl<'c> Graph<'c> {
    pub fn of(module: &'c Editor, function: FuncOp<'c>) -> Self {
        let node = |(number, block): (usize, Block<'c>)| Node {
            number,
            block,
            terminator: terminator(block),
            incoming: Vec::new(),
            parent: None,
            children: Vec::new(),
        };
        let order = postorder(function.block_list()[0]).into_iter().rev();
        let nodes: Vec<_> = order.enumerate().map(node).collect();
        let numbers = nodes.iter().map(|node| (node.block, node.number)).collect();
        let mut graph = Self { nodes, dominance: module.dominance(), numbers };
        for number in 0..graph.nodes.len() {
            graph.link(number);
        }
        graph
    }

    pub fn reaches(&self, block: Block<'c>) -> bool {
        self.numbers.contains_key(&block)
    }

    /// The nodes before this one have been linked, so it knows of an edge that leads to it.
    fn link(&mut self, number: usize) {
        let Node { block, terminator, ref incoming, .. } = self.nodes[number];
        let predecessor = incoming.last().map(|edge| edge.source());
        let mut above = successors(predecessor, |&other| self[other].parent);
        if let Some(parent) = above.find(|&other| self.dominance.block_dominates(other, block)) {
            self.nodes[number].parent = Some(parent);
            self.nodes[self.numbers[&parent]].children.push(block);
        }
        for edge in Edge::leaving(terminator) {
            self.nodes[self.numbers[&edge.target()]].incoming.push(edge);
        }
    }
}

impl<'c> Index<Block<'c>> for Graph<'c> {
    type Output = Node<'c>;

    fn index(&self, block: Block<'c>) -> &Node<'c> {
        &self.nodes[self.numbers[&block]]
    }
}

/// The blocks as a depth-first search is done with them.
fn postorder(entry: Block) -> Vec<Block> {
    let (mut order, mut seen) = (Vec::new(), HashSet::from([entry]));
    let mut path = vec![(entry, terminator(entry).successors())];
    while let Some((block, untried)) = path.last_mut() {
        match untried.pop() {
            Some(next) if seen.insert(next) => path.push((next, terminator(next).successors())),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order
}

fn terminator(block: Block) -> Op {
    *block.ops().last().expect("the function is verified")
}
