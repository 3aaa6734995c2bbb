//! A product through shared memory. A workgroup computes one square of the result, and its threads
//! stand in a square of 16 by 16 over that. So with a side of 64, each has 4 by 4 sums in registers.

use mountain_goat_bridge::Value;
use mountain_goat_bridge::prelude::*;

use super::factor::{Factor, Runs};
use super::product::Product;
use super::work::{Point, Work};
use crate::grid::{self, Int, Thread};
use crate::mapping::Tile;

const THREADS_ACROSS: usize = 16;
/// A thread's rows come in runs of up to this many, and so do its columns, which one instruction can then load.
const RUN: usize = 4;

// ANCHOR: tiles
pub fn write<'c>(work: &'c Work<'c>, product: &Product<'c>, tile: Tile, with_vectors: bool) {
    let (code, Tile { side, depth }) = (work.code, tile);
    let factors = Factor::both(work, product, product.sides.each_ref().map(|it| it.value), tile);
    let vectors = factors.each_ref().map(|factor| with_vectors.then(|| factor.vectors()).flatten());
    let (share, shared) = (side / THREADS_ACROSS, (depth * pitch(tile), product.sum_type()));

    grid::launch("tiles", product.squares(work, side), &[shared; 2], |thread| {
        let corner = product.corner(work, thread.group, side);
        let mine = [thread.id / THREADS_ACROSS, thread.id % THREADS_ACROSS];
        let cell = |start: &Point<'c>, number: usize| {
            let [row, column] =
                [place(mine[0], number / share, share), place(mine[1], number % share, share)];
            product.cell(work, start, [corner.first[0] + row, corner.first[1] + column], side)
        };
        work.finish(&corner.start, share * share, cell, |start| {
            let zeros = vec![code.b().zero(product.sum_type()); share * share];
            code.fold(work.terms().div_ceil(depth), zeros, |step, sums| {
                for (which, factor) in factors.iter().enumerate() {
                    let first = [corner.first[which], step * depth];
                    fetch(
                        work,
                        (factor, vectors[which]),
                        thread,
                        (start, first),
                        (thread.shared[which], tile),
                    );
                }
                grid::barrier(code);
                let sums = multiply(work, product, thread, mine, tile, sums);
                grid::barrier(code);
                sums
            })
        });
    });
}
// ANCHOR_END: tiles

// ANCHOR: multiply
/// For each term, a thread loads a few elements of each tile, and multiplies every pair.
fn multiply<'c>(
    work: &Work<'c>,
    product: &Product<'c>,
    thread: &Thread<'c>,
    mine: [Int<'c>; 2],
    tile: Tile,
    sums: Vec<Value<'c>>,
) -> Vec<Value<'c>> {
    let share = tile.side / THREADS_ACROSS;
    let sums = work.code.fold(work.code.int(tile.depth as i64), sums, |term, sums| {
        let [left, right] = [0, 1].map(|which| {
            let load = |number| {
                grid::load(
                    thread.shared[which],
                    term * pitch(tile) + place(mine[which], number, share),
                )
            };
            Vec::from_iter((0..share).map(load))
        });
        let add = |(cell, sum)| {
            product.multiply_add(work, [left[cell / share], right[cell % share]], sum)
        };
        sums.into_iter().enumerate().map(add).collect()
    });
    sums[0].defining_op().inspect(|&r#loop| work.code.b().unroll_fully(r#loop));
    sums
}
// ANCHOR_END: multiply

/// Copies this thread's slots of a tile to shared memory, where each term has a row.
fn fetch<'c>(
    work: &Work<'c>,
    (factor, vectors): (&Factor<'_, 'c>, Option<Runs<'c>>),
    thread: &Thread<'c>,
    (start, first): (&Point<'c>, [Int<'c>; 2]),
    (shared, tile): (Value<'c>, Tile),
) {
    let apart = if factor.runs_along_terms { pitch(tile) } else { 1 };
    for slot in factor.slots(thread, start, first, vectors.map_or(1, |runs| runs.width)) {
        let elements =
            vectors.map_or_else(|| vec![factor.element(&slot)], |runs| factor.vector(runs, &slot));
        let [across, term] = slot.place;
        for (lane, element) in elements.into_iter().enumerate() {
            grid::store(work.widened(element), shared, term * pitch(tile) + across + lane * apart);
        }
    }
}

/// The row or column in the square that is a thread's first, second, and so on, of `share`.
fn place(mine: Int, number: usize, share: usize) -> Int {
    let run = share.min(RUN);
    mine * run + (number / run * run * THREADS_ACROSS + number % run)
}

/// The length of a row in shared memory. The padding spreads a column over the memory's banks.
fn pitch(tile: Tile) -> usize {
    tile.side + RUN
}
