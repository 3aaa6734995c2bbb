use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::{ARITH, MATH};
use mountain_goat_bridge::{Builder, Dialect, Editor, Op, Pass, Result, Stage, Value, op_view};
use mountain_goat_driver::{Chapter, choose_entry};

op_view!(Multiply = "arith.mulf");
op_view!(Exp = "math.exp");

// ANCHOR: task
struct MergeExps;

impl Pass for MergeExps {
    const NAME: &str = "merge-exps";
    const DESCRIPTION: &str = "Turn exp(x) * exp(y) into exp(x + y)";
    const CREATES: &[Dialect] = &[ARITH, MATH];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<Multiply>(|b, product| Ok(merge(b, product).map(|new| vec![new])))
    }
}

fn merge<'c>(b: &Builder<'c>, product: Multiply<'c>) -> Option<Value<'c>> {
    // TODO: if both factors come from a `math.exp`, give one `math.exp` of a sum.
    None
}

/// Chapter 8, with one more stage.
pub fn chapter() -> Chapter {
    let stage = Stage::new("one-exp", "with products of exps merged", "merge-exps").quiet();
    let mut stages = ch08::chapter().pipeline().clone();
    // TODO: insert `stage` where it can see all three exps at once.
    let registry = ch08::registry().pass::<MergeExps>();
    Chapter::new("exercises optimizer", "Chapter 8, with your rewrite", registry, stages)
        .calling(choose_entry)
}
// ANCHOR_END: task
