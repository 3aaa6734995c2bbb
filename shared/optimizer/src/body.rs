//! What a loop nest computes at each point, as plain data that can be spliced and then written out
//! on scalars or on vectors.

use std::collections::HashMap;

use mountain_goat_bridge::{Attribute, Builder, Type, Value};

use crate::origin::Origin;

/// Steps, each of which uses only earlier ones. No step appears twice.
#[derive(Clone, Debug, Default)]
pub struct Body<'c> {
    steps: Vec<Step<'c>>,
}

/// The position of a step in its body.
pub type StepId = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Step<'c> {
    /// The current element of an input.
    Input(usize),
    /// What the nest's reduction has come to.
    Reduced,
    Constant(Attribute<'c>, Type<'c>),
    Apply(Operation<'c>),
}

/// An op of `arith` or `math`.
#[derive(Clone, Debug, PartialEq)]
pub struct Operation<'c> {
    pub name: &'c str,
    pub attributes: Vec<(String, Attribute<'c>)>,
    pub operands: Vec<StepId>,
    pub result: Type<'c>,
    pub origin: Origin<'c>,
}

impl<'c> Body<'c> {
    pub fn push(&mut self, step: Step<'c>) -> StepId {
        self.steps.iter().position(|it| *it == step).unwrap_or_else(|| {
            self.steps.push(step);
            self.steps.len() - 1
        })
    }

    pub fn steps(&self) -> &[Step<'c>] {
        &self.steps
    }

    /// The steps that it takes to compute `root`, in order.
    pub fn needed_for(&self, root: StepId) -> Vec<StepId> {
        let mut needed = vec![false; root + 1];
        needed[root] = true;
        for id in (0..=root).rev() {
            if let (true, Step::Apply(operation)) = (needed[id], &self.steps[id]) {
                operation.operands.iter().for_each(|&operand| needed[operand] = true);
            }
        }
        (0..=root).filter(|&id| needed[id]).collect()
    }

    pub fn as_input(&self, id: StepId) -> Option<usize> {
        if let Step::Input(input) = self.steps[id] { Some(input) } else { None }
    }

    /// The two factors, if the step is a product of floats.
    pub fn as_product(&self, id: StepId) -> Option<[StepId; 2]> {
        match &self.steps[id] {
            Step::Apply(it) if it.name == "arith.mulf" => Some([it.operands[0], it.operands[1]]),
            _ => None,
        }
    }

    /// The two inputs, if the step is their product.
    pub fn as_product_of_inputs(&self, id: StepId) -> Option<[usize; 2]> {
        let [x, y] = self.as_product(id)?;
        Some([self.as_input(x)?, self.as_input(y)?])
    }

    /// Copies what another body does for `root`, with `input` for what stands for each input.
    pub fn splice(
        &mut self,
        other: &Self,
        root: StepId,
        mut input: impl FnMut(&mut Self, usize) -> StepId,
    ) -> StepId {
        let mut copies = HashMap::new();
        for id in other.needed_for(root) {
            let copy = match &other.steps[id] {
                &Step::Input(number) => input(self, number),
                Step::Apply(operation) => {
                    let operands = operation.operands.iter().map(|it| copies[it]).collect();
                    self.push(Step::Apply(Operation { operands, ..operation.clone() }))
                }
                leaf => self.push(leaf.clone()),
            };
            copies.insert(id, copy);
        }
        copies[&root]
    }

    /// Adds what it takes to compute `root` with one step in the place of another.
    pub fn replace(&mut self, root: StepId, old: StepId, new: StepId) -> StepId {
        let mut copies = HashMap::from([(old, new)]);
        for id in self.needed_for(root).into_iter().filter(|&id| id != old) {
            if let Step::Apply(mut operation) = self.steps[id].clone() {
                operation.operands.iter_mut().for_each(|it| *it = *copies.get(it).unwrap_or(it));
                copies.insert(id, self.push(Step::Apply(operation)));
            }
        }
        *copies.get(&root).unwrap_or(&root)
    }

    /// Writes the ops for `root`: on vectors of so many lanes, or else on scalars. `leaf` gives the
    /// value of an input, or for `None` that of the reduction.
    pub fn write(
        &self,
        b: &Builder<'c>,
        root: StepId,
        lanes: Option<usize>,
        mut leaf: impl FnMut(Option<usize>) -> Value<'c>,
    ) -> Value<'c> {
        let mut values = HashMap::new();
        for id in self.needed_for(root) {
            let value = match &self.steps[id] {
                &Step::Input(input) => leaf(Some(input)),
                Step::Reduced => leaf(None),
                &Step::Constant(number, r#type) => {
                    let scalar = b.op("arith.constant").attribute("value", number).value(r#type);
                    lanes.map_or(scalar, |lanes| b.broadcast(scalar, lanes))
                }
                Step::Apply(Operation { name, attributes, operands, result, origin }) => {
                    let b = b.with_location(origin.0);
                    let op = b.op(name).operands(operands.iter().map(|it| values[it]));
                    let op = attributes.iter().fold(op, |op, (name, it)| op.attribute(name, *it));
                    op.value(lanes.map_or(*result, |lanes| b.vector_type(lanes, *result)))
                }
            };
            values.insert(id, value);
        }
        values[&root]
    }
}
