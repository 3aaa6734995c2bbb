//! Chooses the order in which each result's axes lie in memory, and which kernels are products.
//!
//! Each choice depends on those for the kernel's inputs, so the pass follows the program's order.

use std::iter::successors;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result, Shaped};

use super::CREATES;
use crate::analysis::arrays::{Array, Arrays, Layout, Rearranged, layout_of, row_major};
use crate::analysis::tensor_ops::{is_empty_op, is_reshape};
use crate::cost::{Supply, column_score};
use crate::plan::{Body, Factors, Kernel, KernelOp, LoopId, Nest, Role};
use crate::program::Program;

/// `--choose-layouts`
pub struct ChooseLayouts;

impl Pass for ChooseLayouts {
    const NAME: &str = "choose-layouts";
    const DESCRIPTION: &str =
        "Choose the order in memory of the axes of each result, and find the products";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            let mut arrays = Arrays::new(program);
            for &op in &program.ops {
                let dense = |storage, layout: &[usize]| {
                    Array::dense(storage, program.sizes.of(Shaped::new(op.result(0))), layout)
                };
                let array = match (arrays.rearranged_by(op), op.view::<KernelOp>()) {
                    (Some(Rearranged::View(array)), _) => array,
                    (Some(Rearranged::Copy(array)), _) => {
                        dense(array.storage, &row_major(Shaped::new(op.result(0)).shape().rank()))
                    }
                    (_, Some(op)) => {
                        if op.layout().is_none() {
                            choose(program, &arrays, op);
                        }
                        dense(op.tensor(), &layout_of(op))
                    }
                    _ => continue,
                };
                arrays.place(Shaped::new(op.result(0)), array);
            }
            Ok(())
        })
    }
}

// ANCHOR: choose
fn choose<'c>(program: &'c Program<'c>, arrays: &Arrays<'c>, op: KernelOp<'c>) {
    let candidate = Candidate::new(program, arrays, op);
    let (layout, reason) = if !is_empty_op(op.destination()) {
        let earlier = op.destination().defining_op().and_then(Op::view);
        let layout = earlier.map_or(row_major(op.tensor().shape().rank()), layout_of);
        (layout, "that of the tensor that it changes")
    } else if let Some(factors) = candidate.product() {
        candidate.with_roles(factors).update(program, &program.sizes, *op);
        (candidate.with_column_last(factors), "which has the product's columns innermost")
    } else if candidate.body.reduction.is_none() && needs_row_major(op) {
        (row_major(op.tensor().shape().rank()), "which a later op needs")
    } else {
        // A fill has no input to follow, but what is written over it has, as in padding.
        let writers = successors(Some(op), |&op| next_writer(op));
        let guide = writers
            .map(|op| Candidate::new(program, arrays, op))
            .find(|it| it.nest.main_input().is_some());
        (guide.as_ref().unwrap_or(&candidate).like_main_input(), "which follows its largest input")
    };
    op.remark(format!(
        "becomes a kernel with the loops {} and the layout {layout:?}, {reason}",
        program.kernel(op).loops
    ));
    program.set_attribute(
        *op,
        "layout",
        Vec::from_iter(layout.into_iter().map(|axis| axis as i64)),
    );
}
// ANCHOR_END: choose

/// A kernel whose inputs have their places, and whose result has none yet.
struct Candidate<'c> {
    op: KernelOp<'c>,
    kernel: Kernel<'c>,
    body: Body<'c>,
    nest: Nest<'c>,
    fills_new_tensor: bool,
}

impl<'c> Candidate<'c> {
    fn new(program: &Program<'c>, arrays: &Arrays<'c>, op: KernelOp<'c>) -> Self {
        let kernel = program.kernel(op);
        let nest = arrays.nest(&kernel, &arrays.get(op.destination()));
        let fills_new_tensor = kernel.fills_new_tensor(&program.sizes);
        Self { op, kernel, body: Body::of(*op), nest, fills_new_tensor }
    }

