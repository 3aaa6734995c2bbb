//! Recurrent layers. The inputs of all steps go through their weights in one product, and an `nn.scan`
//! does the rest.

mod activation;

use std::iter::zip;
use std::ops::Range;

use mountain_goat_bridge::{Result, bail, ensure};
use nn::{Dim, Net, Number, Operand, Term, dims, shapes};

use super::call::Call;
use super::formulas::all_fixed;
use super::indexing::places;
use super::layers::matmul;
use activation::Activation;

/// What tells the three operators apart, beside their formulas.
struct Kind {
    gates: usize,
    states: usize,
    /// The defaults.
    activations: &'static [&'static str],
}

pub fn rnn<'c>(call: &Call<'_, 'c>) -> Result<Vec<Term<'c>>> {
    let kind = Kind { gates: 1, states: 1, activations: &["Tanh"] };
    Layer::read(call, kind)?
        .run(|cell, x, states| Ok(vec![cell.gate(0, x.add(cell.recur(states[0], 0..1)?)?)?]))
}

pub fn gru<'c>(call: &Call<'_, 'c>) -> Result<Vec<Term<'c>>> {
    let kind = Kind { gates: 3, states: 1, activations: &["Sigmoid", "Tanh"] };
    let resets_last = call.flag("linear_before_reset", false)?;
    Layer::read(call, kind)?.run(|cell, x, states| {
        let hidden = states[0];
        let gates = cell.gate(0, cell.part(x, 0..2)?.add(cell.recur(hidden, 0..2)?)?)?;
        let (update, reset) = (cell.part(gates, 0..1)?, cell.part(gates, 1..2)?);
        let recalled = match resets_last {
            true => reset.mul(cell.recur(hidden, 2..3)?)?,
            false => cell.recur(reset.mul(hidden)?, 2..3)?,
        };
        let candidate = cell.gate(1, cell.part(x, 2..3)?.add(recalled)?)?;
        Ok(vec![complement(update)?.mul(candidate)?.add(update.mul(hidden)?)?])
    })
}

pub fn lstm<'c>(call: &Call<'_, 'c>) -> Result<Vec<Term<'c>>> {
    let kind = Kind { gates: 4, states: 2, activations: &["Sigmoid", "Tanh", "Tanh"] };
    let is_coupled = call.flag("input_forget", false)?;
    let layer = Layer::read(call, kind)?;
    let peepholes = layer.parameter(7, "P", &[3 * layer.hidden])?;
    layer.run(|cell, x, states| {
        let sums = x.add(cell.recur(states[0], 0..4)?)?;
        let gate = |index: usize, memory: Term<'c>| {
            let sum = cell.part(sums, index..index + 1)?;
            let Some(all) = peepholes else { return cell.gate(0, sum) };
            cell.gate(0, sum.add(memory.mul(cell.part(cell.own(all)?, index..index + 1)?)?)?)
        };
        let input = gate(0, states[1])?;
        let forget = if is_coupled { complement(input)? } else { gate(2, states[1])? };
        let candidate = cell.gate(1, cell.part(sums, 3..4)?)?;
        let memory = forget.mul(states[1])?.add(input.mul(candidate)?)?;
        Ok(vec![gate(1, memory)?.mul(cell.activations[2].apply(memory)?)?, memory])
    })
}

/// A node's inputs and attributes, with the axis of time before that of the batch.
struct Layer<'l, 'a, 'c> {
    call: &'l Call<'a, 'c>,
    kind: Kind,
    x: Term<'c>,
    hidden: usize,
    /// For each direction, whether it goes backwards.
    directions: &'static [bool],
    is_batch_first: bool,
}

/// What one direction's step works with.
#[derive(Clone, Copy)]
struct Cell<'a, 'c> {
    net: Net<'c>,
    direction: usize,
    hidden: usize,
    recurrence: Term<'c>,
    biases: Option<Term<'c>>,
    activations: &'a [Activation],
    clip: f64,
}

