//! Goes through a function, and decides which kernels it takes and where each tensor lies.
//! Nothing is written yet but the `tensor.dim` ops for sizes that are not static.

mod layout;
mod moves;
mod panels;
mod rows;
mod scale;
mod tiles;

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, AttributeValue, Dense, Editor, Index, IndexingMap, Op, Shaped, ShapedType, Type,
    Value,
};

use crate::body::{Origin, Step};
use crate::extent::Extent;
use crate::generic::{Generic, loops_as_read};
use crate::kernel::Kernel;
use crate::machine::Machine;
use crate::nest::{Fold, Loop, Nest, Role};
use crate::view::{Array, Storage, View};

/// What takes the place of a block's tensor ops.
#[derive(Default)]
pub struct Plan<'c> {
    /// The value of each [`Symbol`](crate::extent::Symbol).
    pub symbols: Vec<Value<'c>>,
    pub buffers: Vec<Allocation<'c>>,
    /// Each with the op before which it happens.
    pub events: Vec<(Op<'c>, Event<'c>)>,
    /// The ids of the tensors that an op which stays might overwrite in place.
    pub contested: HashSet<usize>,
}

pub struct Allocation<'c> {
    pub sizes: Vec<Extent>,
    pub element: Type<'c>,
}

#[expect(clippy::large_enum_variant, reason = "nearly every event is a launch")]
pub enum Event<'c> {
    Launch(Kernel<'c>),
    /// Some other op needs a tensor, which is the whole of a buffer.
    Export {
        tensor: Shaped<'c>,
        buffer: usize,
        sizes: Vec<Extent>,
    },
    /// Some other op needs a size.
    Measure {
        dim: Value<'c>,
        size: Extent,
    },
}

impl<'c> Plan<'c> {
    pub fn of(module: &'c Editor, machine: Machine, block: &[Op<'c>]) -> Self {
        let mut planner = Planner {
            module,
            machine,
            at: block[0],
            origin: Origin(block[0].location()),
            plan: Self::default(),
            tensors: HashMap::new(),
            sizes: HashMap::new(),
        };
        for &op in block {
            (planner.at, planner.origin) = (op, Origin(op.location()));
            if planner.visit(op).is_none() {
                let inside = op.descendants().into_iter().flat_map(Op::operands);
                op.operands().chain(inside).for_each(|value| planner.export(value));
                let may_write = match op.dialect() {
                    "linalg" => op.operands().len() - op.results().len().min(op.operands().len()),
                    "tensor" | "scf" => 0,
                    _ => continue,
                };
                planner.plan.contested.extend(op.operands().skip(may_write).map(Value::id));
            }
        }
        rows::group(planner.plan, machine)
    }
}

/// Whether an op can go once nothing uses its results.
pub fn is_pure(op: Op) -> bool {
    ["linalg", "tensor"].contains(&op.dialect()) || op.name() == "arith.constant"
}

struct Planner<'c> {
    module: &'c Editor<'c>,
    machine: Machine,
    /// The op being visited.
    at: Op<'c>,
    /// What new nests and their buffers are charged to.
    origin: Origin<'c>,
    plan: Plan<'c>,
    /// Both by the id of a value.
    tensors: HashMap<usize, State<'c>>,
    sizes: HashMap<usize, Extent>,
}

