//! A product on NVIDIA's tensor cores. The 32 threads of a warp hold a 16 by 8 *fragment* of the result
//! between them, and one `mma.sync` adds a product to that. Which thread holds what is laid down in the
//! PTX manual, under "Matrix Fragments for mma.m16n8k16" and "mma.m16n8k8".

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Attribute, AttributeValue, Type, Value};
use mountain_goat_optimizer::back_end::bytes_of;

use super::factor::{Factor, VECTOR_BYTES};
use super::product::Product;
use super::work::{Point, Work};
use crate::grid::{self, Code, Guard, Int, Thread};
use crate::mapping::Tile;

const WARP: usize = 32;
/// A workgroup's eight warps stand in two rows.
const WARPS: [usize; 2] = [2, 4];
const FRAGMENT: [usize; 2] = [16, 8];

struct Warp<'a, 'c> {
    code: Code<'c>,
    thread: &'a Thread<'c>,
    tile: Tile,
    element: Type<'c>,
    /// The thread's number in its warp.
    lane: Int<'c>,
    /// The warp's first row and first column in the square.
    first: [Int<'c>; 2],
    /// The number of its fragments, down and across.
    fragments: [usize; 2],
}

pub fn write<'c>(work: &'c Work<'c>, product: &Product<'c>, tile: Tile) {
    let (code, Tile { side, depth }) = (work.code, tile);
    let element = product.core_element().expect("the mapping has been checked");
    let factors = Factor::both(work, product, product.core_values(), tile);
    let shared = [0, 1].map(|which| (2 * room(which, tile, element), element));

    grid::launch("tensor_cores", product.squares(work, side), &shared, |thread| {
        let (corner, warp) =
            (product.corner(work, thread.group, side), Warp::new(thread, tile, element));
        let cell = |start: &Point<'c>, number| {
            let [row, column] = warp.place_of_sum(number);
            product.cell(work, start, [corner.first[0] + row, corner.first[1] + column], side)
        };
        let fragments = warp.fragments[0] * warp.fragments[1];
        work.finish(&corner.start, 4 * fragments, cell, |start| {
            let fetch = |step: Int<'c>| {
                for (which, factor) in factors.iter().enumerate() {
                    warp.fetch(
                        which,
                        factor,
                        (start, [corner.first[which], step * depth]),
                        step % 2,
                    );
                }
            };
            // ANCHOR: steps
            // Shared memory has two halves. While one is multiplied, the next tiles arrive in the other.
            let steps = work.terms().div_ceil(depth);
            fetch(code.int(0));
            let sums = code.fold(
                steps,
                vec![zeros(code, [2, 2], product.sum_type()); fragments],
                |step, sums| {
                    wait_for_copies(code);
                    grid::barrier(code);
                    Guard::below(step + 1, steps).then(|| fetch(step + 1));
                    warp.multiply(step % 2, sums)
                },
            );
            // ANCHOR_END: steps
            wait_for_copies(code);
            grid::barrier(code);
            let b = code.b();
            let sum = |fragment, at: [i64; 2]| {
                let op = b
                    .op("vector.extract")
                    .operand(fragment)
                    .attribute("static_position", at.to_vec());
                op.value(product.sum_type())
            };
            sums.into_iter()
                .flat_map(|it| [[0, 0], [0, 1], [1, 0], [1, 1]].map(|at| sum(it, at)))
                .collect()
        });
    });
}

impl<'a, 'c> Warp<'a, 'c> {
    fn new(thread: &'a Thread<'c>, tile: Tile, element: Type<'c>) -> Self {
        let (number, [rows, columns]) = (thread.id / WARP, WARPS.map(|warps| tile.side / warps));
        let first = [number / WARPS[1] * rows, number % WARPS[1] * columns];
        let fragments = [rows / FRAGMENT[0], columns / FRAGMENT[1]];
        Self {
            code: thread.id.code(),
            thread,
            tile,
            element,
            lane: thread.id % WARP,
            first,
            fragments,
        }
    }

    /// Four neighbouring lanes share a row of a fragment, two columns each, and the row eight further down.
    fn place_of_sum(&self, number: usize) -> [Int<'c>; 2] {
        let (fragment, within) = (number / 4, number % 4);
        let [down, across] = [fragment / self.fragments[1], fragment % self.fragments[1]];
        [
            self.first[0] + self.lane / 4 + (down * FRAGMENT[0] + within / 2 * 8),
            self.first[1] + self.lane % 4 * 2 + (across * FRAGMENT[1] + within % 2),
        ]
    }

