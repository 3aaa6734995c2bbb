//! The derivative of each op of `nn`. A rule gets `g`, the gradient of the op's result, and gives one
//! operand's share of it.

mod indexing;
mod others;
mod windows;

use std::f64::consts::FRAC_2_SQRT_PI;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Result, Shaped, Value, bail};
use nn::{AnyOp, Dim, MapOp, MatmulOp, Net, Operand, ReduceOp, Term, shapes};

use crate::totals::gradient_element;
use crate::train::Differentiable;
pub use others::SelectOp;

/// An op, as the backward ops see it.
struct Forward<'c> {
    inputs: Vec<Term<'c>>,
    result: Term<'c>,
    /// The position of the operand whose share is wanted.
    wanted: usize,
}

// ANCHOR: table
impl<'c> Differentiable<'c> for AnyOp<'c> {
    fn pull_back(&self, b: &Builder<'c>, wanted: usize, g: Value<'c>) -> Result<Option<Value<'c>>> {
        let term = |value| Net(*b).term(Shaped::new(value));
        let (inputs, result) =
            (self.op().operands().map(term).collect(), term(self.op().result(0)));
        let (forward, g) = (&Forward { inputs, result, wanted }, term(g));
        let x = forward.inputs[wanted];
        let share = match (*self, wanted) {
            (AnyOp::Map(op), _) => return Ok(map(op, forward, g)?.map(|share| *share.value)),
            (AnyOp::Matmul(_), 0) => g.matmul(flip(forward.inputs[1])?),
            (AnyOp::Matmul(_), _) => flip(forward.inputs[0])?.matmul(g),
            (AnyOp::Reduce(op), _) => reduce(op, forward, g),
            (AnyOp::Broadcast(_), _) => sum_to(g, &x.sizes()),
            (AnyOp::Reshape(_), _) => g.reshape(&x.sizes()),
            (AnyOp::Transpose(op), _) => g.transpose(inverse(&op.permutation())),
            (AnyOp::Reverse(op), _) => g.reverse(axes(op.axes())),
            (AnyOp::Slice(op), _) => indexing::slice(x, &shapes::all(&op.starts()), &op.steps(), g),
            (AnyOp::DynamicSlice(op), _) => {
                indexing::slice(x, &op.offsets().unwrap_or_default(), &op.steps(), g)
            }
            (AnyOp::Insert(_), 2..) => return Ok(None),
            (AnyOp::Insert(op), _) => indexing::insert(op, forward, g),
            (AnyOp::Pad(op), _) => indexing::pad(op, forward, g),
            (AnyOp::Concat(op), _) => indexing::concat(op, forward, g),
            (AnyOp::Gather(_) | AnyOp::Scatter(_), 1) => return Ok(None),
            (AnyOp::Gather(op), _) => indexing::gather(op, forward, g),
            (AnyOp::Scatter(op), _) => indexing::scatter(op, forward, g),
            (AnyOp::Windows(op), _) => windows::overlap(op, x, g),
            (AnyOp::Conv(op), 0) => windows::conv_input(op, forward, g),
            (AnyOp::Conv(op), _) => windows::conv_filters(op, forward, g),
            _ => bail!("`{}` has no derivative", self.op().name()),
        };
        Ok(Some(*share?.value))
    }
}
// ANCHOR_END: table

// ANCHOR: map
/// `r = function(x, y)`. Most shares are `g` times a slope.
fn map<'c>(op: MapOp<'c>, forward: &Forward<'c>, g: Term<'c>) -> Result<Option<Term<'c>>> {
    let (inputs, r) = (&forward.inputs, forward.result);
    let (x, y) = (inputs[0], inputs[inputs.len() - 1]);
    let over = |number: f64, divisor: Term<'c>| number.beside(g)?.div(divisor);
    let one_minus_square = |x: Term<'c>| 1.0.beside(g)?.sub(x.mul(x)?);
    let share = match (&*op.function(), forward.wanted) {
        ("add", _) | ("sub" | "rem", 0) => Ok(g),
        ("neg" | "sub", _) => g.apply("neg"),
        ("mul" | "scale", 0) => g.scale(y),
        ("mul" | "scale", _) => g.scale(x),
        ("tanh", _) => g.scale(one_minus_square(r)?),
        ("exp", _) => g.scale(r),
        ("log", _) => g.scale(over(1.0, x)?),
        // ANCHOR_END: map
        ("sqrt", _) => g.scale(over(0.5, r)?),
        ("div", 0) => g.scale(over(1.0, y)?),
        ("div", _) => g.scale(r.div(y)?.apply("neg")?),
        ("rem", _) => g.scale(r.sub(x)?.div(y)?),
        ("pow", 0) => g.scale(y.scale(g.net.map("pow", &[x, y.sub(1.0)?])?)?),
        ("pow", _) => g.scale(r.scale(x.apply("log")?)?),
        ("sin", _) => g.scale(x.apply("cos")?),
        ("cos", _) => g.scale(x.apply("sin")?.apply("neg")?),
        ("tan", _) => g.scale(r.mul(r)?.add(1.0)?),
        ("sinh", _) => g.scale(x.apply("cosh")?),
        ("cosh", _) => g.scale(x.apply("sinh")?),
        ("asin", _) => g.scale(over(1.0, one_minus_square(x)?.apply("sqrt")?)?),
        ("acos", _) => g.scale(over(-1.0, one_minus_square(x)?.apply("sqrt")?)?),
        ("atan", _) => g.scale(over(1.0, x.mul(x)?.add(1.0)?)?),
        ("erf", _) => g.scale(x.mul(x)?.apply("neg")?.apply("exp")?.mul(FRAC_2_SQRT_PI)?),
        // ANCHOR: kinks
        ("abs", _) => x.less(0.0)?.select(g.apply("neg")?, unless(x.equal(0.0)?, g)?),
        // A tie goes to `y`, so relu has the slope 0 at 0. With `r` in its place, `x` need not be kept.
        ("max" | "min", 0) => unless(r.equal(y)?, g),
        ("max" | "min", _) => r.equal(y)?.select(g, 0.0),
        ("select", 1) => x.select(g, 0.0),
        ("select", _) => unless(x, g),
        ("floor" | "ceil" | "round", _) => {
            op.remark(format!(
                "`{}` is flat between its steps, so its gradient is 0",
                op.function()
            ));
            return Ok(None);
        }
        ("cast", _) => match gradient_element(*x.value) {
            Some(element) => g.cast(element),
            None => bail!("these floats were integers on the way, and those have no derivative"),
        },
        // ANCHOR_END: kinks
        (other, _) => bail!("`{other}` has no derivative"),
    };
    share.map(Some)
}

