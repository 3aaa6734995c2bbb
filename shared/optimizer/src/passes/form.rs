//! Turns each op that computes or moves a tensor's elements into a `plan.kernel`, or a few. Nothing
//! here, or in the next two passes, knows of memory or of a CPU.

use std::collections::HashMap;
use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Attribute, Builder, Dense, Dialect, Editor, IndexingMap, Op, Pass, Result, Shaped, Size, Trait,
    Value,
};

use super::CREATES;
use crate::analysis::extent::Extent;
use crate::analysis::structured::{IndexOp, Structured, TILE};
use crate::analysis::tensor_ops::{Slice, constant, is_empty_op, padding};
use crate::border::fill_around;
use crate::plan::{
    Access, Kernel, Loop, Loops, PerInput, ReduceOp, Role, Source, Subscript, TileAttr, check_type,
};
use crate::program::Program;

/// `--form-kernels`
pub struct FormKernels;

impl Pass for FormKernels {
    const NAME: &str = "form-kernels";
    const DESCRIPTION: &str =
        "Replace linalg ops, slices, padding and concatenation with plan.kernel ops";
    const CREATES: &[Dialect] = CREATES;

    // ANCHOR: run
    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for &op in &program.ops {
                if op.attribute::<Attribute>(TILE).is_some()
                    && op.attribute::<TileAttr>(TILE).is_none()
                {
                    return Err(op.error(format!(
                        "needs `#plan.tile<rows = .., vectors = ..>` as its `{TILE}`"
                    )));
                }
                match (Former { program, b: program.before(op), op }).form() {
                    Some(Ok(tensor)) => program.replace_uses(op.result(0), *tensor),
                    Some(Err(reason)) => op.remark(format!("stays plain loops: {reason}")),
                    None => {}
                }
            }
            Ok(())
        })
    }
    // ANCHOR_END: run
}

/// The tensor that takes the place of an op's result, or the reason why none can.
type Formed<'c> = Result<Shaped<'c>, String>;

struct Former<'c> {
    program: &'c Program<'c>,
    b: Builder<'c>,
    op: Op<'c>,
}

