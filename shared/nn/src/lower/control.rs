//! `nn.scan` and `nn.if`, as ops of `scf`.

use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Index, Shaped, Value};

use super::{convert_type, extract, statics};
use crate::{IfOp, ScanOp, sizes};

/// The loop carries the states, and then their histories.
pub fn scan<'c>(b: &Builder<'c>, op: ScanOp<'c>, inputs: &[Shaped<'c>]) -> Vec<Value<'c>> {
    let (sequence, initial) = (inputs[0], &inputs[1..]);
    let length = sizes(sequence)[0];
    let blank = |(history, state): (_, &Shaped<'c>)| {
        *b.empty(&statics(&sizes(history)), state.shape().element())
    };
    let histories: Vec<_> = zip(op.results(), initial).map(blank).collect();
    if length == 0 {
        return histories;
    }

    let carried: Vec<_> = initial.iter().map(|&state| *state).chain(histories).collect();
    let mut last = b.for_loop(b.index(length), &carried, |b, round, carried| {
        let (states, histories) = carried.split_at(initial.len());
        let at =
            if op.backwards() { b.binary("arith.subi", b.index(length - 1), round) } else { round };
        let next = b.inline_block(op.body().entry(), &[&[*read(b, sequence, at)], states].concat());
        let record = |(&state, &history)| *write(b, Shaped::new(state), Shaped::new(history), at);
        let histories: Vec<_> = zip(&next, histories).map(record).collect();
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

/// `sequence[at]`
fn read<'c>(b: &Builder<'c>, sequence: Shaped<'c>, at: Value<'c>) -> Shaped<'c> {
    let slice = &sizes(sequence)[1..];
    if slice.contains(&0) {
        return b.empty(&statics(slice), sequence.shape().element());
    }
    let (offsets, strides) = window(sequence, at);
    b.reshape(b.extract_slice(sequence, &offsets, &[&[1], slice].concat(), &strides), slice)
}

/// `history[at] = state`
fn write<'c>(b: &Builder<'c>, state: Shaped<'c>, history: Shaped<'c>, at: Value<'c>) -> Shaped<'c> {
    if sizes(state).contains(&0) {
        return history;
    }
    let (offsets, strides) = window(history, at);
    b.insert_slice(b.reshape(state, &[vec![1], sizes(state)].concat()), history, &offsets, &strides)
}

/// The offsets and the strides of one slice along the first axis.
fn window<'c>(tensor: Shaped<'c>, at: Value<'c>) -> (Vec<Index<'c>>, Vec<usize>) {
    let rank = tensor.shape().rank();
    let mut offsets = statics(&vec![0; rank]);
    offsets[0] = at.into();
    (offsets, vec![1; rank])
}
