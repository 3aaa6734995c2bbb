//! Elementwise work, reductions and copies, a vector at a time.

use mountain_goat_bridge::Value;

use super::code::Int;
use super::cursor::{Axis, Cursor, Frame};
use super::lanes::{Lanes, for_strips, holds_vectors, strips, transpose};
use super::row_spacing;
use crate::combiner::Combiner;
use crate::nest::{Fold, Nest, Role};

/// A reduction keeps this many vectors going, so that none waits for its own last step.
const CHAINS: usize = 4;
/// Threads divide an axis of vectors or squares at multiples of this.
const GRAIN: usize = 64;

/// A sweep whose first loop the threads share.
pub fn alone<'c>(frame: &Frame<'c>, nest: &Nest<'c>) {
    let (mut axes, mut at) = (frame.axes(nest, Role::Parallel), frame.start(nest));
    if !frame.threads.is(1) {
        let grain = if axes.len() == 1 && nest.reduction.is_none() { GRAIN } else { 1 };
        let (first, count) = axes[0].size.div_ceil(grain).share(frame.thread, frame.threads);
        let end = ((first + count) * grain).min(axes[0].size);
        let first = (first * grain).min(end);
        (at, axes[0].size) = (at.moved(&axes[0], first), end - first);
    }
    Sweep { frame, nest }.write(&axes, &at);
}

/// Several sweeps inside one loop over rows.
pub fn by_rows<'c>(frame: &Frame<'c>, nests: &[Nest<'c>], private: &[usize]) {
    let (first, count) = frame.int(&nests[0].loops[0].size).share(frame.thread, frame.threads);
    frame.code.repeat(count, |row| {
        for nest in nests {
            let (axes, mut at) = (frame.axes(nest, Role::Parallel), frame.start(nest));
            for (index, view) in nest.operands.iter().enumerate() {
                let is_private =
                    private.iter().any(|&it| nests[it].output().storage == view.storage);
                let row = if is_private {
                    frame.thread * row_spacing(&view.strides[0])
                } else {
                    first + row
                };
                at.0[index] = at.0[index].plus(axes[0].strides[index] * row);
            }
            Sweep { frame, nest }.write(&axes[1..], &at);
        }
    });
}

struct Sweep<'a, 'c> {
    frame: &'a Frame<'c>,
    nest: &'a Nest<'c>,
}