impl<'c> Former<'c> {
    /// Gives `None` for an op that has no loops.
    fn form(&self) -> Option<Formed<'c>> {
        let form: fn(&Self) -> Formed<'c> = match self.op.name() {
            "tensor.collapse_shape" | "tensor.expand_shape" if self.only_adds_or_drops_axes() => {
                Self::squeeze
            }
            "tensor.concat" => Self::concatenate,
            "tensor.extract_slice" => Self::extract,
            "tensor.generate" => |_| Err("only ops of `linalg` can compute in a kernel".into()),
            "tensor.insert_slice" => Self::insert,
            "tensor.pad" => Self::pad,
            "tensor.reshape" => Self::reshape,
            "tensor.splat" => |this| Ok(this.fill(this.op.operand(0), this.new_tensor())),
            _ if self.op.indexing_maps().is_some() => Self::structured,
            _ => return None,
        };
        let mut values = self.op.operands().chain(self.op.results());
        Some(
            values
                .try_for_each(|value| check_type(self.op, value.r#type()))
                .and_then(|()| form(self)),
        )
    }

    fn structured(&self) -> Formed<'c> {
        let op = Structured::read(self.op)?;
        let subscripts = |map: &IndexingMap| map.subscripts.iter().map(Subscript::from).collect();
        let mut kernel = self.loops_of(&op, subscripts(&op.written));

        let mut inputs = HashMap::new();
        for operand in op.used_operands() {
            inputs.insert(
                operand.element.id(),
                kernel.input(self.access(operand.value, subscripts(&operand.map))),
            );
        }
        for number in op.captured() {
            inputs.insert(number.id(), kernel.input(Access::scalar(number)));
        }
        for index in op.steps.iter().filter_map(|step| step.view::<IndexOp>()) {
            let subscripts = vec![Subscript::of_loop(op.loops(), index.r#loop().into())];
            inputs.insert(
                index.result(0).id(),
                kernel.input(Access { source: Source::Counter, subscripts }),
            );
        }
        let start = |combiner| {
            (combiner, kernel.input(self.access(*op.destination, subscripts(&op.written))))
        };
        let reduction = op.combiner.map(start);

        let formed = self.add(&kernel, |b, elements| {
            let known = inputs.iter().map(|(&id, &input)| (id, elements[input])).collect();
            let term = op.copy_term(b, known);
            reduction.map_or(term, |(combiner, start)| {
                ReduceOp::build(b, term, elements[start], combiner.0.into(), term.r#type()).total()
            })
        });
        if let Some(tile) = self.op.attribute::<TileAttr>(TILE) {
            self.program.set_attribute(formed.defining_op().expect("it is a result"), "tile", tile);
        }
        Ok(formed)
    }

    /// A kernel with an op's loops and a new destination, and no inputs yet.
    fn loops_of(&self, op: &Structured<'c>, written: Vec<Subscript>) -> Kernel<'c> {
        let sizes = &self.program.sizes;
        // The operands agree, but one of them may know the number.
        let length = |r#loop| {
            let bounds = op.bounds(r#loop).map(|(tensor, axis)| sizes.of(tensor).swap_remove(axis));
            bounds.min_by_key(|size| size.known().is_none()).expect("the op has verified")
        };
        let axes = op
            .written
            .subscripts
            .iter()
            .map(|subscript| subscript.as_loop().map_or(Extent::ONE, length));
        let destination = sizes.empty(&self.b, op.destination.shape(), &Vec::from_iter(axes));
        let r#loop = |r#loop| match op.written.axis_of(r#loop) {
            Some(axis) => {
                Loop { role: Role::Parallel, size: sizes.of(destination).swap_remove(axis) }
            }
            None => Loop { role: Role::Reduction, size: length(r#loop) },
        };
        Kernel {
            loops: (0..op.loops()).map(r#loop).collect(),
            inputs: PerInput::new(),
            destination,
            written,
        }
    }

    fn extract(&self) -> Formed<'c> {
        let slice = Slice::of(self.op).expect("it is one");
        Ok(self.copy_all(self.access(*slice.whole, self.within(&slice)), self.new_tensor()))
    }

    fn insert(&self) -> Formed<'c> {
        let slice = Slice::of(self.op).expect("it is one");
        Ok(self.copy_into(slice.part, slice.whole, self.within(&slice)))
    }

    /// The element of the whole that each element of a slice is.
    fn within(&self, slice: &Slice<'c>) -> Vec<Subscript> {
        let (sizes, loops) = (&self.program.sizes, slice.part.shape().rank());
        let (offsets, steps) = (sizes.indices(&slice.offsets), sizes.indices(&slice.steps));
        let mut subscripts: Vec<_> =
            offsets.into_iter().map(|offset| Subscript::fixed(loops, offset)).collect();
        for (r#loop, axis) in slice.kept().enumerate() {
            subscripts[axis].steps[r#loop] = steps[axis].clone();
        }
        subscripts
    }

    fn pad(&self) -> Formed<'c> {
        let border = self.op.children().pop().expect("it yields").operand(0);
        let border = match Op::owning(border).filter(|&owner| self.op.holds(owner)) {
            None => border,
            Some(op) if op.has(Trait::ConstantLike) && self.op.children().len() == 2 => {
                self.b.copy_op(op, |value| value).result(0)
            }
            Some(_) => return Err("it computes its border, in place of having one number".into()),
        };
        let [before, _] = padding(self.op);
        let (source, starts) =
            (Shaped::new(self.op.operand(0)), self.program.sizes.indices(&before));
        let inner = self.program.sizes.of(source);
        let frame =
            fill_around((self.program, &self.b), (self.new_tensor(), border), &starts, &inner);
        Ok(self.copy_into(source, frame, shifted(starts)))
    }

    fn concatenate(&self) -> Formed<'c> {
        let (sizes, mut whole) = (&self.program.sizes, self.new_tensor());
        let axis = self.op.attribute::<i64>("dim").expect("ODS requires it") as usize;
        let mut start = vec![Extent::ZERO; whole.shape().rank()];
        for part in self.op.operands().map(Shaped::new) {
            whole = self.copy_into(part, whole, shifted(start.clone()));
            // By way of a value, a long sum becomes one symbol.
            start[axis] =
                sizes.index(sizes.write(&self.b, &(&start[axis] + &sizes.of(part)[axis])));
        }
        Ok(whole)
    }

    /// Any other reshape depends on where the elements lie, and waits for that to be known.
    fn only_adds_or_drops_axes(&self) -> bool {
        let [old, new] = [self.op.operand(0), self.op.result(0)]
            .map(|tensor| long_axes(Shaped::new(tensor)).count());
        old == new
    }

    fn squeeze(&self) -> Formed<'c> {
        let (source, destination) = (Shaped::new(self.op.operand(0)), self.new_tensor());
        let loops = destination.shape().rank();
        let mut subscripts = vec![Subscript::fixed(loops, Extent::ZERO); source.shape().rank()];
        for (axis, r#loop) in zip(long_axes(source), long_axes(destination)) {
            subscripts[axis] = Subscript::of_loop(loops, r#loop.into());
        }
        Ok(self.copy_all(self.access(*source, subscripts), destination))
    }

    fn reshape(&self) -> Formed<'c> {
        let sizes = |tensor| Shaped::of(tensor)?.shape().static_sizes();
        let (_, new) = sizes(self.op.operand(0))
            .zip(sizes(self.op.result(0)))
            .ok_or("its sizes are not static")?;
        Ok(self.b.reshape(Shaped::new(self.op.operand(0)), &new))
    }

    /// A `tensor.empty` for the op's result.
    fn new_tensor(&self) -> Shaped<'c> {
        let (sizes, result) = (&self.program.sizes, Shaped::new(self.op.result(0)));
        sizes.empty(&self.b, result.shape(), &sizes.derive(result).expect("the op says its sizes"))
    }

    fn fill(&self, number: Value<'c>, destination: Shaped<'c>) -> Shaped<'c> {
        self.copy_all(Access::scalar(number), destination)
    }

    /// `destination[i, j] = input`
    fn copy_all(&self, input: Access<'c>, destination: Shaped<'c>) -> Shaped<'c> {
        let loops = Loops::over(&self.program.sizes.of(destination));
        let written = Subscript::identity(loops.len());
        self.copy(Kernel { loops, inputs: [input].into_iter().collect(), destination, written })
    }

    /// `destination[written] = part[i, j]`
    fn copy_into(
        &self,
        part: Shaped<'c>,
        destination: Shaped<'c>,
        written: Vec<Subscript>,
    ) -> Shaped<'c> {
        let loops = Loops::over(&self.program.sizes.of(part));
        let input = self.access(*part, Subscript::identity(loops.len()));
        self.copy(Kernel { loops, inputs: [input].into_iter().collect(), destination, written })
    }

    fn copy(&self, kernel: Kernel<'c>) -> Shaped<'c> {
        self.add(&kernel, |_, elements| elements[0])
    }

    fn add(
        &self,
        kernel: &Kernel<'c>,
        body: impl FnOnce(&Builder<'c>, &PerInput<Value<'c>>) -> Value<'c>,
    ) -> Shaped<'c> {
        self.program.add_kernel((&self.b, self.op.location()), kernel, body).tensor()
    }

    /// A constant that is one number throughout is read as that number, and so is a tensor that
    /// holds nothing yet.
    fn access(&self, value: Value<'c>, subscripts: Vec<Subscript>) -> Access<'c> {
        let Some(tensor) = Shaped::of(value) else { return Access::scalar(value) };
        let (b, element) = (self.b.with_location(value.location()), tensor.shape().element());
        match constant(value).and_then(Dense::splat_element) {
            Some(number) => {
                Access::scalar(b.op("arith.constant").attribute("value", number).value(element))
            }
            None if is_empty_op(tensor) => Access::scalar(b.zero(element)),
            None => Access { source: Source::Tensor(tensor), subscripts },
        }
    }
}

/// `(d0 + offsets[0], d1 + offsets[1], ...)`
fn shifted(offsets: Vec<Extent>) -> Vec<Subscript> {
    let identity = Subscript::identity(offsets.len());
    zip(identity, offsets).map(|(subscript, offset)| Subscript { offset, ..subscript }).collect()
}

/// The axes whose size is not known to be 1.
fn long_axes(tensor: Shaped) -> impl Iterator<Item = usize> {
    let sizes = tensor.shape().sizes();
    (0..sizes.len()).filter(move |&axis| sizes[axis] != Size::Static(1))
}
