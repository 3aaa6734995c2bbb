//! The rules for ops that are not `nn`'s.

use mountain_goat_bridge::{Builder, Result, Value, op_view};

use crate::slices::{ExtractOp, InsertOp, Window};
use crate::totals::filled_like;
use crate::train::{Differentiable, VariableOp};

type Share<'c> = Result<Option<Value<'c>>>;

// ANCHOR: slices
impl<'c> Differentiable<'c> for ExtractOp<'c> {
    fn pull_back(&self, b: &Builder<'c>, _: usize, g: Value<'c>) -> Share<'c> {
        Ok(Some(Window::of(**self).write(b, g, filled_like(b, self.operand(0), 0.0)?)))
    }
}

impl<'c> Differentiable<'c> for InsertOp<'c> {
    fn pull_back(&self, b: &Builder<'c>, operand: usize, g: Value<'c>) -> Share<'c> {
        let window = Window::of(**self);
        Ok(Some(match operand {
            0 => window.read(b, g),
            // What has been written over had no say.
            _ => window.write(b, filled_like(b, self.operand(0), 0.0)?, g),
        }))
    }
}
// ANCHOR_END: slices

op_view!(pub SelectOp = "arith.select");

/// The canonicalizer makes one of an `scf.if` that only chooses between two tensors.
impl<'c> Differentiable<'c> for SelectOp<'c> {
    fn pull_back(&self, b: &Builder<'c>, operand: usize, g: Value<'c>) -> Share<'c> {
        let (condition, zeros) = (self.operand(0), filled_like(b, self.result(0), 0.0)?);
        Ok(Some(if operand == 1 {
            b.select(condition, g, zeros)
        } else {
            b.select(condition, zeros, g)
        }))
    }
}

impl<'c> Differentiable<'c> for VariableOp<'c> {
    fn pull_back(&self, _: &Builder<'c>, _: usize, g: Value<'c>) -> Share<'c> {
        Ok(Some(g))
    }
}
