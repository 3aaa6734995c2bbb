//! Tells upstream's passes that they see the whole program.

use ch11::bril::FuncOp;
use mountain_goat_bridge::{Dialect, Editor, Pass, Result};

/// `--hide-functions`
pub struct HideFunctions;

impl Pass for HideFunctions {
    const NAME: &str = "hide-functions";
    const DESCRIPTION: &str = "Make every function private but @main";
    const CREATES: &[Dialect] = &[];

    // ANCHOR: run
    fn run(module: &mut Editor) -> Result {
        let functions = module.root().find_all::<FuncOp>();
        let (main, others): (Vec<_>, Vec<_>) =
            functions.into_iter().partition(|function| function.sym_name() == "main");
        // Without a `@main` it is a library, and any function may be wanted.
        for function in others.into_iter().filter(|_| !main.is_empty()) {
            module.set_attribute(*function, "sym_visibility", "private".to_owned());
        }
        Ok(())
    }
    // ANCHOR_END: run
}
