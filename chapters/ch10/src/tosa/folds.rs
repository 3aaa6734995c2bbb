//! Keeping upstream's folds away from TOSA's arithmetic.
//!
//! A dialect conversion folds each op before it tries a pattern, and no option turns that off.
//! TOSA's folds make 0 of `NaN * 0`, -1 of `true`, and multiply `i8` in eight bits.

use mountain_goat_bridge::upstream::TOSA;
use mountain_goat_bridge::{Dialect, Editor, Pass, Result};

use super::ops;

/// `--block-tosa-folds`
pub struct BlockFolds;

impl Pass for BlockFolds {
    const NAME: &str = "block-tosa-folds";
    const DESCRIPTION: &str = "Hide where the operands of elementwise TOSA ops come from";
    const CREATES: &[Dialect] = &[TOSA];

    // ANCHOR: run
    /// No fold sees through a `tosa.identity`, and the lowering to `linalg` removes it.
    fn run(module: &mut Editor) -> Result {
        for op in module.root().descendants() {
            let data = op.operands().take(ops::elementwise_operands(op).unwrap_or(0));
            for (index, operand) in data.enumerate() {
                module.set_operand(op, index, module.before(op).unary("tosa.identity", operand));
            }
        }
        Ok(())
    }
    // ANCHOR_END: run
}
