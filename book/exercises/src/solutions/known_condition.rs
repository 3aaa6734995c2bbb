//! A rewrite of a branch.

use ch11::bril::{BrOp, ConstOp};
use ch11::syntax::Literal;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Op};

// ANCHOR: solution
/// Makes the `bril.jmp` that replaces a `bril.br`, if its condition is a constant.
pub fn rewrite<'c>(b: &Builder<'c>, br: BrOp<'c>) -> Option<Op<'c>> {
    let constant: ConstOp = br.condition().defining_op()?.view()?;
    let (target, passed) = match constant.literal()? {
        Literal::Bool(true) => (br.successors()[0], br.true_operands()),
        _ => (br.successors()[1], br.false_operands()),
    };
    Some(b.op("bril.jmp").operands(passed).successor(target).insert())
}
// ANCHOR_END: solution
