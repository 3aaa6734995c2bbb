//! A `linalg.generic` as plain data.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, AttributeValue, Builder, DType, Indexed, IndexingMap, Op, Shaped, Size, Subscript,
    Value,
};

use crate::body::{Body, Operation, Step, StepId};
use crate::combiner::Combiner;
use crate::origin::Origin;

/// `output = term`, or with a combiner `output = combine(output, term)`, at each point of a nest.
#[derive(Clone)]
pub struct Generic<'c> {
    pub inputs: Vec<Input<'c>>,
    pub output: Indexed<'c>,
    pub body: Body<'c>,
    pub term: StepId,
    pub combiner: Option<Combiner>,
}

#[derive(Clone, PartialEq)]
pub struct Input<'c> {
    /// Without a tensor, the element is the map's one subscript: what `linalg.index` gives.
    pub tensor: Option<Shaped<'c>>,
    pub map: IndexingMap,
}

impl<'c> Generic<'c> {
    /// Reads an op, if it has one result and a body that can run on vectors.
    pub fn read(op: Op<'c>) -> Option<Self> {
        if op.name() != "linalg.generic" || op.results().len() != 1 {
            return None;
        }
        let maps = op.attribute::<Vec<Attribute>>("indexing_maps")?;
        let maps: Vec<_> =
            maps.into_iter().map(IndexingMap::from_attribute).collect::<Option<_>>()?;
        let output = (Shaped::of(op.operands().next_back()?)?, maps.last()?.clone());
        let mut generic =
            Self { inputs: Vec::new(), output, body: Body::default(), term: 0, combiner: None };
        generic.read_body(op, maps)?;
        generic.writes_each_element_once().then_some(generic)
    }

