//! Computing a body for several vectors.
//!
//! An `exp` is a long chain of steps that each wait for the last, and a core looks only a few such
//! chains ahead. On one wide vector, which LLVM cuts up op by op, the chains advance side by side.

use mountain_goat_bridge::{Builder, Value};

use super::cursor::{Axis, Cursor};
use super::lanes::Lanes;
use crate::plan::{Fold, Leaf};
use crate::signature::Task;

/// One vector of a nest's points.
#[derive(Clone)]
pub struct Cell<'c> {
    pub at: Cursor<'c>,
    pub lanes: Lanes<'c>,
    /// What the body's reduction, or its attention, has come to there.
    pub total: Option<Value<'c>>,
}

impl<'c> Cell<'c> {
    /// Vectors that follow each other along an axis.
    pub fn row(at: &Cursor<'c>, along: &Axis<'c>, vectors: &[Lanes<'c>]) -> Vec<Self> {
        let cell = |(i, &lanes): (usize, &Lanes<'c>)| Self {
            at: at.moved(along, i * lanes.count),
            lanes,
            total: None,
        };
        vectors.iter().enumerate().map(cell).collect()
    }
}

impl<'c> Task<'c> {
    /// A value of the body, for each of some cells whose lanes run along an axis.
    pub fn compute(
        &self,
        value: Value<'c>,
        cells: &[Cell<'c>],
        along: &Axis<'c>,
    ) -> Vec<Value<'c>> {
        self.groups(cells).flat_map(|group| self.compute_as_one(value, group, along)).collect()
    }

    /// Takes what a reduction starts from, such as a bias, into totals that have started from nothing.
    pub fn add_starts(&self, fold: Fold<'c>, cells: &mut [Cell<'c>], along: &Axis<'c>) {
        if !self.body.starts_at_zero() {
            let (b, starts) = (along.size.code().b(), self.compute(fold.start, cells, along));
            for (cell, start) in cells.iter_mut().zip(starts) {
                cell.total = cell.total.map(|total| fold.combiner.apply(&b, start, total));
            }
        }
    }

    /// Computes and stores the result of each cell.
    pub fn store_results(&self, cells: &[Cell<'c>], along: &Axis<'c>) {
        let store = |cells: &[Cell<'c>]| {
            for (cell, result) in cells.iter().zip(self.compute(self.body.result, cells, along)) {
                cell.lanes.store(result, cell.at.output);
            }
        };
        // A product's last tile may repeat a row, which must not be updated twice.
        if self.nest.is_update() && !self.nest.is_plain() {
            store(cells);
        } else {
            self.groups(cells).for_each(store);
        }
    }

    pub fn interleave(&self) -> usize {
        self.op.interleave().map_or(1, |vectors| vectors as usize)
    }

    /// Each group has a power of two of the cells.
    fn groups<'a>(&self, mut cells: &'a [Cell<'c>]) -> impl Iterator<Item = &'a [Cell<'c>]> {
        std::iter::from_fn(move || {
            cells.split_off(..1 << cells.len().min(self.interleave()).checked_ilog2()?)
        })
    }

    fn compute_as_one(
        &self,
        value: Value<'c>,
        cells: &[Cell<'c>],
        along: &Axis<'c>,
    ) -> Vec<Value<'c>> {
        let (b, lanes) = (along.size.code().b(), cells[0].lanes.count);
        let wide = self.body.vectorize(&b, (value, cells.len() * lanes), |leaf| {
            let part = |cell: &Cell<'c>| match leaf {
                Leaf::Input(input) => {
                    cell.lanes.load(cell.at.inputs[input], along.strides.inputs[input])
                }
                Leaf::Reduced | Leaf::Attended => {
                    cell.total.expect("only a result uses the reduction")
                }
            };
            join(&b, &Vec::from_iter(cells.iter().map(part)), lanes)
        });
        split(&b, wide, cells.len(), lanes)
    }
}

/// One vector from a power of two of them.
pub fn join<'c>(b: &Builder<'c>, parts: &[Value<'c>], lanes: usize) -> Value<'c> {
    if let [only] = parts {
        return *only;
    }
    let (low, high) = parts.split_at(parts.len() / 2);
    b.shuffle(
        join(b, low, lanes),
        join(b, high, lanes),
        (0..(parts.len() * lanes) as i64).collect(),
    )
}

/// The other way.
pub fn split<'c>(b: &Builder<'c>, wide: Value<'c>, parts: usize, lanes: usize) -> Vec<Value<'c>> {
    let part = |i: usize| b.shuffle(wide, wide, ((i * lanes) as i64..).take(lanes).collect());
    if parts == 1 { vec![wide] } else { (0..parts).map(part).collect() }
}
