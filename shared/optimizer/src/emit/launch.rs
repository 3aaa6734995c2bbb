//! A kernel's function: what it takes, and which emitter writes it.

use std::cell::Cell;
use std::iter::zip;

use index_vec::IndexVec;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Builder, Editor, Index, Op, Result, Shaped, ShapedType, Size, Symbol as Name, Type, Value,
};
use mountain_goat_passes::kernel_attributes;

use super::code::{Code, Int};
use super::cursor::{Base, Frame};
use super::{attention, blocks, threads, vectorize};
use crate::analysis::extent::{Extent, Symbol};
use crate::analysis::sizes::Symbols;
use crate::cost::CACHE_LINE_ELEMENTS;
use crate::machine::Machine;
use crate::plan::{
    Body, Heads, Kernel, LoopId, Nest, NestOp, Packing, Product, Role, Source, ThreadsAttr, View,
    flat_type,
};

/// A `plan.nest` or a `plan.rows`. Its function takes the inputs, the symbols, and the outputs.
pub struct Launch<'c> {
    tasks: Vec<Task<'c>>,
    pub inputs: Vec<Value<'c>>,
    pub symbols: IndexVec<Symbol, Value<'c>>,
    /// One for each task, and then any room for packed panels.
    pub outputs: Vec<Output<'c>>,
    threads: Option<ThreadsAttr<'c>>,
}

/// A `plan.nest`, read.
pub struct Task<'c> {
    pub op: NestOp<'c>,
    pub nest: Nest<'c>,
    pub body: Body<'c>,
    pub lanes: usize,
}

pub enum Output<'c> {
    /// It becomes these results of the op.
    Tensor { destination: Shaped<'c>, results: Vec<Value<'c>> },
    /// Room for so many elements, which only the function uses.
    Scratch { count: Extent, element: Type<'c> },
}

