//! Cells.

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::*;

use crate::*;

// ANCHOR: effects
impl<'c> MemoryEffects<'c> for LoadOp<'c> {
    fn memory_effects(self) -> Vec<Effect<'c>> {
        let also = self.is_volatile().map(|_| EffectKind::Write.anywhere());
        [EffectKind::Read.on(self.cell())].into_iter().chain(also).collect()
    }
}
// ANCHOR_END: effects

// ANCHOR: promote
impl<'c> PromotableAllocation<'c> for CellOp<'c> {
    fn element_type(self) -> Option<Type<'c>> {
        Some(IntegerType::new(self.context(), 32).into())
    }

    fn initial_value(self, b: &Builder<'c>) -> Value<'c> {
        b.integer(b.integer_type(32), 0)
    }
}

impl<'c> PromotableAccess<'c> for LoadOp<'c> {
    fn access(self) -> Option<Access<'c>> {
        self.is_volatile().is_none().then(|| Access::Load(self.cell()))
    }
}

impl<'c> PromotableAccess<'c> for StoreOp<'c> {
    fn access(self) -> Option<Access<'c>> {
        Some(Access::Store { pointer: self.cell(), value: self.value() })
    }
}
// ANCHOR_END: promote
