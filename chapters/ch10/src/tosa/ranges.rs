//! Elements that must lie in a range: indices, the distances of shifts, and zero points. They depend
//! on the data, so the check stands just before their op.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Index, IndexingMap, Op, Shaped, Value};

use super::ops::{self, element};

/// Asserts that they are in range, if an op has any.
pub fn check<'c>(b: &Builder<'c>, op: Op<'c>) {
    let complaint = |what| format!("'{}' op has {what} that is out of range", op.name());
    if let Some((what, operand, limit)) = limited_operand(b, op)
        && !ops::is_zero(op.operand(operand))
    {
        let limit = b.op("arith.index_cast").operand(b.index(limit)).value(b.integer_type(64));
        let largest = largest(b, Shaped::new(op.operand(operand)));
        b.assert(b.cmpi("ult", largest, limit), complaint(what));
    }
    // Only integers are quantized. The verifier has looked at the constants.
    for point in ops::zero_points(op).map(|index| op.operand(index)) {
        if element(point).is_float() && ops::constant(point).is_none() {
            let number = b.op("tensor.extract").operands([point, b.index(0)]).value(element(point));
            b.assert(b.cmpf("oeq", number, b.zero(element(point))), complaint("a zero point"));
        }
    }
}

/// What an operand's elements are, its number, and what they must stay below.
fn limited_operand<'c>(b: &Builder<'c>, op: Op<'c>) -> Option<(&'static str, usize, Index<'c>)> {
    Some(match ops::name(op)? {
        "gather" | "scatter" => ("an index", 1, b.sizes(Shaped::new(op.operand(0)))[1]),
        "arithmetic_right_shift" | "logical_left_shift" | "logical_right_shift" => {
            ("a shift", 1, Index::Static(ops::width(element(op.operand(0))) as usize))
        }
        "mul" if element(op.operand(0)).is_float() => ("a shift", 2, 1.into()),
        "mul" => ("a shift", 2, 64.into()),
        "apply_scale" | "rescale" => ("a shift", 2, 63.into()),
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
