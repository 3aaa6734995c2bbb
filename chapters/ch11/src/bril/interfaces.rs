//! The dialect's answers to upstream's passes. Chapter 13 explains them.

use mountain_goat_bridge::{
    Access, Effect, EffectKind, Inline, MemoryEffects, PromotableAccess, PromotableAllocation,
    Speculatable,
};

use super::*;

/// The attribute by which an analysis says that an op's check would always pass where the op stands.
pub const NEVER_FAILS: &str = "bril.never_fails";

/// A function of this many ops is inlined. Calls inside it have been inlined before it is measured,
/// so a program grows by no more than this for each call that it has.
const MAX_INLINED_OPS: usize = 100;

// ANCHOR: may_fail
/// Whether a `bril.div` or a `bril.int2char` needs its check.
pub fn may_fail(op: Op) -> bool {
    op.attribute::<()>(NEVER_FAILS).is_none() && !is_safe_anywhere(op)
}

fn is_safe_anywhere(op: Op) -> bool {
    let divisor = op.view::<DivOp>().and_then(|div| literal_of(div.y()));
    divisor.is_some_and(|divisor| divisor != Literal::Int(0))
}

macro_rules! may_fail {
    ($($op:ident)*) => {$(
        impl<'c> MemoryEffects<'c> for $op<'c> {
            fn memory_effects(self) -> Vec<Effect<'c>> {
                Vec::from_iter(may_fail(*self).then(|| EffectKind::Write.anywhere()))
            }
        }

        impl Speculatable for $op<'_> {
            fn is_speculatable(self) -> bool {
                is_safe_anywhere(*self)
            }
        }
    )*};
}

may_fail!(DivOp Int2charOp);
// ANCHOR_END: may_fail

// ANCHOR: inline
impl Inline for BrilDialect {
    const JUMP: &'static str = "bril.jmp";

    fn may_inline_call(call: Op, callee: Op) -> bool {
        let is_short = callee.children().len() <= MAX_INLINED_OPS;
        if !is_short {
            call.remark(format!("is not inlined: the function has over {MAX_INLINED_OPS} ops"));
        }
        is_short
    }
}
// ANCHOR_END: inline

// ANCHOR: promote
impl<'c> PromotableAllocation<'c> for AllocOp<'c> {
    fn element_type(self) -> Option<Type<'c>> {
        let is_single = literal_of(self.count()) == Some(Literal::Int(1));
        PtrType::of(self.result().r#type()).filter(|_| is_single).map(PtrType::element)
    }

    fn initial_value(self, b: &Builder<'c>) -> Value<'c> {
        b.op("bril.undef").value(self.element_type().expect("it is being promoted"))
    }
}

impl<'c> PromotableAccess<'c> for LoadOp<'c> {
    fn access(self) -> Option<Access<'c>> {
        Some(Access::Load(self.pointer()))
    }
}

impl<'c> PromotableAccess<'c> for StoreOp<'c> {
    fn access(self) -> Option<Access<'c>> {
        Some(Access::Store { pointer: self.pointer(), value: self.value() })
    }
}
// ANCHOR_END: promote
