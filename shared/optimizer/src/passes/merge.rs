//! Two loops are as good as one longer loop, if the outer starts where the inner ended in every
//! tensor. Then there are fewer edges at which a vector is not full.

use mountain_goat_bridge::{Dialect, Editor, Pass, Result};

use super::CREATES;
use crate::plan::NestOp;
use crate::program::Program;

/// `--merge-loops`
pub struct MergeLoops;

impl Pass for MergeLoops {
    const NAME: &str = "merge-loops";
    const DESCRIPTION: &str = "Make one loop of two wherever the strides allow it";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for op in program.all::<NestOp>().filter(|op| op.is_alone() && op.blocks().is_none()) {
                let mut nest = program.nest(op);
                nest.merge_loops();
                program.update_nest(op, &nest);
            }
            Ok(())
        })
    }
}
