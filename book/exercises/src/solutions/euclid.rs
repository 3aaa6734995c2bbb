//! Euclid's algorithm, from blocks and branches.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Value};

// ANCHOR: solution
/// `while y != 0 { (x, y) = (y, x % y) }`
pub fn gcd<'c>(entry: &Builder<'c>, x: Value<'c>, y: Value<'c>) {
    let header = entry.new_block(&[x.r#type(), y.r#type()]);
    let (body, exit) = (entry.new_block(&[]), entry.new_block(&[]));
    entry.op("cf.br").operands([x, y]).successor(header).insert();

    // From here on, `x` and `y` are those of the current turn.
    let (x, y) = (header.arguments()[0], header.arguments()[1]);
    let b = entry.at_end(header);
    b.branch_if(b.cmpi("ne", y, b.integer(y.r#type(), 0)), body, exit);

    let b = entry.at_end(body);
    let remainder = b.binary("arith.remui", x, y);
    b.op("cf.br").operands([y, remainder]).successor(header).insert();

    entry.at_end(exit).op("func.return").operand(x).insert();
}
// ANCHOR_END: solution
