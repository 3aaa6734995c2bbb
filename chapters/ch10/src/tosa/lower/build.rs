//! The ops on whole tensors that the lowerings are made of.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Builder, Dense, Index, Indexed, IndexingMap, NewOp, Op, Shaped, ShapedType, Size, Type, Value,
};

use super::{Lowering, Scalars};
use crate::tosa::ops::{element, numbers};

impl<'c> Lowering<'c> {
    pub(super) fn input(&self, index: usize) -> Shaped<'c> {
        Shaped::new(self.op.operand(index))
    }

    /// The one number in an operand such as a zero point.
    pub(super) fn parameter(&self, index: usize) -> Value<'c> {
        self.b.extract(self.input(index), [self.b.index(0)])
    }

    /// The type of the result's elements.
    pub(super) fn element(&self) -> Type<'c> {
        element(self.op.result(0))
    }

    /// A constant that serves as a zero point or a shift.
    pub(super) fn zero(&self, element: Type<'c>) -> Value<'c> {
        let r#type = ShapedType::tensor(&[Size::Static(1)], element);
        *self.b.dense(match element.is_float() {
            true => Dense::from_floats(r#type, &[0.0]),
            false => Dense::from_splat(r#type, self.b.integer_attribute(element, 0)),
        })
    }

    /// The same op with other operands.
    pub(super) fn again(&self, operands: impl IntoIterator<Item = Value<'c>>) -> Shaped<'c> {
        let op = like(&self.b, self.op, self.op.name(), &[]).operands(operands);
        Shaped::new(op.value(self.op.result(0).r#type()))
    }

    /// A tensor whose elements each follow from an element of each input.
    pub(super) fn compute(
        &self,
        inputs: &[Indexed<'c>],
        sizes: &[Index<'c>],
        element: Type<'c>,
        body: impl FnOnce(&Builder<'c>, &[Value<'c>]) -> Value<'c>,
    ) -> Shaped<'c> {
        let output = (self.b.empty(sizes, element), IndexingMap::identity(sizes.len()));
        self.b.generic(inputs, &[output], |b, elements| vec![body(b, elements)])[0]
    }

    /// `result[i] = body(x[i])`
    pub(super) fn map(
        &self,
        x: Shaped<'c>,
        element: Type<'c>,
        body: impl FnOnce(&Builder<'c>, Value<'c>) -> Value<'c>,
    ) -> Shaped<'c> {
        self.compute(&[in_order(x)], &self.b.sizes(x), element, |b, it| body(b, it[0]))
    }

    /// `result[i] = body(i)`
    pub(super) fn generate(
        &self,
        sizes: &[Index<'c>],
        element: Type<'c>,
        body: impl FnOnce(&Builder<'c>, &[Value<'c>]) -> Value<'c>,
    ) -> Shaped<'c> {
        self.compute(&[], sizes, element, |b, _| {
            body(b, &(0..sizes.len()).map(|axis| b.loop_index(axis)).collect::<Vec<_>>())
        })
    }

    /// An image with a number around it, as wide as the op's `pad` says.
    pub(super) fn pad(&self, image: Shaped<'c>, number: Value<'c>) -> Shaped<'c> {
        let (b, pad) = (&self.b, numbers(self.op, "pad"));
        let (before, after) = (vec![0, pad[0], pad[2], 0], vec![0, pad[1], pad[3], 0]);
        let grow = |(axis, size): (usize, Size)| match size {
            Size::Static(size) => Size::Static(size + (before[axis] + after[axis]) as usize),
            Size::Dynamic => size,
        };
        let sizes: Vec<_> = image.shape().sizes().into_iter().enumerate().map(grow).collect();
        let op = b
            .op("tensor.pad")
            .operand_groups(&[&[*image], &[], &[]])
            .attribute("static_low", before)
            .attribute("static_high", after)
            .region(&[b.index_type(); 4])
            .result(ShapedType::tensor(&sizes, number.r#type()))
            .insert();
        b.enter(op, 0).0.op("tensor.yield").operand(number).insert();
        Shaped::new(op.result(0))
    }
}

/// A tensor that is read as the result is written.
pub fn in_order(tensor: Shaped) -> Indexed {
    (tensor, IndexingMap::identity(tensor.shape().rank()))
}

/// Starts an op that has the attributes of another, but for some.
pub fn like<'b, 'c>(
    b: &'b Builder<'c>,
    op: Op<'c>,
    name: &'b str,
    except: &[&str],
) -> NewOp<'b, 'c> {
    let kept = op.attributes().into_iter().filter(|(name, _)| !except.contains(&&**name));
    kept.fold(b.op(name), |new, (name, value)| new.attribute(&name, value))
}

/// The same tensor, with a type that states more of its sizes or fewer.
pub fn cast<'c>(b: &Builder<'c>, tensor: Value<'c>, to: Type<'c>) -> Value<'c> {
    if tensor.r#type() == to { tensor } else { b.op("tensor.cast").operand(tensor).value(to) }
}
