//! With `--dynamic`, the arithmetic that a model does on its shapes gives formulas.

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Error, Result, Shaped};
use mountain_goat_tensor::DType::I64;
use mountain_goat_tensor::{Number, Tensor};
use nn::{Dim, SizesOp, Term, evaluate_sizes, shapes};

/// A shape has no more elements, and nor do the pads of one.
const MAX_ELEMENTS: usize = 64;
/// Each node's result is settled, so only the ops of one lead to the next formulas.
const MAX_STEPS: usize = 200;

/// The values that are made from a dynamic size, by their ids.
#[derive(Default)]
pub struct Formulas(HashSet<usize>);

impl Formulas {
    /// A node's output. If it is made from sizes alone, an `nn.sizes` or a constant takes its place.
    pub fn settle<'c>(
        &mut self,
        inputs: &[Shaped<'c>],
        output: Term<'c>,
        constant: impl Fn(Term<'c>) -> Option<Tensor>,
    ) -> Result<Term<'c>> {
        let is_sizes = output.value.defining_op().and_then(|op| op.view::<SizesOp>()).is_some();
        let reads_sizes = inputs.iter().any(|input| self.0.contains(&input.id()));
        let elements = (reads_sizes || is_sizes).then(|| elements_of(output, constant)).flatten();
        let Some((elements, shape)) = elements.zip(shapes::known(&output.sizes())) else {
            return Ok(output);
        };
        let is_constant = elements.iter().all(|it| it.number().is_some());
        let settled = match output.element() {
            _ if is_sizes => output,
            // A float may be -0, which a formula is not.
            element if element.is_float() => output,
            element => output.net.sizes(&elements, &shape)?.cast(element)?,
        };
        self.0.extend((!is_constant).then_some(settled.value.id()));
        Ok(settled)
    }
}

/// A small tensor of whole numbers, as formulas. `constant` gives what does not come from a size.
pub fn elements_of<'c>(
    term: Term<'c>,
    constant: impl Fn(Term<'c>) -> Option<Tensor>,
) -> Option<Vec<Dim>> {
    Walk { constant: &constant, found: HashMap::new() }.find(term, MAX_STEPS)
}

struct Walk<'a, 'c> {
    constant: &'a dyn Fn(Term<'c>) -> Option<Tensor>,
    found: HashMap<usize, Vec<Dim>>,
}

impl<'c> Walk<'_, 'c> {
    fn find(&mut self, term: Term<'c>, steps: usize) -> Option<Vec<Dim>> {
        term.count().known().filter(|&count| count <= MAX_ELEMENTS && steps > 0)?;
        if let Some(elements) = self.found.get(&term.value.id()) {
            return Some(elements.clone());
        }
        let elements = match (self.constant)(term) {
            Some(tensor) => tensor.numbers().map(whole).collect::<Option<_>>()?,
            None => {
                let op = term.value.defining_op()?;
                let operands =
                    op.operands().map(|it| self.find(term.net.term(Shaped::new(it)), steps - 1));
                evaluate_sizes(op, &operands.collect::<Option<Vec<_>>>()?)?
            }
        };
        Some(self.found.entry(term.value.id()).or_insert(elements).clone())
    }
}

fn whole(number: Number) -> Option<Dim> {
    match number.to(I64) {
        Number::Integer(integer) if integer as f64 == number.as_f64() => Some(integer.into()),
        _ => None,
    }
}

/// A size that must be a number, for the sake of something that the compiler has to work out.
pub fn fixed(size: Dim, what: &str) -> Result<usize> {
    size.known().ok_or_else(|| cannot_stay(size, what))
}

/// Each size of a tensor that is mostly a weight.
pub fn all_fixed(term: Term, what: &str) -> Result<Vec<usize>> {
    term.sizes().into_iter().map(|size| fixed(size, what)).collect()
}

pub fn cannot_stay(size: Dim, what: &str) -> Error {
    shapes::cannot_stay(&[size], &format!("needs {what} at compile time"))
}