    /// Where an element of a tile lies in one half of shared memory. Both tiles are row-major there.
    fn address(&self, which: usize, half: Int<'c>, [across, term]: [Int<'c>; 2]) -> Int<'c> {
        let [row, column] = if which == 0 { [across, term] } else { [term, across] };
        half * room(which, self.tile, self.element)
            + row * pitch(which, self.tile, self.element)
            + column
    }

    // ANCHOR: fetch
    /// An asynchronous copy passes through no register, and fills with zeros what it does not read.
    fn fetch(
        &self,
        which: usize,
        factor: &Factor<'_, 'c>,
        (start, first): (&Point<'c>, [Int<'c>; 2]),
        half: Int<'c>,
    ) {
        let (b, shared) = (self.code.b(), self.thread.shared[which]);
        let runs = factor.runs().filter(|_| factor.runs_along_terms == (which == 0));
        for slot in factor.slots(self.thread, start, first, runs.map_or(1, |runs| runs.width)) {
            let to = self.address(which, half, slot.place);
            let Some(runs) = runs else {
                grid::store(factor.element(&slot), shared, to);
                continue;
            };
            let [from, count] = [factor.address(runs, &slot), self.code.int(runs.width as i64)]
                .map(|it| slot.exists.or_zero(it).value());
            b.op("nvgpu.device_async_copy")
                .operand_groups(&[&[shared], &[to.value()], &[runs.buffer], &[from], &[count]])
                .attribute("dstElements", b.integer_attribute(b.index_type(), runs.width as i64))
                .attribute("bypassL1", ())
                .value(b.async_copy_token());
        }
    }
    // ANCHOR_END: fetch

    // ANCHOR: multiply
    fn multiply(&self, half: Int<'c>, mut sums: Vec<Value<'c>>) -> Vec<Value<'c>> {
        let (b, terms) = (self.code.b(), 2 * vector_width(self.element));
        let shape: Vec<Attribute> = [FRAGMENT[0], FRAGMENT[1], terms]
            .map(|it| (it as i64).into_attribute(b.context()))
            .into();
        for term in (0..self.tile.depth).step_by(terms) {
            let left =
                Vec::from_iter((0..self.fragments[0]).map(|down| self.left(half, down, term)));
            let right =
                Vec::from_iter((0..self.fragments[1]).map(|across| self.right(half, across, term)));
            for (number, sum) in sums.iter_mut().enumerate() {
                *sum = b
                    .op("nvgpu.mma.sync")
                    .operands([left[number / right.len()], right[number % right.len()], *sum])
                    .attribute("mmaShape", shape.clone())
                    .optional_attribute("tf32Enabled", self.element.is_f32().then_some(()))
                    .value(sum.r#type());
            }
        }
        sums
    }
    // ANCHOR_END: multiply

    /// Each lane names 16 bytes of one row, and `ldmatrix` deals all of them out as a fragment wants them.
    fn left(&self, half: Int<'c>, down: usize, term: usize) -> Value<'c> {
        let row = self.first[0] + self.lane % 16 + down * FRAGMENT[0];
        self.load_matrices(
            0,
            self.address(0, half, [row, self.lane / 16 * vector_width(self.element) + term]),
            4,
        )
    }

    /// `ldmatrix` can transpose only elements of 16 bits, so wider ones are loaded one by one.
    fn right(&self, half: Int<'c>, across: usize, term: usize) -> Value<'c> {
        let (b, column) = (self.code.b(), self.first[1] + across * FRAGMENT[1]);
        if self.element.is_f16() {
            return self.load_matrices(
                1,
                self.address(1, half, [column, self.lane % 16 + term]),
                2,
            );
        }
        (0..2).fold(zeros(self.code, [2, 1], self.element), |fragment, part| {
            let at =
                self.address(1, half, [column + self.lane / 4, self.lane % 4 + (term + 4 * part)]);
            let insert =
                b.op("vector.insert").operands([grid::load(self.thread.shared[1], at), fragment]);
            insert.attribute("static_position", vec![part as i64, 0]).value(fragment.r#type())
        })
    }

    fn load_matrices(&self, which: usize, at: Int<'c>, count: u64) -> Value<'c> {
        let (at, b) = (at.value(), self.code.b());
        b.op("nvgpu.ldmatrix")
            .operands([self.thread.shared[which], at])
            .attribute("transpose", which == 1)
            .attribute("numTiles", b.integer_attribute(b.integer_type(32), count as i64))
            .value(Type::vector(&[count, 4 / bytes_of(self.element) as u64], self.element))
    }
}

/// Waits for all the copies that this thread has begun.
fn wait_for_copies(code: Code) {
    let b = code.b();
    let group = b.op("nvgpu.device_async_create_group").value(b.async_copy_token());
    b.op("nvgpu.device_async_wait").operand(group).insert();
}

fn zeros<'c>(code: Code<'c>, shape: [u64; 2], element: Type<'c>) -> Value<'c> {
    let b = code.b();
    b.op("vector.broadcast").operand(b.zero(element)).value(Type::vector(&shape, element))
}

/// The elements of one tile in shared memory.
fn room(which: usize, tile: Tile, element: Type) -> usize {
    [tile.side, tile.depth][which] * pitch(which, tile, element)
}

/// The length of a row there. With this padding, the rows that a warp reads at once are in different banks.
fn pitch(which: usize, tile: Tile, element: Type) -> usize {
    if which == 0 { tile.depth + vector_width(element) } else { tile.side + 8 }
}

fn vector_width(element: Type) -> usize {
    VECTOR_BYTES / bytes_of(element)
}
