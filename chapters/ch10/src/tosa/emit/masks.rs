//! Comparisons, selects, and what is made of those.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dense, Shaped, ShapedType, Size, Type};
use mountain_goat_tensor::shape::broadcast;

use super::Tosa;
use crate::op::Comparison;
use crate::tosa::ops::{element, width};

impl<'c> Tosa<'c> {
    pub(super) fn compare(&self, comparison: Comparison, [x, y]: [Shaped<'c>; 2]) -> Shaped<'c> {
        let mask = |name, inputs: &[_]| self.elementwise(name, inputs, self.b.integer_type(1));
        match comparison {
            Comparison::Equal => mask("tosa.equal", &[x, y]),
            Comparison::NotEqual => mask("tosa.logical_not", &[mask("tosa.equal", &[x, y])]),
            Comparison::Greater => mask("tosa.greater", &[x, y]),
            Comparison::GreaterEqual => mask("tosa.greater_equal", &[x, y]),
            Comparison::Less => mask("tosa.greater", &[y, x]),
            Comparison::LessEqual => mask("tosa.greater_equal", &[y, x]),
        }
    }

    pub(super) fn select(&self, inputs: [Shaped<'c>; 3]) -> Shaped<'c> {
        self.elementwise("tosa.select", &inputs, element(inputs[1]))
    }

    /// `tosa.cast` takes a float to the nearest integer, where Rust goes towards zero.
    pub(super) fn cast(&self, mut x: Shaped<'c>) -> Shaped<'c> {
        let (from, to) = (element(x), self.result.element());
        if from.is_float() && !to.is_float() && width(to) > 1 {
            let zero = self.dense(Dense::from_floats(ShapedType::tensor(&[], from), &[0.0]));
            let [up, down] = ["tosa.ceil", "tosa.floor"].map(|it| self.elementwise(it, &[x], from));
            x = self.select([self.compare(Comparison::Less, [x, zero]), up, down]);
        }
        if from == to { x } else { self.elementwise("tosa.cast", &[x], to) }
    }

    /// Repeats matrices to fill another tensor's batch. Only a broadcast can do that for a dynamic
    /// size, so this selects between `x` and itself, by a mask with the other's batch.
    pub(super) fn spread(&self, x: Shaped<'c>, other: Shaped<'c>) -> Shaped<'c> {
        let (mut sizes, own, one) = (other.shape().sizes(), x.shape().sizes(), Size::Static(1));
        let matrix = sizes.len() - 2;
        if (0..matrix).all(|axis| own[axis] != one || sizes[axis] == one) {
            return x;
        }
        sizes[matrix..].fill(one);
        let corners = self.slice(other, &vec![0; sizes.len()], &sizes);
        self.select([self.compare(Comparison::Equal, [corners; 2]), x, x])
    }

    fn elementwise(&self, name: &str, inputs: &[Shaped<'c>], gives: Type<'c>) -> Shaped<'c> {
        let sizes =
            inputs.iter().try_fold(Vec::new(), |all, it| broadcast(&all, &it.shape().sizes()));
        let sizes = sizes.expect("the shapes have been checked");
        let op = self.b.op(name).operands(inputs.iter().map(|&it| self.with_rank(it, sizes.len())));
        Shaped::new(op.value(ShapedType::tensor(&sizes, gives)))
    }
}
