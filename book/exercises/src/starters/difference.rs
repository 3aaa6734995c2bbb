//! A pattern for a comparison.

use ch11::bril::{BrilOp, SubOp, literal_of};
use ch11::syntax::Literal;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Value};

/// A cheaper value in place of a comparison of `x - y` with 0, where there is one.
pub fn rewrite<'c>(b: &Builder<'c>, op: BrilOp<'c>) -> Option<Value<'c>> {
    // TODO: compare `x` and `y` themselves, but only where that always gives the same.
    None
}
