//! A GPU has `f16`, which the chapters for a CPU neither admit nor form kernels of.

use mountain_goat_bridge::{Dialect, Editor, Function, Pass, PassOption, Result};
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
    const DESCRIPTION: &str =
        "Say that kernels may hold f16, and drop the functions that the entry does not call";
    const CREATES: &[Dialect] = &[];
    const OPTIONS: &[PassOption] = &[PassOption::new("profile", "false", "Ask for timers too")];

    fn run(module: &mut Editor) -> Result {
        module.set_attribute(module.root(), HALVES, ());
        if module.option("profile")? {
            module.set_attribute(module.root(), "target.profile", ());
        }
        // One of those might need a type or a kernel that there is not.
        let functions = module.root().find_all::<Function>().into_iter();
        let (entries, others): (Vec<_>, Vec<_>) = functions.partition(|it| it.is_entry());
        for function in others.into_iter().filter(|_| !entries.is_empty()) {
            module.set_attribute(*function, "sym_visibility", "private".to_owned());
        }
        module.run_passes("symbol-dce")
    }
}
