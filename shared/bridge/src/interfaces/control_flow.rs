//! How control and values flow between an op and its regions.

use std::ops::Range;

use crate::wire::Call;
use crate::{Op, Region, Result, View, ensure};

/// The Rust end of `RegionBranchOpInterface`, through which data-flow analyses see into an op.
#[diagnostic::on_unimplemented(note = "its ODS declares `RegionBranchOpInterface`")]
pub trait RegionBranch<'c> {
    /// Where control may go from the end of a region, or with `None` from the start of the op.
    fn successors_of(self, from: Option<Region<'c>>) -> Vec<Successor<'c>>;

    /// The numbers of the operands that it passes at its start: to a region, or with `None` straight
    /// to its results.
    fn entry_operands(self, to: Option<Region<'c>>) -> Range<usize>;
}

/// The Rust end of `RegionBranchTerminatorOpInterface`. A `ReturnLike` op passes all its operands,
/// and needs none.
#[diagnostic::on_unimplemented(note = "its ODS declares `RegionBranchTerminatorOpInterface`")]
pub trait RegionTerminator<'c> {
    /// The numbers of the operands that it passes: to a region, or with `None` to its parent's results.
    fn passed_operands(self, to: Option<Region<'c>>) -> Range<usize>;
}

/// A place that control goes to, and passes values to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Successor<'c> {
    /// A region. So many of its first arguments are the op's own, such as a loop's index, and the
    /// rest take the values.
    Region(Region<'c>, usize),
    /// The op's end. Its results take the values.
    Results,
}

/// The start and the length of a run of operands.
fn run_of_operands(op: Op, run: Range<usize>) -> Result<Vec<usize>> {
    let count = op.operands().len();
    ensure!(run.start <= run.end && run.end <= count, "has {count} operands, but passes {run:?}");
    Ok(vec![run.start, run.len()])
}

#[allow(missing_docs, clippy::missing_safety_doc)]
pub mod glue {
    use super::*;

    pub unsafe fn successors<'c, V: View<'c> + RegionBranch<'c>>(call: &mut Call) -> bool {
        let check = |op: Op<'c>, successor| match successor {
            Successor::Region(region, own) => {
                ensure!(op.regions().contains(&region), "branches to a region that is not its own");
                ensure!(
                    own <= region.arguments().len(),
                    "needs {own} or more arguments in its region"
                );
                Ok((Some(region), own))
            }
            Successor::Results => Ok((None, 0)),
        };
        let successors = |view: V, from| {
            // MLIR would read the first block of a region that has none.
            let exists = |it: &Successor| !matches!(it, Successor::Region(region, _) if region.blocks().is_empty());
            view.successors_of(from)
                .into_iter()
                .filter(exists)
                .map(|it| check(view.op(), it))
                .collect()
        };
        // SAFETY: the glue passes the op, and a region or null.
        unsafe { call.about(Vec::new(), successors) }
    }

    pub unsafe fn entry_operands<'c, V: View<'c> + RegionBranch<'c>>(call: &mut Call) -> bool {
        // SAFETY: the glue passes the op, and a region or null.
        unsafe {
            call.about(vec![0, 0], |it: V, to| run_of_operands(it.op(), it.entry_operands(to)))
        }
    }

    pub unsafe fn passed_operands<'c, V: View<'c> + RegionTerminator<'c>>(call: &mut Call) -> bool {
        // SAFETY: the glue passes the op, and a region or null.
        unsafe {
            call.about(vec![0, 0], |it: V, to| run_of_operands(it.op(), it.passed_operands(to)))
        }
    }
}