    /// The best way to run it as a matrix product, if there is one.
    fn product(&self) -> Option<Factors> {
        let (nest, pair) = (&self.nest, self.body.multiplied_inputs()?);
        let suits = Factors::suit(&nest.loops, self.body.can_pause(), self.op.tensor().shape());
        let moves = |input, id| nest.moves(&nest.inputs[input], id);
        let pays = |&Factors { scalars, vectors, column }: &Factors| {
            let has_rows =
                nest.loops.with(Role::Parallel).any(|id| moves(scalars, id) && !moves(vectors, id));
            let factor = &nest.inputs[vectors];
            // A single row would not repay packing.
            let is_cheap = factor.source.weights().is_some() || factor.strides[column].is(1);
            factor.source.tensor().is_some()
                && (moves(vectors, column) && (has_rows || is_cheap) || self.body.pooling.is_some())
        };
        let candidates = Factors::candidates(&nest.loops, pair, moves).into_iter().filter(pays);
        let candidates = candidates.filter(|factors| factors.can_widen(nest, &self.body));
        let best = candidates.max_by(|&x, &y| self.score(x).total_cmp(&self.score(y)));
        best.filter(|_| suits && self.fills_new_tensor)
    }

    fn score(&self, Factors { vectors, column, .. }: Factors) -> f64 {
        let factor = &self.nest.inputs[vectors];
        let supply = match (factor.source.weights(), factor.strides[column].is(1)) {
            // For a result that leaves the kernels, row-major order matters more than that.
            (Some(_), _) if !leaves_the_kernels(self.op) => Supply::Weights,
            (None, false) => Supply::Scattered,
            _ => Supply::Rows,
        };
        let (length, depth) =
            (self.nest.loops[column].size.estimate(), self.nest.loops.estimate(Role::Reduction));
        column_score(length, supply, self.is_last_axis(column), depth)
    }

    fn with_roles(&self, Factors { vectors, column, .. }: Factors) -> Kernel<'c> {
        let mut kernel = self.kernel.clone();
        for id in self.kernel.loops.with(Role::Parallel) {
            kernel.loops[id].role = match self.nest.moves(&self.nest.inputs[vectors], id) {
                _ if id == column => Role::Column,
                true => Role::Parallel,
                false => Role::Row,
            };
        }
        kernel
    }

    /// For a convolution that means channels last, which is how the next one likes to read them.
    fn with_column_last(&self, Factors { vectors, column, .. }: Factors) -> Layout {
        let mut layout = row_major(self.kernel.written.len());
        if !self.is_last_axis(column) {
            let rank = |id| (id == column, self.nest.moves(&self.nest.inputs[vectors], id));
            layout.sort_by_key(|&axis| self.loop_of(axis).map(rank).unwrap_or_default());
        }
        layout
    }

    /// Axes that the input lacks keep their places.
    fn like_main_input(&self) -> Layout {
        let (nest, mut layout) = (&self.nest, row_major(self.kernel.written.len()));
        let Some(main) = nest.main_input().map(|input| &nest.inputs[input]) else { return layout };
        let with_stride = |&axis: &usize| {
            let id = self.loop_of(axis).filter(|&id| nest.moves(main, id))?;
            Some((axis, main.strides[id].estimate()))
        };
        let places: Vec<_> = layout.iter().filter_map(with_stride).collect();
        let mut sorted = places.clone();
        sorted.sort_by(|(_, x), (_, y)| y.total_cmp(x));
        places.into_iter().zip(sorted).for_each(|((place, _), (axis, _))| layout[place] = axis);
        layout
    }

    /// The loop that an axis of the result follows.
    fn loop_of(&self, axis: usize) -> Option<LoopId> {
        self.kernel.written[axis].only_loop().filter(|&id| self.nest.loops.counts(id))
    }

    fn is_last_axis(&self, id: LoopId) -> bool {
        (0..self.kernel.written.len()).rev().find_map(|axis| self.loop_of(axis)) == Some(id)
    }
}

/// The kernel that goes on to write another part of a kernel's result.
fn next_writer(op: KernelOp<'_>) -> Option<KernelOp<'_>> {
    op.tensor()
        .users()
        .into_iter()
        .filter_map(Op::view::<KernelOp>)
        .find(|next| next.destination() == op.tensor())
}

/// The ops that use a kernel's result, once every part of it is written.
fn final_users(op: KernelOp<'_>) -> Vec<Op<'_>> {
    let last = successors(Some(op), |&op| next_writer(op)).last();
    last.unwrap_or(op).tensor().users()
}

/// Whether an op that knows nothing of layouts uses the result.
fn leaves_the_kernels(op: KernelOp) -> bool {
    final_users(op).into_iter().any(|user| user.view::<KernelOp>().is_none() && !is_reshape(user))
}

/// Only a kernel, or a split of axes, can take any layout without a copy.
fn needs_row_major(op: KernelOp) -> bool {
    let takes_any =
        |user: Op| user.view::<KernelOp>().is_some() || user.name() == "tensor.expand_shape";
    !final_users(op).into_iter().all(takes_any)
}
