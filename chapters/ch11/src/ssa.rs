//! A function in SSA form: each assignment makes a new value, and where paths with different values
//! of a variable meet, the block takes the variable as an argument.

mod dominators;
mod graph;
mod types;

use std::collections::{HashMap, HashSet};

use crate::syntax::{Function, Instruction};
use dominators::Dominators;
pub use graph::Graph;
pub use types::types;

/// A name, as an ordinary variable or as the shadow that `set` writes and `get` reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable<'a> {
    Plain(&'a str),
    Shadow(&'a str),
}

/// The number of a value.
pub type ValueId = usize;

#[derive(Clone, Debug)]
pub enum Definition<'a> {
    /// Of the function.
    Parameter(usize),
    /// With its first operand, if it only copies that.
    Result(&'a Instruction, Option<ValueId>),
    /// Of a block, with the value that each predecessor passes.
    Argument(usize, Vec<ValueId>),
    /// What a variable holds before anything assigns it.
    Unassigned,
}

pub struct Ssa<'a> {
    pub graph: Graph<'a>,
    pub values: Vec<(Variable<'a>, Definition<'a>)>,
    /// One for each block of the graph.
    pub blocks: Vec<Block>,
}

#[derive(Clone, Default)]
pub struct Block {
    pub arguments: Vec<ValueId>,
    /// The operands and the result of each instruction.
    pub steps: Vec<(Vec<ValueId>, Option<ValueId>)>,
    /// What it passes to each successor.
    pub passes: Vec<Vec<ValueId>>,
}

impl<'a> Ssa<'a> {
    pub fn of(function: &'a Function) -> Self {
        let graph = Graph::of(function);
        let dominators = Dominators::of(&graph);
        let mut ssa =
            Self { blocks: vec![Block::default(); graph.blocks.len()], graph, values: Vec::new() };
        ssa.place_arguments(&dominators);
        ssa.rename(function, &dominators);
        ssa.drop_unused_arguments();
        ssa
    }

    // ANCHOR: place
    /// A variable becomes an argument on the dominance frontier of each block that assigns it. That
    /// is an assignment too, so it goes on from there.
    fn place_arguments(&mut self, dominators: &Dominators) {
        for (variable, mut pending) in self.assignments_across_blocks() {
            let mut has_argument = HashSet::new();
            while let Some(block) = pending.pop() {
                for &meeting in
                    dominators.frontier(block).iter().filter(|&&it| has_argument.insert(it))
                {
                    let argument = self.add(variable, Definition::Argument(meeting, Vec::new()));
                    self.blocks[meeting].arguments.push(argument);
                    pending.push(meeting);
                }
            }
        }
    }
    // ANCHOR_END: place

