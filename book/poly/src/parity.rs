//! A data-flow analysis, and a pass that uses it.

use mountain_goat_bridge::*;

use crate::cost::Multiply;
use crate::rewrites::literal;
use crate::*;

op_view!(Add = "arith.addi");

// ANCHOR: analysis
/// What is known of an integer's last bit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Parity {
    Even,
    Odd,
    Either,
}

impl Lattice for Parity {
    fn top() -> Self {
        Self::Either
    }

    fn join(&self, other: &Self) -> Self {
        if self == other { *self } else { Self::Either }
    }
}

/// Finds the [`Parity`] of sums and products.
pub struct ParityAnalysis;

impl ForwardAnalysis for ParityAnalysis {
    type Lattice = Parity;

    fn transfer(&self, op: Op, operands: &[Parity]) -> Option<Vec<Parity>> {
        use Parity::*;
        let (is_sum, is_product) = (op.view::<Add>().is_some(), op.view::<Multiply>().is_some());
        let is_even = match *operands {
            [] => literal(op.results().next()?)? % 2 == 0,
            [Even, _] | [_, Even] if is_product => true,
            [Odd, Odd] if is_product => false,
            [x @ (Even | Odd), y @ (Even | Odd)] if is_sum => x == y,
            _ => return None,
        };
        Some(vec![if is_even { Even } else { Odd }])
    }
}
// ANCHOR_END: analysis

pub struct HalveExactly;

impl Pass for HalveExactly {
    const NAME: &str = "halve-exactly";
    const DESCRIPTION: &str = "Round down where there is nothing to round";
    const CREATES: &[Dialect] = &[];

    // ANCHOR: use
    fn run(module: &mut Editor) -> Result {
        let facts = module.analyze(&ParityAnalysis)?;
        for halve in module.root().find_all::<HalveOp>() {
            match facts.of(halve.x()) {
                Some(Parity::Even) => module.set_attribute(*halve, "rounding", Rounding::Down),
                _ => halve.remark("may halve an odd number"),
            }
        }
        Ok(())
    }
    // ANCHOR_END: use
}
