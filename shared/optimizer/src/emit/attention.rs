//! Attention, a block of keys at a time, with a softmax that is corrected as it goes.
//!
//! Vectors run along the queries. So a maximum or a sum over keys needs no shuffles, and keys and values
//! are read a number at a time from wherever they are. Only queries and results are transposed.

use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Type, Value};

use super::cells::{Cell, join, split};
use super::code::{Int, Span};
use super::cursor::{Axis, Cursor, Frame, Pointer};
use super::lanes::{Lanes, for_strips, strips, transpose};
use super::tile::steps_in_round;
use crate::passes::math::MAY_VANISH;
use crate::plan::{Heads, Role, Zeroed};
use crate::signature::Task;

/// Threads divide the blocks of queries of all heads.
pub fn write<'c>(frame: &Frame<'c>, task: &Task<'c>, heads: Heads<'c>, start: &Cursor<'c>) {
    let (tile, blocks) = task.op.tile().zip(task.op.blocks()).expect("`Task::of` has checked");
    let axis = |role| {
        frame.axes(&task.nest, role).pop().unwrap_or_else(|| frame.still(start, frame.code.int(1)))
    };
    let (lanes, element) = (task.lanes, heads.op.mean().r#type());
    let width = tile.vectors() * lanes;
    let room = |rows: usize| frame.stack(rows.next_multiple_of(lanes) * width, element);

    let wide = Attender {
        frame,
        task,
        heads,
        element,
        lanes,
        vectors: tile.vectors(),
        rows: tile.rows(),
        block: (blocks.panels(), blocks.depth()),
        query: axis(Role::Query),
        key: axis(Role::Key),
        feature: axis(Role::Feature),
        depth: axis(Role::Reduction),
        panels: room(blocks.panels() * heads.panel_rows(lanes)),
        scores: room(blocks.depth()),
        square: room(lanes),
    };
    let queries = wide.query.size;
    if queries.known().is_some() || tile.vectors() == 1 {
        return wide.all(start);
    }
    // A language model that writes has one query.
    frame.code.if_equal(queries.min(lanes), queries, |are_few| match are_few {
        true => Attender { vectors: 1, ..wide.clone() }.all(start),
        false => wide.all(start),
    });
}

#[derive(Clone)]
struct Attender<'a, 'c> {
    frame: &'a Frame<'c>,
    task: &'a Task<'c>,
    heads: Heads<'c>,
    element: Type<'c>,
    lanes: usize,
    /// A tile is so many vectors of queries, by so many keys or features.
    vectors: usize,
    rows: usize,
    /// The most panels of queries in a block, and the most keys.
    block: (usize, usize),
    query: Axis<'c>,
    key: Axis<'c>,
    feature: Axis<'c>,
    depth: Axis<'c>,
    /// On the stack: a [`Panel`] for each of a block, its scores for a block of keys, and one square.
    panels: Pointer<'c>,
    scores: Pointer<'c>,
    square: Pointer<'c>,
}

/// A tile's width of queries. What it points to has rows of that width.
struct Panel<'c> {
    /// Each vector's first query. Those past the end repeat the last.
    cells: Vec<Cell<'c>>,
    /// The queries, transposed.
    queries: Pointer<'c>,
    /// The weighted sums of the values so far, with a row for each feature.
    sums: Pointer<'c>,
    /// The highest score so far, and the sum of the weights, which are `exp(score - top)`.
    top: Pointer<'c>,
    total: Pointer<'c>,
}

