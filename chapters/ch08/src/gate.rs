//! Lets a program have upstream's ops on tensors beside those of `mg`.

use mountain_goat_bridge::upstream::{ARITH, TENSOR};
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result};

/// `--check-mixed-program`
pub struct CheckProgram;

impl Pass for CheckProgram {
    const NAME: &str = "check-mixed-program";
    const DESCRIPTION: &str =
        "Refuse what is not a program of mg ops and those that the optimizer takes";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        mountain_goat_optimizer::check_program(module.root(), |op| op.dialect() == "mg")
    }
}

/// `--canonicalize-mg`
///
/// The patterns of `linalg` and `tensor` take it for granted that sizes agree. They would carry a
/// size from one op back to another, and fold away the check that stood between the two.
pub struct Canonicalize;

impl Pass for Canonicalize {
    const NAME: &str = "canonicalize-mg";
    const DESCRIPTION: &str =
        "Canonicalize, unless an op needs run-time checks that this would remove";
    const CREATES: &[Dialect] = &[ARITH, TENSOR];

    fn run(module: &mut Editor) -> Result {
        let trusts_sizes = |op: Op| {
            matches!(op.dialect(), "linalg" | "plan" | "tensor") && op.name() != "tensor.cast"
        };
        match module.root().descendants().into_iter().any(trusts_sizes) {
            true => Ok(()),
            false => module.run_passes("canonicalize"),
        }
    }
}
