//! `poly.repeat`.

use std::ops::Range;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::*;

use crate::*;

// ANCHOR: verify
impl VerifyRegions for RepeatOp<'_> {
    fn verify_regions(self) -> Result {
        let round = self.body().arguments().first().map(|it| it.r#type());
        ensure!(
            round == Some(self.count().r#type()),
            "needs a body whose first argument is an i32"
        );
        let end = self.body().entry().terminator();
        ensure!(end.and_then(Op::view::<YieldOp>).is_some(), "must end in `poly.yield`");
        Ok(())
    }
}
// ANCHOR_END: verify

// ANCHOR: branch
impl<'c> RegionBranch<'c> for RepeatOp<'c> {
    /// At the start, as after each round, the body may run or the loop may end.
    fn successors_of(self, _: Option<Region<'c>>) -> Vec<Successor<'c>> {
        vec![Successor::Region(self.body(), 1), Successor::Results]
    }

    fn entry_operands(self, _: Option<Region<'c>>) -> Range<usize> {
        1..self.operands().len()
    }
}
// ANCHOR_END: branch

// ANCHOR: lower
/// `poly.repeat` as `scf.for`, given its converted operands.
pub fn lower<'c>(b: &Builder<'c>, op: RepeatOp<'c>, operands: &[Value<'c>]) -> Vec<Value<'c>> {
    let count = b.op("arith.index_cast").operand(operands[0]).value(b.index_type());
    b.for_loop(count, &operands[1..], |b, index, carried| {
        let round = b.op("arith.index_cast").operand(index).value(b.integer_type(32));
        b.inline_block(op.body().entry(), &[&[round], carried].concat())
    })
}
// ANCHOR_END: lower
