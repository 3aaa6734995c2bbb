//! A derivative that compiles, verifies and runs, and is wrong.

use ch09::nn::Net;
use ch14::train::{AnyDifferentiable, Differentiable};
use mountain_goat_bridge::{Builder, Result, Shaped, Value, op_view};

use crate::Verdict;
use crate::program::program_file;
use crate::slopes::{Slope, compare};

// ANCHOR: rule
op_view!(Exp2 = "math.exp2");

/// A power is its own slope, as in the rule for `exp`.
impl<'c> Differentiable<'c> for Exp2<'c> {
    fn pull_back(&self, b: &Builder<'c>, _: usize, g: Value<'c>) -> Result<Option<Value<'c>>> {
        let [g, power] = [g, self.result(0)].map(|value| Net(*b).term(Shaped::new(value)));
        Ok(Some(*g.scale(power)?.value))
    }
}
// ANCHOR_END: rule

/// Shows each slope by the rule, and as it is measured.
pub fn run() -> Verdict {
    let (registry, x) =
        (ch14::registry().interface::<AnyDifferentiable, Exp2>(), vec![-1.0, 0.0, 3.0]);
    println!("   x  by the rule  measured   ratio");
    for Slope { element, by_rule, measured, .. } in
        compare(registry, program_file!("powers.mlir"), std::slice::from_ref(&x))?
    {
        println!("{:4} {by_rule:12.4} {measured:9.4} {:7.4}", x[element], measured / by_rule);
    }
    Ok(())
}
