//! An analysis of how many of an integer's lowest bits are certainly 0.

use ch11::bril::BrilOp;
use ch11::syntax::Literal;
use mountain_goat_bridge::{ForwardAnalysis, Lattice, Op};

/// A multiple of 2 to this power, which is from 0 to 64.
#[derive(Clone, Copy, PartialEq)]
pub struct Zeros(pub u32);

pub struct LowZeros;

// ANCHOR: solution
impl Lattice for Zeros {
    fn top() -> Self {
        Self(0)
    }

    fn join(&self, other: &Self) -> Self {
        Self(self.0.min(other.0))
    }
}

impl ForwardAnalysis for LowZeros {
    type Lattice = Zeros;

    fn transfer(&self, op: Op, operands: &[Zeros]) -> Option<Vec<Zeros>> {
        let zeros = match (op.view()?, operands) {
            (BrilOp::Const(constant), _) => match constant.literal()? {
                Literal::Int(number) => number.trailing_zeros(),
                _ => return None,
            },
            (BrilOp::Add(_) | BrilOp::Sub(_), [x, y]) => x.0.min(y.0),
            (BrilOp::Mul(_), [x, y]) => (x.0 + y.0).min(64),
            _ => return None,
        };
        Some(vec![Zeros(zeros)])
    }
}
// ANCHOR_END: solution
