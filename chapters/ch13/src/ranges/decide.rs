//! What the ranges are for.

use ch11::bril::{self, BrilOp, IdOp, NEVER_FAILS, constant};
use ch11::syntax::Literal;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result, Statistic};

use super::{Range, Ranges};

/// The code points that are characters.
const CHARACTERS: [Range; 2] = [Range::new(0, 0xd7ff), Range::new(0xe000, 0x10_ffff)];

/// `--decide-by-ranges`
pub struct DecideByRanges;

impl Pass for DecideByRanges {
    const NAME: &str = "decide-by-ranges";
    const DESCRIPTION: &str = "Decide branches and drop checks, where ranges allow";
    const CREATES: &[Dialect] = &[bril::DIALECT];
    const STATISTICS: &[Statistic] = &[
        Statistic::new("decided", "branches that go only one way"),
        Statistic::new("dropped", "checks that cannot fail"),
        Statistic::new("kept", "checks that may fail"),
    ];

    // ANCHOR: run
    fn run(module: &mut Editor) -> Result {
        let facts = module.analyze(&Ranges::new(module.root()))?;
        for op in module.root().descendants() {
            let range = |index| facts.of(op.operand(index)).copied().unwrap_or(Range::ALL);
            match op.view() {
                Some(BrilOp::Br(_)) => decide_branch(module, op, range(0)),
                Some(BrilOp::Div(_)) => decide_check(module, op, range(1), !range(1).contains(0)),
                Some(BrilOp::Int2char(_)) => {
                    let is_valid = CHARACTERS.iter().any(|&it| range(0).within(it) == range(0));
                    decide_check(module, op, range(0), is_valid);
                }
                _ => {}
            }
        }
        // ANCHOR_END: run
        drop_new_names(module);
        Ok(())
    }
}

/// Folding would do this too, but from the last to the first, and so move each use many times.
fn drop_new_names(module: &mut Editor) {
    for copy in module.root().find_all::<IdOp>() {
        module.replace_uses(copy.result(), copy.input());
    }
    module.erase_unused(|op| op.view::<IdOp>().is_some());
}

fn decide_branch<'c>(module: &'c Editor, branch: Op<'c>, condition: Range) {
    let Some(holds) = condition.number().map(|number| number != 0) else { return };
    module.set_operand(branch, 0, constant(&module.before(branch), Literal::Bool(holds)));
    module.count("decided", 1);
    branch.remark(format!("this condition is always {holds}"));
}

fn decide_check<'c>(module: &'c Editor, op: Op<'c>, operand: Range, is_safe: bool) {
    if is_safe {
        module.set_attribute(op, NEVER_FAILS, ());
    }
    module.count(if is_safe { "dropped" } else { "kept" }, 1);
    let verdict = if is_safe { "needs no check" } else { "keeps its check" };
    op.remark(format!("`{}` {verdict}: the operand is in {operand}", op.name()));
}
