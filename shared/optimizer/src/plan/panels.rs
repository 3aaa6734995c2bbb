//! Finds the matrix product in a nest, and arranges its factors.
//!
//! Whatever its loops, a product has one factor that is read a number at a time and one that is read
//! a vector at a time. The second is cut into *panels*, each as wide as a tile.

use super::layout::{bytes_to_repeat, constant_from, is_constant};
use super::{Draft, Event, Planner, scale, tiles};
use crate::combiner::Combiner;
use crate::extent::Extent;
use crate::kernel::{Kernel, Panels, Product};
use crate::nest::{Nest, Role, size_of};
use crate::view::{Storage, View, gather};

/// The most terms in a sum that cannot be set aside in the output while half done.
const MAX_UNBROKEN_DEPTH: f64 = 8192.0;
/// The most results that one tile can pool.
const MAX_WINDOW: f64 = 9.0;

/// The operands that a product multiplies, and the loop that its vectors run along.
#[derive(Clone, Copy)]
pub struct Factors {
    pub scalars: usize,
    pub vectors: usize,
    pub column: usize,
}

impl Draft<'_> {
    /// The best way to see the nest as a matrix product, if there is one.
    pub(super) fn product(&self) -> Option<Factors> {
        let nest = &self.nest;
        let sum = nest.reduction.filter(|it| it.combiner == Combiner::SUM)?;
        let [x, y] = nest.body.as_product_of_inputs(sum.term)?;
        let ways = nest.loops_with(Role::Parallel).flat_map(|column| {
            [(x, y), (y, x)].map(|(scalars, vectors)| Factors { scalars, vectors, column })
        });
        ways.filter(|&it| self.can_run(it)).max_by(|&x, &y| self.merit(x).total_cmp(&self.merit(y)))
    }

    fn can_run(&self, Factors { scalars, vectors, column }: Factors) -> bool {
        let (nest, b) = (&self.nest, &self.nest.operands[vectors]);
        let (depth, window) = (nest.count(Role::Reduction), nest.count(Role::Window));
        let is_small =
            |it: &Extent, most| it.known().is_some() && (1.0..=most).contains(&it.estimate());
        let has_rows = nest
            .loops_with(Role::Parallel)
            .any(|it| nest.moves(scalars, it) && !nest.moves(vectors, it));
        let has_depth = |&it: &usize| !nest.loops[it].size.is(1);

        nest.moves(vectors, column)
            && !nest.moves(scalars, column)
            // A single row would not repay packing.
            && (has_rows || is_constant(b) || b.strides[column].is(1))
            && depth.estimate() > 1.0
            && (nest.loops_with(Role::Reduction).filter(has_depth).count() == 1 || depth.known().is_some())
            && (!self.must_finish_sums() || is_small(&depth, MAX_UNBROKEN_DEPTH))
            && is_small(&window, MAX_WINDOW)
            && nest.loops_with(Role::Window).all(|it| !nest.moves(vectors, it))
            && self.result.shape().element_size().is_some()
    }

    fn must_finish_sums(&self) -> bool {
        let element = self.result.shape().element();
        self.nest.pooling.is_some() || self.nest.reduction.is_some_and(|it| it.r#type != element)
    }

    /// Vectors should be full, come from weights, and run along the last axis.
    fn merit(&self, Factors { vectors, column, .. }: Factors) -> f64 {
        let b = &self.nest.operands[vectors];
        let fullness = self.nest.loops[column].size.estimate().min(4.0);
        let source = match (is_constant(b), b.strides[column].is(1)) {
            (true, _) if !self.is_exported() => 2.0,
            (false, false) => 0.7,
            _ => 1.0,
        };
        fullness * source * if self.is_last_axis(column) { 1.5 } else { 1.0 }
    }

    fn is_last_axis(&self, r#loop: usize) -> bool {
        (0..self.sizes.len()).rev().find_map(|axis| self.loop_of(axis)) == Some(r#loop)
    }

    /// The columns go innermost. For a convolution that means channels last, which is how the next
    /// one likes to read them.
    pub(super) fn order_for_product(&self, Factors { vectors, column, .. }: Factors) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.sizes.len()).collect();
        if !self.is_last_axis(column) {
            let rank = |it| (self.nest.moves(vectors, it), it == column);
            order.sort_by_key(|&axis| self.loop_of(axis).map(rank).unwrap_or_default());
        }
        order
    }
}

