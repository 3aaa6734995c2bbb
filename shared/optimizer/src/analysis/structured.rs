//! A structured op of `linalg`, named or generic, in the form that a kernel can take.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    AttributeValue, Builder, IndexingMap, Op, Shaped, Size, Subscript, Value, op_view,
};

use crate::plan::{Combiner, check_type, has_lanes, is_number};

/// A schedule puts this attribute on an op that the optimizer is to leave alone.
const SKIP: &str = "plan.skip";

/// And this one on a product, to choose its tile.
pub const TILE: &str = "plan.tile";

op_view!(pub IndexOp = "linalg.index");

/// `output = term`, or with a combiner `output = combine(output, term)`, at each point of some loops.
pub struct Structured<'c> {
    pub op: Op<'c>,
    pub inputs: Vec<Operand<'c>>,
    pub destination: Shaped<'c>,
    pub written: IndexingMap,
    /// The body's argument for the destination's element, if the body uses that.
    pub old_element: Option<Value<'c>>,
    /// The ops that compute the term.
    pub steps: Vec<Op<'c>>,
    pub term: Value<'c>,
    pub combiner: Option<Combiner>,
}

/// A tensor or a single number, with the element that the loops read, and the body's name for it.
#[derive(Clone)]
pub struct Operand<'c> {
    pub value: Value<'c>,
    pub map: IndexingMap,
    pub element: Value<'c>,
}

impl<'c> Structured<'c> {
    /// Reads an op, or says why no kernel can do its work.
    pub fn read(op: Op<'c>) -> Result<Self, String> {
        let maps = op.indexing_maps().ok_or("it is not a structured op")?;
        let linear =
            |map| IndexingMap::from_attribute(AttributeValue::into_attribute(map, op.context()));
        let maps: Option<Vec<_>> = maps.into_iter().map(linear).collect();
        let mut maps = maps.ok_or("an indexing map divides")?;
        if op.attribute::<()>(SKIP).is_some() {
            return Err(format!("the schedule has marked it `{SKIP}`"));
        } else if op.results().len() != 1 {
            return Err(format!("it has {} results, and a kernel has one", op.results().len()));
        }
        op.operands().try_for_each(|operand| check_type(op, operand.r#type()))?;

        let (written, arguments) = (maps.pop().expect("it has a result"), op.block_arguments());
        let input = |(position, map)| Operand {
            value: op.operand(position),
            map,
            element: arguments[position],
        };
        let inputs: Vec<_> = maps.into_iter().enumerate().map(input).collect();
        let mut steps = op.children();
        let mut structured = Self {
            op,
            destination: Shaped::new(op.operand(inputs.len())),
            old_element: arguments.get(inputs.len()).copied().filter(|old| !old.is_unused()),
            inputs,
            written,
            term: steps.pop().expect("a body yields").operand(0),
            steps,
            combiner: None,
        };
        structured.steps.iter().copied().try_for_each(check_step)?;
        structured.check_writes_each_element_once()?;
        if (0..structured.loops()).any(|r#loop| !structured.written.uses(r#loop)) {
            let reason =
                "it does not reduce with one sum, product, minimum, maximum, `and` or `or`";
            structured.split_off_combiner().ok_or(reason)?;
        }
        Ok(structured)
    }

    pub fn loops(&self) -> usize {
        self.written.loops
    }

    /// The operands whose elements the term uses. Without a combiner, one may be the destination.
    pub fn used_operands(&self) -> impl Iterator<Item = Operand<'c>> {
        let old = self.old_element.filter(|_| self.combiner.is_none());
        let old = old.map(|element| Operand {
            value: *self.destination,
            map: self.written.clone(),
            element,
        });
        self.inputs.iter().filter(|input| !input.element.is_unused()).cloned().chain(old)
    }

    /// The numbers that the term takes from outside the op.
    pub fn captured(&self) -> impl Iterator<Item = Value<'c>> {
        let used = self.steps.iter().flat_map(|step| step.operands()).chain([self.term]);
        used.filter(|&value| !Op::owning(value).is_some_and(|owner| self.op.holds(owner)))
    }

    /// The tensors and axes that are as long as a loop.
    pub fn bounds(&self, r#loop: usize) -> impl Iterator<Item = (Shaped<'c>, usize)> {
        let inputs = self.inputs.iter().map(|input| (input.value, &input.map));
        let all = [(*self.destination, &self.written)].into_iter().chain(inputs);
        all.filter_map(move |(value, map)| Some((Shaped::of(value)?, map.axis_of(r#loop)?)))
    }

    /// Writes the term somewhere else. `known` has what stands there for the body's arguments, and
    /// for any step or captured number that is not to be copied. It is keyed by their ids.
    pub fn copy_term(&self, b: &Builder<'c>, mut known: HashMap<usize, Value<'c>>) -> Value<'c> {
        for &step in &self.steps {
            if !known.contains_key(&step.result(0).id()) {
                let copy = b.copy_op(step, |value| *known.get(&value.id()).unwrap_or(&value));
                known.insert(step.result(0).id(), copy.result(0));
            }
        }
        *known.get(&self.term.id()).unwrap_or(&self.term)
    }

    fn split_off_combiner(&mut self) -> Option<()> {
        let (last, so_far) = (self.term.defining_op()?, self.old_element?);
        (so_far.users() == [last] && self.term.users().len() == 1).then_some(())?;
        self.combiner =
            Some(Combiner::named(last.name()).filter(|named| named.takes(so_far.r#type()))?);
        self.term = last.operands().find(|&operand| operand != so_far)?;
        self.steps.retain(|&step| step != last);
        Some(())
    }

    fn check_writes_each_element_once(&self) -> Result<(), String> {
        let (map, sizes) = (&self.written, self.destination.shape().sizes());
        let is_plain = |(axis, subscript): (usize, &Subscript)| match subscript.as_loop() {
            Some(r#loop) => map.axis_of(r#loop) == Some(axis),
            None => {
                sizes[axis] == Size::Static(1) && *subscript == Subscript::constant(map.loops, 0)
            }
        };
        let holds = map.subscripts.iter().enumerate().all(is_plain);
        holds.then_some(()).ok_or("it does not write each element of its result once".into())
    }
}

impl IndexOp<'_> {
    pub fn r#loop(self) -> usize {
        self.attribute::<i64>("dim").expect("ODS requires it") as usize
    }
}

fn check_step(op: Op) -> Result<(), String> {
    let is_scalar = op.operands().chain(op.results()).all(|value| is_number(value.r#type()));
    let holds = op.view::<IndexOp>().is_some() || is_scalar && has_lanes(op);
    holds.then_some(()).ok_or_else(|| format!("its `{}` cannot run on vectors", op.name()))
}
