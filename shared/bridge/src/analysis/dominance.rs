use std::ffi::c_void;
use std::marker::PhantomData;

use crate::{Block, Editor, Op, Value, ValueExt, ffi};

/// Which ops and blocks must have run before which. It works a region's tree out when it is first
/// asked, so make a new one after changing a branch.
pub struct Dominance<'c> {
    /// Valid until this is dropped. It points into IR that lasts for `'c`.
    raw: *mut c_void,
    _ir: PhantomData<Op<'c>>,
}

impl Editor<'_> {
    /// For questions about dominance.
    pub fn dominance(&self) -> Dominance<'_> {
        Dominance { raw: ffi::bridgeNewDominance(), _ir: PhantomData }
    }
}

impl<'c> Dominance<'c> {
    /// Whether one op has ended on every path to another.
    pub fn op_dominates(&self, first: Op<'c>, second: Op<'c>) -> bool {
        let are_in_blocks = first.block().is_some() && second.block().is_some();
        // SAFETY: see `raw`. MLIR reads both ops' blocks.
        are_in_blocks
            && unsafe { ffi::bridgeOpDominates(self.raw, first.to_raw(), second.to_raw()) }
    }

    /// Whether an op may use a value.
    pub fn value_dominates(&self, value: Value<'c>, user: Op<'c>) -> bool {
        if let Some(definition) = value.defining_op() {
            return self.op_dominates(definition, user);
        }
        let mut blocks = Op::owning(value).into_iter().flat_map(Op::block_list);
        let home = blocks.find(|block| block.arguments().contains(&value));
        home.zip(user.block()).is_some_and(|(home, block)| self.block_dominates(home, block))
    }

    /// Whether every path to the second block goes through the first. A block dominates itself.
    pub fn block_dominates(&self, first: Block<'c>, second: Block<'c>) -> bool {
        // SAFETY: see `raw`.
        unsafe { ffi::bridgeBlockDominates(self.raw, first.to_raw(), second.to_raw(), false) }
    }

    /// Whether every path from the second block to an exit goes through the first.
    pub fn block_post_dominates(&self, first: Block<'c>, second: Block<'c>) -> bool {
        // SAFETY: see `raw`.
        unsafe { ffi::bridgeBlockDominates(self.raw, first.to_raw(), second.to_raw(), true) }
    }
}

impl Drop for Dominance<'_> {
    fn drop(&mut self) {
        // SAFETY: this owns the object.
        unsafe { ffi::bridgeFreeDominance(self.raw) }
    }
}
