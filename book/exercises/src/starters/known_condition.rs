//! A rewrite of a branch.

use ch11::bril::{BrOp, ConstOp};
use ch11::syntax::Literal;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Op};

/// Makes the `bril.jmp` that replaces a `bril.br`, if its condition is a constant.
pub fn rewrite<'c>(b: &Builder<'c>, br: BrOp<'c>) -> Option<Op<'c>> {
    // TODO: find the constant, and jump to the block that it chooses.
    None
}
