//! Where control and values go in the ops that have regions. Upstream's verifier checks the types
//! along each of these edges.

use std::ops::Range;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Region, RegionBranch, RegionTerminator, Result, Successor, VerifyRegions, View, ensure,
};

use super::{ConditionOp, ForOp, IfOp, WhileOp, YieldOp};

// ANCHOR: branch
impl<'c> RegionBranch<'c> for ForOp<'c> {
    /// At the start, as after each round, the body may run or the loop may end.
    fn successors_of(self, _: Option<Region<'c>>) -> Vec<Successor<'c>> {
        vec![Successor::Region(self.body(), 1), Successor::Results]
    }

    fn entry_operands(self, _: Option<Region<'c>>) -> Range<usize> {
        2..self.operands().len()
    }
}

impl<'c> RegionBranch<'c> for WhileOp<'c> {
    fn successors_of(self, from: Option<Region<'c>>) -> Vec<Successor<'c>> {
        if from == Some(self.test()) {
            vec![Successor::Region(self.body(), 0), Successor::Results]
        } else {
            vec![Successor::Region(self.test(), 0)]
        }
    }

    fn entry_operands(self, _: Option<Region<'c>>) -> Range<usize> {
        0..self.operands().len()
    }
}
// ANCHOR_END: branch

impl<'c> RegionTerminator<'c> for ConditionOp<'c> {
    fn passed_operands(self, _: Option<Region<'c>>) -> Range<usize> {
        1..self.operands().len()
    }
}

impl<'c> RegionBranch<'c> for IfOp<'c> {
    fn successors_of(self, from: Option<Region<'c>>) -> Vec<Successor<'c>> {
        match from {
            None => self.regions().into_iter().map(|branch| Successor::Region(branch, 0)).collect(),
            Some(_) => vec![Successor::Results],
        }
    }

    fn entry_operands(self, _: Option<Region<'c>>) -> Range<usize> {
        0..0
    }
}

impl VerifyRegions for ForOp<'_> {
    fn verify_regions(self) -> Result {
        let index = self.body().arguments().first().map(|argument| argument.r#type());
        ensure!(index.is_some_and(|it| it.is_index()), "needs a body that takes an index first");
        ends_in::<YieldOp>(self.body())
    }
}

impl VerifyRegions for WhileOp<'_> {
    fn verify_regions(self) -> Result {
        ensure!(self.initial().len() == self.last().len(), "needs a result for each operand");
        ends_in::<ConditionOp>(self.test()).and(ends_in::<YieldOp>(self.body()))
    }
}

impl VerifyRegions for IfOp<'_> {
    fn verify_regions(self) -> Result {
        self.regions().into_iter().try_for_each(ends_in::<YieldOp>)
    }
}

fn ends_in<'c, End: View<'c>>(region: Region<'c>) -> Result {
    let end = region.entry().terminator().and_then(End::of);
    ensure!(end.is_some(), "has a region that must end in `{}`", End::NAMES[0]);
    Ok(())
}