impl<'c> Sweep<'_, 'c> {
    fn write(&self, parallel: &[Axis<'c>], at: &Cursor<'c>) {
        let (frame, reduction) = (self.frame, self.frame.axes(self.nest, Role::Reduction));
        let output = at.0.len() - 1;
        let main = self.nest.main_input(output).unwrap_or(output);
        let runs_along = |axis: &&Axis| axis.strides[main].is(1);
        let can_store = |axis: &&Axis| {
            axis.strides[output].is(1) && at.output().buffer.is_some_and(holds_vectors)
        };

        match (self.nest.reduction, parallel.last().filter(can_store)) {
            (Some(fold), across)
                if across.filter(runs_along).is_none()
                    && reduction.last().is_some_and(|it| across.is_none() || runs_along(&it)) =>
            {
                frame.for_each(parallel, at, |at| self.reduce_along(fold, &reduction, at));
            }
            (_, Some(inner)) => {
                self.vectors(&parallel[..parallel.len() - 1], inner, &reduction, at)
            }
            (_, None) => frame.for_each(parallel, at, |at| {
                self.points(&[Lanes::full(frame.code, 1)], &self.nowhere(), &reduction, at);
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
        if let Some(across) = outer.iter().position(is_across).filter(|_| reduction.is_empty()) {
            let others = [&outer[..across], &outer[across + 1..]].concat();
            return self
                .frame
                .for_each(&others, at, |at| self.squares(&outer[across], inner, count, at));
        }
        let group = if reduction.is_empty() { 1 } else { CHAINS };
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
        let nest = self.nest;
        let each = |at: &Cursor<'c>| -> Vec<_> {
            vectors.iter().enumerate().map(|(i, &it)| (it, at.moved(along, i * it.count))).collect()
        };
        let reduced = nest.reduction.map(|fold| {
            let starts = each(at)
                .iter()
                .map(|(it, at)| it.compute(nest, fold.start, (at, along), None))
                .collect();
            self.frame.fold(reduction, at, starts, &|at, sums| {
                each(at)
                    .iter()
                    .zip(sums)
                    .map(|((it, at), sum)| self.step(fold, *it, (at, along), sum))
                    .collect()
            })
        });
        for (i, (lanes, at)) in each(at).iter().enumerate() {
            let result =
                lanes.compute(nest, nest.result, (at, along), reduced.as_ref().map(|it| it[i]));
            lanes.store(result, at.output());
        }
    }

    /// One element of the output, from vectors along the last reduction loop.
    fn reduce_along(&self, fold: Fold<'c>, reduction: &[Axis<'c>], at: &Cursor<'c>) {
        let (code, (inner, outer)) = (self.frame.code, reduction.split_last().expect("it reduces"));
        let count = self.lanes_for(inner.size);
        let chains =
            inner.size.div_ceil(count).known().map_or(CHAINS, |it| (it as usize).clamp(1, CHAINS));
        let neutral = code.b().broadcast(fold.combiner.neutral(&code.b(), fold.r#type), count);
        let sums = self.frame.fold(outer, at, vec![neutral; chains], &|at, sums| {
            strips(inner.size, (count, chains), sums, |first, vectors, mut sums| {
                for (i, &lanes) in vectors.iter().enumerate() {
                    let next = self.step(
                        fold,
                        lanes,
                        (&at.moved(inner, first + i * count), inner),
                        sums[i],
                    );
                    sums[i] =
                        lanes.mask().map_or(next, |mask| code.b().select(mask, next, sums[i]));
                }
                sums
            })
        });

        let (b, one, place) = (code.b(), Lanes::full(code, 1), (at, &self.nowhere()));
        let mut sum = sums
            .into_iter()
            .reduce(|x, y| fold.combiner.apply(&b, x, y))
            .expect("there is a chain");
        for half in (0..count.ilog2()).rev().map(|power| 1_i64 << power) {
            let [low, high] =
                [0, half].map(|first| b.shuffle(sum, sum, (first..first + half).collect()));
            sum = fold.combiner.apply(&b, low, high);
        }
        let reduced = fold.combiner.apply(&b, one.compute(self.nest, fold.start, place, None), sum);
        one.store(one.compute(self.nest, self.nest.result, place, Some(reduced)), at.output());
    }

    /// Where some inputs run along another axis than the output, squares of them are transposed
    /// onto the stack, and read from there.
    fn squares(&self, across: &Axis<'c>, inner: &Axis<'c>, count: usize, at: &Cursor<'c>) {
        let (code, crossed) = (self.frame.code, crossed(at, across, inner));
        let (mut down, mut along) = (across.clone(), inner.clone());
        let stage = |&input: &usize| {
            (down.strides[input], along.strides[input]) = (code.int(count as i64), code.int(1));
            (input, self.frame.stack(count * count, self.nest.operands[input].element))
        };
        let stages: Vec<_> = crossed.iter().map(stage).collect();

        for_strips(across.size, (count, 1), |row, rows| {
            for_strips(inner.size, (count, 1), |column, columns| {
                let mut at = at.moved(across, row).moved(inner, column);
                for &(input, stage) in &stages {
                    transpose(
                        (at.0[input], inner.strides[input]),
                        (columns[0], rows[0]),
                        (stage, count),
                    );
                    at.0[input] = stage;
                }
                self.frame.for_each(&[down.cut(rows[0].active)], &at, |at| {
                    self.points(columns, &along, &[], at)
                });
            });
        });
    }

    /// Takes one more term into a reduction. A product joins a sum with one rounding.
    fn step(
        &self,
        fold: Fold<'c>,
        lanes: Lanes<'c>,
        place: (&Cursor<'c>, &Axis<'c>),
        sum: Value<'c>,
    ) -> Value<'c> {
        let (b, compute) =
            (self.frame.code.b(), |step| lanes.compute(self.nest, step, place, None));
        match self.nest.body.as_product(fold.term).filter(|_| fold.combiner == Combiner::SUM) {
            Some([x, y]) => b.fma(compute(x), compute(y), sum),
            None => fold.combiner.apply(&b, sum, compute(fold.term)),
        }
    }

    /// A register's worth, or fewer for a short axis.
    fn lanes_for(&self, size: Int) -> usize {
        let most = self.frame.machine.vector_bytes / self.nest.widest_element();
        size.known().map_or(most, |size| most.min((size as usize).next_power_of_two()))
    }

    /// The axis of a vector with one lane.
    fn nowhere(&self) -> Axis<'c> {
        let code = self.frame.code;
        Axis { size: code.int(1), strides: vec![code.int(0); self.nest.operands.len()] }
    }
}

/// The inputs whose neighbouring elements lie along `across`, while the vectors run along `inner`.
fn crossed(at: &Cursor, across: &Axis, inner: &Axis) -> Vec<usize> {
    let is_long = across.size.known().is_none_or(|size| size >= 4);
    let is_crossed = |&it: &usize| {
        across.strides[it].is(1)
            && !inner.strides[it].is(0)
            && !inner.strides[it].is(1)
            && at.0[it].buffer.is_some_and(holds_vectors)
    };
    (0..at.0.len()).filter(|it| is_long && is_crossed(it)).collect()
}
