//! The values that decide shapes, worked out while the graph is imported.

use std::cell::RefCell;
use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Error, Op, Result, Shaped, Value, bail, ensure};
use mountain_goat_tensor::Tensor;
use nn::{AnyOp, Net, Term, evaluate};

use super::formulas::cannot_stay;
use super::subject::Import;

/// Shapes are made from a few numbers. This only bounds the work on a model where they are not.
const MAX_ELEMENTS: usize = 1 << 20;
const MAX_STEPS: usize = 1_000;

const A_VALUE: &str = "a value";

pub struct Known<'a, 'c> {
    import: &'a Import<'a>,
    arguments: &'a [Value<'c>],
    /// By the id of a value.
    tensors: RefCell<HashMap<usize, Tensor>>,
}

impl<'a, 'c> Known<'a, 'c> {
    pub fn new(import: &'a Import<'a>, arguments: &'a [Value<'c>]) -> Self {
        Self { import, arguments, tensors: RefCell::default() }
    }

    pub fn value_of(&self, term: Term<'c>) -> Result<Tensor> {
        self.find(term, MAX_STEPS)
    }

    /// A value that needs no input to be specialized.
    pub fn constant(&self, term: Term<'c>) -> Option<Tensor> {
        let import = Import { inputs: None, ..*self.import };
        Known::new(&import, self.arguments).value_of(term).ok()
    }

    /// What a value is for the given inputs. Nothing checks that it is the same for others.
    pub fn for_given_inputs(&self, term: Term<'c>) -> Option<Tensor> {
        let ids = self.arguments.iter().map(|argument| argument.id());
        let tensors = RefCell::new(ids.zip(self.import.inputs?.iter().cloned()).collect());
        Known { tensors, ..*self }.value_of(term).ok()
    }

    /// An input that a branch has specialized is checked only in that branch.
    pub fn forget(&self) {
        self.tensors.borrow_mut().clear();
    }

    // ANCHOR: known
    /// Runs the ops that lead to a value.
    fn find(&self, term: Term<'c>, steps: usize) -> Result<Tensor> {
        if let Some(tensor) = self.tensors.borrow().get(&term.value.id()) {
            return Ok(tensor.clone());
        }
        let count = term.count().known().ok_or_else(|| cannot_stay(term.count(), A_VALUE))?;
        ensure!(
            count <= MAX_ELEMENTS && steps > 0,
            "needs a value at compile time that takes too much work"
        );
        let tensor = match term.value.defining_op() {
            None => self.specialize(term.net, term.value)?,
            Some(op) => {
                let operands = op
                    .operands()
                    .map(|it| self.find(Term { value: Shaped::new(it), ..term }, steps - 1));
                evaluate(op, &operands.collect::<Result<Vec<_>>>()?).ok_or_else(|| no_value(op))?
            }
        };
        self.tensors.borrow_mut().insert(term.value.id(), tensor.clone());
        Ok(tensor)
    }

    /// Takes an input's given value as a constant. The code will refuse any other.
    fn specialize(&self, net: Net<'c>, value: Shaped<'c>) -> Result<Tensor> {
        let index =
            self.arguments.iter().position(|it| it.id() == value.id()).expect("it is an argument");
        let name = &self.import.model.inputs[index].name;
        let Some(given) = self.import.inputs.map(|all| &all[index]) else {
            bail!("needs the value of the input `{name}` at compile time; give it with --input");
        };
        let is_same = net.term(value).widened()?.equal(net.tensor(given)?.widened()?)?;
        is_same.expect_all(format!(
            "the model was compiled for another value of the input `{name}`"
        ))?;
        Ok(given.clone())
    }
    // ANCHOR_END: known
}

/// Why an op that was run gave nothing.
fn no_value(op: Op) -> Error {
    let why = match op.view() {
        Some(AnyOp::Sizes(op)) => {
            let formula = op.elements().into_iter().flatten().find(|it| it.number().is_none());
            return cannot_stay(formula.unwrap_or(0.into()), A_VALUE);
        }
        Some(AnyOp::Gather(_)) => "an index is out of range",
        Some(AnyOp::Map(op)) if op.function() == "div" => "a division is by zero, or overflows",
        _ => &format!("`{}` cannot give it", op.name()),
    };
    Error::new(format!("needs a value at compile time, but {why}"))
}