    /// For each variable that some block reads before it assigns it, the blocks that assign it.
    fn assignments_across_blocks(&self) -> Vec<(Variable<'a>, Vec<usize>)> {
        let (mut assignments, mut crossing) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (number, block) in self.graph.blocks.iter().enumerate() {
            for instruction in &block.instructions {
                let is_local = |it: &Variable<'a>| {
                    assignments.get(it).is_some_and(|all| all.last() == Some(&number))
                };
                crossing.extend(reads(instruction).into_iter().filter(|it| !is_local(it)));
                writes(instruction)
                    .into_iter()
                    .for_each(|it| assignments.entry(it).or_default().push(number));
            }
        }
        crossing.into_iter().filter_map(|it| assignments.remove_entry(&it)).collect()
    }

    // ANCHOR: rename
    /// Walks the dominator tree, with a stack of values for each variable. The top one is that of
    /// the nearest assignment that every path passes.
    fn rename(&mut self, function: &'a Function, dominators: &Dominators) {
        let mut stacks = Stacks::default();
        for (index, (name, _)) in function.args.iter().enumerate() {
            stacks.push(
                Variable::Plain(name),
                self.add(Variable::Plain(name), Definition::Parameter(index)),
            );
        }
        let mut pending = vec![(0, stacks.history.len())];
        while let Some((block, inherited)) = pending.pop() {
            stacks.rewind(inherited);
            self.rename_block(block, &mut stacks);
            pending.extend(
                dominators.children(block).iter().rev().map(|&child| (child, stacks.history.len())),
            );
        }
    }

    fn rename_block(&mut self, block: usize, stacks: &mut Stacks<'a>) {
        for &argument in &self.blocks[block].arguments {
            stacks.push(self.values[argument].0, argument);
        }
        for instruction in self.graph.blocks[block].instructions.clone() {
            let operands: Vec<_> =
                reads(instruction).into_iter().map(|it| self.current(it, stacks)).collect();
            let copied = operands
                .first()
                .copied()
                .filter(|_| ["id", "get", "set"].contains(&&*instruction.op));
            let result = writes(instruction)
                .map(|it| stacks.push(it, self.add(it, Definition::Result(instruction, copied))));
            self.blocks[block].steps.push((operands, result));
        }
        for successor in self.graph.blocks[block].successors.clone() {
            let arguments = self.blocks[successor].arguments.clone();
            let passed = arguments.into_iter().map(|it| self.pass_to(it, stacks)).collect();
            self.blocks[block].passes.push(passed);
        }
    }
    // ANCHOR_END: rename

    fn pass_to(&mut self, argument: ValueId, stacks: &Stacks<'a>) -> ValueId {
        let value = self.current(self.values[argument].0, stacks);
        if let Definition::Argument(_, incoming) = &mut self.values[argument].1 {
            incoming.push(value);
        }
        value
    }

    fn current(&mut self, variable: Variable<'a>, stacks: &Stacks<'a>) -> ValueId {
        let top = stacks.values.get(&variable).and_then(|it| it.last().copied());
        top.unwrap_or_else(|| self.add(variable, Definition::Unassigned))
    }

    /// A variable that is dead where paths meet needs no argument, and may have two types there.
    fn drop_unused_arguments(&mut self) {
        let mut is_used = vec![false; self.values.len()];
        let mut pending: Vec<_> =
            self.blocks.iter().flat_map(|it| &it.steps).flat_map(|it| it.0.clone()).collect();
        while let Some(value) = pending.pop() {
            if let (false, Definition::Argument(_, incoming)) =
                (std::mem::replace(&mut is_used[value], true), &self.values[value].1)
            {
                pending.extend(incoming);
            }
        }
        let all: Vec<_> = self.blocks.iter().map(|it| it.arguments.clone()).collect();
        for (block, node) in self.blocks.iter_mut().zip(&self.graph.blocks) {
            block.arguments.retain(|&it| is_used[it]);
            for (passed, &successor) in block.passes.iter_mut().zip(&node.successors) {
                *passed = passed
                    .iter()
                    .zip(&all[successor])
                    .filter(|it| is_used[*it.1])
                    .map(|it| *it.0)
                    .collect();
            }
        }
    }

    /// For each value, whether on some path it is a variable that nothing has assigned.
    pub fn may_be_unassigned(&self) -> Vec<bool> {
        let (users, mut marked) = (self.argument_users(), vec![false; self.values.len()]);
        let mut pending: Vec<_> = (0..marked.len())
            .filter(|&it| matches!(self.values[it].1, Definition::Unassigned))
            .collect();
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut marked[value], true) {
                pending.extend(&users[value]);
            }
        }
        marked
    }

    /// For each value, the arguments that it is passed to.
    fn argument_users(&self) -> Vec<Vec<ValueId>> {
        let mut users = vec![Vec::new(); self.values.len()];
        for &argument in self.blocks.iter().flat_map(|it| &it.arguments) {
            if let Definition::Argument(_, incoming) = &self.values[argument].1 {
                incoming.iter().for_each(|&it| users[it].push(argument));
            }
        }
        users
    }

    fn add(&mut self, variable: Variable<'a>, definition: Definition<'a>) -> ValueId {
        self.values.push((variable, definition));
        self.values.len() - 1
    }
}

#[derive(Default)]
struct Stacks<'a> {
    values: HashMap<Variable<'a>, Vec<ValueId>>,
    /// The variable of each push.
    history: Vec<Variable<'a>>,
}

impl<'a> Stacks<'a> {
    fn push(&mut self, variable: Variable<'a>, value: ValueId) -> ValueId {
        self.values.entry(variable).or_default().push(value);
        self.history.push(variable);
        value
    }

    /// Undoes all but so many pushes.
    fn rewind(&mut self, kept: usize) {
        for variable in self.history.drain(kept..) {
            self.values.entry(variable).or_default().pop();
        }
    }
}

impl<'a> Variable<'a> {
    pub fn name(self) -> &'a str {
        let (Self::Plain(name) | Self::Shadow(name)) = self;
        name
    }
}

// ANCHOR: shadows
/// `set x y` copies `y` to the shadow of `x`, and `x = get` copies that to `x`.
fn reads(instruction: &Instruction) -> Vec<Variable<'_>> {
    match &*instruction.op {
        "set" => vec![Variable::Plain(&instruction.args[1])],
        "get" => instruction.dest.iter().map(|it| Variable::Shadow(it)).collect(),
        _ => instruction.args.iter().map(|it| Variable::Plain(it)).collect(),
    }
}

fn writes(instruction: &Instruction) -> Option<Variable<'_>> {
    match &*instruction.op {
        "set" => Some(Variable::Shadow(&instruction.args[0])),
        _ => instruction.dest.as_deref().map(Variable::Plain),
    }
}
// ANCHOR_END: shadows
