//! A function's list of instructions, cut into basic blocks.

use std::collections::HashMap;

use crate::syntax::{Code, Function, Instruction, Position};

/// The blocks that can be reached, in the order of the source. The first has no predecessor.
pub struct Graph<'a> {
    pub blocks: Vec<Node<'a>>,
}

#[derive(Default)]
pub struct Node<'a> {
    /// Of its label, or else of its function.
    pub position: Position,
    /// The last is a `jmp`, a `br` or a `ret`, unless the block falls through.
    pub instructions: Vec<&'a Instruction>,
    pub successors: Vec<usize>,
}

impl<'a> Graph<'a> {
    // ANCHOR: cut
    pub fn of(function: &'a Function) -> Self {
        // MLIR allows no branch to a function's first block, so that one never has a label.
        let mut blocks = vec![Node { position: function.position, ..Node::default() }];
        let mut labelled = HashMap::new();
        for code in &function.code {
            let last = blocks.last_mut().expect("there is a first block");
            match code {
                Code::Label(name, position) => {
                    labelled.insert(name, blocks.len());
                    blocks.push(Node { position: *position, ..Node::default() });
                }
                // Nothing can reach what stands between a terminator and the next label.
                Code::Instruction(_) if last.terminator().is_some() => {}
                Code::Instruction(instruction) => last.instructions.push(instruction),
            }
        }
        let count = blocks.len();
        for (number, block) in blocks.iter_mut().enumerate() {
            block.successors = match block.terminator() {
                Some(terminator) => terminator.labels.iter().map(|it| labelled[it]).collect(),
                None => (number + 1..count).take(1).collect(),
            };
        }
        Self { blocks }.without_unreachable_blocks()
    }
    // ANCHOR_END: cut

    fn without_unreachable_blocks(self) -> Self {
        let mut reached: Vec<_> = self.depth_first().into_iter().map(|(block, _)| block).collect();
        reached.sort_unstable();
        let renumber = |old: &usize| reached.binary_search(old).ok();
        let kept = self.blocks.into_iter().enumerate().filter(|it| renumber(&it.0).is_some());
        let renumbered = |(_, it): (_, Node<'a>)| Node {
            successors: it.successors.iter().filter_map(renumber).collect(),
            ..it
        };
        Self { blocks: kept.map(renumbered).collect() }
    }

    /// The blocks as a depth-first search first meets them, each with the one that it came from.
    /// A block comes after all that dominate it.
    pub fn depth_first(&self) -> Vec<(usize, usize)> {
        let (mut order, mut is_seen, mut pending) =
            (Vec::new(), vec![false; self.blocks.len()], vec![(0, 0)]);
        while let Some((block, parent)) = pending.pop() {
            if !std::mem::replace(&mut is_seen[block], true) {
                order.push((block, parent));
                pending.extend(self.blocks[block].successors.iter().rev().map(|&it| (it, block)));
            }
        }
        order
    }
}

impl<'a> Node<'a> {
    pub fn terminator(&self) -> Option<&'a Instruction> {
        self.instructions.last().copied().filter(|it| ["jmp", "br", "ret"].contains(&&*it.op))
    }
}
