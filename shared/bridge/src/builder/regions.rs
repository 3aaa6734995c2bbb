//! Filling regions, and moving what is in them. Nothing here erases a block, so handles stay valid.

use melior::ir::ValueLike;
use mlir_sys::*;

use crate::{Block, Builder, Op, Region, Value, ffi, rewrite};

impl<'c> Builder<'c> {
    /// A builder that appends to a region's first block, and that block's arguments.
    pub fn inside_region(&self, region: Region<'c>) -> (Self, Vec<Value<'c>>) {
        (self.at_end(region.entry()), region.arguments())
    }

    /// Moves all blocks of one of an op's regions to the end of a region of another op. In a
    /// conversion their arguments get the converted types. Panics if the second op is in that region.
    pub fn move_region(&self, from: (Op<'c>, usize), to: (Op<'c>, usize)) {
        self.move_blocks(from, to, self.types);
    }

    /// Moves the blocks of one op's only region to another's. Panics unless that is empty.
    pub fn move_body(&self, from: Op<'c>, to: Op<'c>) {
        assert!(to.raw_blocks().is_empty(), "`{}` has a body already", to.name());
        for op in [from, to] {
            assert!(op.regions().len() == 1, "`{}` needs one region", op.name());
        }
        self.move_blocks((from, 0), (to, 0), std::ptr::null());
    }

    /// Moves a block's ops to where the builder stands, and makes them use some values in place of the
    /// block's arguments. The terminator stays behind, and this returns its operands, which in
    /// a conversion have their new types.
    ///
    /// So a lowering can put the body of its own loop into that of another.
    pub fn inline_block(&self, block: Block<'c>, arguments: &[Value<'c>]) -> Vec<Value<'c>> {
        let (old, here) = (block.arguments(), self.block());
        assert_eq!(old.len(), arguments.len(), "a block needs a value for each argument");
        let (ops, terminator) = (block.ops(), block.terminator());
        let is_around_us = |op: &Op<'c>| self.holder().is_some_and(|holder| op.holds(holder));
        assert!(block != here && !ops.iter().any(is_around_us), "a block cannot move into itself");
        assert!(!block.holder().is_some_and(Op::is_module), "a module must keep its body");
        self.assert_may_touch(block.holder());
        self.assert_may_touch(arguments.iter().copied().filter_map(Op::owning));

        // SAFETY: the values and the ops are alive, and none is moved into itself.
        unsafe {
            for (old, new) in old.iter().zip(arguments) {
                mlirRewriterBaseReplaceAllUsesWith(self.rewriter, old.to_raw(), new.to_raw());
            }
            for op in ops.into_iter().filter(|&op| Some(op) != terminator) {
                ffi::bridgeMoveOp(self.rewriter, op.to_raw(), self.block, self.next);
            }
        }
        let passed = terminator.into_iter().flat_map(Op::operands);
        if self.types.is_null() {
            return passed.collect();
        }
        rewrite::await_replacement(&old);
        passed.map(|value| self.converted(value)).collect()
    }

    /// What stands for a value in the running conversion, with its new type.
    fn converted(&self, value: Value<'c>) -> Value<'c> {
        assert!(!self.types.is_null());
        // SAFETY: with a type converter, the rewriter is a conversion's.
        let raw = unsafe { ffi::bridgeConverted(self.rewriter, value.to_raw()) };
        assert!(!raw.ptr.is_null(), "{} cannot be converted", value.r#type());
        // SAFETY: the conversion keeps the value until it ends.
        unsafe { Value::from_raw(raw) }
    }

    fn move_blocks(&self, from: (Op<'c>, usize), to: (Op<'c>, usize), types: ffi::TypeConverter) {
        assert!(
            !from.0.holds(to.0) && !from.0.is_module(),
            "`{}` must keep its body",
            from.0.name()
        );
        self.assert_may_touch([from.0, to.0]);
        let [from, to] = [from, to].map(|(op, index)| match op.regions().get(index) {
            Some(region) => region.to_raw(),
            None => panic!("`{}` has no region {index}", op.name()),
        });
        // SAFETY: both regions are alive, and neither holds the other's op. A conversion keeps the
        // blocks that it replaces until it ends.
        let is_converted = unsafe { ffi::bridgeMoveRegion(self.rewriter, types, from, to) };
        assert!(is_converted, "the types of a block's arguments cannot be converted");
    }
}
