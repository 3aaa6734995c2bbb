//! Reading the ops of upstream's `tensor` dialect.

use std::ops::Range;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, AttributeValue, Index, Op, Shaped, ShapedType, Size, Value, op_view,
};

use crate::plan::PlanOp;

/// In a list of numbers, it stands for the next operand.
const DYNAMIC: i64 = i64::MIN;

op_view!(pub DimOp = "tensor.dim");
op_view!(pub EmptyOp = "tensor.empty");

impl<'c> DimOp<'c> {
    /// The tensor and the axis, if that is a constant and the tensor has it.
    pub fn measured(self) -> Option<(Shaped<'c>, usize)> {
        let (tensor, axis) = (Shaped::of(self.operand(0))?, constant::<i64>(self.operand(1))?);
        usize::try_from(axis)
            .ok()
            .filter(|&axis| axis < tensor.shape().rank())
            .map(|axis| (tensor, axis))
    }
}

/// A `tensor.extract_slice` or a `tensor.insert_slice`. Its lists have an entry for each axis of
/// the whole tensor.
pub struct Slice<'c> {
    pub whole: Shaped<'c>,
    pub part: Shaped<'c>,
    pub offsets: Vec<Index<'c>>,
    pub sizes: Vec<Index<'c>>,
    pub steps: Vec<Index<'c>>,
}

impl<'c> Slice<'c> {
    pub fn of(op: Op<'c>) -> Option<Self> {
        let (whole, part, tensors) = match op.name() {
            "tensor.extract_slice" => (op.operand(0), op.result(0), 1),
            "tensor.insert_slice" => (op.operand(1), op.operand(0), 2),
            _ => return None,
        };
        let mut values = op.operands().skip(tensors);
        Some(Self {
            whole: Shaped::new(whole),
            part: Shaped::new(part),
            offsets: mixed(op, "static_offsets", &mut values),
            sizes: mixed(op, "static_sizes", &mut values),
            steps: mixed(op, "static_strides", &mut values),
        })
    }

    /// The axes that the part has too. It may lack some of size 1.
    pub fn kept(&self) -> impl Iterator<Item = usize> {
        let mut wanted = self.part.shape().sizes().into_iter().peekable();
        (0..self.sizes.len())
            .filter(move |&axis| wanted.next_if_eq(&self.sizes[axis].size()).is_some())
    }
}

/// What a `tensor.pad` adds before and after each axis.
pub fn padding(pad: Op<'_>) -> [Vec<Index<'_>>; 2] {
    let mut values = pad.operands().skip(1);
    ["static_low", "static_high"].map(|name| mixed(pad, name, &mut values))
}

/// The groups of axes that a `tensor.collapse_shape` merges, or a `tensor.expand_shape` makes.
pub fn reassociation(reshape: Op) -> Vec<Range<usize>> {
    let groups: Vec<Attribute> = reshape.attribute("reassociation").unwrap_or_default();
    let mut end = 0;
    let next_group = |axes| {
        let start = end;
        end += Vec::<Attribute>::from_attribute(axes).map_or(0, |axes| axes.len());
        start..end
    };
    groups.into_iter().map(next_group).collect()
}

/// A list that is partly numbers in an attribute, and partly operands. A negative number is in
/// two's complement.
pub fn mixed<'c>(
    op: Op,
    name: &str,
    mut values: impl Iterator<Item = Value<'c>>,
) -> Vec<Index<'c>> {
    let index = |number| match number {
        DYNAMIC => Index::Dynamic(values.next().expect("the op has verified")),
        _ => Index::Static(number as usize),
    };
    op.attribute::<Vec<i64>>(name).unwrap_or_default().into_iter().map(index).collect()
}

/// The tensor that an op has changed some or all of, to give this one.
pub fn destination(tensor: Value<'_>) -> Option<Value<'_>> {
    let op = tensor.defining_op()?;
    match (op.view(), op.name()) {
        (Some(PlanOp::Kernel(kernel)), _) => Some(*kernel.destination()),
        (Some(PlanOp::Nest(nest)), _) => Some(*nest.destination()),
        (_, "tensor.insert" | "tensor.insert_slice") => Some(op.operand(1)),
        (own, _) => {
            if !matches!(own, Some(PlanOp::Call(_))) {
                op.indexing_maps()?;
            }
            let from_end = op.results().rev().position(|result| result == tensor)?;
            op.operands().nth_back(from_end)
        }
    }
}

/// Whether a tensor has sizes and no contents.
pub fn is_empty_op(tensor: Shaped) -> bool {
    tensor.defining_op().and_then(Op::view::<EmptyOp>).is_some()
}

/// Whether an op gives its operand's elements in the same order, with another type.
pub fn is_reshape(op: Op) -> bool {
    matches!(op.name(), "tensor.cast" | "tensor.collapse_shape" | "tensor.expand_shape")
}

/// The tensor that has the same elements, and is no reshape.
pub fn behind_reshapes(mut tensor: Shaped<'_>) -> Shaped<'_> {
    while let Some(source) =
        tensor.defining_op().filter(|&op| is_reshape(op)).and_then(|op| Shaped::of(op.operand(0)))
    {
        tensor = source;
    }
    tensor
}

/// What an `arith.constant` holds, if a value comes from one and that is of this kind.
pub fn constant<'c, T: AttributeValue<'c>>(value: Value<'c>) -> Option<T> {
    value.defining_op().filter(|op| op.name() == "arith.constant")?.attribute("value")
}

/// The type that has the same elements as another, and other sizes.
pub fn resized<'c>(
    r#type: ShapedType<'c>,
    sizes: impl IntoIterator<Item = Size>,
) -> ShapedType<'c> {
    ShapedType::tensor(&Vec::from_iter(sizes), r#type.element())
}
