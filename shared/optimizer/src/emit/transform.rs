//! A `plan.transform`, unrolled. Its matrix goes over the rows of the terms and then over the columns
//! of what that gives, and its zeros cost nothing.

use std::collections::BTreeMap;

use mountain_goat_bridge::Value;
use mountain_goat_bridge::prelude::*;

use super::cells::Cell;
use super::cursor::{Axis, Cursor, Frame};
use super::lanes::Lanes;
use crate::plan::{Role, TransformOp};
use crate::signature::Task;

/// Computes and stores a whole patch, for one vector of points.
pub fn write<'c>(
    (frame, task): (&Frame<'c>, &Task<'c>),
    op: TransformOp<'c>,
    (lanes, along): (Lanes<'c>, &Axis<'c>),
    at: &Cursor<'c>,
) {
    let (b, element) = (frame.code.b(), op.total().r#type());
    let points = |role| {
        let axes = frame.axes(&task.nest, role);
        let cell = |point| Cell {
            at: at.at_point(&axes, frame.code.int(point as i64)),
            lanes,
            total: None,
        };
        Vec::from_iter((0..task.nest.loops.rounds(role).expect("it has verified")).map(cell))
    };
    let count = |counter, cell: &Cell<'c>| {
        let input = task.body.as_input(counter).expect("it has verified");
        cell.at.inputs[input].offset.known().expect("it has verified") as usize
    };
    let matrix = op.matrix();
    let (numbers, columns) = (Vec::from_iter(matrix.floats()), matrix.sizes()[1]);
    // `start + Σ matrix[row, column] * value`. A term with the factor 1 can be the start.
    let weigh = |start: Option<Value<'c>>, row: usize, terms: &[(usize, Value<'c>)]| {
        let mut terms = Vec::from_iter(
            terms.iter().map(|&(column, value)| (numbers[row * columns + column], value)),
        );
        terms.retain(|&(factor, _)| factor != 0.0);
        terms.sort_by_key(|&(factor, _)| factor != 1.0);
        let splat = |number| b.broadcast(b.float(element, number), lanes.count);
        let sum = terms.into_iter().fold(start, |sum, (factor, value)| {
            Some(sum.map_or_else(
                || b.mulf(splat(factor), value),
                |sum| b.fma(splat(factor), value, sum),
            ))
        });
        sum.unwrap_or_else(|| splat(0.0))
    };

    let mut rows = BTreeMap::<_, Vec<_>>::new();
    points(Role::Reduction)
        .into_iter()
        .for_each(|cell| rows.entry(count(op.k(), &cell)).or_default().push(cell));
    let mut columns = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    points(Role::Patch)
        .into_iter()
        .for_each(|cell| columns.entry(count(op.j(), &cell)).or_default().0.push(cell));

    for (k, row) in rows {
        let places = row.iter().map(|cell| count(op.l(), cell));
        let terms = Vec::from_iter(places.zip(task.compute(op.term(), &row, along)));
        columns.iter_mut().for_each(|(&j, (_, halfway))| halfway.push((k, weigh(None, j, &terms))));
    }
    for (mut cells, halfway) in columns.into_values() {
        let starts = task.compute(op.start(), &cells, along);
        for (cell, start) in cells.iter_mut().zip(starts) {
            let start = (!task.body.starts_at_zero()).then_some(start);
            cell.total = Some(weigh(start, count(op.i(), cell), &halfway));
        }
        task.store_results(&cells, along);
    }
}
