//! Finding a softmax behind one factor of a product. It is five kernels, or nearly any spelling of them:
//!
//! ```text
//! scores      top = max(scores)      powers = exp(scores - top)      total = sum(powers)      powers / total
//! ```

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Op, Value};

use crate::analysis::tensor_ops::constant;
use crate::compose::{Part, loops_as_read};
use crate::plan::{Access, Combiner, LoopId, Loops, PerInput, Role, Zeroed};
use crate::program::Program;

/// `arith.cmpf`'s numbers for two of its predicates.
const ORDERED_EQUAL: i64 = 1;
const UNORDERED_UNEQUAL: i64 = 13;

/// The loops of the product, in whose terms all is seen, and the one that sums over the keys.
pub struct Viewpoint<'a, 'c> {
    pub program: &'c Program<'c>,
    pub loops: &'a Loops,
    pub key: LoopId,
}

/// A kernel, with what it reads for the element that the product wants.
pub struct Seen<'c> {
    pub part: Part<'c>,
    pub inputs: PerInput<Access<'c>>,
}

pub struct Softmax<'c> {
    pub scores: Access<'c>,
    pub zeroing: Option<Zeroed>,
    /// Its kernels, but for that of the scores.
    pub parts: Vec<Part<'c>>,
}

impl<'c> Viewpoint<'_, 'c> {
    pub fn softmax(&self, weights: &Access<'c>) -> Option<Softmax<'c>> {
        let last = self.producer(weights, None)?;
        let (quotient, test) = match as_op(last.part.body.result, "arith.select") {
            Some(select) if constant(select.operand(1)) == Some(0.0) => {
                (select.operand(2), Some(select.operand(0)))
            }
            _ => (last.part.body.result, None),
        };
        let (powers, sum) = self.division(&last, quotient)?;

        let exp = self.producer(&powers, None)?;
        let difference = as_op(as_op(exp.part.body.result, "math.exp")?.operand(0), "arith.subf")?;
        let (scores, top) = (exp.read(difference.operand(0))?, exp.read(difference.operand(1))?);
        let max = self.producer(&top, Some(self.key))?;
        (max.folds(Combiner::MAXIMUM, f64::NEG_INFINITY)? == scores
            && max.part.body.yields_total())
        .then_some(())?;

        // A test that is the same for all keys has a kernel of its own.
        let tester = test.and_then(|test| self.producer(&last.read(test)?, None));
        let zeroing = match (test, &tester) {
            (None, _) => None,
            (_, Some(tester)) => {
                Some(self.zeroing(tester, tester.part.body.result, (quotient, &top))?)
            }
            (Some(test), None) => Some(self.zeroing(&last, test, (quotient, &top))?),
        };
        let parts = [max, exp, sum, last].into_iter().chain(tester).map(|seen| seen.part);
        Some(Softmax { scores, zeroing, parts: parts.collect() })
    }

    /// The kernel that makes what is read, if it reduces over one loop like the given one, or over none.
    pub fn producer(&self, read: &Access<'c>, over: Option<LoopId>) -> Option<Seen<'c>> {
        let part = Part::read(self.program, read.source.tensor()?.defining_op()?.view()?);
        let kernel = &part.kernel;
        let sizes =
            Vec::from_iter(kernel.loops.with(Role::Reduction).map(|id| &kernel.loops[id].size));
        let is_plain = part.op.layout().is_none()
            && part.body.pooling.is_none()
            && part.body.lookup.is_none()
            && kernel.fills_new_tensor(&self.program.sizes);
        (is_plain
            && over.is_none_or(|id| !read.moves_with(id))
            && sizes == over.map(|id| &self.loops[id].size).as_slice())
        .then_some(())?;
        let own = loops_as_read(
            kernel,
            &read.subscripts,
            (self.loops.len(), over.map(LoopId::index).into_iter()),
        );
        let inputs =
            kernel.inputs.iter().map(|input| input.through(self.loops.len(), &own)).collect();
        Some(Seen { part, inputs })
    }

    /// For `powers / total` or `powers * (1 / total)`: the powers, and the kernel that sums them.
    fn division(&self, last: &Seen<'c>, quotient: Value<'c>) -> Option<(Access<'c>, Seen<'c>)> {
        let op = quotient.defining_op()?;
        let orders: &[_] = match op.name() {
            "arith.divf" => &[[0, 1]],
            "arith.mulf" => &[[0, 1], [1, 0]],
            _ => return None,
        };
        orders.iter().find_map(|&[powers, total]| {
            let (powers, total) = (last.read(op.operand(powers))?, last.read(op.operand(total))?);
            let sum = self.producer(&total, Some(self.key))?;
            let body = &sum.part.body;
            let is_reciprocal = |divide: Op<'c>| {
                constant(divide.operand(0)) == Some(1.0)
                    && body.reduction.is_some_and(|it| it.total == divide.operand(1))
            };
            let fits = match op.name() {
                "arith.divf" => body.yields_total(),
                _ => as_op(body.result, "arith.divf").is_some_and(is_reciprocal),
            };
            (fits && sum.folds(Combiner::SUM, 0.0)? == powers).then_some((powers, sum))
        })
    }

    /// Reads `top == -inf`, or `weight != weight`.
    fn zeroing(
        &self,
        last: &Seen<'c>,
        test: Value<'c>,
        (weight, top): (Value<'c>, &Access<'c>),
    ) -> Option<Zeroed> {
        // `nn` has no `!=`, and compares `==` with false.
        let negated = as_op(test, "arith.cmpi").filter(|op| {
            op.attribute("predicate") == Some(0_i64) && constant(op.operand(1)) == Some(false)
        });
        let compare = as_op(negated.map_or(test, |op| op.operand(0)), "arith.cmpf")?;
        let [x, y] = [0, 1].map(|side| compare.operand(side));
        match (negated, compare.attribute("predicate")?) {
            (Some(_), ORDERED_EQUAL) | (None, UNORDERED_UNEQUAL) => {
                ([x, y] == [weight; 2]).then_some(Zeroed::Undefined)
            }
            (None, ORDERED_EQUAL) => (last.read(x)? == *top
                && constant(y) == Some(f64::NEG_INFINITY))
            .then_some(Zeroed::Masked),
            _ => None,
        }
    }
}

impl<'c> Seen<'c> {
    /// Where a value of its body comes from, if that is an input.
    pub fn read(&self, value: Value<'c>) -> Option<Access<'c>> {
        Some(self.inputs[self.part.body.as_input(value)?].clone())
    }

    /// The input that it reduces, if it does that with this combiner and from this start.
    fn folds(&self, combiner: Combiner, start: f64) -> Option<Access<'c>> {
        let fold = self.part.body.reduction.filter(|fold| fold.combiner == combiner)?;
        self.read(fold.term).filter(|_| constant(fold.start) == Some(start))
    }
}

fn as_op<'c>(value: Value<'c>, name: &str) -> Option<Op<'c>> {
    value.defining_op().filter(|op| op.name() == name)
}