impl<'l, 'a, 'c> Layer<'l, 'a, 'c> {
    fn read(call: &'l Call<'a, 'c>, kind: Kind) -> Result<Self> {
        let (x, recurrence) = (call.floats()?, all_fixed(call.input(2)?, "the shape of its R")?);
        let (&[_, _, _], &[_, _, hidden]) = (&x.sizes()[..], &recurrence[..]) else {
            bail!("needs three axes in X and in R, but has {:?} and {recurrence:?}", x.sizes());
        };
        let declared = call.integer("hidden_size")?.unwrap_or(hidden as i64);
        ensure!(
            declared == hidden as i64,
            "has a `hidden_size` of {declared}, but an R of the shape {recurrence:?}"
        );
        let directions = match call.word("direction", &["forward", "reverse", "bidirectional"])? {
            "forward" => &[false][..],
            "reverse" => &[true],
            _ => &[false, true],
        };
        let is_batch_first = call.flag_since("layout", 14)?;
        let x = if is_batch_first { x.transpose(vec![1, 0, 2])? } else { x };
        Ok(Self { call, kind, x, hidden, directions, is_batch_first })
    }

    /// `step` gets the weighted input of one step, and the states. It gives the next states, of which
    /// the first is the output.
    fn run(
        &self,
        step: impl Fn(Cell<'_, 'c>, Term<'c>, &[Term<'c>]) -> Result<Vec<Term<'c>>>,
    ) -> Result<Vec<Term<'c>>> {
        let (call, rows) = (self.call, self.kind.gates * self.hidden);
        let weights = self.parameter(1, "W", &dims![rows, self.x.sizes()[2]])?;
        let weights = weights.map_or_else(|| call.input(1), Ok)?;
        self.parameter(2, "R", &[rows, self.hidden])?;
        let biases = self.parameter(3, "B", &[2 * rows])?;
        let activations = Activation::all(call, self.kind.activations, self.directions.len())?;
        let (initial, is_live) = (self.initial_states()?, self.live_steps()?);

        let mut outputs = vec![Vec::new(); 1 + self.kind.states];
        for (direction, activations) in activations.chunks(self.kind.activations.len()).enumerate()
        {
            let (recurrence, clip) = (call.input(2)?, call.float("clip", f32::INFINITY)?);
            let cell = Cell {
                net: call.net,
                direction,
                hidden: self.hidden,
                recurrence,
                biases,
                activations,
                clip,
            };
            let mut weighted = matmul(self.x, cell.own(weights)?.transpose(vec![1, 0])?)?;
            if let Some(biases) = biases {
                weighted = weighted.add(cell.part(cell.own(biases)?, 0..self.kind.gates)?)?;
            }
            let initial = initial.iter().map(|&it| cell.own(it)).collect::<Result<Vec<_>>>()?;
            let results =
                self.scan(weighted, is_live, &initial, self.directions[direction], |x, states| {
                    step(Cell { net: x.net, ..cell }, x, states)
                })?;
            zip(&mut outputs, results).for_each(|(all, result)| all.push(result));
        }
        outputs.iter().map(|directions| self.join(directions)).collect()
    }

    /// One direction: every output, and then the last of each state. Past the end of a sequence its
    /// outputs are 0, and its states stay.
    fn scan(
        &self,
        weighted: Term<'c>,
        is_live: Option<Term<'c>>,
        initial: &[Term<'c>],
        backwards: bool,
        step: impl Fn(Term<'c>, &[Term<'c>]) -> Result<Vec<Term<'c>>>,
    ) -> Result<Vec<Term<'c>>> {
        let (length, width) = (weighted.sizes()[0], weighted.sizes()[2]);
        let (histories, outputs);
        if let Some(is_live) = is_live {
            // A scan has one sequence, so the flag is a further column of that.
            let flagged = weighted.net.concat(&[weighted, is_live.cast(weighted.element())?], 2)?;
            histories = flagged.scan(initial, backwards, |x, states| {
                let (next, is_over) =
                    (step(x.slice(1, 0, 1, width)?, states)?, x.slice(1, width, 1, 1)?.equal(0.0)?);
                zip(states, next).map(|(&old, new)| is_over.select(old, new)).collect()
            })?;
            outputs = is_live.select(histories[0], 0.0)?;
        } else {
            histories = weighted.scan(initial, backwards, step)?;
            outputs = histories[0];
        }
        let last = |(history, &first): (Term<'c>, &Term<'c>)| match length.known() {
            Some(0) => Ok(first),
            _ => history
                .slice(0, if backwards { 0.into() } else { length - 1 }, 1, 1)?
                .reshape(&first.sizes()),
        };
        [Ok(outputs)].into_iter().chain(zip(histories, initial).map(last)).collect()
    }

    /// Gives an output its axis of directions.
    fn join(&self, directions: &[Term<'c>]) -> Result<Term<'c>> {
        let mut sizes = directions[0].sizes();
        let axis = sizes.len() - 2;
        sizes.insert(axis, 1.into());
        let parts = directions.iter().map(|it| it.reshape(&sizes)).collect::<Result<Vec<_>>>()?;
        let joined =
            if let [only] = parts[..] { only } else { self.call.net.concat(&parts, axis)? };
        match (self.is_batch_first, axis) {
            (false, _) => Ok(joined),
            (true, 0) => joined.transpose(vec![1, 0, 2]),
            (true, _) => joined.transpose(vec![2, 0, 1, 3]),
        }
    }

    fn initial_states(&self) -> Result<Vec<Term<'c>>> {
        let sizes = dims![self.directions.len(), self.x.sizes()[1], self.hidden];
        let state = |index: usize| {
            let Some(given) = self.call.optional(5 + index) else {
                return self.call.net.filled(self.x.element(), &sizes, Number::Integer(0));
            };
            let state = if self.is_batch_first { given.transpose(vec![1, 0, 2])? } else { given };
            state.fit(&sizes, || {
                let ([directions, batch, units], shape) = (sizes, given.sizes());
                format!("has an initial state of the shape {shape:?}, for {directions} directions, a batch of {batch} and {units} units")
            })
        };
        (0..self.kind.states).map(state).collect()
    }

    /// For each step and each sequence, whether that is so long, if the lengths are given.
    fn live_steps(&self) -> Result<Option<Term<'c>>> {
        if self.call.optional(4).is_none() {
            return Ok(None);
        }
        let sizes = dims![self.x.sizes()[0], self.x.sizes()[1], 1];
        let lengths = self.call.indices(4)?.reshape(&sizes[1..])?;
        let is_valid = lengths.max(0.0)?.min(sizes[0])?.equal(lengths)?;
        is_valid.expect_all(format!("a sequence's length is not between 0 and {}", sizes[0]))?;
        Ok(Some(places(self.call.net, &sizes, 0)?.less(lengths)?))
    }

    /// An input, which must have these sizes for each direction.
    fn parameter(
        &self,
        index: usize,
        name: &str,
        sizes: &[impl Copy + Into<Dim>],
    ) -> Result<Option<Term<'c>>> {
        let (given, needed) = (
            self.call.optional(index),
            [&dims![self.directions.len()], &shapes::all(sizes)[..]].concat(),
        );
        let differs = |sizes: &Vec<Dim>| {
            sizes.len() != needed.len() || zip(sizes, &needed).any(|(x, y)| x.equal(y) == 0)
        };
        match given.map(Term::sizes).filter(differs) {
            Some(sizes) => bail!("needs the shape {needed:?} for its {name}, but has {sizes:?}"),
            None => Ok(given),
        }
    }
}

