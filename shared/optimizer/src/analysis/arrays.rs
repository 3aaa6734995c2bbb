//! Where each tensor's elements lie. A transpose, a broadcast, a slice and most reshapes only change
//! that, and so cost nothing.

use std::collections::HashMap;
use std::iter::zip;
use std::ops::Range;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Op, Shaped};

use super::extent::Extent;
use super::tensor_ops::{is_reshape, reassociation};
use super::updates::outlives_its_source;
use crate::plan::{
    Access, Body, Kernel, KernelOp, LoopId, Loops, Nest, Source, Subscript, View, check_type,
};
use crate::program::Program;

// ANCHOR: array
/// The element at `[i, j]` is the storage's element number `offset + i * strides[0] + j * strides[1]`.
#[derive(Clone)]
pub struct Array<'c> {
    pub storage: Shaped<'c>,
    pub sizes: Vec<Extent>,
    pub offset: Extent,
    pub strides: Vec<Extent>,
}
// ANCHOR_END: array

/// The axes of a tensor, from the outermost in memory to the innermost.
pub type Layout = Vec<usize>;

pub fn row_major(rank: usize) -> Layout {
    (0..rank).collect()
}

/// The layout that has been chosen for a kernel's result, or else row-major order.
pub fn layout_of(op: KernelOp) -> Layout {
    let chosen = op.layout().map(|axes| axes.into_iter().map(|axis| axis as usize).collect());
    chosen.unwrap_or_else(|| row_major(op.tensor().shape().rank()))
}

/// What a pass has found out so far, on its way through a program.
pub struct Arrays<'c> {
    program: &'c Program<'c>,
    /// By the id of a tensor.
    placed: HashMap<usize, Array<'c>>,
}

impl<'c> Arrays<'c> {
    pub fn new(program: &'c Program<'c>) -> Self {
        Self { program, placed: HashMap::new() }
    }

    pub fn place(&mut self, tensor: Shaped<'c>, array: Array<'c>) {
        self.placed.insert(tensor.id(), array);
    }

    pub fn is_placed(&self, tensor: Shaped<'c>) -> bool {
        self.placed.contains_key(&tensor.id())
    }

    /// A tensor that has not been placed is its own storage, in row-major order.
    pub fn get(&self, tensor: Shaped<'c>) -> Array<'c> {
        let own = || {
            Array::dense(tensor, self.program.sizes.of(tensor), &row_major(tensor.shape().rank()))
        };
        self.placed.get(&tensor.id()).cloned().unwrap_or_else(own)
    }

    /// Where an op's result lies, if the op only rearranges another tensor.
    pub fn rearranged_by(&self, op: Op<'c>) -> Option<Rearranged<'c>> {
        if let Some(op) = op.view::<KernelOp>() {
            let may_vanish = |_: &Array| op.layout().is_none() && !outlives_its_source(*op);
            return self.copied_by(op).filter(may_vanish).map(Rearranged::View);
        }
        let result = Shaped::of(op.results().next().filter(|_| is_reshape(op))?)?;
        if check_type(op, *result.shape()).is_err() || !self.program.sizes.are_derived(result) {
            return None;
        }
        let (source, sizes) = (self.get(Shaped::new(op.operand(0))), self.program.sizes.of(result));
        Some(match op.name() {
            "tensor.expand_shape" => Rearranged::View(source.expand(&reassociation(op), sizes)),
            "tensor.collapse_shape" => match source.collapse(&reassociation(op)) {
                Some(collapsed) => Rearranged::View(collapsed),
                None => Rearranged::Copy(source),
            },
            _ => Rearranged::View(Array { sizes, ..source }),
        })
    }

    /// A kernel in terms of storage, given where its result goes.
    pub fn nest(&self, kernel: &Kernel<'c>, result: &Array<'c>) -> Nest<'c> {
        let loops = kernel.loops.len();
        let view = |Access { source, subscripts }: &Access<'c>| match *source {
            Source::Tensor(tensor) => self.get(tensor).at(loops, subscripts),
            Source::Scalar(_) => View::new(*source, Subscript::fixed(loops, Extent::ZERO)),
            Source::Counter => View::new(*source, subscripts[0].clone()),
        };
        let (inputs, output) =
            (kernel.inputs.iter().map(view).collect(), result.at(loops, &kernel.written));
        Nest { loops: kernel.loops.clone(), inputs, output }
    }