impl<'c> Attender<'_, 'c> {
    // ANCHOR: all
    fn all(&self, start: &Cursor<'c>) {
        let (frame, code) = (self.frame, self.frame.code);
        let batch = frame.axes(&self.task.nest, Role::Parallel);
        let panels = self.query.size.div_ceil(self.width());
        let (blocks, key_blocks) =
            (panels.div_ceil(self.block.0), self.key.size.div_ceil(self.block.1));
        let jobs = (frame.rounds(&batch) * blocks).share(frame.thread, frame.threads);
        code.repeat(jobs.count, |job| {
            let at = start.at_point(&batch, (jobs.first + job) / blocks);
            let block = panels.share((jobs.first + job) % blocks, blocks);
            let each_panel = |write: &dyn Fn(&Panel<'c>)| {
                code.repeat(block.count, |i| write(&self.panel(&at, block.first + i, i)));
            };
            each_panel(&|panel| self.begin(panel));
            code.repeat(key_blocks, |i| {
                let first = i * self.block.1;
                let keys = Span { first, count: (self.key.size - first).min(self.block.1) };
                each_panel(&|panel| {
                    let top = self.score(panel, keys);
                    let correction = self.weigh(panel, keys.count, top);
                    self.add_values(panel, keys, &correction);
                });
            });
            each_panel(&|panel| self.finish(panel));
        });
    }
    // ANCHOR_END: all

    /// The panel of some number, at some place in its block.
    fn panel(&self, at: &Cursor<'c>, number: Int<'c>, place: Int<'c>) -> Panel<'c> {
        let (code, count, all) = (self.frame.code, self.lanes, self.query.size);
        let cell = |vector: usize| {
            let first = number * self.width() + vector * count;
            let (first, lanes) = match (all % self.width()).is(0) {
                true => (first, Lanes::full(code, count)),
                false => {
                    let first = first.min(all - 1);
                    (first, Lanes { count, active: (all - first).min(count) })
                }
            };
            Cell { at: at.moved(&self.query, first), lanes, total: None }
        };
        let row = |row: usize| {
            self.panels.plus((place * self.heads.panel_rows(count) + row) * self.width())
        };
        Panel {
            cells: (0..self.vectors).map(cell).collect(),
            top: row(0),
            total: row(1),
            queries: row(2),
            sums: row(2 + self.heads.depth.next_multiple_of(count)),
        }
    }

    fn begin(&self, panel: &Panel<'c>) {
        let (code, input, width) = (self.frame.code, self.heads.queries, self.width());
        let (across, down) = (self.query.strides.inputs[input], self.depth.strides.inputs[input]);
        for (vector, cell) in panel.cells.iter().enumerate() {
            let (from, to) = (cell.at.inputs[input], panel.queries.plus(vector * self.lanes));
            if down.is(1) && self.lanes > 1 {
                for_strips(self.depth.size, (self.lanes, 1), |term, terms| {
                    transpose(
                        (from.plus(term), across),
                        (cell.lanes, terms[0]),
                        (to.plus(term * width), width),
                    );
                });
            } else {
                code.repeat(self.depth.size, |term| {
                    self.full().store(
                        cell.lanes.load(from.plus(term * down), across),
                        to.plus(term * width),
                    );
                });
            }
        }
        // Not minus infinity, which a masked score is, and which cannot be taken from itself.
        let lowest = if self.element.is_f32() { f32::MIN.into() } else { f64::MIN };
        self.store(&self.splat(lowest), panel.top);
        self.store(&self.splat(0.0), panel.total);
        code.repeat(self.feature.size, |feature| {
            self.store(&self.splat(0.0), panel.sums.plus(feature * width))
        });
    }

    /// Stores the scores of some keys, and gives the highest so far. A NaN is never that.
    fn score(&self, panel: &Panel<'c>, keys: Span<'c>) -> Vec<Value<'c>> {
        let (code, body) = (self.frame.code, &self.task.body);
        let sum = body.reduction.expect("it has verified");
        code.fold(keys.count.div_ceil(self.rows), self.load(panel.top), |tile, mut top| {
            // The last tile repeats the last key.
            let is_even =
                (self.key.size % self.rows).is(0) && self.block.1.is_multiple_of(self.rows);
            let row = |i: usize| {
                if is_even {
                    tile * self.rows + i
                } else {
                    (tile * self.rows + i).min(keys.count - 1)
                }
            };
            let rows = Vec::from_iter((0..self.rows).map(row));
            let at_key = |cell: &Cell<'c>, row: Int<'c>| cell.at.moved(&self.key, keys.first + row);
            let numbers = Vec::from_iter(
                rows.iter().map(|&row| at_key(&panel.cells[0], row).inputs[self.heads.keys]),
            );
            let zeros = vec![self.splat(0.0); self.rows].concat();
            let step = self.depth.strides.inputs[self.heads.keys];
            let sums = self.multiply((&numbers, step), (panel.queries, self.depth.size), zeros);

            for (&row, sums) in zip(&rows, sums.chunks(self.vectors)) {
                let cell = |(cell, &sum): (&Cell<'c>, _)| Cell {
                    at: at_key(cell, row),
                    lanes: cell.lanes,
                    total: Some(sum),
                };
                let mut cells = Vec::from_iter(zip(&panel.cells, sums).map(cell));
                self.task.add_starts(sum, &mut cells, &self.query);
                let scores = self.task.compute(self.heads.op.score(), &cells, &self.query);
                self.store(&scores, self.scores.plus(row * self.width()));
                let higher =
                    |(&old, new)| code.b().select(code.b().cmpf("ogt", new, old), new, old);
                top = zip(&top, scores).map(higher).collect();
            }
            top
        })
    }

    // ANCHOR: weigh
    /// Turns scores into weights. Earlier weights were taken from a lower top, and are too large. This
    /// gives the factor that corrects them.
    fn weigh(&self, panel: &Panel<'c>, keys: Int<'c>, top: Vec<Value<'c>>) -> Vec<Value<'c>> {
        let code = self.frame.code;
        let correction = self.exp_below(&self.load(panel.top), &top);
        let total = zip(self.load(panel.total), &correction).map(|(x, &y)| code.b().mulf(x, y));
        let total = strips(keys, (1, 2), total.collect(), |first, keys, mut total| {
            let row = |key: usize| self.scores.plus((first + key) * self.width());
            let scores = Vec::from_iter((0..keys.len()).flat_map(|key| self.load(row(key))));
            for (key, weights) in self.exp_below(&scores, &top).chunks(self.vectors).enumerate() {
                self.store(weights, row(key));
                total = zip(total, weights).map(|(x, &y)| code.b().addf(x, y)).collect();
            }
            total
        });
        self.store(&top, panel.top);
        self.store(&total, panel.total);
        correction
    }
    // ANCHOR_END: weigh

    fn add_values(&self, panel: &Panel<'c>, keys: Span<'c>, correction: &[Value<'c>]) {
        let (code, input) = (self.frame.code, self.heads.values);
        for_strips(self.feature.size, (1, self.rows), |first, features| {
            let features = Vec::from_iter((0..features.len()).map(|i| first + i));
            let row = |&feature: &Int<'c>| panel.sums.plus(feature * self.width());
            let value = |&feature: &Int<'c>| {
                panel.cells[0].at.moved(&self.key, keys.first).moved(&self.feature, feature).inputs
                    [input]
            };
            let old = features.iter().flat_map(|feature| zip(self.load(row(feature)), correction));
            let old = old.map(|(sum, &factor)| code.b().mulf(sum, factor)).collect();
            let numbers = Vec::from_iter(features.iter().map(value));
            let sums = self.multiply(
                (&numbers, self.key.strides.inputs[input]),
                (self.scores, keys.count),
                old,
            );
            zip(&features, sums.chunks(self.vectors))
                .for_each(|(feature, sums)| self.store(sums, row(feature)));
        });
    }

    /// Divides the sums by their totals, and transposes them for whatever has joined the kernel.
    fn finish(&self, panel: &Panel<'c>) {
        let (code, lanes, width) = (self.frame.code, self.lanes, self.width());
        let (b, zero) = (code.b(), self.splat(0.0)[0]);
        let has_no_keys = b.cmpi("eq", self.key.size.value(), b.index(0));
        let totals = self.load(panel.total);
        code.repeat(self.feature.size, |feature| {
            let (b, row) = (code.b(), panel.sums.plus(feature * width));
            let mean = |(sum, &total)| {
                let is_zeroed = match self.heads.op.zeroing() {
                    Some(Zeroed::Masked) => b.cmpf("oeq", total, zero),
                    Some(Zeroed::Undefined) => b.cmpf("ule", total, zero),
                    None => b.broadcast(has_no_keys, lanes),
                };
                b.select(is_zeroed, zero, b.binary("arith.divf", sum, total))
            };
            self.store(&Vec::from_iter(zip(self.load(row), &totals).map(mean)), row);
        });
        for (vector, cell) in panel.cells.iter().enumerate() {
            for_strips(self.feature.size, (lanes, 1), |feature, features| {
                let from = panel.sums.plus(feature * width + vector * lanes);
                transpose(
                    (from, code.int(width as i64)),
                    (features[0], self.full()),
                    (self.square, lanes),
                );
                code.repeat(cell.lanes.active, |query| {
                    let mean = self.full().load(self.square.plus(query * lanes), code.int(1));
                    let at = cell.at.moved(&self.query, query).moved(&self.feature, feature);
                    self.task.store_results(
                        &[Cell { at, lanes: features[0], total: Some(mean) }],
                        &self.feature,
                    );
                });
            });
        }
    }

    /// The micro-kernel of both products: rows of numbers that are `step` apart, by a panel of so many rows.
    fn multiply(
        &self,
        (numbers, step): (&[Pointer<'c>], Int<'c>),
        (panel, terms): (Pointer<'c>, Int<'c>),
        sums: Vec<Value<'c>>,
    ) -> Vec<Value<'c>> {
        let code = self.frame.code;
        let steps = steps_in_round(terms);
        let sums = code.fold(terms / steps, sums, |round, mut sums| {
            for term in (0..steps).map(|i| round * steps + i) {
                let ys = self.load(panel.plus(term * self.width()));
                for (number, sums) in zip(numbers, sums.chunks_mut(self.vectors)) {
                    let x = self.full().load(number.plus(term * step), code.int(0));
                    zip(sums, &ys).for_each(|(sum, &y)| *sum = code.b().fma(x, y, *sum));
                }
            }
            sums
        });
        code.keep_rolled(sums[0]);
        sums
    }

    /// `exp(x - top)`, for the vectors of some rows. They go through it side by side.
    fn exp_below(&self, xs: &[Value<'c>], top: &[Value<'c>]) -> Vec<Value<'c>> {
        let b = self.frame.code.b();
        let differences = Vec::from_iter(
            zip(xs, top.iter().cycle()).map(|(&x, &top)| b.binary("arith.subf", x, top)),
        );
        let group = if xs.len().is_power_of_two() { xs.len().min(4) } else { 2 - xs.len() % 2 };
        let exp = |group: &[Value<'c>]| {
            let wide = join(&b, group, self.lanes);
            let powers =
                b.op("math.exp").operand(wide).attribute(MAY_VANISH, ()).value(wide.r#type());
            split(&b, powers, group.len(), self.lanes)
        };
        differences.chunks(group).flat_map(exp).collect()
    }

    fn load(&self, row: Pointer<'c>) -> Vec<Value<'c>> {
        (0..self.vectors)
            .map(|i| self.full().load(row.plus(i * self.lanes), self.frame.code.int(1)))
            .collect()
    }

    fn store(&self, vectors: &[Value<'c>], row: Pointer<'c>) {
        vectors
            .iter()
            .enumerate()
            .for_each(|(i, &vector)| self.full().store(vector, row.plus(i * self.lanes)));
    }

    /// A row of one number.
    fn splat(&self, number: f64) -> Vec<Value<'c>> {
        let b = self.frame.code.b();
        vec![b.broadcast(b.float(self.element, number), self.lanes); self.vectors]
    }

    fn full(&self) -> Lanes<'c> {
        Lanes::full(self.frame.code, self.lanes)
    }

    fn width(&self) -> usize {
        self.vectors * self.lanes
    }
}
