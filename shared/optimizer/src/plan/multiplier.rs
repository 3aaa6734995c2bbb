//! The kinds of product that a sum can take in with one instruction, or two.

use mountain_goat_bridge::{Builder, Op, Value};

use super::{Combiner, DotOp};

#[derive(Clone, Copy, PartialEq)]
pub enum Multiplier {
    Floats,
    Integers,
    /// A `plan.dot`.
    Pairs,
}

impl Multiplier {
    /// The kind of a reduction's term, if the reduction sums and the term multiplies.
    pub fn of(combiner: Combiner, term: Op) -> Option<Self> {
        match (combiner.0, term.name()) {
            ("arith.addf", "arith.mulf") => Some(Self::Floats),
            ("arith.addi", "arith.muli") => Some(Self::Integers),
            ("arith.addi", _) => term.view::<DotOp>().map(|_| Self::Pairs),
            _ => None,
        }
    }

    /// `sum + x * y`, on vectors. Floats are rounded once.
    pub fn multiply_add<'c>(
        self,
        b: &Builder<'c>,
        [x, y]: [Value<'c>; 2],
        sum: Value<'c>,
    ) -> Value<'c> {
        match self {
            Self::Floats => b.fma(x, y, sum),
            Self::Integers => b.binary("arith.addi", b.binary("arith.muli", x, y), sum),
            Self::Pairs => b.binary("arith.addi", dot(b, x, y), sum),
        }
    }
}

/// In just the form that LLVM knows as x86's `pmaddwd`, which it joins with the sum where there is VNNI.
fn dot<'c>(b: &Builder<'c>, x: Value<'c>, y: Value<'c>) -> Value<'c> {
    let halves = 2 * b.lanes(x).expect("it is a vector");
    let [narrow, wide] = [16, 32].map(|bits| b.vector_type(halves, b.integer_type(bits)));
    let [x, y] = [x, y].map(|pairs| {
        b.op("arith.extsi").operand(b.op("vector.bitcast").operand(pairs).value(narrow)).value(wide)
    });
    let products = b.binary("arith.muli", x, y);
    let [even, odd] = [0, 1]
        .map(|first| b.shuffle(products, products, (first..halves as i64).step_by(2).collect()));
    b.binary("arith.addi", even, odd)
}
