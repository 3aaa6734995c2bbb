//! One kernel that does the work of another and of those that make its inputs.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Location, Shaped, Value};

use crate::analysis::extent::Extent;
use crate::plan::{
    Access, Body, InputId, Kernel, KernelOp, Loop, PerInput, PerLoop, PoolOp, ReduceOp, Role,
    Subscript,
};
use crate::program::Program;

/// A `plan.kernel`, read.
pub struct Part<'c> {
    pub op: KernelOp<'c>,
    pub kernel: Kernel<'c>,
    pub body: Body<'c>,
}

/// A consumer, with the bodies of some producers where it read their results.
pub struct Composition<'a, 'c> {
    pub kernel: Kernel<'c>,
    consumer: &'a Part<'c>,
    /// What stands for each of the consumer's inputs.
    elements: PerInput<Element<'a, 'c>>,
}

pub enum Element<'a, 'c> {
    Read(InputId),
    /// By a producer, from these inputs in the place of its own.
    Computed(&'a Part<'c>, PerInput<InputId>),
}

impl<'c> Part<'c> {
    /// The kernel that fills a tensor, if it computes each element from one of each input.
    pub fn elementwise_behind(program: &Program<'c>, tensor: Shaped<'c>) -> Option<Self> {
        let part = Self::read(program, tensor.defining_op()?.view()?);
        let is_elementwise = part.body.reduction.is_none()
            && part.body.lookup.is_none()
            && part.op.layout().is_none();
        (is_elementwise && part.kernel.fills_new_tensor(&program.sizes)).then_some(part)
    }

    pub fn read(program: &Program<'c>, op: KernelOp<'c>) -> Self {
        Self { op, kernel: program.kernel(op), body: Body::of(*op) }
    }
}

impl<'a, 'c> Composition<'a, 'c> {
    /// Each producer must fill a new tensor. If one reduces, the consumer gains its reduction loops,
    /// and any of the consumer's own become windows.
    pub fn new(
        consumer: &'a Part<'c>,
        producer_of: impl Fn(InputId) -> Option<&'a Part<'c>>,
    ) -> Self {
        let own = &consumer.kernel;
        let reducer = own
            .inputs
            .indices()
            .filter_map(&producer_of)
            .find(|part| part.body.reduction.is_some());
        let kept = own.loops.iter().map(|r#loop| match r#loop.role {
            Role::Reduction if reducer.is_some() => Loop { role: Role::Window, ..r#loop.clone() },
            _ => r#loop.clone(),
        });
        let gained = reducer.into_iter().flat_map(|Part { kernel, .. }| {
            kernel.loops.with(Role::Reduction).map(|id| kernel.loops[id].clone())
        });
        let mut kernel =
            Kernel { loops: kept.chain(gained).collect(), inputs: PerInput::new(), ..own.clone() };

        let count = kernel.loops.len();
        let through = |subscripts: &[Subscript], loops: &PerLoop<Subscript>| {
            subscripts.iter().map(|subscript| subscript.through(count, loops)).collect::<Vec<_>>()
        };
        let own_loops = own.loops.indices().map(|id| Subscript::of_loop(count, id)).collect();
        kernel.written = through(&own.written, &own_loops);
        let element = |(id, input): (InputId, &Access<'c>)| {
            let read = through(&input.subscripts, &own_loops);
            let Some(producer) = producer_of(id) else {
                return Element::Read(kernel.input(Access { subscripts: read, ..*input }));
            };
            let loops = loops_as_read(&producer.kernel, &read, (count, own.loops.len()..count));
            let inputs = producer.kernel.inputs.iter().map(|input| {
                kernel.input(Access { subscripts: through(&input.subscripts, &loops), ..*input })
            });
            Element::Computed(producer, inputs.collect())
        };
        let elements = own.inputs.iter_enumerated().map(element).collect();
        Self { kernel, consumer, elements }
    }

    /// The inputs that take the place of a producer's.
    pub fn inputs_of(&self, replaced: InputId) -> Option<&PerInput<InputId>> {
        match &self.elements[replaced] {
            Element::Computed(_, inputs) => Some(inputs),
            Element::Read(_) => None,
        }
    }

    /// Puts a new op in the consumer's place. It has the locations of all its parts, those that do
    /// some work first.
    pub fn replace_consumer(&self, program: &'c Program<'c>) {
        let producers = self.elements.iter().filter_map(|element| match element {
            Element::Computed(producer, _) => Some(*producer),
            Element::Read(_) => None,
        });
        let (views, mut workers): (Vec<_>, Vec<_>) =
            producers.partition(|part| part.body.is_trivial());
        workers.push(self.consumer);

        let b = program.before(*self.consumer.op);
        let work: Vec<Location> = workers.iter().map(|part| part.body.work).collect();
        let all: Vec<_> = work
            .iter()
            .copied()
            .chain(workers.iter().chain(&views).map(|part| part.op.location()))
            .collect();
        let place = (&b.with_location(b.fused_location(&all)), b.fused_location(&work));
        let new =
            program.add_kernel(place, &self.kernel, |b, elements| self.write_body(b, elements));
        if let Some(tile) = workers.iter().find_map(|part| part.op.tile()) {
            program.set_attribute(*new, "tile", tile);
        }
        program.replace_uses(*self.consumer.op.tensor(), *new.tensor());
    }

    fn write_body(&self, b: &Builder<'c>, arguments: &PerInput<Value<'c>>) -> Value<'c> {
        let element = |element: &Element<'a, 'c>| match element {
            Element::Read(input) => arguments[*input],
            Element::Computed(producer, inputs) => {
                producer.body.copy(b, &inputs.iter().map(|&input| arguments[input]).collect())
            }
        };
        let result = self.consumer.body.copy(b, &self.elements.iter().map(element).collect());
        let has_windows = self.kernel.loops.has(Role::Window);
        match result.defining_op().and_then(|op| op.view::<ReduceOp>()).filter(|_| has_windows) {
            Some(reduce) => {
                PoolOp::build(b, reduce.term(), reduce.start(), reduce.combiner(), result.r#type())
                    .total()
            }
            None => result,
        }
    }
}

/// A producer's loops, in terms of those of a kernel that reads its result at some subscripts. That
/// kernel has so many loops, and some of them are there for the producer's reduction.
pub fn loops_as_read(
    producer: &Kernel,
    read: &[Subscript],
    (count, mut gained): (usize, impl Iterator<Item = usize>),
) -> PerLoop<Subscript> {
    let moves_an_input = |id| producer.inputs.indices().any(|input| producer.moves(input, id));
    let subscript = |id| match producer.axis_of(id) {
        Some(axis) if moves_an_input(id) => read[axis].clone(),
        None if producer.loops[id].role == Role::Reduction => {
            Subscript::of_loop(count, gained.next().expect("they were counted").into())
        }
        _ => Subscript::fixed(count, Extent::ZERO),
    };
    producer.loops.indices().map(subscript).collect()
}
