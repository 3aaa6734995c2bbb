//! An interface of the dialect's own, and a pass that asks it.

use mountain_goat_bridge::*;

use crate::values::length;
use crate::*;

// ANCHOR: models
impl Cost<'_> for EvalOp<'_> {
    fn cost(&self, multiplication: usize) -> usize {
        (length(self.polynomial()) - 1) * (multiplication + 1)
    }
}

op_view!(pub Multiply = "arith.muli");

impl Cost<'_> for Multiply<'_> {
    fn cost(&self, multiplication: usize) -> usize {
        multiplication
    }
}
// ANCHOR_END: models

// ANCHOR: pass
/// `--report-cost`
pub struct ReportCost;

impl Pass for ReportCost {
    const NAME: &str = "report-cost";
    const DESCRIPTION: &str = "Say what each function costs";
    const CREATES: &[Dialect] = &[];
    const ANCHOR: &str = "func.func";
    const OPTIONS: &[PassOption] = &[
        PassOption::new("multiplication", "3", "The cost of a multiplication, in additions"),
        PassOption::new("quiet", "false", "Only count"),
    ];
    const STATISTICS: &[Statistic] = &[Statistic::new("priced", "ops that have a cost")];

    fn run(function: &mut Editor) -> Result {
        let multiplication = function.option("multiplication")?;
        let priced = function.root().find_all::<AnyCost>();
        function.count("priced", priced.len());
        if !function.option::<bool>("quiet")? {
            let total: usize = priced.iter().map(|op| op.cost(multiplication)).sum();
            function.root().remark(format!("costs {total}"));
        }
        Ok(())
    }
}
// ANCHOR_END: pass
