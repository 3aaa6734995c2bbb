//! The innermost part of a product: a few rows by a few vectors, summed in registers.

use mountain_goat_bridge::Value;
use mountain_goat_bridge::prelude::*;

use super::cells::Cell;
use super::code::Int;
use super::cursor::{Axis, Cursor, Frame, Pointer};
use super::lanes::Lanes;
use super::panels::{Ahead, Block, Panels, Progress};
use crate::cost::{CACHE_LINE_BYTES, MAX_STEPS_IN_ROUND};
use crate::plan::{Factors, Fold, Leaf, Product, Role};
use crate::signature::Task;

/// Writes a product's tiles.
pub struct Tiler<'a, 'c> {
    frame: &'a Frame<'c>,
    task: &'a Task<'c>,
    product: &'a Product<'a, 'c>,
    sum: Fold<'c>,
    rows: Vec<Axis<'c>>,
    window: Vec<Axis<'c>>,
    pub columns: Axis<'c>,
    /// The number of tiles that cover the rows.
    pub count: Int<'c>,
}

impl<'a, 'c> Tiler<'a, 'c> {
    pub fn new(frame: &'a Frame<'c>, task: &'a Task<'c>, product: &'a Product<'a, 'c>) -> Self {
        let rows = frame.axes(&task.nest, product.down);
        Self {
            frame,
            task,
            product,
            sum: task.body.reduction.expect("a product reduces"),
            window: frame.axes(&task.nest, Role::Window),
            columns: frame.axes(&task.nest, Role::Column).remove(0),
            count: frame.rounds(&rows).div_ceil(product.rows),
            rows,
        }
    }

    /// Calls `write` with the first of some heights that is enough for a tile, or else the full one.
    pub fn with_height(&self, tile: Int<'c>, heights: &[i64], write: &dyn Fn(usize)) {
        let Some((&height, taller)) = heights.split_first() else {
            return write(self.product.rows);
        };
        let left = self.frame.rounds(&self.rows) - tile * self.product.rows;
        self.frame.code.if_equal(left.min(height as usize), left, |is_enough| match is_enough {
            true => write(height as usize),
            false => self.with_height(tile, taller, write),
        });
    }