impl<'c> Launch<'c> {
    pub fn of(op: Op<'c>, machine: Machine) -> Result<Self> {
        let symbols = Symbols::default();
        let nests = op.view().map_or_else(|| op.find_all(), |nest| vec![nest]);
        let tasks =
            nests.into_iter().map(|op| Task::of(op, &symbols)).collect::<Result<Vec<_>>>()?;

        let is_too_small = |threads: &ThreadsAttr| {
            tasks[0].nest.loops.points().is_some_and(|points| points < threads.threshold())
        };
        let threads = op.attribute("threads").filter(|threads| !is_too_small(threads));
        // The plan may have been made for more threads than this program may use.
        let threads =
            threads.filter(|threads| threads.count().min(machine.threads) > 1).map(|threads| {
                ThreadsAttr::new(
                    op.context(),
                    threads.count().min(machine.threads),
                    threads.split(),
                    threads.threshold(),
                )
            });

        let mut launch = Self {
            tasks,
            inputs: Vec::new(),
            symbols: symbols.values(),
            outputs: Vec::new(),
            threads,
        };
        launch.inputs = launch.list_inputs();
        launch.outputs = launch.list_outputs(op);
        Ok(launch)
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

    /// Adds its functions to the module, and names the one to call. With threads, that starts them.
    pub fn define(&self, module: &'c Editor) -> Name {
        let b = module.before(*self.tasks[0].op);
        let b = b.with_location(
            b.fused_location(&Vec::from_iter(self.tasks.iter().map(|task| task.body.work))),
        );
        let passed = self.inputs.iter().chain(&self.symbols).map(|value| flat_type(value.r#type()));
        let types: Vec<_> = passed.chain(self.outputs.iter().map(Output::flat_type)).collect();
        let define =
            |name: &str, types: &[Type<'c>], write: &dyn Fn(&Builder<'c>, &[Value<'c>])| {
                let name = b.function(name, types, &[], |b, parameters| {
                    write(b, parameters);
                    Vec::new()
                });
                let function = b.find_symbol(&name.0).expect("it was just added");
                module.set_attribute(function, "passthrough", kernel_attributes(b.context()));
                name
            };

        let Some(threads) = self.threads else {
            return define(&self.name(), &types, &|b, parameters| self.write(b, parameters, None));
        };
        let worker =
            define(&self.name(), &[&types[..], &[b.index_type(); 2]].concat(), &|b, parameters| {
                let (parameters, team) =
                    parameters.split_last_chunk().expect("they were just added");
                self.write(b, parameters, Some(*team));
            });
        define("mg.threads", &types, &|b, parameters| {
            let place = Cell::new(*b);
            let frame = self.frame(Code::new(&place), parameters, None);
            let sizes = self.tasks[0].nest.loops.iter().map(|r#loop| frame.int(&r#loop.size));
            threads::call(
                &worker,
                parameters,
                threads,
                sizes.fold(frame.code.int(1), |points, size| points * size),
            );
        })
    }

    fn name(&self) -> String {
        match &self.tasks[..] {
            [task] => format!("mg.{}", task.nest.kind(&task.body)),
            _ => "mg.rows".into(),
        }
    }

    /// `team` is the number of this thread, and the number of threads.
    fn write(&self, b: &Builder<'c>, parameters: &[Value<'c>], team: Option<[Value<'c>; 2]>) {
        let place = Cell::new(*b);
        let frame = self.frame(Code::new(&place), parameters, team);
        let (inputs, rest) = parameters.split_at(self.inputs.len());
        let outputs = &rest[self.symbols.len()..];
        let base = |task, view: &View<'c>| match self.output_read_by(task, view) {
            Some(output) => Base::of(outputs[output]),
            None => {
                let position =
                    self.inputs.iter().position(|&input| Some(input) == view.source.value());
                position.map_or(Base::Counter, |position| Base::of(inputs[position]))
            }
        };
        let start = |(position, task)| {
            let Task { nest, .. }: &Task = task;
            frame.start(
                nest,
                nest.inputs.iter().map(|view| base(task, view)).collect(),
                Base::of(outputs[position]),
            )
        };
        let starts: Vec<_> = self.tasks.iter().enumerate().map(start).collect();

        match &self.tasks[..] {
            [task] if task.product().is_some() => {
                let split = self.threads.map_or(Role::Row, ThreadsAttr::split);
                blocks::write(
                    &frame,
                    task,
                    &starts[0],
                    (split, outputs.get(1).copied().map(Base::of)),
                );
            }
            [task] if task.body.attention.is_some() => {
                let heads = Heads::of(&task.nest, &task.body).expect("it has verified");
                attention::write(&frame, task, heads, &starts[0]);
            }
            [task] if task.op.is_alone() => vectorize::alone(&frame, task, &starts[0]),
            tasks => {
                let is_private =
                    |(output, _): &(&Output, _)| matches!(output, Output::Scratch { .. });
                let private = zip(&self.outputs, outputs)
                    .filter(is_private)
                    .map(|(_, &buffer)| Base::of(buffer));
                vectorize::by_rows(&frame, tasks, &starts, &private.collect::<Vec<_>>());
            }
        }
    }

    fn frame<'f>(
        &self,
        code: Code<'f>,
        parameters: &[Value<'f>],
        team: Option<[Value<'f>; 2]>,
    ) -> Frame<'f> {
        let int = |value| Int::of(code, value);
        let [thread, threads] = team.map_or([code.int(0), code.int(1)], |team| team.map(int));
        let symbols = parameters[self.inputs.len()..][..self.symbols.len()]
            .iter()
            .copied()
            .map(int)
            .collect();
        Frame { code, entry: code.b(), symbols, thread, threads }
    }

    /// The task whose buffer a view is of: one that has made that tensor, or the reader itself if it
    /// updates its destination in place.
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

    fn list_outputs(&self, op: Op<'c>) -> Vec<Output<'c>> {
        let threads = self.threads.map_or(1, ThreadsAttr::count);
        let yielded: Vec<_> = match op.view::<NestOp>() {
            Some(_) => op.results().collect(),
            None => op.children().last().expect("it yields").operands().collect(),
        };
        let output = |Task { op: inner, nest, .. }: &Task<'c>| {
            let is_ours = |(yielded, _): &(&Value<'c>, _)| **yielded == *inner.tensor();
            let results: Vec<_> =
                zip(&yielded, op.results()).filter(is_ours).map(|(_, result)| result).collect();
            if !results.is_empty() {
                return Output::Tensor { destination: inner.destination(), results };
            }
            let row = &nest.output.strides[LoopId::FIRST];
            Output::Scratch {
                count: row * &(threads * row_spacing(row)).into(),
                element: inner.tensor().shape().element(),
            }
        };
        let packs = |task: &&Task<'c>| task.op.packing() == Some(Packing::RunTime);
        let panels = self.tasks.iter().filter(packs).filter_map(|task| {
            let (product, blocks) = task.product().zip(task.op.blocks())?;
            let count = blocks::packed_panel_size(&product, blocks)
                .saturating_mul(threads * blocks.panels());
            Some(Output::Scratch {
                count: count.min(i64::MAX as usize).into(),
                element: product.element(),
            })
        });
        self.tasks.iter().map(output).chain(panels).collect()
    }
}

impl<'c> Task<'c> {
    fn of(op: NestOp<'c>, symbols: &Symbols<'c>) -> Result<Self> {
        let (nest, body) =
            (Nest::from(Kernel::read(*op, |value| symbols.of(value))?), Body::of(*op));
        let has_blocks = nest.loops.has(Role::Column) || body.attention.is_some();
        match op.lanes() {
            None => Err(op.error("needs `choose-tiles` to run first")),
            Some(_) if has_blocks && op.blocks().is_none() => {
                Err(op.error("needs `choose-blocks` to run first"))
            }
            Some(lanes) => Ok(Self { op, nest, body, lanes: lanes as usize }),
        }
    }

    pub fn product(&self) -> Option<Product<'_, 'c>> {
        Product::of(self.op, &self.nest, &self.body)
    }
}

impl<'c> Output<'c> {
    fn flat_type(&self) -> Type<'c> {
        match self {
            Self::Tensor { destination, .. } => flat_type(destination.r#type()),
            Self::Scratch { count, element } => *ShapedType::memref(
                &[count.known().map_or(Size::Dynamic, |count| Size::Static(count as usize))],
                *element,
            ),
        }
    }
}

/// How many rows apart the threads' private rows are, so that no two share a cache line.
pub fn row_spacing(length: &Extent) -> usize {
    if length.estimate() < CACHE_LINE_ELEMENTS as f64 { CACHE_LINE_ELEMENTS } else { 1 }
}
