//! `func.call`, where the inliner has left one. The backward op calls a function that takes the same
//! arguments and the gradients of the results, and gives the gradients of the arguments.

use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Result, Symbol, Type, Value, ensure};

use super::workshop::Derivative;
use super::{CallOp, Run, pick, place};
use crate::activity::Activity;
use crate::sweep::Sweep;
use crate::totals::filled_like;

impl<'c> Sweep<'_, 'c> {
    pub(super) fn call(&mut self, call: CallOp<'c>) -> Result {
        let (inputs, gradients) = (Vec::from_iter(call.operands()), self.gradients(call.results()));
        let derivative = Derivative {
            function: self.workshop.callee(call).symbol(),
            active: self.activity.mask(call.operands()),
            given: (0..gradients.len()).filter(|&result| gradients[result].is_some()).collect(),
        };
        let wanted = pick(&inputs, &self.positions(&inputs));
        let shares = wanted.iter().map(|&input| Ok(filled_like(&self.b, input, 0.0)?.r#type()));
        let results: Vec<_> = shares.collect::<Result<_>>()?;
        let operands = Vec::from_iter(inputs.into_iter().chain(gradients.into_iter().flatten()));

        let write = |derivative: &_| self.backward_function(call, derivative, &operands, &results);
        let backward = self.workshop.derivative(derivative, write)?;
        let shares = self.b.call(&backward, &operands, &results);
        zip(wanted, shares).try_for_each(|(input, share)| self.add(input, share))
    }

    fn backward_function(
        &self,
        call: CallOp<'c>,
        Derivative { function, active, given }: &Derivative,
        operands: &[Value<'c>],
        results: &[Type<'c>],
    ) -> Result<Symbol> {
        let callee = self.workshop.callee(call);
        ensure!(callee.block_list().len() == 1, "{function} is not one block");
        let (block, mut outcome) = (callee.block_list()[0], Ok(()));
        let mut activity = Activity::of_arguments(block, active);
        let types = Vec::from_iter(operands.iter().map(|operand| operand.r#type()));
        let b = self.b.with_location(callee.location());
        let name = b.function(&format!("{}.backward", function.0), &types, results, |&b, all| {
            let (arguments, gradients) = all.split_at(active.len());
            let gradients = &place(call.results().len(), given, gradients);
            let mut sweep = Sweep::new(self.workshop, b, &mut activity);
            let shares =
                sweep.reverse(b, Run { block, arguments, gradients, captured: &[], totals: &[] });
            let shares = shares
                .and_then(|it| it.totals_or_zeros(&pick(arguments, &it.positions(arguments))));
            shares.map_err(|error| outcome = Err(error)).unwrap_or_default()
        });
        outcome.map(|()| name)
    }
}
