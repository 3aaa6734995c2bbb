//! Elementwise work, reductions and copies, a vector at a time.

use std::iter::zip;

use mountain_goat_bridge::Value;
use mountain_goat_bridge::prelude::*;

use super::cells::Cell;
use super::code::{Int, Span};
use super::cursor::{Axis, Base, Cursor, Frame, Pointer};
use super::lanes::{Lanes, for_strips, strips, transpose};
use super::transform;
use crate::analysis::extent::Extent;
use crate::cost::{CACHE_LINE_ELEMENTS, MIN_TRANSPOSED_LENGTH, REDUCTION_CHAINS};
use crate::plan::{Fold, InputId, LoopId, PickOp, Role, View};
use crate::signature::Task;

/// A nest whose first loop the threads share.
pub fn alone<'c>(frame: &Frame<'c>, task: &Task<'c>, start: &Cursor<'c>) {
    let (mut axes, mut at) = (frame.axes(&task.nest, Role::Parallel), start.clone());
    if !frame.threads.is(1) {
        let is_one_row = axes.len() == 1 && task.body.reduction.is_none();
        let (outer, grain) = (&mut axes[0], if is_one_row { CACHE_LINE_ELEMENTS } else { 1 });
        let Span { first, count } = outer.size.div_ceil(grain).share(frame.thread, frame.threads);
        let end = ((first + count) * grain).min(outer.size);
        let first = (first * grain).min(end);
        (at, outer.size) = (at.moved(outer, first), end - first);
    }
    Vectorizer { frame, task }.write(&axes, &at);
}

