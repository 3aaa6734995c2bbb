//! Fetching a tile of one factor. All threads of a workgroup do that together, and neighbours take
//! neighbouring elements.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{ShapedType, Size, Value};
use mountain_goat_optimizer::back_end::{Extent, InputId, LoopId, bytes_of};

use super::product::Product;
use super::work::{Point, Source, Work};
use crate::grid::{self, Guard, Int, THREADS, Thread};
use crate::mapping::Tile;
use crate::wide;

/// The most that a thread can load at once.
pub const VECTOR_BYTES: usize = 16;

pub struct Factor<'a, 'c> {
    work: &'c Work<'c>,
    value: Value<'c>,
    /// Its rows or its columns, and its terms.
    loops: [&'a [LoopId]; 2],
    tile: Tile,
    /// Whether its terms are closer together in memory than its rows or columns.
    pub runs_along_terms: bool,
}

/// Some neighbouring elements of a tile, which one thread fetches.
pub struct Slot<'c> {
    /// The place of the first in the tile: its row or column, and its term.
    pub place: [Int<'c>; 2],
    pub point: Point<'c>,
    pub exists: Guard<'c>,
}

/// A factor's buffer, in which each slot of so many elements is one aligned vector.
#[derive(Clone, Copy)]
pub struct Runs<'c> {
    pub input: InputId,
    pub buffer: Value<'c>,
    pub width: usize,
}

impl<'a, 'c> Factor<'a, 'c> {
    /// The left factor and the right one, given their values in the body.
    pub fn both(
        work: &'c Work<'c>,
        product: &'a Product<'c>,
        values: [Value<'c>; 2],
        tile: Tile,
    ) -> [Self; 2] {
        let (nest, body) = (&work.task.nest, &work.task.body);
        [0, 1].map(|side| {
            let (value, loops) = (values[side], [&product.sides[side].loops[..], &product.terms]);
            let views = body.inputs_for(value).into_iter().map(|input| &nest.inputs[input]);
            let main = views.max_by(|x, y| nest.footprint(x).total_cmp(&nest.footprint(y)));
            let [across, along] =
                loops.map(|loops| main.map_or(0.0, |view| view.strides[last(loops)].estimate()));
            Self { work, value, loops, tile, runs_along_terms: along < across }
        })
    }

    // ANCHOR: slots
    /// This thread's slots, of `width` elements each, in the tile that begins at a row or column and a term.
    pub fn slots(
        &self,
        thread: &Thread<'c>,
        start: &Point<'c>,
        first: [Int<'c>; 2],
        width: usize,
    ) -> Vec<Slot<'c>> {
        let (work, Tile { side, depth }) = (self.work, self.tile);
        let slot = |round: usize| {
            let element = (thread.id + round * THREADS) * width;
            let place = match self.runs_along_terms {
                true => [element / depth, element % depth],
                false => [element % side, element / side],
            };
            let [across, term] = [0, 1].map(|axis| first[axis] + place[axis]);
            let exists = Guard::inside(across, work.count(self.loops[0]), side)
                & Guard::inside(term, work.terms(), depth);
            Slot {
                place,
                point: work.point_of_term(&work.moved(start, self.loops[0], across), term),
                exists,
            }
        };
        (0..side * depth / width / THREADS).map(slot).collect()
    }
    // ANCHOR_END: slots

    /// A slot of one element. Past an edge it is zero, which changes no sum.
    pub fn element(&self, slot: &Slot<'c>) -> Value<'c> {
        let (work, zero) = (self.work, self.work.code.b().zero(self.value.r#type()));
        slot.exists
            .or(zero, || work.evaluate(self.value, None, |input| work.read(input, &slot.point)))
    }

    // ANCHOR: runs
    /// Slots can be vectors if the factor is a buffer as it is, and no vector can straddle a row's end.
    pub fn runs(&self) -> Option<Runs<'c>> {
        let (nest, input) = (&self.work.task.nest, self.work.task.body.as_input(self.value)?);
        let Source::Buffer(buffer) = self.work.sources[input] else { return None };
        let (view, width) = (&nest.inputs[input], VECTOR_BYTES / bytes_of(self.value.r#type()));
        let inner = last(self.loops[usize::from(self.runs_along_terms)]);

        let is_whole =
            |extent: &Extent| extent.div_rem(width as i64).is_some_and(|(_, rest)| rest == 0);
        let others = nest.loops.indices().filter(|&id| id != inner).map(|id| &view.strides[id]);
        let is_aligned = others.chain([&view.offset, &nest.loops[inner].size]).all(is_whole);
        let fills_slots = (self.tile.side * self.tile.depth).is_multiple_of(width * THREADS);
        (view.strides[inner].is(1) && is_aligned && fills_slots).then_some(Runs {
            input,
            buffer,
            width,
        })
    }
    // ANCHOR_END: runs

    /// Where a slot begins in the factor's buffer.
    pub fn address(&self, runs: Runs<'c>, slot: &Slot<'c>) -> Int<'c> {
        self.work.address(&self.work.task.nest.inputs[runs.input], &slot.point)
    }

    /// Its [runs](Self::runs) as a buffer of vectors, which is the only way in which SPIR-V loads one.
    /// The host must make that.
    pub fn vectors(&self) -> Option<Runs<'c>> {
        let (runs, b) = (self.runs().filter(|runs| runs.width <= 4)?, self.work.code.b());
        let vectors =
            ShapedType::memref(&[Size::Dynamic], b.vector_type(runs.width, self.value.r#type()));
        Some(Runs { buffer: wide::retype(&b, runs.buffer, *vectors), ..runs })
    }

    /// The elements of a slot in such a buffer.
    pub fn vector(&self, runs: Runs<'c>, slot: &Slot<'c>) -> Vec<Value<'c>> {
        let b = self.work.code.b();
        let zeros = b.broadcast(b.zero(self.value.r#type()), runs.width);
        let vector = slot
            .exists
            .or(zeros, || grid::load(runs.buffer, self.address(runs, slot) / runs.width));
        let lane = |lane| {
            b.op("vector.extract").operand(vector).attribute("static_position", vec![lane as i64])
        };
        (0..runs.width).map(|number| lane(number).value(self.value.r#type())).collect()
    }
}

fn last(loops: &[LoopId]) -> LoopId {
    *loops.last().expect("a product has rows, columns and terms")
}
