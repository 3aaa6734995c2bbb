//! A pattern for a comparison.

use ch11::bril::{BrilOp, SubOp, literal_of};
use ch11::syntax::Literal;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Value};

// ANCHOR: solution
/// A cheaper value in place of a comparison of `x - y` with 0, where there is one.
pub fn rewrite<'c>(b: &Builder<'c>, op: BrilOp<'c>) -> Option<Value<'c>> {
    let BrilOp::Eq(equal) = op else { return None };
    let difference: SubOp = equal.x().defining_op()?.view()?;
    let direct = || b.op("bril.eq").operands(difference.operands()).value(b.integer_type(1));
    (literal_of(equal.y())? == Literal::Int(0)).then(direct)
}
// ANCHOR_END: solution
