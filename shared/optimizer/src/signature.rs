//! What a kernel's function takes, whichever back end writes its body.

use std::iter::zip;

use index_vec::IndexVec;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Index, Op, Result, Shaped, ShapedType, Type, Value};

use crate::analysis::extent::{Extent, Symbol};
use crate::analysis::sizes::Symbols;
use crate::plan::{Body, Kernel, Nest, NestOp, Product, Source, View, flat_type};

/// A `plan.nest` or a `plan.rows`. Its function takes the inputs, the symbols, and the outputs.
pub struct Signature<'c> {
    pub tasks: Vec<Task<'c>>,
    pub inputs: Vec<Value<'c>>,
    pub symbols: IndexVec<Symbol, Value<'c>>,
    /// One for each task, and then any further room that a back end wants.
    pub outputs: Vec<Output<'c>>,
}

/// A `plan.nest`, read.
pub struct Task<'c> {
    pub op: NestOp<'c>,
    pub nest: Nest<'c>,
    pub body: Body<'c>,
    /// The most elements in a vector.
    pub lanes: usize,
}

pub enum Output<'c> {
    /// It becomes these results of the op.
    Tensor { destination: Shaped<'c>, results: Vec<Value<'c>> },
    /// Room for so many elements, which only the function uses.
    Scratch { count: Extent, element: Type<'c> },
    /// Only later tasks read it, and it takes no parameter.
    Unstored,
}

/// Where a task finds one of its inputs.
#[derive(Clone, Copy)]
pub enum Origin {
    /// In the input at this position.
    Input(usize),
    /// In the output of the task at this position: an earlier one, or itself if it updates that.
    Output(usize),
    Counter,
}

impl<'c> Signature<'c> {
    pub fn of(op: Op<'c>) -> Result<Self> {
        let symbols = Symbols::default();
        let nests = op.view().map_or_else(|| op.find_all(), |nest| vec![nest]);
        let tasks =
            nests.into_iter().map(|op| Task::of(op, &symbols)).collect::<Result<Vec<_>>>()?;
        let outputs = tasks.iter().map(|task| Output::of(op, task)).collect();
        let mut this = Self { tasks, inputs: Vec::new(), symbols: symbols.values(), outputs };
        this.inputs = this.list_inputs();
        Ok(this)
    }

    pub fn parameter_types(&self) -> Vec<Type<'c>> {
        let passed = self.inputs.iter().chain(&self.symbols).map(|value| flat_type(value.r#type()));
        passed.chain(self.outputs.iter().filter_map(Output::flat_type)).collect()
    }

    /// Parts a function's parameters into the inputs, the symbols and the outputs.
    pub fn split<'a, T>(&self, parameters: &'a [T]) -> [&'a [T]; 3] {
        let (inputs, rest) = parameters.split_at(self.inputs.len());
        let (symbols, outputs) = rest.split_at(self.symbols.len());
        [inputs, symbols, outputs]
    }

    pub fn origin(&self, reader: &Task<'c>, view: &View<'c>) -> Origin {
        let input = || self.inputs.iter().position(|&input| Some(input) == view.source.value());
        match self.output_read_by(reader, view) {
            Some(task) => Origin::Output(task),
            None => input().map_or(Origin::Counter, Origin::Input),
        }
    }

    /// Works out one of its extents, in front of its op.
    pub fn compute(&self, b: &Builder<'c>, extent: &Extent) -> Index<'c> {
        let product = |(factor, symbols): (i64, &[Symbol])| {
            symbols.iter().fold(b.integer(b.index_type(), factor), |product, &symbol| {
                b.binary("arith.muli", product, self.symbols[symbol])
            })
        };
        match extent.known() {
            Some(number) => Index::Static(number as usize),
            None => extent
                .terms()
                .map(product)
                .reduce(|x, y| b.binary("arith.addi", x, y))
                .expect("it has a term")
                .into(),
        }
    }

    /// What sort of work it is, in a word.
    pub fn kind(&self) -> &'static str {
        match &self.tasks[..] {
            [task] => task.nest.kind(&task.body),
            _ => "rows",
        }
    }

    /// A builder with the locations of all the ops whose work it does.
    pub fn locate(&self, b: Builder<'c>) -> Builder<'c> {
        let work = Vec::from_iter(self.tasks.iter().map(|task| task.body.work));
        b.with_location(b.fused_location(&work))
    }

    fn output_read_by(&self, reader: &Task<'c>, view: &View<'c>) -> Option<usize> {
        let is_in_place = reader.op.is_alone()
            && view.source == reader.nest.output.source
            && reader.nest.reads_where_it_writes(view);
        self.tasks
            .iter()
            .position(|task| is_in_place || view.source == Source::Tensor(task.op.tensor()))
    }

    fn list_inputs(&self) -> Vec<Value<'c>> {
        let mut inputs = Vec::new();
        for task in &self.tasks {
            for view in
                task.nest.inputs.iter().filter(|view| self.output_read_by(task, view).is_none())
            {
                inputs.extend(view.source.value().filter(|value| !inputs.contains(value)));
            }
        }
        inputs
    }
}

impl<'c> Task<'c> {
    fn of(op: NestOp<'c>, symbols: &Symbols<'c>) -> Result<Self> {
        let nest = Nest::from(Kernel::read(*op, |value| symbols.of(value))?);
        let lanes = op.lanes().map_or(1, |lanes| lanes as usize);
        Ok(Self { op, nest, body: Body::of(*op), lanes })
    }

    pub fn product(&self) -> Option<Product<'_, 'c>> {
        Product::of(self.op, &self.nest, &self.body)
    }
}

impl<'c> Output<'c> {
    fn of(whole: Op<'c>, task: &Task<'c>) -> Self {
        let yielded: Vec<_> = match whole.view::<NestOp>() {
            Some(_) => whole.results().collect(),
            None => whole.children().last().expect("it yields").operands().collect(),
        };
        let ours = zip(yielded, whole.results()).filter(|(inner, _)| *inner == *task.op.tensor());
        match Vec::from_iter(ours.map(|(_, result)| result)) {
            results if results.is_empty() => Self::Unstored,
            results => Self::Tensor { destination: task.op.destination(), results },
        }
    }

    pub fn is_stored(&self) -> bool {
        !matches!(self, Self::Unstored)
    }

    fn flat_type(&self) -> Option<Type<'c>> {
        match self {
            Self::Tensor { destination, .. } => Some(flat_type(destination.r#type())),
            Self::Scratch { count, element } => {
                Some(*ShapedType::memref(&[count.as_size()], *element))
            }
            Self::Unstored => None,
        }
    }
}
