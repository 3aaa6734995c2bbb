//! The logarithm of a sum of exponentials, without the loss of digits that the plain formula has.
//!
//! In a log-softmax one term is `exp(0) = 1`. If the others are tiny, adding them to 1 rounds them
//! away, and a confident answer's log-probability comes out as exactly 0. Exporters often spell the
//! operator out, so this rewrites `nn` and is no part of one operator's importer. It changes
//! results, which a canonicalization must not, so it is a pass.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Dialect, Editor, Pass, Result, Shaped, Value};

use crate::{DIALECT, MapOp, Net, ReduceOp, Term};

// ANCHOR: pattern
/// `--stabilize-log-sum-exp`
pub struct StabilizeLogSumExp;

impl Pass for StabilizeLogSumExp {
    const NAME: &str = "stabilize-log-sum-exp";
    const DESCRIPTION: &str = "Compute log(sum(exp(x))) in a way that keeps its small terms";
    const CREATES: &[Dialect] = &[DIALECT];

    fn run(module: &mut Editor) -> Result {
        module.rewrite::<MapOp>(|b, op| Ok(replacement(b, op)))
    }
}

/// What replaces an op, if it is the `log` of such a sum.
pub fn replacement<'c>(b: &Builder<'c>, op: MapOp<'c>) -> Option<Vec<Value<'c>>> {
    let logarithm = Some(op).filter(|op| op.function() == "log")?;
    let sum = logarithm.inputs()[0].defining_op()?.view::<ReduceOp>();
    let sum = sum.filter(|op| op.function() == "add")?;
    let powers = sum.input().defining_op()?.view::<MapOp>().filter(|op| op.function() == "exp")?;
    let b = b.with_location(b.fused_location(&[logarithm.location(), sum.location()]));
    let term = |value| Term { net: Net(b), value };
    let result = log_of_sum(term(Shaped::new(powers.inputs()[0])), term(powers.result()), sum);
    Some(vec![*result.expect("the shapes are those of verified ops").value])
}

/// Counts the terms that are 1 apart from the rest.
fn log_of_sum<'c>(exponents: Term<'c>, powers: Term<'c>, sum: ReduceOp) -> Result<Term<'c>> {
    let axes: Vec<_> = sum.axes().into_iter().map(|axis| axis as usize).collect();
    let total =
        |terms: Term<'c>| terms.reduce("add", &axes, sum.result().shape().rank() == powers.rank());
    let is_one = exponents.equal(0.0)?;
    let (ones, rest) =
        (total(is_one.cast(powers.element())?)?, total(is_one.equal(0.0)?.select(powers, 0.0)?)?);
    let is_near_one = ones.equal(1.0)?.min(rest.less(1.0)?)?;
    is_near_one.select(rest.log_of_one_plus()?, ones.add(rest)?.apply("log")?)
}
// ANCHOR_END: pattern

impl Term<'_> {
    /// `log(1 + x)`, for a finite `x`. The second term puts back the digits that `1 + x` loses.
    pub fn log_of_one_plus(self) -> Result<Self> {
        let sum = self.add(1.0)?;
        sum.apply("log")?.add(self.sub(sum.sub(1.0)?)?.div(sum)?)
    }
}
