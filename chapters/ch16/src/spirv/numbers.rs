//! The buffer in which a kernel gets its numbers. The first is always zero.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Type, Value};
use mountain_goat_optimizer::back_end::bytes_of;

use crate::wide;

/// Each number has two words, the lower one first.
pub fn unpack<'c>(
    b: &Builder<'c>,
    words: Value<'c>,
    position: usize,
    r#type: Type<'c>,
) -> Value<'c> {
    let word = |half| {
        b.op("memref.load")
            .operands([words, b.index(2 * position + half)])
            .value(b.integer_type(32))
    };
    if r#type.is_index() {
        return b.op("arith.index_cast").operand(word(0)).value(r#type);
    }
    let integer =
        if r#type.is_float() { b.integer_type(8 * bytes_of(r#type) as u32) } else { r#type };
    let mut bits = wide::resize(b, "arith.extui", word(0), integer);
    if bytes_of(r#type) == 8 {
        let upper = wide::resize(b, "arith.extui", word(1), integer);
        bits = b.binary("arith.ori", bits, b.binary("arith.shli", upper, b.integer(integer, 32)));
    }
    if r#type.is_float() { b.op("arith.bitcast").operand(bits).value(r#type) } else { bits }
}
