//! Elements that must lie in a range: indices, and the distances of shifts. They depend on the data,
//! so the check stands just before their op.

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Dense, IndexingMap, Op, Shaped, Value};

/// Asserts that they are in range, if an op has any.
pub fn check<'c>(b: &Builder<'c>, op: Op<'c>) {
    let Some((what, operand, limit)) = limited_operand(op) else { return };
    let numbers = Shaped::new(op.operand(operand));
    // Nearly every `tosa.mul` has a constant shift of 0.
    let constant = numbers.defining_op().and_then(|it| it.attribute::<Dense>("values"));
    if constant.is_some_and(|it| it.to_bytes().iter().all(|&byte| byte == 0)) {
        return;
    }
    b.assert(
        b.cmpi("ult", largest(b, numbers), b.integer(b.integer_type(64), limit as i64)),
        format!("'{}' op has {what} that is out of range", op.name()),
    );
}

/// What an operand's elements are, its number, and what they must stay below.
fn limited_operand(op: Op) -> Option<(&'static str, usize, usize)> {
    let input = Shaped::of(op.operands().next()?)?.shape();
    Some(match op.name().strip_prefix("tosa.")? {
        "gather" | "scatter" => ("an index", 1, input.sizes()[1].known()?),
        "arithmetic_right_shift" | "logical_left_shift" | "logical_right_shift" => {
            ("a shift", 1, IntegerType::try_from(input.element()).ok()?.width() as usize)
        }
        "mul" => ("a shift", 2, 64),
        "rescale" => ("a shift", 2, 63),
        _ => return None,
    })
}

/// The largest element, where a negative one counts as larger than any other.
fn largest<'c>(b: &Builder<'c>, numbers: Shaped<'c>) -> Value<'c> {
    let (integer, rank) = (b.integer_type(64), numbers.shape().rank());
    let start = (b.fill(b.zero(integer), b.empty(&[], integer)), IndexingMap::select(rank, 0..0));
    let largest = b.generic(&[(numbers, IndexingMap::identity(rank))], &[start], |b, it| {
        let number = match it[0].r#type() == integer {
            true => it[0],
            false => b.op("arith.extsi").operand(it[0]).value(integer),
        };
        vec![b.binary("arith.maxui", it[1], number)]
    });
    b.op("tensor.extract").operands(largest).value(integer)
}