impl<'c> Cell<'_, 'c> {
    /// This direction's share of a parameter.
    fn own(&self, all: Term<'c>) -> Result<Term<'c>> {
        self.net.term(all.value).slice(0, self.direction, 1, 1)?.reshape(&all.sizes()[1..])
    }

    /// What belongs to some gates, along the last axis.
    fn part(&self, all: Term<'c>, gates: Range<usize>) -> Result<Term<'c>> {
        all.slice(all.rank() - 1, gates.start * self.hidden, 1, gates.len() * self.hidden)
    }

    /// What a state adds to some gates: `state * R + bias`.
    fn recur(&self, state: Term<'c>, gates: Range<usize>) -> Result<Term<'c>> {
        let matrix = self.own(self.recurrence)?.transpose(vec![1, 0])?;
        let sums = state.matmul(self.part(matrix, gates.clone())?)?;
        let Some(biases) = self.biases else { return Ok(sums) };
        let count = matrix.sizes()[1];
        sums.add(self.part(self.own(biases)?.slice(0, count, 1, count)?, gates)?)
    }

    fn gate(&self, activation: usize, sum: Term<'c>) -> Result<Term<'c>> {
        let clipped =
            if self.clip.is_finite() { sum.max(-self.clip)?.min(self.clip)? } else { sum };
        self.activations[activation].apply(clipped)
    }
}

fn complement(share: Term) -> Result<Term> {
    1.0.beside(share)?.sub(share)
}
