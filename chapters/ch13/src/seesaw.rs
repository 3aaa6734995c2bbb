//! Two patterns that are each right, and together never settle.

use ch11::bril::{self, AddOp, MulOp, constant};
use ch11::syntax::Literal::Int;
use mountain_goat_bridge::{Builder, Dialect, Editor, Pass, Patterns, Result};

use crate::identities::{Rewritten, is};

/// `--seesaw`
pub struct Seesaw;

impl Pass for Seesaw {
    const NAME: &str = "seesaw";
    const DESCRIPTION: &str = "Show two patterns that undo each other";
    const CREATES: &[Dialect] = &[bril::DIALECT];

    fn run(module: &mut Editor) -> Result {
        let patterns = Patterns::new().pattern::<MulOp>(1, to_sum).pattern::<AddOp>(1, to_product);
        module.apply_greedily(&patterns)
    }
}

// ANCHOR: patterns
/// `x * 2` is `x + x`, which needs no constant.
fn to_sum<'c>(b: &Builder<'c>, mul: MulOp<'c>) -> Rewritten<'c> {
    Ok(is(mul.y(), Int(2)).then(|| vec![b.binary("bril.add", mul.x(), mul.x())]))
}

/// `x + x` is `x * 2`, which can merge with other products.
fn to_product<'c>(b: &Builder<'c>, add: AddOp<'c>) -> Rewritten<'c> {
    Ok((add.x() == add.y()).then(|| vec![b.binary("bril.mul", add.x(), constant(b, Int(2)))]))
}
// ANCHOR_END: patterns
