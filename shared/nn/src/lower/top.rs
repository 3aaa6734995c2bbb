//! `nn.top`, as a heapsort that stops early.
//!
//! The heap holds a row's column numbers. The children of its place `i` are at `2i + 1` and `2i + 2`,
//! and neither comes before its parent in the result.

use mountain_goat_bridge::{Builder, Result, Shaped, Value};
use mountain_goat_tensor::DType::{self, Bool};

use super::sizes::{indices, integer, size};
use super::{extract, index_cast, insert, repeat};
use crate::functions::Function;
use crate::{Dim, TopOp, dims, element};

pub fn lower<'c>(b: &Builder<'c>, op: TopOp<'c>, input: Shaped<'c>) -> Result<Shaped<'c>> {
    let (shape, length) = (dims(op.result()), dims(op.input())[1]);
    let (less, wants_largest) = (Function::named("less")?, op.function() == "max");
    let blank = b.empty(&indices(b, &shape), b.integer_type(64));
    Ok(repeat(b, shape[0], blank, |b, number, indices| {
        let row = Row { input, number, length, holds: element(op.input()), less, wants_largest };
        let last = b.for_loop(size(b, shape[1]), &[*row.heap(b), *indices], |b, taken, carried| {
            let (heap, indices) = (Shaped::new(carried[0]), Shaped::new(carried[1]));
            let first = index_cast(b, extract(b, heap, &[b.index(0)]), b.integer_type(64));
            let end = b.binary("arith.subi", size(b, length - 1), taken);
            let heap = row.sift(b, heap, extract(b, heap, &[end]), b.index(0), end);
            vec![*heap, *insert(b, first, indices, &[number, taken])]
        });
        Shaped::new(last[1])
    }))
}

struct Row<'c> {
    input: Shaped<'c>,
    number: Value<'c>,
    length: Dim,
    holds: DType,
    less: Function,
    wants_largest: bool,
}

impl<'c> Row<'c> {
    /// Sifts each column in from the place of its own number, the last one first.
    fn heap(&self, b: &Builder<'c>) -> Shaped<'c> {
        let length = self.length;
        let blank = b.empty(&indices(b, &[length]), b.index_type());
        let heap = repeat(b, length, blank, |b, column, heap| insert(b, column, heap, &[column]));
        repeat(b, length / 2, heap, |b, round, heap| {
            let parent = b.binary("arith.subi", size(b, (length / 2 - 1).max(0)), round);
            self.sift(b, heap, parent, parent, size(b, length))
        })
    }

    /// Puts a column into a hole of the heap, which has `end` places. The hole sinks for as long as
    /// one of its children comes before that column.
    fn sift(
        &self,
        b: &Builder<'c>,
        heap: Shaped<'c>,
        column: Value<'c>,
        hole: Value<'c>,
        end: Value<'c>,
    ) -> Shaped<'c> {
        let last = b.for_loop(self.levels(b), &[*heap, hole], |b, _, carried| {
            let (heap, hole) = (Shaped::new(carried[0]), carried[1]);
            let (mut best, mut next) = (column, hole);
            for side in [1, 2] {
                let child =
                    b.binary("arith.addi", b.binary("arith.addi", hole, hole), b.index(side));
                let exists = b.cmpi("ult", child, end);
                let other = extract(b, heap, &[b.select(exists, child, hole)]);
                let wins = b.binary("arith.andi", exists, self.comes_before(b, other, best));
                (best, next) = (b.select(wins, other, best), b.select(wins, child, next));
            }
            vec![*insert(b, best, heap, &[hole]), next]
        });
        Shaped::new(last[0])
    }

    fn comes_before(&self, b: &Builder<'c>, first: Value<'c>, second: Value<'c>) -> Value<'c> {
        let [x, y] = [first, second].map(|column| extract(b, self.input, &[self.number, column]));
        let [x, y] = if self.wants_largest { [y, x] } else { [x, y] };
        let (wins, loses) = (self.is_less(b, x, y), self.is_less(b, y, x));
        b.select(b.cmpi("eq", wins, loses), b.cmpi("ult", first, second), wins)
    }

    fn is_less(&self, b: &Builder<'c>, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        let is_less = self.less.write(b, &[x, y], self.holds, Bool);
        match self.holds.is_float() {
            true => b.select(b.cmpf("uno", y, y), b.cmpf("ord", x, x), is_less),
            false => is_less,
        }
    }

    /// The number of binary digits in its length.
    fn levels(&self, b: &Builder<'c>) -> Value<'c> {
        if let Some(length) = self.length.known() {
            return b.index(length.ilog2() as usize + 1);
        }
        let zeros = b.unary("math.ctlz", integer(b, self.length));
        b.binary("arith.subi", b.index(64), index_cast(b, zeros, b.index_type()))
    }
}
