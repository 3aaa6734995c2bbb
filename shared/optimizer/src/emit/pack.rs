//! Copies a block of a factor into panels, so that a tile reads memory from start to end.

use super::code::Int;
use super::cursor::{Axis, Cursor, Frame, Pointer};
use super::lanes::{Lanes, for_strips, transpose};
use super::panels::{Block, Panels};
use crate::plan::Product;

/// The panels go to `room`, `panel_size` elements apart.
pub fn pack<'c>(
    frame: &Frame<'c>,
    (product, columns): (&Product, &Axis<'c>),
    block: &Block<'c>,
    (room, panel_size): (Pointer<'c>, usize),
) -> Panels<'c> {
    let (factor, lanes, width) = (product.factors.vectors, product.lanes, product.panel_width());
    // The copy moves through the factor, and has the room as its output.
    let start = Cursor { output: room, ..block.at.clone() };
    let copy_axis = |(position, axis): (usize, &Axis<'c>)| {
        let mut copy = frame.still(&start, axis.size);
        copy.strides.inputs[factor] = axis.strides.inputs[factor];
        copy.strides.output = frame.rounds(&block.depth[position + 1..]) * width;
        copy
    };
    let depth: Vec<_> = block.depth.iter().enumerate().map(copy_axis).collect();
    let step = columns.strides.inputs[factor];
    let from = |at: &Cursor<'c>, column: Int<'c>| at.inputs[factor].plus(step * column);
    let to = |at: &Cursor<'c>, column: Int<'c>| {
        at.output.plus(column / width * panel_size + column % width)
    };

    let (inner, outer) = depth.split_last().expect("a product has depth");
    if inner.strides.inputs[factor].is(1) && !step.is(1) && lanes > 2 {
        // The factor is transposed.
        for_strips(block.columns, (lanes, 1), |column, columns| {
            frame.for_each(outer, &start, |at| {
                for_strips(inner.size, (lanes, 1), |term, terms| {
                    let at = at.moved(inner, term);
                    transpose(
                        (from(&at, column), step),
                        (columns[0], terms[0]),
                        (to(&at, column), width),
                    );
                });
            });
        });
    } else {
        frame.for_each(&depth, &start, |at| {
            for_strips(block.columns, (lanes, product.vectors), |column, vectors| {
                for (i, vector) in vectors.iter().enumerate() {
                    let row = vector.load(from(at, column + i * lanes), step);
                    Lanes::full(frame.code, lanes).store(row, to(at, column).plus(i * lanes));
                }
            });
        });
    }
    let depth_strides = depth.iter().map(|axis| axis.strides.output).collect();
    Panels { first: room, stride: panel_size, depth_strides, is_padded: true, ahead: None }
}
