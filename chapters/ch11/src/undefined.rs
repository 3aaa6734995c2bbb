//! Using a value that is undefined is an error at run time.
//!
//! Few values can be. Each of those gets a companion, its *state*, which travels through block
//! arguments beside it and is checked at each use. A program without `bril.undef` stays as it is.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, CF};
use mountain_goat_bridge::{Block, Builder, Dialect, Editor, Op, Pass, Result, Value};

use crate::bril::{BrOp, BrilOp, FuncOp, UndefOp};

/// The attribute of a check that has the name of the variable, if the value is one's.
pub const UNASSIGNED_NAME: &str = "bril.unassigned";

/// The states, from best to worst.
const DEFINED: i64 = 0;
/// From Bril's own `undef`, which may be copied.
const UNDEF: i64 = 1;
const UNASSIGNED: i64 = 2;

/// `--check-undefined`
pub struct CheckUndefined;

impl Pass for CheckUndefined {
    const NAME: &str = "check-undefined";
    const DESCRIPTION: &str = "Assert that no value from bril.undef is used";
    const CREATES: &[Dialect] = &[ARITH, CF];

    fn run(module: &mut Editor) -> Result {
        for function in module.root().find_all::<FuncOp>() {
            let mut states = States { module, suspects: HashMap::new() };
            states.find_suspects(function);
            function.children().into_iter().for_each(|op| states.visit(op));
        }
        Ok(())
    }
}

struct States<'c> {
    module: &'c Editor<'c>,
    /// By the id of each value that may be undefined: its state, and the variable that it may be.
    suspects: HashMap<usize, (Value<'c>, Option<String>)>,
}

impl<'c> States<'c> {
    /// Follows each `bril.undef` through copies and into block arguments.
    fn find_suspects(&mut self, function: FuncOp<'c>) {
        let mut pending = Vec::new();
        for undef in function.find_all::<UndefOp>() {
            let kind = if undef.unassigned().is_some() { UNASSIGNED } else { UNDEF };
            pending.push((
                undef.result(),
                state(&self.module.before(*undef), kind),
                undef.unassigned(),
            ));
        }
        while let Some((value, state, variable)) = pending.pop() {
            self.suspects.insert(value.id(), (state, variable.clone()));
            for user in value.users() {
                if let Some(BrilOp::Id(copy)) = user.view() {
                    pending.push((copy.result(), state, variable.clone()));
                }
                for (block, passed) in edges(user) {
                    let takers = passed.iter().zip(block.arguments()).filter(|it| *it.0 == value);
                    for (_, argument) in takers
                        .filter(|it| !self.suspects.contains_key(&it.1.id()))
                        .collect::<Vec<_>>()
                    {
                        let companion = self.module.add_argument(block, state.r#type());
                        self.suspects.insert(argument.id(), (companion, variable.clone()));
                        pending.push((argument, companion, variable.clone()));
                    }
                }
            }
        }
    }

    fn visit(&self, op: Op<'c>) {
        let (b, edges) = (self.module.before(op), edges(op));
        let used = op.operands().len() - edges.iter().map(|it| it.1.len()).sum::<usize>();
        let worst = if op.name() == "bril.id" { UNDEF } else { DEFINED };
        for (found, variable) in
            op.operands().take(used).filter_map(|it| self.suspects.get(&it.id()))
        {
            let complaint =
                variable.as_ref().map_or("a value from `undef` is used".to_owned(), |it| {
                    format!("the variable `{it}` is undefined")
                });
            let check = b.op("cf.assert").operand(b.cmpi("ule", *found, state(&b, worst)));
            check
                .attribute("msg", complaint)
                .optional_attribute(UNASSIGNED_NAME, variable.clone())
                .insert();
        }

        let mut groups: Vec<_> =
            op.view::<BrOp>().map(|it| vec![it.condition()]).into_iter().collect();
        groups.extend(edges.iter().map(|(block, passed)| self.with_states(&b, *block, passed)));
        if !edges.is_empty() {
            self.module.set_operand_groups(op, &groups);
        }
    }

    /// What a branch passes, and then a state for each companion that the block has gained.
    fn with_states(
        &self,
        b: &Builder<'c>,
        block: Block<'c>,
        passed: &[Value<'c>],
    ) -> Vec<Value<'c>> {
        let arguments = block.arguments();
        let mut by_companion = HashMap::new();
        for (argument, value) in arguments.iter().zip(passed) {
            if let Some((companion, _)) = self.suspects.get(&argument.id()) {
                by_companion.insert(
                    companion.id(),
                    self.suspects.get(&value.id()).map_or_else(|| state(b, DEFINED), |it| it.0),
                );
            }
        }
        passed
            .iter()
            .copied()
            .chain(arguments[passed.len()..].iter().map(|it| by_companion[&it.id()]))
            .collect()
    }
}

fn state<'c>(b: &Builder<'c>, state: i64) -> Value<'c> {
    b.integer(b.integer_type(64), state)
}

/// The blocks that an op may go to, and what it passes to each.
fn edges(op: Op) -> Vec<(Block, Vec<Value>)> {
    let passed = match op.view() {
        Some(BrilOp::Jmp(it)) => vec![it.operands().collect()],
        Some(BrilOp::Br(it)) => vec![it.true_operands(), it.false_operands()],
        _ => Vec::new(),
    };
    op.successors().into_iter().zip(passed).collect()
}
