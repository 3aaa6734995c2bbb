//! `nn.scan` and `nn.if`, as ops of `scf`.

use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Index, Shaped, Value};

use super::sizes::{indices, reshape, size};
use super::{convert_type, extract};
use crate::{Dim, IfOp, ScanOp, dims};

/// The loop carries the states, and then their histories.
pub fn scan<'c>(b: &Builder<'c>, op: ScanOp<'c>, inputs: &[Shaped<'c>]) -> Vec<Value<'c>> {
    let (sequence, initial) = (inputs[0], &inputs[1..]);
    let whole = dims(op.sequence());
    let length = whole[0];
    let blank = |(history, state): (_, &Shaped<'c>)| {
        *b.empty(&indices(b, &dims(history)), state.shape().element())
    };
    let histories: Vec<_> = zip(op.results(), initial).map(blank).collect();
    if length == 0 {
        return histories;
    }

    let carried: Vec<_> = initial.iter().map(|&state| *state).chain(histories).collect();
    let mut last = b.for_loop(size(b, length), &carried, |b, round, carried| {
        let (states, histories) = carried.split_at(initial.len());
        let at =
            if op.backwards() { b.binary("arith.subi", size(b, length - 1), round) } else { round };
        let next = b.inline_block(
            op.body().entry(),
            &[&[*read(b, sequence, &whole[1..], at)], states].concat(),
        );
        let record = |((&state, &history), initial)| {
            *write(b, Shaped::new(state), &dims(initial), Shaped::new(history), at)
        };
        let histories: Vec<_> = zip(&next, histories).zip(op.initial()).map(record).collect();
        [next, histories].concat()
    });
    last.split_off(initial.len())
}

pub fn branch<'c>(b: &Builder<'c>, op: IfOp<'c>, condition: Shaped<'c>) -> Vec<Value<'c>> {
    let results = op.results().map(|result| convert_type(result.r#type()));
    let condition = extract(b, condition, &[]);
    let new = b.op("scf.if").operand(condition).results(results).region(&[]).region(&[]).insert();
    for (index, branch) in op.regions().into_iter().enumerate() {
        let (b, _) = b.enter(new, index);
        let yielded = b.inline_block(branch.entry(), &[]);
        b.op("scf.yield").operands(yielded).insert();
    }
    new.results().collect()
}

/// `sequence[at]`, which has some sizes.
fn read<'c>(b: &Builder<'c>, sequence: Shaped<'c>, sizes: &[Dim], at: Value<'c>) -> Shaped<'c> {
    if sizes.contains(&0.into()) {
        return b.empty(&indices(b, sizes), sequence.shape().element());
    }
    let slice = b.part(sequence, window(b, sizes, at).each_ref().map(Vec::as_slice));
    reshape(b, slice, &[&[1.into()], sizes].concat(), sizes)
}

/// `history[at] = state`
fn write<'c>(
    b: &Builder<'c>,
    state: Shaped<'c>,
    sizes: &[Dim],
    history: Shaped<'c>,
    at: Value<'c>,
) -> Shaped<'c> {
    if sizes.contains(&0.into()) {
        return history;
    }
    let slice = reshape(b, state, sizes, &[&[1.into()], sizes].concat());
    b.insert_part(slice, history, window(b, sizes, at).each_ref().map(Vec::as_slice))
}

/// The offsets, the sizes and the strides of one slice along the first axis.
fn window<'c>(b: &Builder<'c>, sizes: &[Dim], at: Value<'c>) -> [Vec<Index<'c>>; 3] {
    let (zero, one) = (Index::Static(0), Index::Static(1));
    [
        [vec![at.into()], vec![zero; sizes.len()]].concat(),
        [vec![one], indices(b, sizes)].concat(),
        vec![one; sizes.len() + 1],
    ]
}
