//! What version 0.1 had in place of [`StabilizeLogSumExp`](crate::StabilizeLogSumExp).

use mountain_goat_bridge::{Builder, Canonicalize, Value};

use crate::{MapOp, stabilize};

/// `Nn.td` declares no such hook, so only a direct call gets here.
#[doc(hidden)]
impl<'c> Canonicalize<'c> for MapOp<'c> {
    fn canonicalize(self, b: &Builder<'c>) -> Option<Vec<Value<'c>>> {
        stabilize::replacement(b, self)
    }
}
