//! An analysis of how many of an integer's lowest bits are certainly 0.

use ch11::bril::BrilOp;
use ch11::syntax::Literal;
use mountain_goat_bridge::{ForwardAnalysis, Lattice, Op};

/// A multiple of 2 to this power, which is from 0 to 64.
#[derive(Clone, Copy, PartialEq)]
pub struct Zeros(pub u32);

pub struct LowZeros;

impl Lattice for Zeros {
    fn top() -> Self {
        // TODO: what holds of every integer?
        Self(64)
    }

    fn join(&self, other: &Self) -> Self {
        // TODO: what holds of both?
        *self
    }
}

impl ForwardAnalysis for LowZeros {
    type Lattice = Zeros;

    fn transfer(&self, op: Op, operands: &[Zeros]) -> Option<Vec<Zeros>> {
        // TODO: constants, sums, differences and products.
        None
    }
}
