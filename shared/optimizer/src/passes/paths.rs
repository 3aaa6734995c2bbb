//! Keeps One-Shot Bufferize from following every path through a loop.
//!
//! To learn the layout of a tensor that a loop carries, it goes back from what the body yields, and
//! each `scf.if` or inner loop on the way doubles the paths. Here the yield states the layout.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Pass, Result};

use crate::analysis::control::{Carried, is_sequential};
use crate::cost::MAX_FORKS;
use crate::plan;

/// `--limit-paths`
pub struct LimitPaths;

impl Pass for LimitPaths {
    const NAME: &str = "limit-paths";
    const DESCRIPTION: &str = "State the layout of what a loop with many branches carries";
    const CREATES: &[Dialect] = &[plan::DIALECT];

    fn run(module: &mut Editor) -> Result {
        for op in module.root().descendants().into_iter().filter(|&op| is_sequential(op)) {
            if op.descendants().into_iter().filter(|&it| is_sequential(it)).count() <= MAX_FORKS {
                continue;
            }
            let steps = Carried::by(op).into_iter().flat_map(|carried| carried.steps);
            for step in steps.filter(|step| step.passed().r#type().is_ranked_tensor()) {
                let (terminator, tensor) = (step.handover.terminator, step.passed());
                let b = module.before(terminator);
                let stated = b.op("plan.contiguous").operand(tensor).value(tensor.r#type());
                module.set_operand(terminator, step.handover.operand, stated);
            }
        }
        Ok(())
    }
}
