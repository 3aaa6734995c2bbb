//! Goes through a function, and decides which kernels it takes and where each tensor lies.
//! Nothing is written yet but the `tensor.dim` ops for sizes that are not static.

mod draft;
mod layout;
mod moves;
mod panels;
mod rows;
mod scale;
mod tiles;

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, AttributeValue, DType, Dense, Editor, Index, Location, Op, Shaped, ShapedType,
    Trait, Type, Value,
};

use self::draft::Draft;
use crate::extent::Extent;
use crate::generic::Generic;
use crate::kernel::Kernel;
use crate::machine::Machine;
use crate::origin::{Origin, Origins};
use crate::view::{Array, Storage};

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
            origins: Origins::default(),
            plan: Self::default(),
            tensors: HashMap::new(),
            sizes: HashMap::new(),
            views: HashMap::new(),
        };
        for &op in block {
            (planner.at, planner.origins) = (op, planner.origins_of(op));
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
    op.has(Trait::DeadIfUnused)
}

struct Planner<'c> {
    module: &'c Editor<'c>,
    machine: Machine,
    /// The op being visited.
    at: Op<'c>,
    /// What new nests and their buffers are charged to.
    origins: Origins<'c>,
    plan: Plan<'c>,
    /// These three by the id of a value.
    tensors: HashMap<usize, State<'c>>,
    sizes: HashMap<usize, Extent>,
    /// For a tensor that takes no kernel to make, the ops that it comes from.
    views: HashMap<usize, Location<'c>>,
}

enum State<'c> {
    /// A reduction whose one user may yet join it.
    Waiting(Box<Draft<'c>>),
    /// Only the plan has it.
    Planned(Array<'c>),
    /// Other ops can use it too.
    Shared(Array<'c>),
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

    fn origins_of(&self, op: Op<'c>) -> Origins<'c> {
        let origin = |value: Value<'c>| match constant(value) {
            Some(_) => Some(value.location()),
            None => self.views.get(&value.id()).copied(),
        };
        let operands = op.operands().chain(op.children().into_iter().flat_map(Op::operands));
        Origins { work: vec![op.location()], operands: operands.filter_map(origin).collect() }
    }

    /// Notes that the op being visited needs no kernel, so the kernels that read it stand for it.
    fn note_view(&mut self) {
        let Origins { work, operands } = &self.origins;
        let all = self.module.before(self.at).fused_location(&[&work[..], operands].concat());
        self.views.insert(self.at.result(0).id(), all);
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
            (_, Some(elements)) => Array::row_major(
                Storage::Constant(elements, Origin(tensor.location())),
                element,
                sizes,
            ),
            _ => Array::row_major(Storage::Tensor(tensor), element, sizes),
        }
    }

    /// Makes a value usable by an op that stays.
    fn export(&mut self, value: Value<'c>) {
        if let None | Some(State::Shared(_)) = self.tensors.get(&value.id()) {
            return;
        }
        let tensor = Shaped::new(value);
        self.origins = self.origins_of(value.defining_op().expect("the plan has visited its op"));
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

fn constant(value: Value) -> Option<Attribute> {
    value.defining_op().filter(|op| op.name() == "arith.constant")?.attribute("value")
}

fn is_supported(tensor: Value) -> bool {
    let has_kernels = |dtype| !matches!(dtype, DType::F16 | DType::BF16);
    ShapedType::of(tensor.r#type())
        .is_some_and(|it| it.dtype().is_some_and(has_kernels) && !it.has_encoding())
}
