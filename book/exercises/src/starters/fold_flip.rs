//! The fold of `my.flip`.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Attribute, Dense, Fold, Folded};

use crate::dialects::my::FlipOp;

impl<'c> Fold<'c> for FlipOp<'c> {
    fn fold(self, constants: &[Option<Attribute<'c>>]) -> Option<Folded<'c>> {
        // TODO: fold the flip of a constant, and the flip of a flip.
        None
    }
}
