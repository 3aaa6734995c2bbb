//! A transpose, a broadcast, a slice and a fill compute nothing. A kernel that reads the result of
//! one can read what that reads instead, through the two maps put together.

use std::collections::HashSet;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result, Shaped};

use super::CREATES;
use crate::analysis::tensor_ops::is_reshape;
use crate::analysis::updates::{READS_TOO_LATE, would_read_too_late};
use crate::compose::{Composition, Part};
use crate::plan::{Body, KernelOp, PerInput};
use crate::program::Program;

pub const READ_THROUGH: &str =
    "has a fill or a move of elements that needs no kernel: its users read through it";

/// `--fold-views`
pub struct FoldViews;

impl Pass for FoldViews {
    const NAME: &str = "fold-views";
    const DESCRIPTION: &str = "Have kernels read through those that only copy or fill";
    const CREATES: &[Dialect] = CREATES;

    // ANCHOR: run
    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            let mut folded = HashSet::new();
            for op in program.kernels_without_layout() {
                let consumer = Part::read(program, op);
                // A lookup holds nothing but its pick. `apply-layouts` finds its views.
                if consumer.body.lookup.is_some() {
                    continue;
                }
                let inputs = consumer.kernel.inputs.iter();
                let views: PerInput<_> = inputs
                    .map(|input| {
                        view_behind(program, input.source.tensor()?)
                            .filter(|view| is_in_time(view, op))
                    })
                    .collect();
                for view in views.iter().flatten().filter(|view| folded.insert(*view.op)) {
                    view.op.remark(READ_THROUGH);
                }
                if views.iter().any(Option::is_some) {
                    Composition::new(&consumer, |input| views[input].as_ref())
                        .replace_consumer(program);
                }
            }
            Ok(())
        })
    }
    // ANCHOR_END: run
}

/// The kernel that makes a tensor, if that computes nothing. A fill is found behind reshapes too.
fn view_behind<'c>(program: &Program<'c>, mut tensor: Shaped<'c>) -> Option<Part<'c>> {
    let mut is_reshaped = false;
    while let Some(reshape) = tensor.defining_op().filter(|&op| is_reshape(op)) {
        is_reshaped |= reshape.name() != "tensor.cast";
        tensor = Shaped::of(reshape.operand(0))?;
    }
    let op = tensor
        .defining_op()
        .and_then(Op::view::<KernelOp>)
        .filter(|op| Body::of(**op).is_trivial())?;
    let view = Part::read(program, op);
    let kernel = &view.kernel;
    let is_uniform = || {
        kernel
            .inputs
            .indices()
            .all(|input| !kernel.loops.indices().any(|id| kernel.moves(input, id)))
    };
    (kernel.fills_new_tensor(&program.sizes) && (!is_reshaped || is_uniform())).then_some(view)
}

fn is_in_time<'c>(view: &Part<'c>, user: KernelOp<'c>) -> bool {
    let is_late = would_read_too_late(*view.op, *user);
    if is_late {
        view.op.remark(format!("is copied, and not read through by its user: {READS_TOO_LATE}"));
    }
    !is_late
}
