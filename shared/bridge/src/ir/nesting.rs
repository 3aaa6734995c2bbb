//! Which op holds which.
//!
//! A lifetime tells how long a handle lasts, but not which module it points into. These checks keep
//! one module from referring to another, which could be dropped first.

use std::cell::Cell;
use std::ffi::c_void;
use std::iter::successors;
use std::ptr;

use melior::ir::ValueLike;
use mlir_sys::*;

use crate::{Op, Value, ValueExt};

thread_local!(static FENCED: Cell<*mut c_void> = const { Cell::new(ptr::null_mut()) });

impl<'c> Op<'c> {
    /// Hides what is around the op from this thread during `action`, which must not unwind. Other
    /// threads may be changing the functions beside the one that a pass has.
    pub(crate) fn fenced<T>(self, action: impl FnOnce() -> T) -> T {
        let outer = FENCED.replace(self.to_raw().ptr);
        let outcome = action();
        FENCED.set(outer);
        outcome
    }

    pub(crate) fn is_fenced(self) -> bool {
        FENCED.get() == self.to_raw().ptr
    }

    /// The op that holds a block. MLIR's drivers have blocks that no op holds.
    ///
    /// # Safety
    ///
    /// The block must be null, or live for `'c`.
    pub(crate) unsafe fn around(block: MlirBlock) -> Option<Self> {
        // SAFETY: the caller vouches for the block, and an op lives as long as its blocks.
        unsafe {
            let raw = (!block.ptr.is_null()).then(|| mlirBlockGetParentOperation(block))?;
            (!raw.ptr.is_null()).then(|| Self::from_raw(raw))
        }
    }

    /// The op whose erasure would take a value with it.
    pub fn owning(value: Value<'c>) -> Option<Self> {
        // SAFETY: what is not a result is an argument, which lives as long as its block.
        let around = || unsafe { Self::around(mlirBlockArgumentGetOwner(value.to_raw())) };
        value.defining_op().or_else(around)
    }

    pub(crate) fn is_module(self) -> bool {
        self.name() == "builtin.module"
    }

    /// The op itself if it is a module, or else the innermost one around it.
    pub(crate) fn nearest_module(self) -> Option<Self> {
        self.outwards().find(|op| op.is_module())
    }

    /// Whether `other` is this op, or inside it at any depth.
    pub fn holds(self, other: Self) -> bool {
        other.outwards().any(|op| op == self)
    }

    /// Whether `other` comes later in the same block.
    pub fn is_before(self, other: Self) -> bool {
        // SAFETY: both ops are alive, and MLIR is asked only if they are in one block.
        self.block().is_some_and(|block| Some(block) == other.block())
            && unsafe { mlirOperationIsBeforeInBlock(self.to_raw(), other.to_raw()) }
    }

    /// Panics if any of the ops is in another module than this one.
    pub(crate) fn assert_same_module(self, others: impl IntoIterator<Item = Self>) {
        let outermost = |op: Self| op.outwards().last().unwrap_or(op);
        let mine = outermost(self);
        for theirs in others.into_iter().map(outermost) {
            let is_whole = |op: Self| op.is_module() || op.is_fenced();
            let is_foreign = theirs != mine && is_whole(theirs) && is_whole(mine);
            assert!(!is_foreign, "a module cannot use an op, a value or a block of another");
        }
    }

    /// [`assert_same_module`](Self::assert_same_module), for values.
    pub(crate) fn assert_may_use(self, values: &[Value<'c>]) {
        self.assert_same_module(values.iter().copied().filter_map(Self::owning));
    }

    /// The op itself, the one that holds it, and so on.
    pub fn outwards(self) -> impl Iterator<Item = Self> + use<'c> {
        successors(Some(self), |op| op.parent())
    }
}
