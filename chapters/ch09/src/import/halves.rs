//! 16-bit floats. Most operators get them as `f32`, and round their results.
//!
//! A further such operator goes on from the `f32`, as in ONNX Runtime. That is quicker, and loses
//! fewer digits.

use std::cell::RefCell;
use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Result, Shaped};
use mountain_goat_tensor::DType::{self, F32};
use nn::Term;

/// The operators that get them as they are, and say themselves what type they give.
#[rustfmt::skip]
const TYPED: &[&str] = &[
    "BatchNormalization", "CastLike", "DequantizeLinear", "EyeLike", "LayerNormalization", "OneHot",
    "QuantizeLinear", "RMSNormalization", "Shape", "Size",
];

/// The operators that only move elements, and so need no `f32` unless there is one already.
#[rustfmt::skip]
const MOVES: &[&str] = &[
    "Concat", "Expand", "Flatten", "Gather", "Identity", "Reshape", "Slice", "Split", "Squeeze", "Transpose",
    "Unsqueeze", "Where",
];

/// The operators that get the rounded number, since its last digit can change their result wholly.
#[rustfmt::skip]
const DISCONTINUOUS: &[&str] = &[
    "ArgMax", "ArgMin", "Ceil", "Equal", "Floor", "Greater", "GreaterOrEqual", "Hardmax", "IsInf", "Less",
    "LessOrEqual", "Mod", "Round", "Sign", "TopK",
];

/// What each rounded result was before, by its id.
#[derive(Default)]
pub struct Unrounded<'c>(RefCell<HashMap<usize, Shaped<'c>>>);

impl<'c> Unrounded<'c> {
    pub fn widens(&self, operator: &str, mut inputs: impl Iterator<Item = Term<'c>>) -> bool {
        match MOVES.contains(&operator) {
            true => inputs.any(|input| self.0.borrow().contains_key(&input.value.id())),
            false => !TYPED.contains(&operator),
        }
    }

    pub fn input(&self, operator: &str, x: Term<'c>) -> Result<Term<'c>> {
        match self.0.borrow().get(&x.value.id()).filter(|_| !DISCONTINUOUS.contains(&operator)) {
            Some(&exact) => Ok(x.net.term(exact)),
            None => x.widened(),
        }
    }

    /// What a `Cast` gives. One to `f32` gets the lost digits back.
    pub fn cast(&self, input: Term<'c>, result: Term<'c>) -> Term<'c> {
        let exact = self.0.borrow().get(&input.value.id()).copied();
        exact.filter(|_| result.element() == F32).map_or(result, |exact| result.net.term(exact))
    }

    pub fn output(&self, exact: Term<'c>, half: DType) -> Result<Term<'c>> {
        if exact.element() != F32 {
            return Ok(exact);
        }
        exact.cast(half).inspect(|it| _ = self.0.borrow_mut().insert(it.value.id(), exact.value))
    }
}
