//! Keeps upstream's elementwise fusion in step with the size of a program.
//!
//! Each step of that fusion copies the body that has grown so far, so a chain of thousands of ops
//! takes quadratic time. Here such a chain is cut by a copy after every [`MAX_FUSED`] ops.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::BUFFERIZATION;
use mountain_goat_bridge::{Dialect, Editor, Pass, Result, op_view};

use crate::limit_uses::copy;

const MAX_FUSED: usize = 48;

op_view!(Generic = "linalg.generic");

/// `--limit-fusion`
pub struct LimitFusion;

impl Pass for LimitFusion {
    const NAME: &str = "limit-fusion";
    const DESCRIPTION: &str =
        "Cut very long chains of linalg.generic ops, so that they fuse in parts";
    const CREATES: &[Dialect] = &[BUFFERIZATION];

    fn run(module: &mut Editor) -> Result {
        // For each op, how many ops may be fused into it, itself among them.
        let mut weights = HashMap::<_, usize>::new();
        for op in module.root().find_all::<Generic>() {
            let mut weight = 1;
            for (index, tensor) in op.operands().enumerate() {
                let Some(&more) = tensor.defining_op().and_then(|it| weights.get(&it)) else {
                    continue;
                };
                if weight + more <= MAX_FUSED {
                    weight += more;
                } else if tensor.users().len() == 1 {
                    module.set_operand(*op, index, copy(&module.before(*op), tensor));
                }
            }
            if op.results().all(|it| it.users().len() == 1) {
                weights.insert(*op, weight);
            }
        }
        Ok(())
    }
}
