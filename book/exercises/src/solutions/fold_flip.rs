//! The fold of `kid.flip`.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Attribute, Dense, Fold, Folded};

use crate::dialects::kid::FlipOp;

// ANCHOR: solution
impl<'c> Fold<'c> for FlipOp<'c> {
    fn fold(self, constants: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
        let Some(input) = constants[0].and_then(Dense::of) else {
            let inner: FlipOp = self.input().defining_op()?.view()?;
            return Some(Folded::Value(*inner.input()));
        };
        // A splat is its own flip, and may have more elements than fit in memory.
        if input.splat().is_some() {
            return Some(Folded::Constant(input.into()));
        }
        let mut values: Vec<_> = input.floats().collect();
        values.reverse();
        Some(Folded::Constant(Dense::from_floats(input.shape(), &values).into()))
    }
}
// ANCHOR_END: solution