    fn read_body(&mut self, op: Op<'c>, maps: Vec<IndexingMap>) -> Option<()> {
        let (arguments, mut steps) = (op.block_arguments(), HashMap::new());
        let old_element = *arguments.last()?;
        let reduces = (0..self.loops()).any(|it| !self.output.1.uses(it));
        for ((operand, argument), map) in op.operands().zip(arguments).zip(maps) {
            let step = match Shaped::of(operand) {
                _ if argument == old_element && reduces => Step::Reduced,
                _ if argument == old_element && argument.is_unused() => continue,
                Some(tensor) if tensor.shape().is_tensor() => self.input(Some(tensor), map),
                _ => constant(operand)?,
            };
            steps.insert(argument.id(), self.body.push(step));
        }
        for op in op.children() {
            let mut step_of = |value: Value<'c>| {
                steps.get(&value.id()).copied().or_else(|| Some(self.body.push(constant(value)?)))
            };
            let operands: Vec<_> = op.operands().map(&mut step_of).collect::<Option<_>>()?;
            let step = match op.name() {
                "linalg.yield" if reduces => return self.read_reduction(operands[0]),
                "linalg.yield" => {
                    self.term = operands[0];
                    break;
                }
                "linalg.index" => {
                    let chosen = op.attribute::<i64>("dim")? as usize;
                    self.input(None, IndexingMap::select(self.loops(), [chosen]))
                }
                "arith.constant" => constant(op.result(0))?,
                _ => Step::Apply(operation(op, operands)?),
            };
            steps.insert(op.result(0).id(), self.body.push(step));
        }
        Some(())
    }

    fn read_reduction(&mut self, yielded: StepId) -> Option<()> {
        let steps = self.body.steps();
        let Step::Apply(last) = &steps[yielded] else { return None };
        let is_reduced = |&id: &StepId| steps[id] == Step::Reduced;
        self.combiner = Some(Combiner::named(last.name)?);
        self.term = last.operands[1 - last.operands.iter().position(is_reduced)?];
        (!self.body.needed_for(self.term).iter().any(is_reduced)).then_some(())
    }

    fn writes_each_element_once(&self) -> bool {
        let (tensor, map) = &self.output;
        let mut axes = map.subscripts.iter().zip(tensor.shape().sizes()).enumerate();
        axes.all(|(axis, (subscript, size))| match subscript.as_loop() {
            Some(r#loop) => map.axis_of(r#loop) == Some(axis),
            None => size == Size::Static(1) && *subscript == Subscript::constant(map.loops, 0),
        })
    }

    pub fn loops(&self) -> usize {
        self.output.1.loops
    }

    /// The step that reads an input, which is added unless it is there.
    pub fn input(&mut self, tensor: Option<Shaped<'c>>, map: IndexingMap) -> Step<'c> {
        let input = Input { tensor, map };
        Step::Input(self.inputs.iter().position(|it| *it == input).unwrap_or_else(|| {
            self.inputs.push(input);
            self.inputs.len() - 1
        }))
    }

    /// The tensors and axes that are as long as a loop.
    pub fn bounds(&self, r#loop: usize) -> impl Iterator<Item = (Shaped<'c>, usize)> {
        let inputs = self.inputs.iter().filter_map(|it| Some((it.tensor?, &it.map)));
        let all = [(self.output.0, &self.output.1)].into_iter().chain(inputs);
        all.filter_map(move |(tensor, map)| Some((tensor, map.axis_of(r#loop)?)))
    }

    /// A loop's length, if a type states it.
    pub fn static_size(&self, r#loop: usize) -> Option<usize> {
        self.bounds(r#loop).find_map(|(tensor, axis)| tensor.shape().sizes()[axis].known())
    }

    /// Whether it sums products of two inputs, and so uses one of them over and over.
    pub fn is_contraction(&self) -> bool {
        let Some([x, y]) = self.body.as_product_of_inputs(self.term) else { return false };
        let moves_one = |it| self.inputs[x].map.uses(it) != self.inputs[y].map.uses(it);
        self.combiner == Some(Combiner::SUM) && (0..self.loops()).any(moves_one)
    }

    pub fn write(&self, b: &Builder<'c>) -> Shaped<'c> {
        let tensors: Vec<_> =
            self.inputs.iter().filter_map(|it| Some((it.tensor?, it.map.clone()))).collect();
        b.generic(&tensors, std::slice::from_ref(&self.output), |b, arguments| {
            let mut elements = arguments.iter().copied();
            let value_of = |input: &Input| match input.tensor {
                Some(_) => elements.next().expect("each tensor has an argument"),
                None => write_subscript(b, &input.map.subscripts[0]),
            };
            let values: Vec<_> = self.inputs.iter().map(value_of).collect();
            let term = self.body.write(b, self.term, None, |it| values[it.expect("a term")]);
            vec![self.combiner.map_or(term, |it| it.apply(b, arguments[tensors.len()], term))]
        })[0]
    }
}

/// One nest writes a tensor through a map, and a second reads it through another. This gives the
/// first's loops in terms of the second's, which gains a loop for each that the first reduces.
pub fn loops_as_read(written: &IndexingMap, read: &IndexingMap) -> IndexingMap {
    let loops = read.loops + (0..written.loops).filter(|&it| !written.uses(it)).count();
    let mut gained = read.loops..loops;
    let read = read.after(&IndexingMap::select(loops, 0..read.loops));
    let subscript = |r#loop| match written.axis_of(r#loop) {
        Some(axis) => read.subscripts[axis].clone(),
        None => Subscript::of_loop(loops, gained.next().expect("they were counted")),
    };
    IndexingMap { loops, subscripts: (0..written.loops).map(subscript).collect() }
}

fn constant(value: Value) -> Option<Step> {
    let op = value.defining_op().filter(|op| op.name() == "arith.constant")?;
    is_scalar(value).then_some(Step::Constant(op.attribute("value")?, value.r#type()))
}

/// An integer division is left out: it needs a check, and would trap in a lane that is masked off.
fn operation<'c>(op: Op<'c>, operands: Vec<StepId>) -> Option<Operation<'c>> {
    let name = op.name();
    let divides = ["divsi", "divui", "remsi", "remui", "ipowi"].iter().any(|it| name.ends_with(it));
    let is_plain = op.results().len() == 1 && op.operands().chain(op.results()).all(is_scalar);
    (["arith", "math"].contains(&op.dialect()) && is_plain && !divides).then(|| Operation {
        name,
        attributes: op.attributes(),
        operands,
        result: op.result(0).r#type(),
        origin: Origin(op.location()),
    })
}

fn is_scalar(value: Value) -> bool {
    let r#type = value.r#type();
    DType::of(r#type).is_some() || r#type.is_integer()
}

fn write_subscript<'c>(b: &Builder<'c>, subscript: &Subscript) -> Value<'c> {
    if let Some(r#loop) = subscript.as_loop() {
        return b.loop_index(r#loop);
    }
    let number = |it| b.integer(b.index_type(), it);
    let moving = subscript.steps.iter().enumerate().filter(|(_, step)| **step != 0);
    moving.fold(number(subscript.offset), |sum, (r#loop, &step)| {
        b.binary("arith.addi", sum, b.binary("arith.muli", b.loop_index(r#loop), number(step)))
    })
}
