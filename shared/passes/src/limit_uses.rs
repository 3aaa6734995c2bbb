//! Keeps One-Shot Bufferize's analysis in step with the size of a program.
//!
//! At each use of a tensor the analysis looks at every other use, so weights that thousands of ops
//! read take quadratic time. Here such a tensor is copied after every [`MAX_USES`] uses, and later
//! ops read the copy.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::BUFFERIZATION;
use mountain_goat_bridge::{Builder, Dialect, Editor, Function, Pass, Result, Value};

const MAX_USES: usize = 64;

/// `--limit-uses`
pub struct LimitUses;

impl Pass for LimitUses {
    const NAME: &str = "limit-uses";
    const DESCRIPTION: &str = "Copy a tensor that very many ops use, so that none has many uses";
    const CREATES: &[Dialect] = &[BUFFERIZATION];

    fn run(module: &mut Editor) -> Result {
        for block in module.root().find_all::<Function>().iter().flat_map(|it| it.blocks()) {
            // For each tensor, its latest copy and the number of that copy's uses.
            let mut copies = HashMap::new();
            for op in block {
                for (index, tensor) in op.operands().enumerate() {
                    if !tensor.r#type().is_ranked_tensor() {
                        continue;
                    }
                    let (latest, uses) = copies.entry(tensor.id()).or_insert((tensor, 0));
                    if *uses == MAX_USES {
                        (*latest, *uses) = (copy(&module.before(op), *latest), 0);
                    }
                    *uses += 1;
                    module.set_operand(op, index, *latest);
                }
            }
        }
        Ok(())
    }
}

/// A tensor that is equal to another, and gets a buffer of its own.
pub fn copy<'c>(b: &Builder<'c>, tensor: Value<'c>) -> Value<'c> {
    b.op("bufferization.alloc_tensor").operand_groups(&[&[], &[tensor], &[]]).value(tensor.r#type())
}
