use std::fmt::{self, Debug};
use std::iter::successors;
use std::marker::PhantomData;

use mlir_sys::*;

use crate::{Block, Op, Value};

/// A list of blocks that an op holds, such as the body of a loop.
#[derive(Clone, Copy)]
pub struct Region<'c> {
    /// Valid for `'c`, as its op is.
    raw: MlirRegion,
    _ir: PhantomData<Op<'c>>,
}

impl<'c> Op<'c> {
    /// Its regions.
    pub fn regions(self) -> Vec<Region<'c>> {
        // SAFETY: the op is alive, the indices are in range, and a region lives as long as its op.
        unsafe {
            let indices = 0..mlirOperationGetNumRegions(self.to_raw());
            indices.map(|i| Region::from_raw(mlirOperationGetRegion(self.to_raw(), i))).collect()
        }
    }

    /// The block that it stands in, unless it is the outermost op.
    pub fn block(self) -> Option<Block<'c>> {
        // SAFETY: an op that has a parent is in one of that op's blocks.
        self.parent().map(|_| unsafe { Block::from_raw(mlirOperationGetBlock(self.to_raw())) })
    }
}

impl<'c> Region<'c> {
    /// # Safety
    ///
    /// The region must live for `'c`.
    pub(crate) unsafe fn from_raw(raw: MlirRegion) -> Self {
        Self { raw, _ir: PhantomData }
    }

    pub(crate) fn to_raw(self) -> MlirRegion {
        self.raw
    }

    /// Its blocks. Control enters at the first.
    pub fn blocks(self) -> Vec<Block<'c>> {
        let present = |raw: MlirBlock| (!raw.ptr.is_null()).then_some(raw);
        // SAFETY: the blocks belong to the region.
        unsafe {
            let first = present(mlirRegionGetFirstBlock(self.raw));
            let all = successors(first, |&block| present(mlirBlockGetNextInRegion(block)));
            all.map(|block| Block::from_raw(block)).collect()
        }
    }

    /// Its first block. Panics if it has none.
    pub fn entry(self) -> Block<'c> {
        *self.blocks().first().expect("the region has a block")
    }

    /// The arguments of its first block, if it has one.
    pub fn arguments(self) -> Vec<Value<'c>> {
        self.blocks().first().map(|block| block.arguments()).unwrap_or_default()
    }
}

impl<'c> Block<'c> {
    pub(crate) fn to_raw(self) -> MlirBlock {
        melior::ir::BlockLike::to_raw(&self.0)
    }

    /// Its ops, without those inside them.
    pub fn ops(self) -> Vec<Op<'c>> {
        // SAFETY: the block is alive, and so are its ops.
        let first = unsafe {
            let raw = mlirBlockGetFirstOperation(self.to_raw());
            (!raw.ptr.is_null()).then(|| Op::from_raw(raw))
        };
        successors(first, |op| op.next()).collect()
    }

    /// Its last op, if that is a terminator.
    pub fn terminator(self) -> Option<Op<'c>> {
        self.ops().pop().filter(|op| op.has(crate::Trait::Terminator))
    }
}

impl PartialEq for Region<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.raw.ptr == other.raw.ptr
    }
}

impl Eq for Region<'_> {}

impl Debug for Region<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.blocks()).finish()
    }
}