/// Several nests inside one loop over rows. A private buffer has only one row for each thread.
pub fn by_rows<'c>(
    frame: &Frame<'c>,
    tasks: &[Task<'c>],
    starts: &[Cursor<'c>],
    private: &[Base<'c>],
) {
    let rows =
        frame.int(&tasks[0].nest.loops[LoopId::FIRST].size).share(frame.thread, frame.threads);
    frame.code.repeat(rows.count, |row| {
        let in_row = |pointer: Pointer<'c>, view: &View| {
            let length = &view.strides[LoopId::FIRST];
            let row = if private.contains(&pointer.base) {
                frame.thread * row_spacing(length)
            } else {
                rows.first + row
            };
            pointer.plus(frame.int(length) * row)
        };
        for (task, start) in zip(tasks, starts) {
            let inputs =
                zip(&start.inputs, &task.nest.inputs).map(|(&pointer, view)| in_row(pointer, view));
            let at = Cursor {
                inputs: inputs.collect(),
                output: in_row(start.output, &task.nest.output),
            };
            Vectorizer { frame, task }.write(&frame.axes(&task.nest, Role::Parallel)[1..], &at);
        }
    });
}

struct Vectorizer<'a, 'c> {
    frame: &'a Frame<'c>,
    task: &'a Task<'c>,
}

impl<'c> Vectorizer<'_, 'c> {
    /// Vectors run along the output's innermost axis, unless the largest input runs along a reduction.
    fn write(&self, parallel: &[Axis<'c>], at: &Cursor<'c>) {
        let (frame, reduction) = (self.frame, self.frame.axes(&self.task.nest, Role::Reduction));
        let main = self.task.nest.main_input();
        let runs_along =
            |axis: &Axis| main.map_or(axis.strides.output, |main| axis.strides.inputs[main]).is(1);
        let can_store = |(inner, _): &(&Axis, _)| {
            let round = self.task.body.lookup.and_then(|op| self.task.body.as_input(op.round()));
            inner.strides.output.is(1)
                && at.output.vector_buffer().is_some()
                && round.is_none_or(|round| inner.strides.inputs[round].is(0))
        };
        let storable = parallel.split_last().filter(can_store);

        // Strided loads are better than vectors that are mostly empty.
        let is_short =
            |axis: &Axis| axis.size.known().is_some_and(|size| 2 * size <= self.task.lanes as i64);
        let prefers_reduction = |last: &&Axis| {
            storable.is_none_or(|(inner, _)| {
                !runs_along(inner) && runs_along(last) && (is_short(inner) || !is_short(last))
            })
        };
        let is_along = self.task.body.transform.is_none()
            && reduction.last().filter(prefers_reduction).is_some();
        match (self.task.body.reduction.filter(|_| is_along), storable) {
            (Some(fold), _) => {
                frame.for_each(parallel, at, |at| self.reduce_along(fold, &reduction, at))
            }
            (_, Some((inner, outer))) => self.vectors(outer, inner, &reduction, at),
            (_, None) => frame.for_each(parallel, at, |at| {
                self.points(&[Lanes::full(frame.code, 1)], &self.one_lane(at), &reduction, at);
            }),
        }
    }

    /// Vectors along the output's innermost axis.
    fn vectors(
        &self,
        outer: &[Axis<'c>],
        inner: &Axis<'c>,
        reduction: &[Axis<'c>],
        at: &Cursor<'c>,
    ) {
        let count = self.lanes_for(inner.size);
        let is_across = |axis: &Axis| count > 2 && !crossed(at, axis, inner).is_empty();
        if let Some(across) = outer
            .iter()
            .position(is_across)
            .filter(|_| reduction.is_empty() && self.task.body.lookup.is_none())
        {
            let others = [&outer[..across], &outer[across + 1..]].concat();
            return self
                .frame
                .for_each(&others, at, |at| self.squares(&outer[across], inner, count, at));
        }
        if let Some((tile, (across, outer))) = self.task.op.tile().zip(outer.split_last()) {
            return self.frame.for_each(outer, at, |at| {
                for_strips(across.size, (1, tile.rows()), |row, rows| {
                    for_strips(inner.size, (count, 1), |first, vectors| {
                        let at = at.moved(across, row).moved(inner, first);
                        self.windows((rows.len(), across), (vectors[0], inner), reduction, &at);
                    });
                });
            });
        }
        let group = match reduction {
            _ if self.task.body.transform.is_some() => 1,
            [] if self.task.body.lookup.is_none() => self.task.interleave(),
            _ => REDUCTION_CHAINS,
        };
        self.frame.for_each(outer, at, |at| {
            for_strips(inner.size, (count, group), |first, vectors| {
                self.points(vectors, inner, reduction, &at.moved(inner, first));
            });
        });
    }

    /// Computes and stores neighbouring vectors of the output. Each lane has a reduction of its own.
    fn points(
        &self,
        vectors: &[Lanes<'c>],
        along: &Axis<'c>,
        reduction: &[Axis<'c>],
        at: &Cursor<'c>,
    ) {
        if let Some(op) = self.task.body.lookup {
            return self.look_up(op, Cell::row(at, along, vectors), along);
        } else if let Some(op) = self.task.body.transform {
            return transform::write((self.frame, self.task), op, (vectors[0], along), at);
        }
        let mut cells = Cell::row(at, along, vectors);
        if let Some(fold) = self.task.body.reduction {
            let starts = self.task.compute(fold.start, &cells, along);
            let totals = self.frame.fold(reduction, at, starts, &|at, sums| {
                self.step(fold, &Cell::row(at, along, vectors), along, &sums)
            });
            zip(&mut cells, totals).for_each(|(cell, total)| cell.total = Some(total));
        }
        self.task.store_results(&cells, along);
    }

    /// Copies vectors from the round that their first lanes pick.
    fn look_up(&self, op: PickOp<'c>, mut cells: Vec<Cell<'c>>, along: &Axis<'c>) {
        let round = self.task.body.as_input(op.round()).expect("it has verified");
        let round = Int::of(self.frame.code, cells[0].at.inputs[round].load());
        let table = self.frame.axes(&self.task.nest, Role::Lookup).pop();
        let table = table.unwrap_or_else(|| self.one_lane(&cells[0].at));
        // An empty table has no round to pick.
        self.frame.code.repeat(table.size.min(1), |_| {
            cells
                .iter_mut()
                .for_each(|cell| cell.at = cell.at.moved(&table, round.min(table.size - 1)));
            for (cell, vector) in zip(&cells, self.task.compute(op.term(), &cells, along)) {
                cell.lanes.store(vector, cell.at.output);
            }
        });
    }

    /// The same for one vector at so many neighbouring places of a window. With the last reduction
    /// loop unrolled, the places that overlap load the same elements, and those loads merge.
    fn windows(
        &self,
        (places, across): (usize, &Axis<'c>),
        (lanes, along): (Lanes<'c>, &Axis<'c>),
        reduction: &[Axis<'c>],
        at: &Cursor<'c>,
    ) {
        let (fold, main) =
            self.task.body.reduction.zip(self.task.nest.main_input()).expect("it has verified");
        let (taps, outer) = reduction.split_last().expect("it has verified");
        let cell = |at: &Cursor<'c>, place: usize| Cell {
            at: at.moved(across, place),
            lanes,
            total: None,
        };
        let mut cells = Vec::from_iter((0..places).map(|place| cell(at, place)));

        // In the order of their elements, each of which then needs its register only briefly.
        let width = taps.size.known().expect("it has verified") as usize;
        let mut terms =
            Vec::from_iter((0..places).flat_map(|place| (0..width).map(move |tap| (place, tap))));
        let stride = |axis: &Axis| axis.strides.inputs[main].known().unwrap_or(0);
        terms
            .sort_by_key(|&(place, tap)| place as i64 * stride(across) + tap as i64 * stride(taps));

        let starts = self.task.compute(fold.start, &cells, along);
        let totals = self.frame.fold(outer, at, starts, &|at, mut sums| {
            for &(place, tap) in &terms {
                let cell = cell(&at.moved(taps, tap), place);
                sums[place] = self.step(fold, &[cell], along, &[sums[place]])[0];
            }
            sums
        });
        self.frame.code.keep_rolled(totals[0]);
        zip(&mut cells, totals).for_each(|(cell, total)| cell.total = Some(total));
        self.task.store_results(&cells, along);
    }

    /// One element of the output, from vectors along the last reduction loop.
    fn reduce_along(&self, fold: Fold<'c>, reduction: &[Axis<'c>], at: &Cursor<'c>) {
        let (code, (inner, outer)) = (self.frame.code, reduction.split_last().expect("it reduces"));
        let (count, combiner) = (self.lanes_for(inner.size), fold.combiner);
        let needed = inner.size.div_ceil(count).known();
        let chains =
            needed.map_or(REDUCTION_CHAINS, |needed| (needed as usize).clamp(1, REDUCTION_CHAINS));
        let neutral = code.b().broadcast(combiner.neutral(&code.b(), fold.total.r#type()), count);
        let sums = self.frame.fold(outer, at, vec![neutral; chains], &|at, sums| {
            strips(inner.size, (count, chains), sums, |first, vectors, mut sums| {
                let cells = Cell::row(&at.moved(inner, first), inner, vectors);
                let next = self.step(fold, &cells, inner, &sums);
                for ((lanes, next), sum) in zip(zip(vectors, next), &mut sums) {
                    *sum = lanes.mask().map_or(next, |mask| code.b().select(mask, next, *sum));
                }
                sums
            })
        });

        let (b, along) = (code.b(), &self.one_lane(at));
        let mut sum =
            sums.into_iter().reduce(|x, y| combiner.apply(&b, x, y)).expect("there is a chain");
        for half in (0..count.ilog2()).rev().map(|power| 1_i64 << power) {
            let [low, high] =
                [0, half].map(|first| b.shuffle(sum, sum, (first..first + half).collect()));
            sum = combiner.apply(&b, low, high);
        }
        let mut cells = Cell::row(at, along, &[Lanes::full(code, 1)]);
        cells[0].total =
            Some(combiner.apply(&b, self.task.compute(fold.start, &cells, along)[0], sum));
        self.task.store_results(&cells, along);
    }

    /// Where some inputs run along another axis than the output, squares of them are transposed
    /// onto the stack, and read from there.
    fn squares(&self, across: &Axis<'c>, inner: &Axis<'c>, count: usize, at: &Cursor<'c>) {
        let (code, mut down, mut along) = (self.frame.code, across.clone(), inner.clone());
        let stage = |input: InputId| {
            (down.strides.inputs[input], along.strides.inputs[input]) =
                (code.int(count as i64), code.int(1));
            (input, self.frame.stack(count * count, self.task.body.elements[input].r#type()))
        };
        let stages: Vec<_> = crossed(at, across, inner).into_iter().map(stage).collect();

        for_strips(across.size, (count, 1), |row, rows| {
            for_strips(inner.size, (count, 1), |column, columns| {
                let mut at = at.moved(across, row).moved(inner, column);
                for &(input, stage) in &stages {
                    transpose(
                        (at.inputs[input], inner.strides.inputs[input]),
                        (columns[0], rows[0]),
                        (stage, count),
                    );
                    at.inputs[input] = stage;
                }
                self.frame.for_each(&[down.cut(rows[0].active)], &at, |at| {
                    self.points(columns, &along, &[], at)
                });
            });
        });
    }

    /// Takes one more term into the reduction of each cell.
    fn step(
        &self,
        fold: Fold<'c>,
        cells: &[Cell<'c>],
        along: &Axis<'c>,
        sums: &[Value<'c>],
    ) -> Vec<Value<'c>> {
        let (b, compute) = (self.frame.code.b(), |value| self.task.compute(value, cells, along));
        match self.task.body.summed_product() {
            Some((multiplier, [x, y])) => {
                let terms = zip(zip(compute(x), compute(y)), sums);
                terms.map(|((x, y), &sum)| multiplier.multiply_add(&b, [x, y], sum)).collect()
            }
            None => zip(sums, compute(fold.term))
                .map(|(&sum, term)| fold.combiner.apply(&b, sum, term))
                .collect(),
        }
    }

    /// The nest's lanes, or fewer for a short axis.
    fn lanes_for(&self, size: Int) -> usize {
        let most = self.task.lanes;
        size.known().map_or(most, |size| most.min((size as usize).next_power_of_two()))
    }

    /// The axis of a vector with one lane.
    fn one_lane(&self, at: &Cursor<'c>) -> Axis<'c> {
        self.frame.still(at, self.frame.code.int(1))
    }
}

/// The inputs whose neighbouring elements lie along `across`, while the vectors run along `inner`.
fn crossed(at: &Cursor, across: &Axis, inner: &Axis) -> Vec<InputId> {
    let is_long = across.size.known().is_none_or(|size| size >= MIN_TRANSPOSED_LENGTH);
    let is_crossed = |&input: &InputId| {
        let stride = inner.strides.inputs[input];
        across.strides.inputs[input].is(1)
            && !stride.is(0)
            && !stride.is(1)
            && at.inputs[input].vector_buffer().is_some()
    };
    at.inputs.indices().filter(|input| is_long && is_crossed(input)).collect()
}

/// How many rows apart the threads' private rows are, so that no two share a cache line.
pub fn row_spacing(length: &Extent) -> usize {
    if length.estimate() < CACHE_LINE_ELEMENTS as f64 { CACHE_LINE_ELEMENTS } else { 1 }
}
