//! Stack memory lasts until its function returns. Upstream's lowering takes some wherever a memref
//! forgets its rank, as for a print, so a long loop would overflow the stack.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result, Trait, op_view};

op_view!(Alloca = "llvm.alloca");

/// `--hoist-allocas`
pub struct HoistAllocas;

impl Pass for HoistAllocas {
    const NAME: &str = "hoist-allocas";
    const DESCRIPTION: &str = "Move each llvm.alloca of constant size to its region's first block";
    const CREATES: &[Dialect] = &[];

    fn run(module: &mut Editor) -> Result {
        for region in module.root().descendants().into_iter().flat_map(Op::regions) {
            let [first, others @ ..] = &region.blocks()[..] else { continue };
            let allocas = others.iter().flat_map(|block| block.ops()).filter_map(Alloca::of);
            let Some(end) = first.terminator() else { continue };
            for alloca in allocas {
                if let Some(size) =
                    alloca.operand(0).defining_op().filter(|op| op.has(Trait::ConstantLike))
                {
                    let size = module.before(end).copy_op(size, |same| same);
                    module.set_operand(*alloca, 0, size.result(0));
                    module.move_before(*alloca, end);
                }
            }
        }
        Ok(())
    }
}
