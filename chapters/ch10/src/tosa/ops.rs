//! Reading a TOSA op. melior has no views of them.

use std::ops::Range;

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, AttributeValue, DType, Dense, Op, Result, Shaped, Type, Value, bail,
};

/// Ops whose first so many operands broadcast to the result's shape.
#[rustfmt::skip]
const ELEMENTWISE: &[(usize, &[&str])] = &[
    (1, &["abs", "bitwise_not", "cast", "ceil", "clamp", "clz", "cos", "erf", "exp", "floor",
          "identity", "log", "logical_not", "negate", "reciprocal", "rescale", "reverse", "rsqrt",
          "sigmoid", "sin", "table", "tanh"]),
    (2, &["add", "arithmetic_right_shift", "bitwise_and", "bitwise_or", "bitwise_xor", "equal",
          "greater", "greater_equal", "intdiv", "logical_and", "logical_left_shift", "logical_or",
          "logical_right_shift", "logical_xor", "maximum", "minimum", "mul", "pow", "sub"]),
    (3, &["select"]),
];

/// `add` for `tosa.add`, and nothing for an op of another dialect.
pub fn name(op: Op<'_>) -> Option<&str> {
    op.name().strip_prefix("tosa.")
}

/// How many operands hold its data, if it is elementwise. Any others are parameters, such as a shift.
pub fn elementwise_operands(op: Op) -> Option<usize> {
    let name = name(op)?;
    ELEMENTWISE.iter().find(|(_, names)| names.contains(&name)).map(|&(count, _)| count)
}

/// Which operands are zero points.
pub fn zero_points(op: Op) -> Range<usize> {
    match name(op).unwrap_or_default() {
        "avg_pool2d" | "negate" => 1..3,
        "matmul" => 2..4,
        "conv2d" | "conv3d" | "depthwise_conv2d" | "rescale" | "transpose_conv2d" => 3..5,
        _ => 0..0,
    }
}

/// Whether an attribute such as `nan_mode` is the case of that name, such as `IGNORE`.
pub fn has_mode(op: Op, attribute: &str, case: &str) -> bool {
    op.attribute::<Attribute>(attribute).is_some_and(|mode| mode.to_string().contains(case))
}

/// An attribute such as `stride`, or no numbers if the op lacks it.
pub fn numbers(op: Op, attribute: &str) -> Vec<i64> {
    op.attribute(attribute).unwrap_or_default()
}

pub fn axis(op: Op) -> usize {
    op.attribute::<i64>("axis").expect("the op has an axis") as usize
}

/// The elements of a constant, unless they are in a resource.
pub fn constant(value: Value) -> Option<Dense> {
    let op = value.defining_op()?;
    op.attribute("values").or(op.attribute("value")).filter(|_| op.operands().len() == 0)
}

/// Whether it is a constant of the integer 0, as nearly every shift of a `tosa.mul` is.
pub fn is_zero(tensor: Value) -> bool {
    let number = constant(tensor).and_then(Dense::splat_element);
    number.and_then(i64::from_attribute) == Some(0)
}

/// The numbers of a `tosa.const_shape`.
pub fn constant_shape(shape: Value) -> Result<Vec<i64>> {
    let Some(values) = constant(shape) else { bail!("needs a `tosa.const_shape`") };
    Ok(values.to_bytes().as_chunks().0.iter().map(|&it| i64::from_ne_bytes(it)).collect())
}

/// Whether a value's type has no `?`.
pub fn is_static(value: Value) -> bool {
    Shaped::of(value).is_none_or(|tensor| tensor.shape().static_sizes().is_some())
}

/// The type of a tensor's elements.
pub fn element<'c>(tensor: impl Into<Value<'c>>) -> Type<'c> {
    Shaped::new(tensor.into()).shape().element()
}

/// The bits of an integer or a float.
pub fn width(number: Type) -> u32 {
    let float = || DType::of(number).map_or(64, |dtype| 8 * dtype.size() as u32);
    IntegerType::try_from(number).map_or_else(|_| float(), |it| it.width())
}
