//! Keeps One-Shot Bufferize's analysis in step with the size of a program.
//!
//! All versions of a tensor that is updated in place share a buffer, and at each update the analysis
//! compares all their reads with all their writes. Here a long chain of versions goes on in a copy.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::BUFFERIZATION;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result, Value};
use mountain_goat_passes::copy_tensor;

use crate::analysis::control::{Carried, branch_values};
use crate::analysis::tensor_ops::destination;
use crate::cost::MAX_VERSIONS;

/// `--limit-chains`
pub struct LimitChains;

impl Pass for LimitChains {
    const NAME: &str = "limit-chains";
    const DESCRIPTION: &str = "Copy a tensor that very many ops update in place";
    const CREATES: &[Dialect] = &[BUFFERIZATION];

    fn run(module: &mut Editor) -> Result {
        cut_chains(module, module.root(), &mut HashMap::new());
        Ok(())
    }
}

/// `versions` has, for each tensor by its id, how many come before it in its buffer.
fn cut_chains<'e>(module: &'e Editor, parent: Op<'e>, versions: &mut HashMap<usize, usize>) {
    for op in parent.children() {
        cut_chains(module, op, versions);
        for (tensor, earlier) in
            updates(op).into_iter().filter(|(it, _)| it.r#type().is_ranked_tensor())
        {
            let count = earlier.iter().map(|it| 1 + versions.get(&it.id()).unwrap_or(&0)).max();
            if count < Some(MAX_VERSIONS) {
                versions.extend(count.map(|count| (tensor.id(), count)));
                continue;
            }
            let copy = copy_tensor(&module.after(op), tensor);
            module.replace_uses(tensor, copy);
            module.set_operand(copy.defining_op().expect("it is a result"), 0, tensor);
        }
    }
}

/// Each result of an op, with the values whose buffer it may keep.
fn updates(op: Op<'_>) -> Vec<(Value<'_>, Vec<Value<'_>>)> {
    let mut all: Vec<_> =
        Carried::by(op).into_iter().map(|it| (it.result, vec![it.initial])).collect();
    for (position, result) in op.results().enumerate() {
        let branches = op.view().map(|branches| branch_values(branches, position).to_vec());
        all.extend(
            branches.or_else(|| Some(vec![destination(result)?])).map(|earlier| (result, earlier)),
        );
    }
    all
}
