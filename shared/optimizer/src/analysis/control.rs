//! How values pass through the loops and conditionals of `scf`.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Block, Op, Value, op_view};

op_view!(pub IfOp = "scf.if");

/// A value that a loop hands from round to round.
pub struct Carried<'c> {
    pub initial: Value<'c>,
    /// An `scf.for` has one step. An `scf.while` has one for its test and one for its body.
    pub steps: Vec<Step<'c>>,
    pub result: Value<'c>,
}

/// A carried value's way through one block.
pub struct Step<'c> {
    pub argument: Value<'c>,
    pub handover: Handover<'c>,
}

/// An operand of a block's terminator.
#[derive(Clone, Copy)]
pub struct Handover<'c> {
    pub terminator: Op<'c>,
    pub operand: usize,
}

impl<'c> Carried<'c> {
    /// All that an op carries, if it is a loop.
    pub fn by(op: Op<'c>) -> Vec<Self> {
        let mut all = Vec::new();
        // How many operands come before the carried ones: of the op, and then for each block, of
        // its arguments and of its terminator's operands.
        let (bounds, skipped): (_, &[_]) = match op.name() {
            "scf.for" => (3, &[(1, 0)]),
            "scf.while" => (0, &[(0, 1), (0, 0)]),
            _ => return all,
        };
        let block = |(block, &(own, tests)): (Block<'c>, &(usize, usize))| {
            (block.arguments().split_off(own), terminator(block), tests)
        };
        let blocks: Vec<_> = op.block_list().into_iter().zip(skipped).map(block).collect();
        for (position, (initial, result)) in
            op.operands().skip(bounds).zip(op.results()).enumerate()
        {
            let step = |&(ref arguments, terminator, tests): &(Vec<_>, _, usize)| Step {
                argument: arguments[position],
                handover: Handover { terminator, operand: tests + position },
            };
            // The two blocks of an `scf.while` may take different types.
            if initial.r#type() == result.r#type() {
                all.push(Self { initial, steps: blocks.iter().map(step).collect(), result });
            }
        }
        all
    }

    /// The carried value that ends as this result of a loop.
    pub fn to(result: Value<'c>) -> Option<Self> {
        Self::by(result.defining_op()?).into_iter().find(|carried| carried.result == result)
    }
}

impl<'c> Step<'c> {
    pub fn passed(&self) -> Value<'c> {
        self.handover.value()
    }
}

impl<'c> Handover<'c> {
    pub fn value(self) -> Value<'c> {
        self.terminator.operand(self.operand)
    }

    /// The loop or the conditional.
    pub fn holder(self) -> Op<'c> {
        self.terminator.parent().expect("a terminator is in a block")
    }
}

/// Where each branch gives one of the results.
pub fn branch_ends(op: IfOp<'_>, result: usize) -> [Handover<'_>; 2] {
    let regions = op.regions();
    [0, 1].map(|side| Handover { terminator: terminator(regions[side].entry()), operand: result })
}

/// What each branch gives there.
pub fn branch_values(op: IfOp<'_>, result: usize) -> [Value<'_>; 2] {
    branch_ends(op, result).map(Handover::value)
}

/// Whether an op runs its blocks on the thread that reaches it, one at a time.
pub fn is_sequential(op: Op) -> bool {
    matches!(op.name(), "scf.for" | "scf.while" | "scf.if")
}

fn terminator(block: Block<'_>) -> Op<'_> {
    block.terminator().expect("a block of `scf` has one")
}
