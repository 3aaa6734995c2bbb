//! Euclid's algorithm, from blocks and branches.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Value};

/// Builds the body of `@gcd(%x: i32, %y: i32) -> i32`. `entry` appends to its first block.
pub fn gcd<'c>(entry: &Builder<'c>, x: Value<'c>, y: Value<'c>) {
    // TODO: while y != 0 { (x, y) = (y, x % y) }
    entry.op("func.return").operand(x).insert();
}
