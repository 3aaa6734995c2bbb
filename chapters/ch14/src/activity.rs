//! Which values are *active*: they depend on a variable, so a gradient may pass through them.

use std::collections::HashSet;
use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Block, Op, Shaped, Value};
use mountain_goat_tensor::DType;

use crate::control::Workshop;
use crate::train::StopOp;

/// The active values, by their ids.
#[derive(Default)]
pub struct Activity(HashSet<usize>);

impl Activity {
    pub fn of<'c>(values: impl IntoIterator<Item = Value<'c>>) -> Self {
        let mut activity = Self::default();
        values.into_iter().for_each(|value| activity.mark(value));
        activity
    }

    /// Those of a block's arguments for which a mask is true.
    pub fn of_arguments(block: Block, mask: &[bool]) -> Self {
        Self::of(zip(block.arguments(), mask).filter_map(|(argument, is)| is.then_some(argument)))
    }

    pub fn has(&self, value: Value) -> bool {
        self.0.contains(&value.id())
    }

    // ANCHOR: spread
    /// Goes through some ops in order, and marks what they make of active values.
    pub fn spread<'c>(&mut self, workshop: &Workshop<'c>, ops: &[Op<'c>]) {
        for &op in ops {
            let is_fed = op.operands().any(|operand| self.has(operand));
            if !op.regions().is_empty() {
                self.spread_inside(workshop, op);
            } else if let Some(call) = op.view().filter(|_| is_fed) {
                let results = workshop.active_results(call, self.mask(op.operands()));
                zip(op.results(), results).filter(|&(_, is)| is).for_each(|(it, _)| self.mark(it));
            } else if is_fed && op.view::<StopOp>().is_none() {
                op.results().for_each(|result| self.mark(result));
            }
        }
    }
    // ANCHOR_END: spread

    /// A round of a loop may make the next one's values active, so this goes on until nothing changes.
    fn spread_inside<'c>(&mut self, workshop: &Workshop<'c>, op: Op<'c>) {
        let mut known = None;
        while known.replace(self.0.len()) != Some(self.0.len()) {
            for block in op.block_list() {
                self.pass_on(op.operands(), block.arguments());
                // A loop may have no round.
                self.pass_on(block.arguments(), op.results());
                self.spread(workshop, &block.ops());
                let yielded = || block.terminator().into_iter().flat_map(Op::operands);
                self.pass_on(yielded(), op.results());
                op.block_list().iter().for_each(|next| self.pass_on(yielded(), next.arguments()));
            }
        }
    }

    /// Marks those of `to` whose partners in `from` are active. The lists line up at their ends.
    pub fn pass_on<'c>(
        &mut self,
        from: impl IntoIterator<Item = Value<'c>, IntoIter: DoubleEndedIterator>,
        to: impl IntoIterator<Item = Value<'c>, IntoIter: DoubleEndedIterator>,
    ) {
        for (from, to) in zip(from.into_iter().rev(), to.into_iter().rev()) {
            if self.has(from) {
                self.mark(to);
            }
        }
    }

    /// For each value, whether it is active.
    pub fn mask<'c>(&self, values: impl IntoIterator<Item = Value<'c>>) -> Vec<bool> {
        values.into_iter().map(|value| self.has(value)).collect()
    }

    /// A condition or an index only chooses, and an empty tensor holds nothing. Other integers are
    /// marked, so that their way back to floats can be refused.
    fn mark(&mut self, value: Value) {
        let shape = Shaped::of(value).map(|tensor| tensor.shape());
        let element = shape.map_or(value.r#type(), |shape| shape.element());
        let chooses = element.is_index() || DType::of(element) == Some(DType::Bool);
        if !chooses && !shape.is_some_and(|shape| shape.sizes().contains(&0.into())) {
            self.0.insert(value.id());
        }
    }
}
