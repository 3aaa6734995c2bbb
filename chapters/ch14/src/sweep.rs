//! Reverse mode: one walk from the last op to the first, which hands each result's gradient to the
//! op's operands.

use mountain_goat_bridge::{Builder, Error, Op, Result, Value};

use crate::activity::Activity;
use crate::control::Workshop;
use crate::totals::Totals;
use crate::train::AnyDifferentiable;

// ANCHOR: sweep
pub struct Sweep<'s, 'c> {
    pub workshop: &'s Workshop<'c>,
    /// Where the backward ops go.
    pub b: Builder<'c>,
    pub activity: &'s mut Activity,
    /// For each value, the sum of what its users have handed it so far.
    pub totals: Totals<'c>,
}

impl<'s, 'c> Sweep<'s, 'c> {
    /// Every user of a value comes after it. So when the walk gets to an op, its total is complete.
    pub fn run(&mut self, forward: &[Op<'c>]) -> Result {
        for &op in forward.iter().rev() {
            if op.results().all(|result| self.totals.get(result).is_none()) {
                continue;
            }
            self.b = self.b.with_location(op.location());
            let outcome = match op.view() {
                Some(control) => self.control(control),
                None => self.apply_rule(op),
            };
            outcome.map_err(|error| blame(op, error))?;
        }
        Ok(())
    }

    fn apply_rule(&mut self, op: Op<'c>) -> Result {
        for (position, operand) in op.operands().enumerate() {
            if !self.activity.has(operand) {
                continue;
            }
            let (rule, gradient) = op
                .view::<AnyDifferentiable>()
                .zip(self.totals.get(op.result(0)))
                .ok_or_else(|| Error::new(format!("`{}` has no derivative", op.name())))?;
            if let Some(share) = rule.pull_back(&self.b, position, gradient)? {
                self.add(operand, share)?;
            }
        }
        Ok(())
    }

    /// Hands a value a share of its gradient, if it is active.
    pub fn add(&mut self, value: Value<'c>, share: Value<'c>) -> Result {
        if self.activity.has(value) { self.totals.add(&self.b, value, share) } else { Ok(()) }
    }
    // ANCHOR_END: sweep

    pub fn new(workshop: &'s Workshop<'c>, b: Builder<'c>, activity: &'s mut Activity) -> Self {
        Self { workshop, b, activity, totals: Totals::default() }
    }
}

/// An error from inside a region or a function has its place already.
fn blame(op: Op, error: Error) -> Error {
    if error.place.is_some() {
        return error;
    }
    Error::new(format!("no gradient can pass here: {error}")).at(op.location())
}
