//! Runs a chain of nests one row at a time, while the row is in the cache.
//!
//! A softmax is a maximum, an exponential, a sum and a division. No one nest can do that, since each
//! step needs a whole row of the one before. But none needs any other row.

use std::mem::take;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, PassOption, Result, Value};

use super::CREATES;
use crate::analysis::tensor_ops::is_empty_op;
use crate::cost::MAX_ROW_CHAIN;
use crate::plan::{LoopId, Nest, NestOp, RowsOp, YieldOp, has_rows, stays_in_row};
use crate::program::Program;

/// `--group-rows`
pub struct GroupRows;

impl Pass for GroupRows {
    const NAME: &str = "group-rows";
    const DESCRIPTION: &str = "Put chains of nests that work row by row into a plan.rows";
    const CREATES: &[Dialect] = CREATES;
    const OPTIONS: &[PassOption] = &[PassOption::new(
        "flat",
        "0",
        "Unless this is 0, take only rows of one loop that is not known to be longer",
    )];

    fn run(module: &mut Editor) -> Result {
        let flat = module.option::<u32>("flat")?;
        let suits = |nest: &Nest| match &nest.loops.raw[..] {
            _ if flat == 0 => true,
            [_, row] => row.size.known().is_none_or(|length| length <= flat.into()),
            _ => false,
        };
        Program::optimize(module, |program| {
            let holders = program.ops.iter().filter(|op| op.dialect() != "plan");
            for block in holders.flat_map(|op| op.blocks()) {
                let mut chain = Chain::default();
                for op in block {
                    let next = op.view().map(|op| (op, program.nest(op)));
                    let next = next.filter(|(op, nest)| can_be_linked(*op, nest) && suits(nest));
                    let goes_on = match &next {
                        Some((_, nest)) => chain.takes(nest),
                        None => chain.can_pass(op),
                    };
                    if !goes_on {
                        take(&mut chain).group(program);
                    }
                    chain.links.extend(next);
                }
                chain.group(program);
            }
            Ok(())
        })
    }
}

fn can_be_linked(op: NestOp, nest: &Nest) -> bool {
    has_rows(nest) && is_empty_op(op.destination()) && op.threads().is_none()
}

#[derive(Default)]
struct Chain<'c> {
    links: Vec<(NestOp<'c>, Nest<'c>)>,
}

impl<'c> Chain<'c> {
    /// Whether a nest has the same rows, and reads something of the chain's, row by row.
    fn takes(&self, next: &Nest<'c>) -> bool {
        let reads = self.links.iter().flat_map(|(op, writer)| {
            let views = next.inputs.iter().filter(|view| view.source.tensor() == Some(op.tensor()));
            views.map(move |view| stays_in_row(next, view, writer))
        });
        self.links.len() < MAX_ROW_CHAIN
            && self
                .links
                .iter()
                .all(|(_, nest)| nest.loops[LoopId::FIRST] == next.loops[LoopId::FIRST])
            && reads.reduce(|all, this| all && this) == Some(true)
    }

    /// Whether the chain may as well run after another op.
    fn can_pass(&self, op: Op<'c>) -> bool {
        op.regions().is_empty() && !op.operands().any(|operand| self.makes(operand))
    }

    fn makes(&self, value: Value<'c>) -> bool {
        self.links.iter().any(|(op, _)| *op.tensor() == value)
    }

    fn group(self, program: &'c Program<'c>) {
        let [_, .., (last, _)] = self.links[..] else { return };
        let ops: Vec<_> = self.links.iter().map(|(op, _)| **op).collect();
        let is_needed_later =
            |tensor: &Value<'c>| tensor.users().iter().any(|user| !ops.contains(user));
        let kept: Vec<_> = ops.iter().map(|op| op.result(0)).filter(is_needed_later).collect();
        let types: Vec<_> = kept.iter().map(|tensor| tensor.r#type()).collect();

        let nests: Vec<_> = self.links.iter().map(|&(op, _)| (op, program.nest(op))).collect();
        let b = program.after(*last);
        let b =
            b.with_location(b.fused_location(&Vec::from_iter(ops.iter().map(|op| op.location()))));
        let rows = RowsOp::build(&b, None, &types, &[]);
        kept.iter()
            .zip(rows.results())
            .for_each(|(&inner, outer)| program.replace_uses(inner, outer));
        let end = YieldOp::build(&b.enter(*rows, 0).0, &kept);
        for (op, nest) in &nests {
            // Inside, the nests go on reading each other's results.
            program.update_nest(*op, nest);
            program.move_before(**op, *end);
            op.remark(format!(
                "is one of {} kernels that run together, a row at a time",
                ops.len()
            ));
        }
    }
}
