//! Branches, loops and calls. A backward op cannot see into the forward op's region. So it has a region
//! of its own, which runs a copy of that one again and then sweeps over the copy.

mod calls;
mod loops;
mod scan;
mod workshop;

use std::collections::HashSet;
use std::iter::zip;

use ch12::toy::types;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Block, Builder, Op, Result, Value, View, bail, op_view};

use crate::sweep::Sweep;
use crate::totals::gradient_element;
pub use workshop::Workshop;

op_view!(pub CallOp = "func.call");

/// An op whose derivative is that of other ops.
#[derive(Clone, Copy)]
pub struct Control<'c>(Op<'c>);

impl<'c> View<'c> for Control<'c> {
    type For<'any> = Control<'any>;
    const NAMES: &'static [&'static str] =
        &["scf.if", "nn.if", "scf.for", "nn.scan", "scf.while", "func.call"];

    fn of(op: Op<'c>) -> Option<Self> {
        Self::NAMES.contains(&op.name()).then_some(Self(op))
    }

    fn op(self) -> Op<'c> {
        self.0
    }
}

/// What one run of a block has to work with.
struct Run<'a, 'c> {
    block: Block<'c>,
    arguments: &'a [Value<'c>],
    /// A gradient, or none, for each value that the block yields.
    gradients: &'a [Option<Value<'c>>],
    /// The active values that it uses from outside.
    captured: &'a [Value<'c>],
    /// Their totals so far.
    totals: &'a [Value<'c>],
}

impl<'c> Sweep<'_, 'c> {
    pub fn control(&mut self, Control(op): Control<'c>) -> Result {
        match (op.name(), op.view(), op.view()) {
            (_, Some(call), _) => self.call(call),
            (_, _, Some(scan)) => self.scan(scan),
            ("scf.for", ..) => self.counted_loop(op),
            ("scf.while", ..) => {
                bail!(
                    "a `while` does not say how many rounds there are to save; write it as a `for`"
                )
            }
            _ => self.branch(op),
        }
    }

    // ANCHOR: branch
    /// The same condition takes the same branch again, which adds to the totals of what it uses.
    fn branch(&mut self, op: Op<'c>) -> Result {
        let (captured, gradients) = (&self.captured(op), &self.gradients(op.results()));
        let totals = &self.totals_or_zeros(captured)?;
        let backward = self.b.op(op.name()).operand(op.operand(0)).results(types(totals.clone()));
        let backward = backward.region(&[]).region(&[]).insert();
        for (block, region) in zip(op.block_list(), backward.regions()) {
            let (b, _) = self.b.inside_region(region);
            let run = Run { block, arguments: &[], gradients, captured, totals };
            let after = self.reverse(b, run)?.totals_or_zeros(captured)?;
            b.op(end_of(block).name()).operands(after).insert();
        }
        self.totals.set(captured, backward.results());
        Ok(())
    }

    /// Runs a block again where a builder stands, and sweeps over that. Gives the sweep as it has ended.
    fn reverse(&mut self, b: Builder<'c>, run: Run<'_, 'c>) -> Result<Sweep<'_, 'c>> {
        let (copies, yielded) = self.workshop.repeat(&b, run.block, run.arguments);
        self.activity.pass_on(run.block.arguments(), run.arguments.to_vec());
        self.activity.spread(self.workshop, &copies);

        let mut inner = Sweep::new(self.workshop, b, self.activity);
        inner.totals.set(run.captured, run.totals.to_vec());
        for (value, gradient) in zip(yielded, run.gradients) {
            gradient.map(|gradient| inner.add(value, gradient)).transpose()?;
        }
        inner.run(&copies)?;
        inner.b = b;
        Ok(inner)
    }
    // ANCHOR_END: branch

    /// The values with gradients that an op's regions use from outside it.
    fn captured(&self, op: Op<'c>) -> Vec<Value<'c>> {
        let (used, mut seen) =
            (op.descendants().into_iter().flat_map(Op::operands), HashSet::new());
        let is_outside = |value| !Op::owning(value).is_some_and(|owner| op.holds(owner));
        used.filter(|&it| self.has_gradient(it) && is_outside(it) && seen.insert(it.id())).collect()
    }

    fn has_gradient(&self, value: Value<'c>) -> bool {
        self.activity.has(value) && gradient_element(value).is_some()
    }

    /// The positions of those of some values that have gradients.
    fn positions(&self, values: &[Value<'c>]) -> Vec<usize> {
        (0..values.len()).filter(|&position| self.has_gradient(values[position])).collect()
    }

    fn gradients(&self, values: impl IntoIterator<Item = Value<'c>>) -> Vec<Option<Value<'c>>> {
        values.into_iter().map(|value| self.totals.get(value)).collect()
    }

    fn totals_or_zeros(&self, values: &[Value<'c>]) -> Result<Vec<Value<'c>>> {
        values.iter().map(|&value| self.totals.or_zeros(&self.b, value)).collect()
    }
}

fn end_of(block: Block<'_>) -> Op<'_> {
    block.terminator().expect("the op has verified")
}

/// The values at some positions.
fn pick<'c>(values: &[Value<'c>], positions: &[usize]) -> Vec<Value<'c>> {
    positions.iter().map(|&position| values[position]).collect()
}

/// The other way: so many places, with values at some positions.
fn place<'c>(count: usize, positions: &[usize], values: &[Value<'c>]) -> Vec<Option<Value<'c>>> {
    let mut places = vec![None; count];
    zip(positions, values).for_each(|(&position, &value)| places[position] = Some(value));
    places
}
