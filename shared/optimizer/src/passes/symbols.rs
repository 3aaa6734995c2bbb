//! One-Shot Bufferize takes functions in the order of their addresses, which differs from run to run.
//! So does the order of the globals and declarations that it adds.

use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result};

/// `--sort-symbols`
pub struct SortSymbols;

impl Pass for SortSymbols {
    const NAME: &str = "sort-symbols";
    const DESCRIPTION: &str = "Put globals and declarations first, in the order of their names";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        let (mut bodiless, defined): (Vec<Op>, _) =
            module.root().children().into_iter().partition(|op| op.block_list().is_empty());
        bodiless.sort_by_cached_key(|op| (op.name(), op.attribute::<String>("sym_name")));
        if let Some(&first) = defined.first() {
            bodiless.into_iter().for_each(|op| module.move_before(op, first));
        }
        Ok(())
    }
}
