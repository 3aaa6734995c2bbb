//! A GPU has `f16`, which the chapters for a CPU neither admit nor form kernels of.

use mountain_goat_bridge::{Dialect, Editor, Pass, PassOption, Result};
use mountain_goat_optimizer::back_end::HALVES;
use mountain_goat_optimizer::check_program_with_halves;

/// `--check-gpu-program`
pub struct CheckProgram;

impl Pass for CheckProgram {
    const NAME: &str = "check-gpu-program";
    const DESCRIPTION: &str = "Refuse what check-mixed-program does, but for f16";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        check_program_with_halves(module.root(), |op| op.dialect() == "mg")
    }
}

/// `--target-gpu`
pub struct TargetGpu;

impl Pass for TargetGpu {
    const NAME: &str = "target-gpu";
    const DESCRIPTION: &str = "Tell the optimizer's passes that kernels may hold f16";
    const CREATES: &[Dialect] = &[];
    const OPTIONS: &[PassOption] = &[PassOption::new("profile", "false", "Ask for timers too")];

    fn run(module: &mut Editor) -> Result {
        module.set_attribute(module.root(), HALVES, ());
        if module.option("profile")? {
            module.set_attribute(module.root(), "target.profile", ());
        }
        Ok(())
    }
}
