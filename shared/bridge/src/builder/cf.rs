//! Blocks, branches and assertions: the `cf` dialect.

use std::hash::{Hash, Hasher};

use melior::ir::{BlockLike, BlockRef, RegionLike};
use mlir_sys::*;

use super::END;
use crate::{Builder, Op, Type, Value};

/// A block, to fill and to branch to.
#[derive(Clone, Copy, Debug)]
pub struct Block<'c>(pub(crate) BlockRef<'c, 'c>);

impl<'c> Block<'c> {
    /// # Safety
    ///
    /// The block must live for `'c`.
    pub(crate) unsafe fn from_raw(raw: MlirBlock) -> Self {
        // SAFETY: the caller vouches for it.
        Self(unsafe { BlockRef::from_raw(raw) })
    }

    /// The values that branches pass to it.
    pub fn arguments(self) -> Vec<Value<'c>> {
        let arguments = (0..self.0.argument_count()).flat_map(|i| BlockLike::argument(&self.0, i));
        arguments.map(Value::from).collect()
    }

    /// The op whose region it is in.
    pub(crate) fn holder(self) -> Option<Op<'c>> {
        // SAFETY: the block lives for `'c`.
        unsafe { Op::around(self.0.to_raw()) }
    }
}

impl PartialEq for Block<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_raw().ptr == other.0.to_raw().ptr
    }
}

impl Eq for Block<'_> {}

impl Hash for Block<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_raw().ptr.hash(state);
    }
}

impl<'c> Builder<'c> {
    /// The block in which it stands.
    pub fn block(&self) -> Block<'c> {
        assert!(!self.block.ptr.is_null(), "the builder stands in no block");
        // SAFETY: the block lasts for `'c`.
        unsafe { Block::from_raw(self.block) }
    }

    /// Appends an empty block to the region in which the builder stands.
    pub fn new_block(&self, arguments: &[Type<'c>]) -> Block<'c> {
        // SAFETY: the builder's block, unless it is null, lasts for `'c`.
        let current = unsafe { BlockRef::<'c, 'c>::from_option_raw(self.block) };
        let region = current.and_then(|block| BlockLike::parent_region(&block));
        let region = region.expect("the builder is inside a region");
        let arguments: Vec<_> = arguments.iter().map(|&it| (it, self.location)).collect();
        Block(RegionLike::append_block(&region, melior::ir::Block::new(&arguments)))
    }

    /// A builder that appends to a block.
    pub fn at_end(&self, block: Block<'c>) -> Self {
        self.assert_may_touch(block.holder());
        Self { block: BlockLike::to_raw(&block.0), next: END, ..*self }
    }

    /// `cf.cond_br %condition, ^yes, ^no`, to blocks without arguments.
    pub fn branch_if(&self, condition: Value<'c>, yes: Block<'c>, no: Block<'c>) {
        let op = self.op("cf.cond_br").operand_groups(&[&[condition], &[], &[]]);
        op.successor(yes).successor(no).insert();
    }

    /// `cf.assert %condition, "message"`
    pub fn assert(&self, condition: Value<'c>, message: impl Into<String>) {
        self.op("cf.assert").operand(condition).attribute("msg", message.into()).insert();
    }
}