impl<'c> Planner<'c> {
    pub(super) fn launch_product(&mut self, mut nest: Nest<'c>, factors: Factors) {
        let Factors { scalars, vectors, column } = factors;
        if nest.count(Role::Parallel).is(0) {
            return;
        }
        for r#loop in nest.loops_with(Role::Parallel).collect::<Vec<_>>() {
            nest.loops[r#loop].role = match nest.moves(vectors, r#loop) {
                _ if r#loop == column => Role::Column,
                true => Role::Parallel,
                false => Role::Row,
            };
        }
        let output = nest.operands.len() - 1;
        nest.sort_loops(|role| if role >= Role::Window { scalars } else { output });
        if is_read_across(&nest, scalars) {
            nest.operands[scalars] = self.relaid(&nest, scalars, (0..nest.loops.len()).collect());
        }

        let mut product = tiles::choose(&nest, factors, self.machine);
        let (simpler, scales) = scale::without_factors(&nest).unzip();
        if let Some((view, stride)) = packed_constant(&nest, &product, scales.as_deref()) {
            nest = simpler.unwrap_or(nest);
            nest.operands[vectors] = view;
            product.panels = Panels::Constant { stride };
        }
        nest.merge_loops();
        tiles::choose_blocks(&nest, &mut product, self.machine);
        if let Panels::Packed { stride, .. } = product.panels {
            let count = self.machine.threads * product.panels_per_block * stride;
            let scratch =
                self.allocate(nest.operands[vectors].element, vec![count.into()], &[0]).view;
            // The output stays the last operand.
            let output = nest.operands.len() - 1;
            nest.operands
                .insert(output, View { strides: vec![Extent::ZERO; nest.loops.len()], ..scratch });
            product.panels = Panels::Packed { stride, scratch: output };
        }
        self.record(Event::Launch(Kernel::Product(nest, product)));
    }
}

/// Whether each step of the sum would touch another cache line of a large factor, as it does in a
/// transposed matrix.
fn is_read_across(nest: &Nest, scalars: usize) -> bool {
    let depth: Vec<_> = nest.loops_with(Role::Reduction).collect();
    let strides = &nest.operands[scalars].strides;
    matches!(depth[..], [only] if strides[only].estimate() >= 32.0 && nest.loops[only].size.estimate() >= 32.0)
        && nest.loops_with(Role::Row).any(|it| strides[it].is(1))
        && nest.footprint(scalars) >= 16_384.0
        && nest.operands[scalars].storage != Storage::Counter
}

/// Lays a constant factor out as `[batch][panel][depth][column]`, with zeros past the last column.
/// Returns its new view, and the distance between panels.
fn packed_constant<'c>(
    nest: &Nest<'c>,
    product: &Product,
    scales: Option<&[f64]>,
) -> Option<(View<'c>, usize)> {
    let (old, width) = (&nest.operands[product.vectors], product.panel_width() as i64);
    let axes = |role| {
        let axis = |it: usize| Some((nest.loops[it].size.known()?, old.strides[it].known()?));
        nest.loops_with(role).map(axis).collect::<Option<Vec<_>>>()
    };
    let (batch, depth, (columns, step)) =
        (axes(Role::Parallel)?, axes(Role::Reduction)?, axes(Role::Column)?[0]);
    let panels = (columns + width - 1) / width;
    let (batches, terms) = (offsets(old.offset.known()?, &batch), offsets(0, &depth));
    let size = size_of(old.element);
    let bytes = bytes_to_repeat(old, batches.len() as f64 * terms.len() as f64 * columns as f64)?;

    let mut packed = Vec::new();
    for start in batches {
        for first in (0..panels).map(|panel| panel * width) {
            for term in terms.clone() {
                let row_start = packed.len();
                let row = [(width.min(columns - first), step)];
                gather(bytes, size, start + term + first * step, &row, &mut packed);
                if let Some(scales) = scales {
                    scale::apply(&mut packed[row_start..], old, &scales[first as usize..]);
                }
                packed.resize(row_start + width as usize * size, 0);
            }
        }
    }

    let (mut strides, mut next) = (vec![Extent::ZERO; nest.loops.len()], 1);
    for (role, gap) in [(Role::Column, 1), (Role::Reduction, width), (Role::Parallel, panels)] {
        next *= gap;
        for r#loop in nest.loops_with(role).rev() {
            strides[r#loop] = Extent::number(next);
            next *= if role == Role::Column { 1 } else { nest.loops[r#loop].size.factor };
        }
    }
    let storage = constant_from(&packed, old);
    Some((View { storage, offset: Extent::ZERO, strides, ..*old }, terms.len() * width as usize))
}

/// The offset at each point of some loops, each a size and a stride.
fn offsets(start: i64, axes: &[(i64, i64)]) -> impl ExactSizeIterator<Item = i64> + Clone {
    let count: i64 = axes.iter().map(|axis| axis.0).product();
    (0..count as usize).map(move |point| {
        let step = |(offset, rest), &(size, stride)| (offset + rest % size * stride, rest / size);
        axes.iter().rev().fold((start, point as i64), step).0
    })
}
