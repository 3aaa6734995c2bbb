//! Copies a block of a factor into panels, so that a tile reads memory from start to end.

use super::Product;
use super::code::Int;
use super::cursor::{Axis, Cursor, Frame, Pointer};
use super::lanes::{Lanes, for_strips, transpose};
use super::product::{Block, Source};

pub fn pack<'c>(
    frame: &Frame<'c>,
    product: &Product,
    block: &Block<'c>,
    columns: &Axis<'c>,
    room: Pointer<'c>,
    panel_stride: usize,
) -> Source<'c> {
    let (factor, lanes, width) = (product.vectors, product.lanes, product.panel_width());
    let depth = copy_axes(frame, block, factor, width);
    let (start, step) = (Cursor(vec![block.at.0[factor], room]), columns.strides[factor]);
    let place = |at: &Cursor<'c>, column: Int<'c>| {
        at.0[1].plus(column / width * panel_stride + column % width)
    };

    let (inner, outer) = depth.split_last().expect("a product has depth");
    if inner.strides[0].is(1) && !step.is(1) && lanes > 2 {
        // The factor is transposed.
        for_strips(block.columns, (lanes, 1), |column, columns| {
            frame.for_each(outer, &start, |at| {
                for_strips(inner.size, (lanes, 1), |term, terms| {
                    let at = at.moved(inner, term);
                    transpose(
                        (at.0[0].plus(step * column), step),
                        (columns[0], terms[0]),
                        (place(&at, column), width),
                    );
                });
            });
        });
    } else {
        frame.for_each(&depth, &start, |at| {
            for_strips(block.columns, (lanes, product.tile.vectors), |column, vectors| {
                for (i, vector) in vectors.iter().enumerate() {
                    let row = vector.load(at.0[0].plus(step * (column + i * lanes)), step);
                    Lanes::full(frame.code, lanes).store(row, place(at, column).plus(i * lanes));
                }
            });
        });
    }
    let depth_strides = depth.iter().map(|it| it.strides[1]).collect();
    Source { first: room, panel_stride, depth_strides, is_padded: true, ahead: None }
}

/// The block's reduction loops, with a stride in the factor and one in a panel.
fn copy_axes<'c>(
    frame: &Frame<'c>,
    block: &Block<'c>,
    factor: usize,
    width: usize,
) -> Vec<Axis<'c>> {
    let axis = |(i, axis): (usize, &Axis<'c>)| {
        let stride =
            block.depth[i + 1..].iter().fold(frame.code.int(width as i64), |all, it| all * it.size);
        Axis { size: axis.size, strides: vec![axis.strides[factor], stride] }
    };
    block.depth.iter().enumerate().map(axis).collect()
}
