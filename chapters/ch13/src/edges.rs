//! The ways out of a block.

use ch11::bril::BrOp;
use mountain_goat_bridge::{Block, Builder, Editor, Op, Value};

/// One of the ways that a `bril.jmp` or a `bril.br` can go.
#[derive(Clone, Copy)]
pub struct Edge<'c> {
    pub branch: Op<'c>,
    way: usize,
}

impl<'c> Edge<'c> {
    pub fn leaving(branch: Op<'c>) -> impl DoubleEndedIterator<Item = Self> {
        (0..branch.successors().len()).map(move |way| Self { branch, way })
    }

    /// The way that a branch goes when its condition is true, or false.
    pub fn taken(branch: BrOp<'c>, condition: bool) -> Self {
        Self { branch: *branch, way: usize::from(!condition) }
    }

    /// The condition of its branch, if that has one, and the value that leads this way.
    pub fn condition(self) -> Option<(Value<'c>, bool)> {
        Some((self.branch.view::<BrOp>()?.condition(), self.way == 0))
    }

    pub fn source(self) -> Block<'c> {
        self.branch.block().expect("a branch is in a block")
    }

    pub fn target(self) -> Block<'c> {
        self.branch.successors()[self.way]
    }

    /// A value for each argument of the target.
    pub fn passed(self) -> Vec<Value<'c>> {
        match self.branch.view::<BrOp>() {
            Some(branch) if self.way == 0 => branch.true_operands(),
            Some(branch) => branch.false_operands(),
            None => self.branch.operands().collect(),
        }
    }

    pub fn redirect(self, module: &'c Editor, target: Block<'c>, passed: Vec<Value<'c>>) {
        let mut groups: Vec<_> = Self::leaving(self.branch).map(Self::passed).collect();
        groups[self.way] = passed;
        if let Some((condition, _)) = self.condition() {
            groups.insert(0, vec![condition]);
        }
        module.set_operand_groups(self.branch, &groups);
        module.set_successor(self.branch, self.way, target);
    }
}

/// `bril.jmp ^target(passed)`
pub fn jump<'c>(b: &Builder<'c>, target: Block<'c>, passed: Vec<Value<'c>>) -> Edge<'c> {
    Edge { branch: b.op("bril.jmp").operands(passed).successor(target).insert(), way: 0 }
}