    /// Where each row of a tile begins, and after each the rest of its pooling window. The last tile
    /// repeats the last row as often as it must, and so needs no code of its own.
    pub fn rows(&self, at: &Cursor<'c>, tile: Int<'c>, height: usize) -> Vec<Cursor<'c>> {
        let (code, full) = (self.frame.code, self.product.rows);
        let rows: Vec<_> = match self.rows.last().filter(|inner| (inner.size % full).is(0)) {
            // Each stream goes on where it left off in the tile before. One that has run out repeats the first.
            _ if self.product.down == Role::Parallel => {
                let stream = |row: usize| {
                    let is_over =
                        ((tile + self.count * row) / self.frame.rounds(&self.rows)).min(1);
                    at.at_point(&self.rows, tile + (code.int(1) - is_over) * self.count * row)
                };
                (0..height).map(stream).collect()
            }
            Some(inner) => {
                let first = at.at_point(&self.rows, tile * full);
                (0..height).map(|row| first.moved(inner, row)).collect()
            }
            None => {
                let last = self.frame.rounds(&self.rows) - 1;
                (0..height)
                    .map(|row| at.at_point(&self.rows, (tile * full + row).min(last)))
                    .collect()
            }
        };
        let window = |row: Cursor<'c>| {
            (0..self.window_size())
                .map(move |point| row.at_point(&self.window, code.int(point as i64)))
        };
        rows.into_iter().flat_map(window).collect()
    }

    pub fn write(
        &self,
        block: &Block<'c>,
        rows: &[Cursor<'c>],
        (panels, panel): (&Panels<'c>, Int<'c>),
        vectors: &[Lanes<'c>],
    ) {
        let (code, lanes, body) = (self.frame.code, self.product.lanes, &self.task.body);
        let first_column = panel * self.product.panel_width();
        let places = || {
            let cells = rows
                .iter()
                .flat_map(|row| vectors.iter().enumerate().map(move |vector| (row, vector)));
            cells.map(|(row, (i, &vector))| {
                (row.moved(&self.columns, first_column + i * lanes), vector)
            })
        };
        if self.task.op.prefetch_result().is_some() {
            places().for_each(|(at, _)| prefetch(at.output, Purpose::WriteSoon));
        }

        let sums = self.multiply(block, rows, (panels, panel), vectors);
        let cells = |sums: &[Value<'c>]| {
            let cell = |((at, lanes), &sum)| Cell { at, lanes, total: Some(sum) };
            Vec::from_iter(places().zip(sums).map(cell))
        };
        let Some(Progress { piece, count }) = block.progress else {
            return self.finish(cells(&sums), vectors.len());
        };
        // The sums so far wait in the output. A repeated row is read twice before it is written.
        let sums = code.fold(piece.min(1), sums, |_, sums| {
            let earlier = places().map(|(at, lanes)| lanes.load(at.output, code.int(1)));
            earlier.zip(sums).map(|(x, y)| self.sum.combiner.apply(&code.b(), x, y)).collect()
        });
        if body.starts_at_zero() && body.yields_total() {
            return self.finish(cells(&sums), vectors.len());
        }
        code.if_equal(piece + 1, count, |is_last| match is_last {
            true => self.finish(cells(&sums), vectors.len()),
            false => {
                places().zip(&sums).for_each(|((at, lanes), &sum)| lanes.store(sum, at.output))
            }
        });
    }

    // ANCHOR: multiply
    /// The micro-kernel. Each step loads a row of the panel and one number for each row of the tile,
    /// and multiplies each with each.
    fn multiply(
        &self,
        block: &Block<'c>,
        rows: &[Cursor<'c>],
        (panels, panel): (&Panels<'c>, Int<'c>),
        vectors: &[Lanes<'c>],
    ) -> Vec<Value<'c>> {
        let (code, factors) = (self.frame.code, self.product.factors);
        let (multiplier, _) = self.task.body.summed_product().expect("it is a product");
        let (start, depth) = self.through_depth(block, panels, panel);
        let zero = code.b().broadcast(code.b().zero(self.sum.total.r#type()), self.product.lanes);
        let zeros = vec![zero; rows.len() * vectors.len()];
        let reader = PanelReader { tiler: self, panels, origin: &block.at, vectors };

        let sum_over = |depth: &[Axis<'c>], start: &Cursor<'c>, value: Value<'c>| {
            self.sum_over(depth, (start, panels.ahead), zeros.clone(), |at, mut sums| {
                let (ys, term) =
                    (reader.for_each_row(value, at), at.inputs[factors.scalars].offset);
                for (row, sums) in rows.iter().zip(sums.chunks_mut(vectors.len())) {
                    let (ys, x) = (ys(row), row.inputs[factors.scalars].plus(term));
                    let x = vectors[0].load(x, code.int(0));
                    for (sum, y) in sums.iter_mut().zip(ys) {
                        *sum = multiplier.multiply_add(&code.b(), [x, y], *sum);
                    }
                }
                sums
            })
        };
        // ANCHOR_END: multiply

        // ANCHOR: groups
        let Some([weight, scale]) = self.product.scaled_groups(&self.task.body) else {
            let value = factors.vector_value(&self.task.body).expect("`Factors::of` has checked");
            return sum_over(&depth, &start, value);
        };
        // A scale that a whole group of terms shares is applied once, to their sum.
        let (groups, terms) = depth.split_at(depth.len() - 1);
        self.frame.fold(groups, &start, zeros.clone(), &|at, totals| {
            let sums = sum_over(terms, at, weight);
            let scales = rows.iter().flat_map(reader.for_each_row(scale, at));
            let add =
                |((sum, scale), total)| multiplier.multiply_add(&code.b(), [sum, scale], total);
            sums.into_iter().zip(scales).zip(totals).map(add).collect()
        })
        // ANCHOR_END: groups
    }

    /// Loads a row of a panel, and widens it if its numbers are narrow.
    fn panel_row(
        &self,
        (value, at): (Value<'c>, &Cursor<'c>),
        panels: &Panels<'c>,
        vectors: &[Lanes<'c>],
    ) -> Vec<Value<'c>> {
        let (code, factors, body) = (self.frame.code, self.product.factors, &self.task.body);
        let vector = |(i, &lanes): (usize, &Lanes<'c>)| {
            body.vectorize(&code.b(), (value, lanes.count), |leaf| {
                let Leaf::Input(input) = leaf else { unreachable!("a term comes from inputs") };
                let (lanes, step) = match input == factors.vectors {
                    true if panels.is_padded => (Lanes::full(code, lanes.count), code.int(1)),
                    true => (lanes, code.int(1)),
                    false => (lanes, self.columns.strides.inputs[input]),
                };
                lanes.load(at.inputs[input].plus(step * (i * lanes.count)), step)
            })
        };
        vectors.iter().enumerate().map(vector).collect()
    }

    /// A cursor and axes that go down a panel, and count how far along its row each term is. The
    /// cursor's output is what to fetch ahead.
    fn through_depth(
        &self,
        block: &Block<'c>,
        panels: &Panels<'c>,
        panel: Int<'c>,
    ) -> (Cursor<'c>, Vec<Axis<'c>>) {
        let (Factors { scalars, vectors, .. }, mut start) = (
            self.product.factors,
            block.at.moved(&self.columns, panel * self.product.panel_width()),
        );
        let zero = self.frame.code.int(0);
        let ahead = panels.ahead.unwrap_or(Ahead { distance: zero, step: zero });
        start.inputs[scalars].offset = zero;
        start.inputs[vectors] = panels.first.plus(panel * panels.stride);
        start.output = start.inputs[vectors].plus(ahead.distance);
        let axis = |(position, axis): (usize, &Axis<'c>)| {
            let mut moves = axis.clone();
            moves.strides.inputs[vectors] = panels.depth_strides[position];
            moves.strides.output = ahead.step * self.frame.rounds(&block.depth[position + 1..]);
            moves
        };
        let depth = block.depth.iter().enumerate().map(axis).collect();
        (start, depth)
    }

    /// The loops of the micro-kernel. One that LLVM may not unroll takes a few steps in each round.
    fn sum_over(
        &self,
        depth: &[Axis<'c>],
        (start, ahead): (&Cursor<'c>, Option<Ahead<'c>>),
        sums: Vec<Value<'c>>,
        step: impl Fn(&Cursor<'c>, Vec<Value<'c>>) -> Vec<Value<'c>>,
    ) -> Vec<Value<'c>> {
        let (inner, outer) = depth.split_last().expect("a product has depth");
        // LLVM would reorder the unrolled sums of integers, and run out of registers.
        let is_float = self.sum.total.r#type().is_float();
        let stays_rolled = !is_float
            || self.task.op.max_unrolled_sums().is_some_and(|most| sums.len() as i64 > most);
        let steps = if stays_rolled && is_float { steps_in_round(inner.size) } else { 1 };
        let rounds = [outer, &[inner.in_steps_of(steps)]].concat();
        let sums = self.frame.fold(&rounds, start, sums, &|at, sums| {
            if let Some(ahead) = ahead {
                let line = CACHE_LINE_BYTES / self.product.element_bytes();
                // If the number of tiles is not known, as few as two may share the fetching.
                let most = self.product.panel_width().div_ceil(2);
                let elements = steps * ahead.step.known().map_or(most, |step| step as usize);
                for first in (0..elements).step_by(line) {
                    prefetch(at.output.plus(first), Purpose::ReadLater);
                }
            }
            (0..steps).fold(sums, |sums, i| step(&at.moved(inner, i), sums))
        });
        if stays_rolled {
            self.frame.code.keep_rolled(sums[0]);
        }
        sums
    }

    /// Adds what the sums start from, such as a bias, and does the work of the ops that have joined
    /// the product. The sums are still in registers.
    fn finish(&self, mut cells: Vec<Cell<'c>>, width: usize) {
        let (b, body) = (self.frame.code.b(), &self.task.body);
        let compute = |value, cells: &[Cell<'c>]| self.task.compute(value, cells, &self.columns);
        self.task.add_starts(self.sum, &mut cells, &self.columns);
        let Some(pooling @ Fold { combiner, start, .. }) = body.pooling else {
            return self.task.store_results(&cells, &self.columns);
        };
        let (term, floor) = pooling.term_and_floor();
        for row in cells.chunks(self.window_size() * width) {
            for (column, first) in row[..width].iter().enumerate() {
                let window = Vec::from_iter(row[column..].iter().step_by(width).cloned());
                let once = |value| compute(value, &window[..1])[0];
                let terms = compute(term, &window).into_iter().chain(floor.map(once));
                let result = terms.fold(once(start), |x, y| combiner.apply(&b, x, y));
                first.lanes.store(result, first.at.output);
            }
        }
    }

    fn window_size(&self) -> usize {
        self.task.nest.loops.rounds(Role::Window).expect("the op has verified")
    }
}

/// Reads panels for the rows of one tile.
struct PanelReader<'a, 'c> {
    tiler: &'a Tiler<'a, 'c>,
    panels: &'a Panels<'c>,
    /// Where the rows are counted from.
    origin: &'a Cursor<'c>,
    vectors: &'a [Lanes<'c>],
}

impl<'c> PanelReader<'_, 'c> {
    /// A value of the body at one term, for any row. It is read once for all, unless each has its own panel.
    fn for_each_row(
        &self,
        value: Value<'c>,
        at: &Cursor<'c>,
    ) -> impl Fn(&Cursor<'c>) -> Vec<Value<'c>> {
        let read =
            move |at: &Cursor<'c>| self.tiler.panel_row((value, at), self.panels, self.vectors);
        let shared = (self.tiler.product.down == Role::Row).then(|| read(at));
        move |row| shared.clone().unwrap_or_else(|| read(&at.shifted(self.origin, row)))
    }
}

#[derive(PartialEq)]
enum Purpose {
    /// Into the nearest cache.
    WriteSoon,
    /// Into the next one.
    ReadLater,
}

/// `memref.prefetch`
fn prefetch(pointer: Pointer, purpose: Purpose) {
    let (b, Some(buffer)) = (pointer.offset.code().b(), pointer.buffer()) else { return };
    let locality = if purpose == Purpose::WriteSoon { 3 } else { 2 };
    b.op("memref.prefetch")
        .operands([*buffer, pointer.offset.value()])
        .attribute("isWrite", purpose == Purpose::WriteSoon)
        .attribute("localityHint", b.integer_attribute(b.integer_type(32), locality))
        .attribute("isDataCache", true)
        .insert();
}

/// How many steps each round of a micro-kernel takes, so that none of its terms is left over.
pub fn steps_in_round(terms: Int) -> usize {
    (2..=MAX_STEPS_IN_ROUND).rfind(|&steps| (terms % steps).is(0)).unwrap_or(1)
}
