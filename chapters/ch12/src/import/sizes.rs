//! The numbers that shapes depend on. They are known now, or follow from other shapes.

use mountain_goat_bridge::{Builder, Result, Value};

use super::Importer;
use crate::syntax::Expression;
use crate::syntax::ExpressionKind::*;
use crate::toy::{self, DynamicReshapeOp, NumberOp, ReshapeOp, SizeOp, is_formula};

/// Beyond it, an `f64` lacks some whole numbers.
const MAX_INTEGER: f64 = (1_u64 << 53) as f64;

impl<'a, 'c> Importer<'a, 'c> {
    pub(super) fn reshape(
        &mut self,
        b: &Builder<'c>,
        input: Value<'c>,
        sizes: &'a [Expression],
    ) -> Result<Value<'c>> {
        let unknown = toy::unknown(b.context());
        if self.are_constant(sizes) {
            let sizes = sizes.iter().map(|size| self.integer(size)).collect::<Result<_>>()?;
            return Ok(ReshapeOp::build(b, input, sizes, unknown).result());
        }
        let sizes: Vec<_> = sizes.iter().map(|size| self.size(b, size)).collect::<Result<_>>()?;
        Ok(DynamicReshapeOp::build(b, input, &sizes, unknown).result())
    }

    /// The start and the stop of a slice along one axis of a tensor.
    pub(super) fn range(
        &mut self,
        b: &Builder<'c>,
        (whole, axis): (Value<'c>, usize),
        [start, stop, step]: &'a [Option<Expression>; 3],
    ) -> Result<[Value<'c>; 2]> {
        let start = match start {
            Some(start) => self.size(b, start)?,
            None => NumberOp::infer(b, 0.0)?.result(),
        };
        let stop = match stop {
            Some(stop) => self.size(b, stop)?,
            None => SizeOp::build(b, whole, Some(axis as i64), toy::unknown(b.context())).result(),
        };
        match step {
            Some(step) => {
                Err(self.error(step.at, "a slice whose bounds come from `size` takes no step"))
            }
            None => Ok([start, stop]),
        }
    }

    /// A size or a slice's bound, which inference will work out.
    pub(super) fn size(&mut self, b: &Builder<'c>, node: &'a Expression) -> Result<Value<'c>> {
        if self.constant(node).is_some() {
            return Ok(NumberOp::infer(&self.at(b, node.at), self.integer(node)? as f64)?.result());
        }
        let message =
            "a shape depends on this, so it must be + - * / on numbers and on `size` of tensors";
        Some(self.tensor(b, node)?)
            .filter(|&it| is_formula(it))
            .ok_or_else(|| self.error(node.at, message))
    }

    pub(super) fn are_constant(&mut self, nodes: impl IntoIterator<Item = &'a Expression>) -> bool {
        nodes.into_iter().all(|node| self.constant(node).is_some())
    }

    /// An axis, a step or the like. Shapes depend on these, so they cannot wait for the run.
    pub(super) fn integer(&mut self, node: &Expression) -> Result<i64> {
        let message = match self.constant(node) {
            Some(number) if number.fract() == 0.0 && number.abs() <= MAX_INTEGER => {
                return Ok(number as i64);
            }
            Some(number) => {
                format!("expected a whole number of at most 2^53, but found {number:?}")
            }
            None => {
                "a shape depends on this, so it must be + - * / on numbers, with no parameter, call or tensor in it"
                    .into()
            }
        };
        Err(self.error(node.at, message))
    }

    /// The value of arithmetic on numbers, and on variables that hold such a value.
    pub(super) fn constant(&mut self, node: &Expression) -> Option<f64> {
        match &node.is {
            Number(number) => Some(*number),
            Variable(name) => self.scopes.find(name)?.constant,
            Prefix(operator, operand) if operator == "-" => Some(-self.constant(operand)?),
            Chain(first, rest) => {
                rest.iter().try_fold(self.constant(first)?, |left, (operator, right)| {
                    let right = self.constant(right)?;
                    match &*operator.is {
                        "+" => Some(left + right),
                        "-" => Some(left - right),
                        "*" => Some(left * right),
                        "/" => Some(left / right),
                        _ => None,
                    }
                })
            }
            _ => None,
        }
    }
}