// ANCHOR: reduce
/// Each term of a sum gets all of `g`. Elements that tie for a maximum share it evenly.
fn reduce<'c>(op: ReduceOp<'c>, forward: &Forward<'c>, g: Term<'c>) -> Result<Term<'c>> {
    let (x, axes) = (forward.inputs[0], axes(op.axes()));
    let [kept, _] = shapes::reduce(&x.sizes(), &op.axes())?;
    let g = g.reshape(&kept)?;
    if op.function() == "add" {
        return g.broadcast(&x.sizes());
    }
    let is_extreme = x.equal(forward.result.reshape(&kept)?)?;
    match windows::first_in_window(op, is_extreme)? {
        Some(is_first) => is_first.select(g, 0.0),
        None => {
            let ties = is_extreme.cast(g.element())?.reduce("add", &axes, true)?;
            is_extreme.select(g.div(ties)?, 0.0)
        }
    }
}
// ANCHOR_END: reduce

/// Sums over the axes along which a tensor of some sizes was repeated.
fn sum_to<'c>(mut g: Term<'c>, sizes: &[Dim]) -> Result<Term<'c>> {
    let padded = [&vec![1.into(); g.rank() - sizes.len()], sizes].concat();
    let mut repeated = Vec::new();
    for (&from, to) in padded.iter().zip(g.sizes()) {
        let axis = repeated.len();
        if from != 1 && shapes::stretches(from, to) != from.equal(to) {
            // It may turn out to be 1. Then this is `[to, 1]`, and else `[1, to]`.
            let is_one = from.equal(1);
            g = g.regroup(axis..axis + 1, &[is_one * (to - 1) + 1, from])?;
            repeated.push(true);
        }
        repeated.push(from == 1 && to != 1);
    }
    let axes = Vec::from_iter((0..repeated.len()).filter(|&axis| repeated[axis]));
    let product = g.value.defining_op().and_then(|op| op.view::<MatmulOp>());
    match product {
        _ if axes.is_empty() => g.reshape(sizes),
        Some(product) if axes.iter().all(|axis| axis + 2 < g.rank()) => {
            sum_products(g.net, product, &axes)?.reshape(sizes)
        }
        _ => g.reduce("add", &axes, false)?.reshape(sizes),
    }
}

/// A sum over a stack of matrix products is one deeper product, so the stack is never stored. A matrix
/// of weights that serves a whole batch has such a gradient.
fn sum_products<'c>(net: Net<'c>, product: MatmulOp<'c>, batch: &[usize]) -> Result<Term<'c>> {
    let (lhs, rhs) = (net.term(product.lhs()), net.term(product.rhs()));
    let (rank, one) = (lhs.rank(), [1.into()]);
    let terms = lhs.regroup(rank..rank, &one)?.mul(rhs.regroup(rank - 2..rank - 2, &one)?)?;
    terms.reduce("add", &[batch, &[rank - 1]].concat(), false)
}

/// `g` where a condition does not hold, and 0 where it does.
fn unless<'c>(condition: Term<'c>, g: Term<'c>) -> Result<Term<'c>> {
    condition.select(0.0.beside(g)?, g)
}

/// Transposes each matrix of a stack.
fn flip(matrices: Term) -> Result<Term> {
    let mut order = Vec::from_iter(0..matrices.rank() as i64);
    order.swap(matrices.rank() - 2, matrices.rank() - 1);
    matrices.transpose(order)
}

fn inverse(permutation: &[i64]) -> Vec<i64> {
    let mut inverse = Vec::from_iter(0..permutation.len() as i64);
    inverse.sort_by_key(|&axis| permutation[axis as usize]);
    inverse
}

fn axes(attribute: Vec<i64>) -> Vec<usize> {
    attribute.into_iter().map(|axis| axis as usize).collect()
}
