//! What version 0.1 had in one piece.

use mountain_goat_bridge::{Dialect, Editor, Pass, Result, Stage};

use crate::passes::emit;
use crate::{FUSED, STAGES};

/// The stages from `formed` to `kernels`, as one.
pub const KERNELS: Stage =
    Stage::new("kernels", "calls to tiled and vectorized functions", "generate-kernels, cse")
        .quiet();

/// `--generate-kernels`
pub struct GenerateKernels;

impl Pass for GenerateKernels {
    const NAME: &str = "generate-kernels";
    const DESCRIPTION: &str = "Run the passes from form-kernels to emit-kernels";
    const CREATES: &[Dialect] = emit::CREATES;

    fn run(module: &mut Editor) -> Result {
        let later = STAGES.iter().skip_while(|&&stage| stage != FUSED).skip(1);
        let planning: Vec<_> = later
            .take_while(|stage| stage.name != KERNELS.name)
            .map(|stage| stage.passes)
            .collect();
        module.run_passes(&format!(
            "resolve-dims, {}, emit-kernels, borrow-arguments",
            planning.join(", ")
        ))
    }
}
