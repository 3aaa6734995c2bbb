//! A model may cut its weights up and join them again, as an exporter does with the gates of an LSTM.
//! Done at compile time, that leaves a constant, which a product can pack.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result, Shaped};

use super::CREATES;
use crate::analysis::arrays::{Array, Arrays, Rearranged};
use crate::analysis::tensor_ops::is_empty_op;
use crate::cost::may_rearrange;
use crate::plan::{Body, KernelOp};
use crate::program::Program;
use crate::weights;

/// `--join-constants`
pub struct JoinConstants;

impl Pass for JoinConstants {
    const NAME: &str = "join-constants";
    const DESCRIPTION: &str = "Concatenate and rearrange constants at compile time";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            let (mut arrays, mut unfinished) = (Arrays::new(program), HashMap::new());
            for &op in &program.ops {
                let bytes = match (arrays.rearranged_by(op), op.view::<KernelOp>()) {
                    (Some(Rearranged::View(array)), _) => {
                        arrays.place(Shaped::new(op.result(0)), array);
                        continue;
                    }
                    (Some(Rearranged::Copy(array)), _) => weights::gather(&array),
                    (_, Some(op)) => {
                        copy_part(program, &arrays, op, unfinished.remove(&op.destination().id()))
                    }
                    _ => None,
                };
                let Some(bytes) = bytes else { continue };
                let tensor = Shaped::new(op.result(0));
                let goes_on = |user: Op| {
                    user.view::<KernelOp>().is_some_and(|next| *next.destination() == *tensor)
                };
                if tensor.users().into_iter().any(goes_on) {
                    unfinished.insert(tensor.id(), bytes);
                } else if tensor.shape().static_sizes().is_some() {
                    let constant = program.before(op).dense(program.resources.elements(
                        tensor.shape(),
                        bytes,
                        false,
                    ));
                    program.replace_uses(*tensor, *constant);
                    op.remark("only moves constants, and so is done at compile time");
                }
            }
            Ok(())
        })
    }
}

/// The bytes of a kernel's result, if it copies a constant into an empty tensor or into known bytes.
fn copy_part<'c>(
    program: &Program<'c>,
    arrays: &Arrays<'c>,
    op: KernelOp<'c>,
    so_far: Option<Vec<u8>>,
) -> Option<Vec<u8>> {
    let input = Body::of(*op).copied_input()?;
    let nest = arrays.nest(&program.kernel(op), &arrays.get(op.destination()));
    let (loops, shape) = (Vec::from_iter(nest.loops.indices()), op.tensor().shape());
    let part = weights::gather(&Array::along(&nest.loops, &nest.inputs[input], &loops)?)?;
    let (width, count) = (shape.element_size()?, shape.element_count()?);
    let is_new = is_empty_op(op.destination()) && may_rearrange(part.len() / width, count as f64);
    let mut bytes = so_far.or_else(|| is_new.then(|| vec![0; count * width]))?;
    weights::scatter(&part, &Array::along(&nest.loops, &nest.output, &loops)?, &mut bytes)?;
    Some(bytes)
}
