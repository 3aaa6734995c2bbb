//! An `index` has 64 bits on the host, and 32 in SPIR-V. That does for a kernel's own subscripts. But
//! an index that the program itself computes or stores must not change, and becomes an `i64`.

use std::cmp::Ordering;

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Buffer, Builder, Op, ShapedType, Type, Value};

/// A number or a buffer of the host's, as a kernel is to get it.
pub fn operand<'c>(b: &Builder<'c>, value: Value<'c>) -> Value<'c> {
    match Buffer::of(value).map(Buffer::shape) {
        Some(shape) if shape.element().is_index() => {
            retype(b, value, *ShapedType::memref(&shape.sizes(), b.integer_type(64)))
        }
        _ if value.r#type().is_index() => {
            b.op("arith.index_cast").operand(value).value(b.integer_type(64))
        }
        _ => value,
    }
}

/// The same bytes as a buffer of another type. Only a launch may use it.
pub fn retype<'c>(b: &Builder<'c>, buffer: Value<'c>, to: Type<'c>) -> Value<'c> {
    b.op("builtin.unrealized_conversion_cast").operand(buffer).value(to)
}

/// The buffer that a value was [retyped](retype) from, or else the value itself.
pub fn original(value: Value) -> Value {
    let cast = value.defining_op().filter(|op| op.name() == "builtin.unrealized_conversion_cast");
    cast.map_or(value, |cast| original(cast.operand(0)))
}

pub fn type_for<'c>(b: &Builder<'c>, r#type: Type<'c>) -> Type<'c> {
    if r#type.is_index() { b.integer_type(64) } else { r#type }
}

/// Copies an op on numbers into a kernel, with other operands.
pub fn copy<'c>(b: &Builder<'c>, op: Op<'c>, operands: Vec<Value<'c>>) -> Vec<Value<'c>> {
    let b = &b.with_location(op.location());
    let types = Vec::from_iter(op.results().map(|result| type_for(b, result.r#type())));
    match (op.name(), op.attribute::<i64>("value")) {
        ("arith.index_cast", _) => vec![resize(b, "arith.extsi", operands[0], types[0])],
        ("arith.index_castui", _) => vec![resize(b, "arith.extui", operands[0], types[0])],
        ("arith.constant", Some(number)) if op.result(0).r#type().is_index() => {
            vec![b.integer(types[0], number)]
        }
        (name, _) => {
            let (new, attributes) = (b.op(name).operands(operands).results(types), op.attributes());
            let new = attributes.iter().fold(new, |new, (name, value)| new.attribute(name, *value));
            new.insert().results().collect()
        }
    }
}

/// An integer with another number of bits.
pub fn resize<'c>(b: &Builder<'c>, extend: &str, x: Value<'c>, to: Type<'c>) -> Value<'c> {
    let width = |r#type| IntegerType::try_from(r#type).map_or(0, |integer| integer.width());
    match width(x.r#type()).cmp(&width(to)) {
        Ordering::Less => b.op(extend).operand(x).value(to),
        Ordering::Equal => x,
        Ordering::Greater => b.op("arith.trunci").operand(x).value(to),
    }
}
