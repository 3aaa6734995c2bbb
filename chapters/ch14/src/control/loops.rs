//! `scf.for`. The backward loop takes the rounds from the last to the first. To run one again it needs
//! what the forward loop carried into it, so that loop saves those values, in a *tape* each.

use std::collections::HashSet;
use std::iter::zip;

use ch12::toy::types;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Op, Result, Shaped, Trait, Value, ensure};

use super::{Run, end_of, pick, place};
use crate::slices::{Window, sizes};
use crate::sweep::Sweep;

impl<'c> Sweep<'_, 'c> {
    // ANCHOR: loop
    pub(super) fn counted_loop(&mut self, op: Op<'c>) -> Result {
        let forward = Loop::read(self.workshop.module.before(op), op)?;
        let (results, captured) = (Vec::from_iter(op.results()), self.captured(op));
        let moving = self.positions(&results);

        // It carries the gradients of what the forward loop carries, and then of what that captures.
        let last = self.totals_or_zeros(&[pick(&results, &moving), captured.clone()].concat())?;
        let (backward, b, arguments) = new_loop(&self.b, forward.rounds, &last);
        let (carried, totals) = arguments[1..].split_at(moving.len());
        let last_round = b.binary("arith.subi", forward.rounds, b.index(1));
        let round = b.binary("arith.subi", last_round, arguments[0]);
        let saved = forward.read_tapes(&b, round);

        let run = Run {
            block: op.block_list()[0],
            arguments: &[&[forward.index(&b, round)], &saved[..]].concat(),
            gradients: &place(results.len(), &moving, carried),
            captured: &captured,
            totals,
        };
        let wanted = [pick(&saved, &moving), captured.clone()].concat();
        b.op("scf.yield").operands(self.reverse(b, run)?.totals_or_zeros(&wanted)?).insert();

        self.totals.set(&captured, backward.results().skip(moving.len()));
        for (initial, gradient) in zip(pick(&forward.initial, &moving), backward.results()) {
            self.add(initial, gradient)?;
        }
        let live = live_values(backward);
        self.save(&forward, &saved, |value| live.contains(&value.id()));
        Ok(())
    }
    // ANCHOR_END: loop

    /// Makes the forward loop again, so that it fills the tapes of those saved values that are needed.
    fn save(&self, forward: &Loop<'c>, saved: &[Value<'c>], is_needed: impl Fn(Value) -> bool) {
        let taped = Vec::from_iter((0..saved.len()).filter(|&position| is_needed(saved[position])));
        let (module, old, count) = (self.workshop.module, forward.op, saved.len());
        if taped.is_empty() {
            return;
        }
        let initial = [forward.initial.clone(), pick(&forward.tapes, &taped)].concat();
        let (new, b, arguments) = new_loop(&module.before(old), forward.rounds, &initial);
        let (round, (carried, tapes)) = (arguments[0], arguments[1..].split_at(count));
        let record = |(&position, &tape): (&usize, _)| {
            Window::row(&b, round, forward.initial[position]).write(&b, carried[position], tape)
        };
        let tapes = Vec::from_iter(zip(&taped, tapes).map(record));
        let body = old.block_list()[0];
        let next = b.inline_block(body, &[&[forward.index(&b, round)], carried].concat());
        b.op("scf.yield").operands(next).operands(tapes).insert();

        zip(old.results(), new.results()).for_each(|(old, new)| module.replace_uses(old, new));
        for (value, tape) in zip(pick(saved, &taped), new.results().skip(count)) {
            module.set_operand(value.defining_op().expect("it reads a tape"), 0, tape);
        }
        // What is left of the old loop does nothing, and goes with the next canonicalization.
        module.set_operand_groups(end_of(body), &[body.arguments().split_off(1)]);
    }
}

/// A forward loop, with an empty tape for each value that it carries.
struct Loop<'c> {
    op: Op<'c>,
    rounds: Value<'c>,
    initial: Vec<Value<'c>>,
    tapes: Vec<Value<'c>>,
}

impl<'c> Loop<'c> {
    fn read(b: Builder<'c>, op: Op<'c>) -> Result<Self> {
        let ([start, end, step], initial) =
            ([0, 1, 2].map(|it| op.operand(it)), Vec::from_iter(op.operands().skip(3)));
        ensure!(
            start.r#type().is_index() && initial.iter().all(|it| it.r#type().is_ranked_tensor()),
            "a loop must count with an `index`, and carry only tensors"
        );
        let steps = b.binary("arith.ceildivsi", b.binary("arith.subi", end, start), step);
        let rounds = b.binary("arith.maxsi", steps, b.index(0));
        let tape = |&value: &Value<'c>| {
            *b.empty(
                &[vec![rounds.into()], sizes(&b, value)].concat(),
                Shaped::new(value).shape().element(),
            )
        };
        Ok(Self { op, rounds, tapes: initial.iter().map(tape).collect(), initial })
    }

    /// What the body gets as its index in some round.
    fn index(&self, b: &Builder<'c>, round: Value<'c>) -> Value<'c> {
        b.binary(
            "arith.addi",
            self.op.operand(0),
            b.binary("arith.muli", round, self.op.operand(2)),
        )
    }

    fn read_tapes(&self, b: &Builder<'c>, round: Value<'c>) -> Vec<Value<'c>> {
        zip(&self.initial, &self.tapes)
            .map(|(&like, &tape)| Window::row(b, round, like).read(b, tape))
            .collect()
    }
}

/// An `scf.for` from 0, a builder for its body, and the body's arguments.
fn new_loop<'c>(
    b: &Builder<'c>,
    rounds: Value<'c>,
    carried: &[Value<'c>],
) -> (Op<'c>, Builder<'c>, Vec<Value<'c>>) {
    let types = types(carried.to_vec());
    let op = b.op("scf.for").operands([b.index(0), rounds, b.index(1)]).operands(carried.to_vec());
    let op = op.results(types.clone()).region(&[vec![b.index_type()], types].concat()).insert();
    let (inside, arguments) = b.enter(op, 0);
    (op, inside, arguments)
}

/// The ids of the values that a loop's body still uses once its dead ops are gone.
fn live_values(op: Op) -> HashSet<usize> {
    let mut live = HashSet::new();
    for op in op.children().into_iter().rev() {
        let stays = op.has(Trait::Terminator) || !op.has(Trait::DeadIfUnused);
        if stays || op.results().any(|result| live.contains(&result.id())) {
            let users = op.descendants().into_iter().chain([op]);
            live.extend(users.flat_map(Op::operands).map(|operand| operand.id()));
        }
    }
    live
}
