//! Moving through all of a nest's operands together.

use std::collections::HashMap;

use mountain_goat_bridge::{Buffer, Builder, ShapedType, Size, Type, Value};

use super::code::{Code, Int, IntoInt};
use crate::extent::{Extent, Symbol};
use crate::machine::Machine;
use crate::nest::{Nest, Role};
use crate::view::Storage;

/// What a kernel has to work with.
pub struct Frame<'c> {
    pub code: Code<'c>,
    /// The function's outermost block.
    pub entry: Builder<'c>,
    pub machine: Machine,
    pub buffers: Vec<Buffer<'c>>,
    pub sizes: HashMap<Symbol, Int<'c>>,
    pub thread: Int<'c>,
    pub threads: Int<'c>,
}

/// An element of a buffer. Without a buffer, the element is the offset itself.
#[derive(Clone, Copy)]
pub struct Pointer<'c> {
    pub buffer: Option<Buffer<'c>>,
    pub offset: Int<'c>,
}

/// A pointer into each operand.
#[derive(Clone)]
pub struct Cursor<'c>(pub Vec<Pointer<'c>>);

/// A loop, and how far each of its rounds moves each pointer.
#[derive(Clone)]
pub struct Axis<'c> {
    pub size: Int<'c>,
    pub strides: Vec<Int<'c>>,
}

impl<'c> Frame<'c> {
    pub fn int(&self, extent: &Extent) -> Int<'c> {
        extent
            .symbols
            .iter()
            .fold(self.code.int(extent.factor), |product, it| product * self.sizes[it])
    }

    /// Where a nest's loops begin.
    pub fn start(&self, nest: &Nest) -> Cursor<'c> {
        let buffer =
            |storage| if let Storage::Buffer(it) = storage { Some(self.buffers[it]) } else { None };
        let pointers = nest
            .operands
            .iter()
            .map(|it| Pointer { buffer: buffer(it.storage), offset: self.int(&it.offset) });
        Cursor(pointers.collect())
    }

    pub fn axes(&self, nest: &Nest, role: Role) -> Vec<Axis<'c>> {
        let axis = |r#loop: usize| Axis {
            size: self.int(&nest.loops[r#loop].size),
            strides: nest.operands.iter().map(|it| self.int(&it.strides[r#loop])).collect(),
        };
        nest.loops_with(role).map(axis).collect()
    }

    /// Room on the stack, for a few vectors.
    pub fn stack(&self, count: usize, element: Type<'c>) -> Pointer<'c> {
        let b = self.entry.at_start();
        let op = b.op("memref.alloca").operand_groups(&[&[], &[]]).attribute("alignment", 64_i64);
        let buffer = Buffer::new(op.value(ShapedType::memref(&[Size::Static(count)], element)));
        Pointer { buffer: Some(buffer), offset: self.code.int(0) }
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

impl<'c> Pointer<'c> {
    pub fn load(self) -> Value<'c> {
        let (b, offset) = (self.offset.code().b(), self.offset.value());
        self.buffer.map_or(offset, |it| {
            b.op("memref.load").operands([*it, offset]).value(it.shape().element())
        })
    }

    pub fn plus(self, elements: impl IntoInt<'c>) -> Self {
        Self { offset: self.offset + elements, ..self }
    }
}

impl<'c> Cursor<'c> {
    pub fn moved(&self, axis: &Axis<'c>, rounds: impl IntoInt<'c> + Copy) -> Self {
        Self(
            self.0
                .iter()
                .zip(&axis.strides)
                .map(|(it, &stride)| it.plus(stride * rounds))
                .collect(),
        )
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

    pub fn output(&self) -> Pointer<'c> {
        self.0[self.0.len() - 1]
    }
}

impl<'c> Axis<'c> {
    /// The same strides, for another number of rounds.
    pub fn cut(&self, size: Int<'c>) -> Self {
        Self { size, ..self.clone() }
    }
}