enum State<'c> {
    /// A reduction whose one user may yet join it.
    Waiting(Box<Draft<'c>>),
    /// Only the plan has it.
    Planned(Array<'c>),
    /// Other ops can use it too.
    Shared(Array<'c>),
}

/// A nest whose output has no place yet.
#[derive(Clone)]
struct Draft<'c> {
    nest: Nest<'c>,
    result: Shaped<'c>,
    sizes: Vec<Extent>,
    /// From the loops to the output's axes.
    written: IndexingMap,
}

impl<'c> Planner<'c> {
    /// Gives `None` for an op that must stay as it is.
    fn visit(&mut self, op: Op<'c>) -> Option<()> {
        if !op.operands().chain(op.results()).filter(|it| it.r#type().is_tensor()).all(is_supported)
        {
            return None;
        }
        let state = match op.name() {
            "linalg.generic" => {
                self.generic(Shaped::of(op.results().next()?)?, &Generic::read(op)?)?
            }
            "tensor.dim" => return self.measure(op),
            _ => self.keep_waiting(op).or_else(|| self.rearrange(op).map(State::Planned))?,
        };
        self.tensors.insert(op.result(0).id(), state);
        Some(())
    }

    // ANCHOR: generic
    fn generic(&mut self, result: Shaped<'c>, generic: &Generic<'c>) -> Option<State<'c>> {
        let draft = match self.joined(result, generic) {
            Some(joined) => joined,
            None => self.draft(result, generic, None)?,
        };
        let draft = Draft { nest: draft.nest.tidied(), ..draft };
        Some(match draft.as_view() {
            Some(array) => State::Planned(array),
            None if draft.nest.reduction.is_some() && result.users().len() == 1 => {
                State::Waiting(Box::new(draft))
            }
            None => State::Planned(self.launch(draft)),
        })
    }
    // ANCHOR_END: generic

    /// One nest for an op and the waiting reduction that it reads, if that is worth having.
    fn joined(&mut self, result: Shaped<'c>, generic: &Generic<'c>) -> Option<Draft<'c>> {
        let (index, tensor, first) =
            generic.inputs.iter().enumerate().find_map(|(index, input)| {
                match self.tensors.get(&input.tensor?.id())? {
                    State::Waiting(first) => Some((index, input.tensor?, Draft::clone(first))),
                    _ => None,
                }
            })?;
        let second = self.draft(result, generic, Some((tensor, &first)))?;
        let read = &generic.inputs[index].map;
        let loops = loops_as_read(&first.written, read);
        let joined = Draft {
            nest: second.nest.after(index, &first.nest, &loops)?.tidied(),
            written: second.written.after(&IndexingMap::select(loops.loops, 0..read.loops)),
            ..second.clone()
        };
        let was_product = first.product().is_some();
        let keeps_its_kernel = was_product == joined.product().is_some();
        let may_pool = was_product && !generic.is_contraction();
        let fits = first.nest.pooling.is_none() && (generic.combiner.is_none() || may_pool);
        (fits && keeps_its_kernel && reads_each_once(read, &second.nest.loops)).then_some(joined)
    }

    /// An op's nest. The input that is `waiting` gets a stand-in, so that it need not be launched.
    fn draft(
        &mut self,
        result: Shaped<'c>,
        generic: &Generic<'c>,
        waiting: Option<(Shaped<'c>, &Draft<'c>)>,
    ) -> Option<Draft<'c>> {
        let index = self.module.before(self.at).index_type();
        let mut array = |tensor: Option<Shaped<'c>>| match (tensor, waiting) {
            (None, _) => Array::row_major(Storage::Counter, index, vec![Extent::ONE]),
            (Some(it), Some((tensor, first))) if it == tensor => {
                Array::dense(Storage::Counter, it.shape().element(), first.sizes.clone(), &[])
            }
            (Some(it), _) => self.array(it),
        };
        let (destination, written) = generic.output.clone();
        let mut operands = Vec::new();
        for input in &generic.inputs {
            operands.push(array(input.tensor).view.through(&input.map)?);
        }
        operands.push(array(Some(destination)).view.through(&written)?);

        let mut loops = Vec::new();
        for r#loop in 0..generic.loops() {
            let bounds =
                generic.bounds(r#loop).map(|(it, axis)| array(Some(it)).sizes[axis].clone());
            let size = bounds.min_by_key(|size| size.symbols.len())?;
            let role = if written.uses(r#loop) { Role::Parallel } else { Role::Reduction };
            loops.push(Loop { size, role });
        }
        let size = |r#loop: Option<usize>| r#loop.map_or(Extent::ONE, |it| loops[it].size.clone());
        let sizes = written.subscripts.iter().map(|it| size(it.as_loop())).collect();

        let mut body = generic.body.clone();
        let (r#type, term) = (result.shape().element(), generic.term);
        let start = body.push(Step::Input(generic.inputs.len()));
        let reduction = generic.combiner.map(|combiner| Fold { combiner, r#type, start, term });
        let last = if reduction.is_some() { body.push(Step::Reduced) } else { term };
        let origins = vec![self.origin];
        let nest = Nest { loops, operands, body, reduction, result: last, pooling: None, origins };
        Some(Draft { nest, result, sizes, written })
    }

    /// Where a tensor is. One that was waiting is computed now.
    fn array(&mut self, tensor: Shaped<'c>) -> Array<'c> {
        let state = match self.tensors.remove(&tensor.id()) {
            Some(State::Waiting(draft)) => State::Planned(self.launch(*draft)),
            Some(known) => known,
            None => State::Shared(self.import(tensor)),
        };
        match self.tensors.entry(tensor.id()).or_insert(state) {
            State::Planned(array) | State::Shared(array) => array.clone(),
            State::Waiting(_) => unreachable!("it was just launched"),
        }
    }

    /// A tensor that no kernel makes.
    fn import(&mut self, tensor: Shaped<'c>) -> Array<'c> {
        let (b, element, op) =
            (self.module.before(self.at), tensor.shape().element(), tensor.defining_op());
        if let Some(empty) = op.filter(|op| op.name() == "tensor.empty") {
            let sizes = self.extents(&Index::of_type(tensor.shape(), empty.operands()));
            let zero = constant(b.zero(element)).expect("it was just made");
            return Array::splat(zero, element, sizes);
        }
        let sizes = self.extents(&b.sizes(tensor));
        let elements = constant(*tensor).and_then(Dense::of);
        match (elements.and_then(Dense::splat_element), elements.filter(|it| it.bytes().is_some()))
        {
            (Some(number), _) => Array::splat(number, element, sizes),
            (_, Some(elements)) => Array::row_major(Storage::Constant(elements), element, sizes),
            _ => Array::row_major(Storage::Tensor(tensor), element, sizes),
        }
    }

    /// Makes a value usable by an op that stays.
    fn export(&mut self, value: Value<'c>) {
        if let None | Some(State::Shared(_)) = self.tensors.get(&value.id()) {
            return;
        }
        let tensor = Shaped::new(value);
        self.origin = Origin(value.location());
        let array = self.array(tensor);
        let buffer = self.whole_buffer(&array).unwrap_or_else(|| {
            let copy = self.copy(&array);
            self.whole_buffer(&copy).expect("a copy is row-major")
        });
        self.record(Event::Export { tensor, buffer, sizes: array.sizes.clone() });
        self.tensors.insert(value.id(), State::Shared(array));
    }

    fn whole_buffer(&self, array: &Array) -> Option<usize> {
        let Storage::Buffer(buffer) = array.view.storage else { return None };
        let is_whole =
            Extent::product(&array.sizes) == Extent::product(&self.plan.buffers[buffer].sizes);
        let is_empty = array.sizes.contains(&Extent::ZERO);
        (is_whole && (is_empty || array.is_row_major())).then_some(buffer)
    }

    fn measure(&mut self, op: Op<'c>) -> Option<()> {
        let axis = i64::from_attribute(constant(op.operand(1))?)?;
        let size = self.array(Shaped::of(op.operand(0))?).sizes.get(axis as usize)?.clone();
        self.sizes.insert(op.result(0).id(), size.clone());
        self.record(Event::Measure { dim: op.result(0), size });
        Some(())
    }

    fn extents(&mut self, sizes: &[Index<'c>]) -> Vec<Extent> {
        let extent = |&size: &Index<'c>| match size {
            Index::Static(number) => number.into(),
            Index::Dynamic(value) => {
                let new_symbol = || {
                    self.plan.symbols.push(value);
                    Extent::symbol(self.plan.symbols.len() - 1)
                };
                self.sizes.entry(value.id()).or_insert_with(new_symbol).clone()
            }
        };
        sizes.iter().map(extent).collect()
    }

    fn record(&mut self, event: Event<'c>) {
        self.plan.events.push((self.at, event));
    }
}

impl<'c> Draft<'c> {
    /// Drops the parallel loops that no axis of the output follows. Each makes one round.
    fn without_idle_loops(mut self) -> Self {
        let is_busy =
            |&it: &usize| self.written.uses(it) || self.nest.loops[it].role != Role::Parallel;
        let kept: Vec<_> = (0..self.nest.loops.len()).filter(is_busy).collect();
        let renumbered =
            (0..self.nest.loops.len()).map(|old| kept.iter().position(|&it| it == old));
        self.written = self.written.after(&IndexingMap::select(kept.len(), renumbered));
        self.nest.reorder(&kept);
        self
    }

    /// If the nest only copies, where its result's elements are already.
    fn as_view(&self) -> Option<Array<'c>> {
        let (nest, sizes) = (&self.nest, self.sizes.clone());
        match nest.body.steps() {
            &[Step::Constant(number, element)] => Some(Array::splat(number, element, sizes)),
            [Step::Input(_)] => {
                let axes = (0..nest.loops.len()).map(|it| self.written.axis_of(it));
                let view: View =
                    nest.operands[0].through(&IndexingMap::select(sizes.len(), axes))?;
                Some(Array { sizes, view })
            }
            _ => None,
        }
    }
}

/// Whether loops reach no element twice through a map: each moves one subscript, and by more than
/// the faster ones in that subscript span.
fn reads_each_once(map: &IndexingMap, loops: &[Loop]) -> bool {
    let has_rounds = |&it: &usize| !loops[it].size.is(1);
    let apart = |steps: &[i64], this: usize| {
        let is_faster =
            |&it: &usize| it != this && steps[it] != 0 && steps[it].abs() <= steps[this].abs();
        let faster = (0..loops.len()).filter(has_rounds).filter(is_faster);
        let span: Option<i64> =
            faster.map(|it| Some(steps[it].abs() * (loops[it].size.known()? - 1))).sum();
        span.is_some_and(|span| span < steps[this].abs())
    };
    (0..loops.len())
        .filter(has_rounds)
        .all(|it| map.subscripts.iter().any(|axis| apart(&axis.steps, it)))
}

fn constant(value: Value) -> Option<Attribute> {
    value.defining_op().filter(|op| op.name() == "arith.constant")?.attribute("value")
}

fn is_supported(tensor: Value) -> bool {
    let is_plain = |it: ShapedType| it.element_size().is_some() || it.element().to_string() == "i1";
    ShapedType::of(tensor.r#type()).is_some_and(|it| is_plain(it) && !it.has_encoding())
}
