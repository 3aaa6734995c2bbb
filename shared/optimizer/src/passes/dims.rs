//! Asking a tensor for its size is a use of it, which would keep its op from fusing with another.

use mountain_goat_bridge::{Dialect, Editor, Pass, Result};

use super::CREATES;
use crate::analysis::tensor_ops::DimOp;
use crate::program::Program;

/// `--resolve-dims`
pub struct ResolveDims;

impl Pass for ResolveDims {
    const NAME: &str = "resolve-dims";
    const DESCRIPTION: &str = "Compute each tensor.dim from the sizes that the program starts with";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for dim in program.all::<DimOp>().filter(|dim| dim.measured().is_some()) {
                let size = program.sizes.index(dim.result(0));
                program
                    .replace_uses(dim.result(0), program.sizes.write(&program.before(*dim), &size));
            }
            Ok(())
        })
    }
}
