//! A kernel's function for a CPU: the room that it needs, and which emitter writes it.

use std::cell::Cell;
use std::iter::zip;

use mountain_goat_bridge::{Builder, Editor, Op, Result, Symbol as Name, Type, Value};
use mountain_goat_passes::kernel_attributes;

use super::code::{Code, Int};
use super::cursor::{Base, Frame};
use super::{attention, blocks, threads, vectorize};
use crate::machine::Machine;
use crate::plan::{Heads, LoopId, Packing, Role, ThreadsAttr, View};
use crate::signature::{Origin, Output, Signature, Task};

/// A kernel, and the threads that share it.
pub struct Launch<'c> {
    pub signature: Signature<'c>,
    threads: Option<ThreadsAttr<'c>>,
}

impl<'c> Launch<'c> {
    pub fn of(op: Op<'c>, machine: Machine) -> Result<Self> {
        let mut signature = Signature::of(op)?;
        signature.tasks.iter().try_for_each(check_is_planned)?;

        let is_too_small = |threads: &ThreadsAttr| {
            let points = signature.tasks[0].nest.loops.points();
            points.is_some_and(|points| points < threads.threshold())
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
        add_scratch(&mut signature, threads.map_or(1, ThreadsAttr::count));
        Ok(Self { signature, threads })
    }

    /// Adds its functions to the module, and names the one to call. With threads, that starts them.
    pub fn define(&self, module: &'c Editor) -> Name {
        let (signature, first) = (&self.signature, &self.signature.tasks[0]);
        let b = signature.locate(module.before(*first.op));
        let (name, types) = (format!("mg.{}", signature.kind()), signature.parameter_types());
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
            return define(&name, &types, &|b, parameters| self.write(b, parameters, None));
        };
        let worker =
            define(&name, &[&types[..], &[b.index_type(); 2]].concat(), &|b, parameters| {
                let (parameters, team) =
                    parameters.split_last_chunk().expect("they were just added");
                self.write(b, parameters, Some(*team));
            });
        define("mg.threads", &types, &|b, parameters| {
            let place = Cell::new(*b);
            let frame = self.frame(Code::new(&place), parameters, None);
            let sizes = first.nest.loops.iter().map(|r#loop| frame.int(&r#loop.size));
            threads::call(
                &worker,
                parameters,
                threads,
                sizes.fold(frame.code.int(1), |points, size| points * size),
            );
        })
    }

    /// `team` is the number of this thread, and the number of threads.
    fn write(&self, b: &Builder<'c>, parameters: &[Value<'c>], team: Option<[Value<'c>; 2]>) {
        let (signature, place) = (&self.signature, Cell::new(*b));
        let frame = self.frame(Code::new(&place), parameters, team);
        let [inputs, _, outputs] = signature.split(parameters);
        let base = |task, view: &View<'c>| match signature.origin(task, view) {
            Origin::Input(position) => Base::of(inputs[position]),
            Origin::Output(position) => Base::of(outputs[position]),
            Origin::Counter => Base::Counter,
        };
        let start = |(position, task)| {
            let Task { nest, .. }: &Task = task;
            frame.start(
                nest,
                nest.inputs.iter().map(|view| base(task, view)).collect(),
                Base::of(outputs[position]),
            )
        };
        let starts: Vec<_> = signature.tasks.iter().enumerate().map(start).collect();

        match &signature.tasks[..] {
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
                let private = zip(&signature.outputs, outputs)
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
        let [_, symbols, _] = self.signature.split(parameters);
        let symbols = symbols.iter().copied().map(int).collect();
        Frame { code, entry: code.b(), symbols, thread, threads }
    }
}

fn check_is_planned(Task { op, nest, body, .. }: &Task) -> Result {
    let has_blocks = nest.loops.has(Role::Column) || body.attention.is_some();
    match op.lanes() {
        None => Err(op.error("needs `choose-tiles` to run first")),
        Some(_) if has_blocks && op.blocks().is_none() => {
            Err(op.error("needs `choose-blocks` to run first"))
        }
        Some(_) => Ok(()),
    }
}

/// Each thread gets room for a row of each result that is not kept, and for panels that it packs.
fn add_scratch(Signature { tasks, outputs, .. }: &mut Signature, threads: usize) {
    for (task, output) in zip(&*tasks, &mut *outputs).filter(|(_, output)| !output.is_stored()) {
        let row = &task.nest.output.strides[LoopId::FIRST];
        let count = row * &(threads * vectorize::row_spacing(row)).into();
        *output = Output::Scratch { count, element: task.op.tensor().shape().element() };
    }
    let packing = tasks.iter().filter(|task| task.op.packing() == Some(Packing::RunTime));
    for (product, blocks) in packing.filter_map(|task| task.product().zip(task.op.blocks())) {
        let count =
            blocks::packed_panel_size(&product, blocks).saturating_mul(threads * blocks.panels());
        let count = count.min(i64::MAX as usize).into();
        outputs.push(Output::Scratch { count, element: product.element() });
    }
}
