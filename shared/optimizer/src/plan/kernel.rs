//! The loops and maps of a `plan.kernel`, as Rust values.

use std::collections::HashSet;
use std::iter::zip;

use index_vec::IndexVec;
use mountain_goat_bridge::melior::ir::AffineMap;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Affine, Attribute, Builder, Dense, Editor, Error, Location, Op, Result, Shaped, Type, Value,
    ensure,
};

use super::{Loop, LoopId, Loops, LoopsAttr, MapsAttr, PerLoop, Subscript, YieldOp};
use crate::analysis::extent::{Extent, Symbol};
use crate::analysis::sizes::Sizes;
use crate::analysis::tensor_ops::{constant, is_empty_op};

index_vec::define_index_type! {
    /// One of a kernel's inputs, and its body's argument for that.
    pub struct InputId = u32;
}

pub type PerInput<T> = IndexVec<InputId, T>;

#[derive(Clone)]
pub struct Kernel<'c> {
    pub loops: Loops,
    pub inputs: PerInput<Access<'c>>,
    pub destination: Shaped<'c>,
    /// A subscript for each of the destination's axes.
    pub written: Vec<Subscript>,
}

/// The element that a kernel reads at each point of its loops.
#[derive(Clone, PartialEq)]
pub struct Access<'c> {
    pub source: Source<'c>,
    pub subscripts: Vec<Subscript>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source<'c> {
    Tensor(Shaped<'c>),
    /// One number, which takes no subscript.
    Scalar(Value<'c>),
    /// The element is the one subscript itself.
    Counter,
}

impl<'c> Kernel<'c> {
    /// Reads a `plan.kernel` or a `plan.nest`. `extent` says what each of its symbols comes to.
    pub fn read(op: Op<'c>, extent: impl Fn(Value<'c>) -> Extent) -> Result<Self> {
        let [destination, operands, symbols] = std::array::from_fn(|group| op.operand_group(group));
        let symbols: Vec<_> = symbols.into_iter().map(extent).collect();
        let loops: LoopsAttr = op.attribute("loops").expect("ODS requires it");
        let roles = loops.roles();
        let maps = |name| {
            let maps = op.attribute(name).map_or(Vec::new(), MapsAttr::maps);
            maps.into_iter()
                .map(|map| read_map(map, roles.len(), &symbols))
                .collect::<Result<Vec<_>>>()
        };
        let sizes = read_map(loops.sizes(), 0, &symbols)?;
        let (reads, counters, mut writes) = (maps("reads")?, maps("counters")?, maps("writes")?);
        ensure!(sizes.len() == roles.len(), "needs a size for each of its {} loops", roles.len());
        ensure!(
            reads.len() == operands.len(),
            "needs a map for each of its {} inputs",
            operands.len()
        );
        ensure!(writes.len() == 1, "needs one map for its result");

        let sources =
            operands.into_iter().map(Source::of).chain(counters.iter().map(|_| Source::Counter));
        let inputs = zip(sources, reads.iter().chain(&counters).cloned());
        Ok(Self {
            loops: zip(roles, sizes).map(|(role, size)| Loop { role, size: size.offset }).collect(),
            inputs: inputs.map(|(source, subscripts)| Access { source, subscripts }).collect(),
            destination: Shaped::new(destination[0]),
            written: writes.remove(0),
        })
    }

    /// Adds an input, unless the kernel reads that already.
    pub fn input(&mut self, access: Access<'c>) -> InputId {
        self.inputs.position(|input| *input == access).unwrap_or_else(|| self.inputs.push(access))
    }

    /// Whether an input moves with a loop.
    pub fn moves(&self, input: InputId, id: LoopId) -> bool {
        self.loops.counts(id) && self.inputs[input].moves_with(id)
    }

    /// Whether it writes all of a new tensor, each axis along a loop of its own.
    pub fn fills_new_tensor(&self, sizes: &Sizes<'c>) -> bool {
        let mut followed = HashSet::new();
        let is_covered = |(subscript, size): (&Subscript, Extent)| match subscript.as_loop() {
            Some(id) => followed.insert(id) && self.loops[id].size == size,
            None => size.is(1) && subscript.coefficients().all(|coefficient| coefficient.is(0)),
        };
        let is_idle = |id: LoopId| !self.loops[id].role.moves_result() || !self.loops.counts(id);
        is_empty_op(self.destination)
            && zip(&self.written, sizes.of(self.destination)).all(is_covered)
            && self.loops.indices().all(|id| followed.contains(&id) || is_idle(id))
    }

    /// The axis of the result that a loop runs along.
    pub fn axis_of(&self, id: LoopId) -> Option<usize> {
        self.written.iter().position(|subscript| subscript.moves_with(id))
    }

    /// Inserts an op of that name. `body` gets an element of each input, and gives that of the result.
    /// The terminator gets the location `work`, of the ops whose work the kernel does.
    pub fn write(
        &self,
        (b, sizes): (&Builder<'c>, &Sizes<'c>),
        (name, work): (&str, Location<'c>),
        body: impl FnOnce(&Builder<'c>, &PerInput<Value<'c>>) -> Value<'c>,
    ) -> Op<'c> {
        // A constant number goes inside, and the counters come after the operands.
        let as_constant = |input: &Access<'c>| match input.source {
            Source::Scalar(number) => constant::<Attribute>(number).and(number.defining_op()),
            _ => None,
        };
        let mut passed: Vec<_> = self.inputs.indices().collect();
        passed.retain(|&id| as_constant(&self.inputs[id]).is_none());
        passed.sort_by_key(|&id| self.inputs[id].source == Source::Counter);
        let inputs: PerInput<_> = passed.iter().map(|&id| self.inputs[id].clone()).collect();
        let types: Vec<_> = inputs.iter().map(|input| input.source.element(b)).collect();

        let (operands, attributes) = Self { inputs, ..self.clone() }.parts(b, sizes);
        let op = b.op(name).operand_groups(&operands.each_ref().map(Vec::as_slice));
        let op =
            attributes.into_iter().fold(op, |op, (name, value)| op.optional_attribute(name, value));
        let op = op.result(self.destination.shape()).region(&types).insert();

        let (b, arguments) = b.with_location(work).enter(op, 0);
        let element = |(id, input)| match as_constant(input) {
            Some(constant) => b.copy_op(constant, |value| value).result(0),
            None => arguments[passed.iter().position(|&other| other == id).expect("it is passed")],
        };
        YieldOp::build(&b, &[body(&b, &self.inputs.iter_enumerated().map(element).collect())]);
        op
    }

    /// Changes the op that it was read from to match it. The body stays.
    pub fn update(&self, module: &'c Editor, sizes: &Sizes<'c>, op: Op<'c>) {
        let (operands, attributes) = self.parts(&module.before(op), sizes);
        module.set_operand_groups(op, &operands);
        for (name, value) in attributes {
            value.into_iter().for_each(|value| module.set_attribute(op, name, value));
        }
    }

    /// An op's groups of operands, and its attributes.
    fn parts(&self, b: &Builder<'c>, sizes: &Sizes<'c>) -> ([Vec<Value<'c>>; 3], Attributes<'c>) {
        let (context, symbols) = (b.context(), self.symbols());
        let map = |loops, subscripts: &[Subscript]| {
            let results: Vec<_> =
                subscripts.iter().map(|subscript| subscript.write(&symbols)).collect();
            Affine::map(context, loops, symbols.len(), &results)
        };
        let maps = |inputs: &[&Access]| {
            let maps = inputs.iter().map(|input| map(self.loops.len(), &input.subscripts));
            *MapsAttr::new(context, &maps.collect::<Vec<_>>())
        };
        let (roles, lengths): (Vec<_>, Vec<_>) = self
            .loops
            .iter()
            .map(|Loop { role, size }| (*role, Subscript::fixed(0, size.clone())))
            .unzip();
        let (counters, operands): (Vec<_>, Vec<_>) =
            self.inputs.iter().partition(|input| input.source == Source::Counter);
        let groups = [
            vec![*self.destination],
            operands.iter().filter_map(|input| input.source.value()).collect(),
            symbols.iter().map(|&symbol| sizes.symbols.value(symbol)).collect(),
        ];
        let attributes = [
            ("loops", Some(*LoopsAttr::new(context, &roles, map(0, &lengths)))),
            ("reads", Some(maps(&operands))),
            ("counters", (!counters.is_empty()).then(|| maps(&counters))),
            ("writes", Some(*MapsAttr::new(context, &[map(self.loops.len(), &self.written)]))),
        ];
        (groups, attributes)
    }

    /// In the order in which they first appear.
    fn symbols(&self) -> Vec<Symbol> {
        let subscripts =
            self.inputs.iter().flat_map(|input| &input.subscripts).chain(&self.written);
        let sizes = self.loops.iter().map(|r#loop| &r#loop.size);
        let terms =
            sizes.chain(subscripts.flat_map(Subscript::coefficients)).flat_map(Extent::terms);
        let mut seen = HashSet::new();
        terms
            .flat_map(|(_, symbols)| symbols)
            .copied()
            .filter(|&symbol| seen.insert(symbol))
            .collect()
    }
}

type Attributes<'c> = [(&'static str, Option<Attribute<'c>>); 4];

impl<'c> Access<'c> {
    pub fn tensor(tensor: Shaped<'c>, subscripts: Vec<Subscript>) -> Self {
        Self { source: Source::Tensor(tensor), subscripts }
    }

    /// The same elements in terms of so many other loops, given each of its own in those terms.
    pub fn through(&self, loops: usize, own: &PerLoop<Subscript>) -> Self {
        let subscripts = self.subscripts.iter().map(|subscript| subscript.through(loops, own));
        Self { source: self.source, subscripts: subscripts.collect() }
    }

    pub fn moves_with(&self, id: LoopId) -> bool {
        self.subscripts.iter().any(|subscript| subscript.moves_with(id))
    }

    pub fn scalar(number: Value<'c>) -> Self {
        Self { source: Source::Scalar(number), subscripts: Vec::new() }
    }
}

impl<'c> Source<'c> {
    pub fn of(value: Value<'c>) -> Self {
        Shaped::of(value).map_or(Self::Scalar(value), Self::Tensor)
    }

    pub fn value(self) -> Option<Value<'c>> {
        match self {
            Self::Tensor(tensor) => Some(*tensor),
            Self::Scalar(number) => Some(number),
            Self::Counter => None,
        }
    }

    pub fn tensor(self) -> Option<Shaped<'c>> {
        Shaped::of(self.value()?)
    }

    /// Its elements, if they are known at compile time and can be rearranged byte by byte.
    pub fn weights(self) -> Option<Dense<'c>> {
        constant::<Dense>(self.value()?).filter(|elements| elements.bytes().is_some())
    }

    fn element(self, b: &Builder<'c>) -> Type<'c> {
        match self {
            Self::Tensor(tensor) => tensor.shape().element(),
            Self::Scalar(number) => number.r#type(),
            Self::Counter => b.index_type(),
        }
    }
}

fn read_map(map: AffineMap, loops: usize, symbols: &[Extent]) -> Result<Vec<Subscript>> {
    ensure!(
        (map.dim_count(), map.symbol_count()) == (loops, symbols.len()),
        "needs {loops} dimensions and {} symbols in `{map}`",
        symbols.len()
    );
    let subscript = |result| {
        let complaint =
            || Error::new(format!("cannot have `{map}`, which is not linear in the loops"));
        Subscript::read(result, loops, symbols).ok_or_else(complaint)
    };
    Affine::results_of(map).iter().map(subscript).collect()
}
