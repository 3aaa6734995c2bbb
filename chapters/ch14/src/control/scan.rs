//! `nn.scan`, as ONNX's recurrent layers have it. Its results are its states after every round, so it
//! needs no tape. The backward op is a scan the other way, over the numbers of the rounds.

use std::iter::zip;

use mountain_goat_bridge::{Result, Shaped};
use mountain_goat_tensor::DType::I64;
use nn::Number::{Float, Integer};
use nn::{Dim, Net, ScanOp, Term};

use super::{Run, pick, place};
use crate::sweep::Sweep;
use crate::totals::{filled_like, gradient_element};

impl<'c> Sweep<'_, 'c> {
    pub(super) fn scan(&mut self, op: ScanOp<'c>) -> Result {
        let (net, body) = (Net(self.b), op.body().entry());
        let term = |value| net.term(Shaped::new(value));
        let (histories, initial) = (Vec::from_iter(op.results()), op.initial());
        let (moving, captured) = (self.positions(&histories), self.captured(*op));
        let history_gradients = self.totals_or_zeros(&pick(&histories, &moving))?;
        let before_rounds = zip(&histories, &initial)
            .map(|(&after, &first)| with_first(term(after), term(first), op.backwards()));
        let before_rounds: Vec<_> = before_rounds.collect::<Result<_>>()?;

        // Its states are the gradients of the forward states, of what is captured, and of one slice.
        let sequence = net.term(op.sequence());
        let slice =
            gradient_element(*sequence.value).filter(|_| self.activity.has(*sequence.value));
        let zeros = |state| filled_like(&net.0, state, 0.0).map(term);
        let mut last: Vec<_> =
            pick(&initial, &moving).into_iter().map(zeros).collect::<Result<_>>()?;
        last.extend(self.totals_or_zeros(&captured)?.into_iter().map(term));
        last.extend(
            slice.map(|it| net.filled(it, &sequence.sizes()[1..], Float(0.0))).transpose()?,
        );

        let rounds = net.iota(sequence.sizes()[0])?;
        let backward = rounds.scan(&last, !op.backwards(), |round, states| {
            let at = |all: Term<'c>, round: Term<'c>| round.net.term(all.value).gather(round, 0);
            let previous = if op.backwards() { round.add(1.0)? } else { round };
            let mut arguments = vec![*at(sequence, round)?.value];
            for &all in &before_rounds {
                arguments.push(*at(all, previous)?.value);
            }
            let gradients = zip(states, &history_gradients)
                .map(|(later, &own)| Ok(*later.add(at(term(own), round)?)?.value));
            let run = Run {
                block: body,
                arguments: &arguments,
                gradients: &place(
                    histories.len(),
                    &moving,
                    &gradients.collect::<Result<Vec<_>>>()?,
                ),
                captured: &captured,
                totals: &Vec::from_iter(states[moving.len()..].iter().map(|it| *it.value)),
            };
            let wanted = [
                &pick(&arguments[1..], &moving),
                &captured,
                &arguments[..usize::from(slice.is_some())],
            ]
            .concat();
            let earlier = self.reverse(round.net.0, run)?.totals_or_zeros(&wanted)?;
            Ok(earlier.into_iter().map(|it| round.net.term(Shaped::new(it))).collect())
        })?;

        let end = net.number(I64, Integer(if op.backwards() { -1 } else { 0 }))?;
        let ends = zip(&backward, &last).map(|(&all, &first)| {
            Ok(*with_first(all, first, !op.backwards())?.gather(end, 0)?.value)
        });
        let ends: Vec<_> = ends.collect::<Result<_>>()?;
        self.totals.set(&captured, ends[moving.len()..].to_vec());
        zip(pick(&initial, &moving), ends).try_for_each(|(state, share)| self.add(state, share))?;
        backward.last().map_or(Ok(()), |slices| self.add(*sequence.value, *slices.value))
    }
}

/// A history, with the state before the first round at the end where its scan began.
fn with_first<'c>(history: Term<'c>, first: Term<'c>, backwards: bool) -> Result<Term<'c>> {
    let first = first.regroup(0..0, &[Dim::from(1)])?;
    history.net.concat(&if backwards { [history, first] } else { [first, history] }, 0)
}