    fn copied_by(&self, op: KernelOp<'c>) -> Option<Array<'c>> {
        let (input, kernel) = (Body::of(*op).copied_input()?, self.program.kernel(op));
        let Access { source, subscripts } = &kernel.inputs[input];
        let array =
            self.get(source.tensor().filter(|_| kernel.fills_new_tensor(&self.program.sizes))?);
        let View { offset, strides, .. } = array.at(kernel.loops.len(), subscripts);
        let stride =
            |axis: &Subscript| axis.as_loop().map_or(Extent::ZERO, |id| strides[id].clone());
        let (sizes, strides) =
            (self.program.sizes.of(op.tensor()), kernel.written.iter().map(stride).collect());
        Some(Array { storage: array.storage, sizes, offset, strides })
    }
}

pub enum Rearranged<'c> {
    /// No element has to move.
    View(Array<'c>),
    /// The result is the elements of this array, once they are in row-major order.
    Copy(Array<'c>),
}

impl<'c> Array<'c> {
    /// An array that fills its storage.
    pub fn dense(storage: Shaped<'c>, sizes: Vec<Extent>, layout: &[usize]) -> Self {
        let (mut strides, mut next) = (vec![Extent::ZERO; sizes.len()], Extent::ONE);
        for &axis in layout.iter().rev() {
            strides[axis] = next.clone();
            next = &next * &sizes[axis];
        }
        Self { storage, sizes, offset: Extent::ZERO, strides }
    }

    /// What so many loops see of some storage, through an access to it or to a reshape of it.
    pub fn of_access(
        program: &Program<'c>,
        storage: Shaped<'c>,
        access: &Access<'c>,
        loops: usize,
    ) -> Option<View<'c>> {
        let sizes = program.sizes.of(access.source.tensor()?);
        Some(
            Self::dense(storage, sizes, &row_major(access.subscripts.len()))
                .at(loops, &access.subscripts),
        )
    }

    /// The elements that a view goes through along some of a nest's loops, with an axis for each.
    pub fn along(all: &Loops, view: &View<'c>, loops: &[LoopId]) -> Option<Self> {
        Some(Self {
            storage: view.source.tensor()?,
            sizes: loops.iter().map(|&id| all[id].size.clone()).collect(),
            offset: view.offset.clone(),
            strides: loops.iter().map(|&id| view.strides[id].clone()).collect(),
        })
    }

    /// The other way: a nest's view of storage that has this array's elements in row-major order.
    pub fn view_of_copy(&self, storage: Shaped<'c>, nest: &Nest, loops: &[LoopId]) -> View<'c> {
        let subscripts: Vec<_> =
            loops.iter().map(|&id| Subscript::of_loop(nest.loops.len(), id)).collect();
        Self::dense(storage, self.sizes.clone(), &row_major(loops.len()))
            .at(nest.loops.len(), &subscripts)
    }

    /// What so many loops see of it, through a subscript for each axis.
    pub fn at(&self, loops: usize, subscripts: &[Subscript]) -> View<'c> {
        let address = Subscript::sum(loops, self.offset.clone(), zip(&self.strides, subscripts));
        View::new(Source::Tensor(self.storage), address)
    }

    /// The same elements, with the axes in another order.
    pub fn permuted(&self, axes: &[usize]) -> Self {
        let pick = |all: &[Extent]| axes.iter().map(|&axis| all[axis].clone()).collect();
        Self { sizes: pick(&self.sizes), strides: pick(&self.strides), ..self.clone() }
    }

    /// Whether it starts at its storage's start, and has neither gaps nor another order.
    pub fn is_row_major(&self) -> bool {
        self.offset.is(0)
            && self.common_stride(0..self.sizes.len()).is_some_and(|stride| stride.is(1))
    }

    /// Merges each group of axes into one, if no element has to move for that.
    fn collapse(&self, groups: &[Range<usize>]) -> Option<Self> {
        Some(Self {
            sizes: groups.iter().map(|axes| Extent::product(&self.sizes[axes.clone()])).collect(),
            strides: groups
                .iter()
                .map(|axes| self.common_stride(axes.clone()))
                .collect::<Option<_>>()?,
            ..self.clone()
        })
    }

    /// Splits each axis into a group of the new ones.
    fn expand(&self, groups: &[Range<usize>], sizes: Vec<Extent>) -> Self {
        let mut strides = vec![Extent::ZERO; sizes.len()];
        for (axes, stride) in zip(groups, &self.strides) {
            for axis in axes.clone() {
                strides[axis] = stride * &Extent::product(&sizes[axis + 1..axes.end]);
            }
        }
        Self { sizes, strides, ..self.clone() }
    }

    /// The one stride that steps through all the elements of some axes in order.
    fn common_stride(&self, axes: Range<usize>) -> Option<Extent> {
        let (sizes, strides) = (&self.sizes, &self.strides);
        let axes: Vec<_> = axes.filter(|&axis| !sizes[axis].is(1)).collect();
        let follows =
            |(&outer, &inner): (&usize, &usize)| strides[outer] == &strides[inner] * &sizes[inner];
        let are_in_order = zip(&axes, axes.iter().skip(1)).all(follows);
        are_in_order.then(|| axes.last().map_or(Extent::ONE, |&axis| strides[axis].clone()))
    }
}
