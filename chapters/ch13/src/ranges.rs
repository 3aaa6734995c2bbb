//! Which integers each value can be: a data-flow analysis, and the passes around it.

mod decide;
mod lattice;
mod narrow;

use std::collections::BTreeSet;

use ch11::bril::{BrilOp, IdOp, from_mlir};
use ch11::syntax::{Literal, Type};
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, ForwardAnalysis, Op, Pass, PassOption, Result, Value};

pub(crate) use decide::DecideByRanges;
pub use lattice::Range;
pub(crate) use narrow::NarrowAtBranches;
use narrow::promised;

/// How often a bound moves to the next threshold before it gives up on thresholds.
const MAX_THRESHOLDS: usize = 8;

/// The analysis, for [`Editor::analyze`].
pub struct Ranges {
    /// The bounds that the program's branches test for.
    thresholds: BTreeSet<i64>,
    shows_steps: bool,
}

impl Ranges {
    /// For the functions of a module.
    pub fn new(module: Op) -> Self {
        let tested = module.find_all::<IdOp>().into_iter().map(promised);
        let thresholds = tested.flat_map(|range| [range.low(), range.high()]).collect();
        Self { thresholds, shows_steps: false }
    }
}

impl ForwardAnalysis for Ranges {
    type Lattice = Range;

    fn transfer(&self, op: Op, operands: &[Range]) -> Option<Vec<Range>> {
        let result = transfer(op.view()?, operands)?;
        if self.shows_steps && !operands.is_empty() {
            let operands: Vec<_> = operands.iter().map(Range::to_string).collect();
            op.remark(format!("{} {} gives {result}", op.name(), operands.join(" ")));
        }
        Some(vec![result])
    }

    fn start(&self, value: Value) -> Range {
        match from_mlir(value.r#type()) {
            Ok(Type::Bool) => Range::new(0, 1),
            Ok(Type::Char) => Range::new(0, u32::from(char::MAX).into()),
            _ => Range::ALL,
        }
    }

    // ANCHOR: widen
    /// The first change may be two ways meeting. A bound that moves again is probably in a loop.
    fn widen(&self, old: &Range, joined: Range, changes: usize) -> Range {
        if changes == 0 {
            return joined;
        }
        let useful =
            |threshold: Option<&i64>| threshold.copied().filter(|_| changes <= MAX_THRESHOLDS);
        let below = useful(self.thresholds.range(..=joined.low()).next_back()).unwrap_or(i64::MIN);
        let above = useful(self.thresholds.range(joined.high()..).next()).unwrap_or(i64::MAX);
        Range::new(
            if joined.low() < old.low() { below } else { old.low() },
            if joined.high() > old.high() { above } else { old.high() },
        )
    }
    // ANCHOR_END: widen
}

// ANCHOR: transfer
/// The range of an op's result, from those of its operands. A Boolean is 0 or 1.
fn transfer(op: BrilOp, operands: &[Range]) -> Option<Range> {
    Some(match (op, operands) {
        (BrilOp::Const(constant), []) => match constant.literal()? {
            Literal::Int(number) => Range::only(number),
            Literal::Bool(truth) => Range::only(truth.into()),
            Literal::Char(character) => Range::only(u32::from(character).into()),
            Literal::Float(_) => return None,
        },
        (BrilOp::Id(copy), &[x]) => x.within(promised(copy)),
        (BrilOp::Char2int(_), &[x]) => x,
        (BrilOp::Add(_), &[x, y]) => x.at_corners(y, i64::checked_add),
        (BrilOp::Sub(_), &[x, y]) => x.at_corners(y, i64::checked_sub),
        (BrilOp::Mul(_) | BrilOp::And(_), &[x, y]) => x.at_corners(y, i64::checked_mul),
        (BrilOp::Div(_), &[x, y]) if !y.contains(0) => x.at_corners(y, i64::checked_div),
        (BrilOp::Or(_), &[x, y]) => x.at_corners(y, |x, y| Some(x.max(y))),
        (BrilOp::Not(_), &[x]) => Range::only(1).at_corners(x, i64::checked_sub),
        (BrilOp::Lt(_), &[x, y]) => x.at_corners(y, |x, y| Some((x < y).into())),
        (BrilOp::Le(_), &[x, y]) => x.at_corners(y, |x, y| Some((x <= y).into())),
        (BrilOp::Gt(_), &[x, y]) => x.at_corners(y, |x, y| Some((x > y).into())),
        (BrilOp::Ge(_), &[x, y]) => x.at_corners(y, |x, y| Some((x >= y).into())),
        (BrilOp::Eq(_), &[x, y]) if !x.overlaps(y) => Range::only(0),
        (BrilOp::Eq(_), &[x, y]) if x == y && x.number().is_some() => Range::only(1),
        _ => return None,
    })
}
// ANCHOR_END: transfer

/// `--print-ranges`
pub(crate) struct PrintRanges;

impl Pass for PrintRanges {
    const NAME: &str = "print-ranges";
    const DESCRIPTION: &str = "Say in a remark which integers each result can be";
    const CREATES: &[Dialect] = &[];
    const OPTIONS: &[PassOption] =
        &[PassOption::new("steps", "false", "Show each of the solver's steps instead")];

    fn run(module: &mut Editor) -> Result {
        let ranges = Ranges { shows_steps: module.option("steps")?, ..Ranges::new(module.root()) };
        let facts = module.analyze(&ranges)?;
        let computes = |op: &Op| op.operands().len() > 0 && !ranges.shows_steps;
        for op in module.root().descendants().into_iter().filter(computes) {
            for range in op.results().filter_map(|result| facts.of(result)) {
                op.remark(format!("{} gives {range}", op.name()));
            }
        }
        Ok(())
    }
}
