//! Moving through all of a nest's operands together.

use std::iter::zip;

use index_vec::IndexVec;
use mountain_goat_bridge::{Buffer, Builder, ShapedType, Size, Type, Value};

use super::code::{Code, Int, IntoInt};
use crate::analysis::extent::{Extent, Symbol};
use crate::cost::ALIGNMENT;
use crate::plan::{LoopId, Nest, PerInput, Role};

/// What a kernel's function has to work with.
pub struct Frame<'c> {
    pub code: Code<'c>,
    /// The function's outermost block.
    pub entry: Builder<'c>,
    pub symbols: IndexVec<Symbol, Int<'c>>,
    pub thread: Int<'c>,
    pub threads: Int<'c>,
}

/// Something for each input of a nest, and for its output.
#[derive(Clone)]
pub struct Operands<T> {
    pub inputs: PerInput<T>,
    pub output: T,
}

pub type Cursor<'c> = Operands<Pointer<'c>>;

#[derive(Clone, Copy)]
pub struct Pointer<'c> {
    pub base: Base<'c>,
    pub offset: Int<'c>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Base<'c> {
    Buffer(Buffer<'c>),
    /// One number, at every offset.
    Scalar(Value<'c>),
    /// Each offset itself.
    Counter,
}

/// A loop, and how far each of its rounds moves each pointer.
#[derive(Clone)]
pub struct Axis<'c> {
    pub size: Int<'c>,
    pub strides: Operands<Int<'c>>,
}

impl<'c> Frame<'c> {
    pub fn int(&self, extent: &Extent) -> Int<'c> {
        extent.evaluate(|number| self.code.int(number), |symbol| self.symbols[symbol])
    }

    /// Where a nest's loops begin.
    pub fn start(&self, nest: &Nest, inputs: PerInput<Base<'c>>, output: Base<'c>) -> Cursor<'c> {
        let pointer = |base, offset| Pointer { base, offset: self.int(offset) };
        let inputs =
            zip(inputs, &nest.inputs).map(|(base, view)| pointer(base, &view.offset)).collect();
        Cursor { inputs, output: pointer(output, &nest.output.offset) }
    }

    pub fn axes(&self, nest: &Nest, role: Role) -> Vec<Axis<'c>> {
        let axis = |id: LoopId| Axis {
            size: self.int(&nest.loops[id].size),
            strides: Operands {
                inputs: nest.inputs.iter().map(|view| self.int(&view.strides[id])).collect(),
                output: self.int(&nest.output.strides[id]),
            },
        };
        nest.loops.with(role).map(axis).collect()
    }

    /// An axis along which no pointer of a cursor moves.
    pub fn still(&self, at: &Cursor<'c>, size: Int<'c>) -> Axis<'c> {
        let zero = self.code.int(0);
        Axis {
            size,
            strides: Operands { inputs: at.inputs.iter().map(|_| zero).collect(), output: zero },
        }
    }

    /// The number of rounds that some axes make together.
    pub fn rounds(&self, axes: &[Axis<'c>]) -> Int<'c> {
        axes.iter().fold(self.code.int(1), |rounds, axis| rounds * axis.size)
    }

    /// Room on the stack, for a few vectors.
    pub fn stack(&self, count: usize, element: Type<'c>) -> Pointer<'c> {
        let b = self.entry.at_start();
        let op = b
            .op("memref.alloca")
            .operand_groups(&[&[], &[]])
            .attribute("alignment", ALIGNMENT as i64);
        Pointer {
            base: Base::of(op.value(ShapedType::memref(&[Size::Static(count)], element))),
            offset: self.code.int(0),
        }
    }

    /// Loops over some axes, handing values from round to round.
    pub fn fold(
        &self,
        axes: &[Axis<'c>],
        at: &Cursor<'c>,
        carried: Vec<Value<'c>>,
        body: &dyn Fn(&Cursor<'c>, Vec<Value<'c>>) -> Vec<Value<'c>>,
    ) -> Vec<Value<'c>> {
        let Some((axis, inner)) = axes.split_first() else { return body(at, carried) };
        self.code.fold(axis.size, carried, |i, carried| {
            self.fold(inner, &at.moved(axis, i), carried, body)
        })
    }

    pub fn for_each(&self, axes: &[Axis<'c>], at: &Cursor<'c>, body: impl Fn(&Cursor<'c>)) {
        self.fold(axes, at, Vec::new(), &|at, nothing| {
            body(at);
            nothing
        });
    }
}

impl<'c> Base<'c> {
    pub fn of(parameter: Value<'c>) -> Self {
        Buffer::of(parameter).map_or(Self::Scalar(parameter), Self::Buffer)
    }
}

impl<'c> Pointer<'c> {
    pub fn load(self) -> Value<'c> {
        match self.base {
            Base::Buffer(buffer) => {
                let b = self.offset.code().b();
                b.op("memref.load")
                    .operands([*buffer, self.offset.value()])
                    .value(buffer.shape().element())
            }
            Base::Scalar(number) => number,
            Base::Counter => self.offset.value(),
        }
    }

    pub fn buffer(self) -> Option<Buffer<'c>> {
        if let Base::Buffer(buffer) = self.base { Some(buffer) } else { None }
    }

    /// Its buffer, if whole vectors can be loaded from that. It holds a byte for each `i1`, and a
    /// vector holds a bit.
    pub fn vector_buffer(self) -> Option<Buffer<'c>> {
        self.buffer().filter(|buffer| buffer.shape().element_size().is_some())
    }

    pub fn plus(self, elements: impl IntoInt<'c>) -> Self {
        Self { offset: self.offset + elements, ..self }
    }
}

impl<'c> Cursor<'c> {
    pub fn moved(&self, axis: &Axis<'c>, rounds: impl IntoInt<'c> + Copy) -> Self {
        let moved = |pointer: Pointer<'c>, stride: Int<'c>| pointer.plus(stride * rounds);
        let inputs = zip(&self.inputs, &axis.strides.inputs)
            .map(|(&pointer, &stride)| moved(pointer, stride));
        Self { inputs: inputs.collect(), output: moved(self.output, axis.strides.output) }
    }

    /// Moves in each input by as much as lies between two other cursors.
    pub fn shifted(&self, from: &Self, to: &Self) -> Self {
        let distances = zip(&from.inputs, &to.inputs).map(|(from, to)| to.offset - from.offset);
        let inputs = zip(&self.inputs, distances).map(|(pointer, distance)| pointer.plus(distance));
        Self { inputs: inputs.collect(), output: self.output }
    }

    /// Moves to the point of that number, where the points of some axes are counted in order.
    pub fn at_point(&self, axes: &[Axis<'c>], point: Int<'c>) -> Self {
        match axes {
            [] => self.clone(),
            [only] => self.moved(only, point),
            [outer @ .., last] => {
                self.moved(last, point % last.size).at_point(outer, point / last.size)
            }
        }
    }
}

impl<'c> Axis<'c> {
    /// The same strides, for another number of rounds.
    pub fn cut(&self, size: Int<'c>) -> Self {
        Self { size, ..self.clone() }
    }

    /// An axis that takes so many of this one's rounds in each of its own.
    pub fn in_steps_of(&self, rounds: usize) -> Self {
        let inputs = self.strides.inputs.iter().map(|&stride| stride * rounds).collect();
        Self {
            size: self.size / rounds,
            strides: Operands { inputs, output: self.strides.output * rounds },
        }
    }
}
