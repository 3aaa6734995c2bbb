//! The loops of the ops that Part I does not narrate.

use mg::{MgOp, ReduceOp, ScalarOp};
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Buffer, Builder, Index, Shaped, Value};

use crate::loops::{elementwise, fill};
use crate::sizes::Lowering;

pub fn lower<'c>(b: &Lowering<'c>, op: MgOp<'c>, operands: &[Value<'c>]) -> Buffer<'c> {
    let (input, other) = (Buffer::new(operands[0]), || Buffer::new(operands[1]));
    let binary = |name| elementwise(b, input, other(), |b, x, y| b.binary(name, x, y));
    let unary = |name| map(b, input, |b, x| b.unary(name, x));
    match op {
        MgOp::Sub(_) => binary("arith.subf"),
        MgOp::Mul(_) => binary("arith.mulf"),
        MgOp::Div(_) => binary("arith.divf"),
        MgOp::Ge(_) => elementwise(b, input, other(), greater_or_equal),
        MgOp::Neg(_) => unary("arith.negf"),
        MgOp::Exp(_) => unary("math.exp"),
        MgOp::Sqrt(_) => unary("math.sqrt"),
        MgOp::Log(_) => unary("math.log"),
        MgOp::Relu(_) => map(b, input, relu),
        MgOp::Scalar(op) => map(b, input, |b, x| scalar(b, op, x)),
        MgOp::Matmul(_) => matmul(b, input, other()),
        MgOp::Reduce(op) => reduce(b, op, input),
        MgOp::Broadcast(op) => broadcast(b, input, op.result()),
        MgOp::Reshape(op) => reshape(b, input, op.result()),
        MgOp::Permute(op) => permute(b, input, &op.permutation()),
        MgOp::Constant(_) | MgOp::Add(_) | MgOp::Transpose(_) | MgOp::Print(_) => {
            unreachable!("`loops::lower` has these")
        }
    }
}

/// `1.0` if `x >= y`, and `0.0` otherwise.
pub fn greater_or_equal<'c>(b: &Builder<'c>, x: Value<'c>, y: Value<'c>) -> Value<'c> {
    b.op("arith.uitofp").operand(b.cmpf("oge", x, y)).value(x.r#type())
}

/// The larger of `x` and `0.0`. Unlike `arith.maxnumf`, `arith.maximumf` keeps a NaN.
pub fn relu<'c>(b: &Builder<'c>, x: Value<'c>) -> Value<'c> {
    b.binary("arith.maximumf", x, b.float(x.r#type(), 0.0))
}

/// `x op value`, or `value op x`.
pub fn scalar<'c>(b: &Builder<'c>, op: ScalarOp<'c>, x: Value<'c>) -> Value<'c> {
    let value = b.float(x.r#type(), op.value());
    let (lhs, rhs) = if op.reversed() == Some(true) { (value, x) } else { (x, value) };
    b.binary(&format!("arith.{}f", ScalarOp::op(op)), lhs, rhs)
}

/// The op that combines two elements, and the result where there are none.
pub fn reduction(op: ReduceOp) -> (&'static str, f64) {
    match op.kind().as_str() {
        "sum" => ("arith.addf", 0.0),
        _ => ("arith.maximumf", f64::NEG_INFINITY),
    }
}

/// `result[index] = function(input[index])`
fn map<'c>(
    b: &Lowering<'c>,
    input: Buffer<'c>,
    function: impl Fn(&Builder<'c>, Value<'c>) -> Value<'c>,
) -> Buffer<'c> {
    let result = b.alloc_result(&b.sizes(input));
    b.for_each(result, |b, index| b.store(function(b, b.load(input, index)), result, index));
    result
}

/// `result[i, j] += lhs[i, k] * rhs[k, j]`
fn matmul<'c>(b: &Lowering<'c>, lhs: Buffer<'c>, rhs: Buffer<'c>) -> Buffer<'c> {
    let (left, right) = (b.sizes(lhs), b.sizes(rhs));
    let depth =
        b.common_size(left[1], right[0], "needs as many columns on the left as rows on the right");
    let result = b.alloc_result(&[left[0], right[1]]);
    fill(b, result, 0.0);
    b.for_each_index(result, |b, [i, j]| {
        b.for_range(depth, |b, k| {
            let product = b.mulf(b.load(lhs, [i, k]), b.load(rhs, [k, j]));
            b.store(b.addf(b.load(result, [i, j]), product), result, [i, j]);
        });
    });
    result
}

/// `result[i, 0, k] = combine(result[i, 0, k], input[i, j, k])`
fn reduce<'c>(b: &Lowering<'c>, op: ReduceOp<'c>, input: Buffer<'c>) -> Buffer<'c> {
    let (combine, start) = reduction(op);
    let with_axis = |index: &[Index<'c>], number| {
        let mut index = index.to_vec();
        index[op.axis() as usize] = Index::Static(number);
        index
    };
    let result = b.alloc_result(&with_axis(&b.sizes(input), 1));
    fill(b, result, start);
    b.for_each(input, |b, index| {
        let target = with_axis(index, 0);
        b.store(b.binary(combine, b.load(result, &target), b.load(input, index)), result, &target);
    });
    result
}

/// `result[i, j] = input[i, 0]`
fn broadcast<'c>(b: &Lowering<'c>, input: Buffer<'c>, declared: Shaped<'c>) -> Buffer<'c> {
    let (result, sizes) = (b.alloc_result(&b.sizes(declared)), b.sizes(input));
    b.for_each(result, |b, index| {
        let subscript = |(&size, &i)| if size == Index::Static(1) { Index::Static(0) } else { i };
        let source: Vec<_> = sizes.iter().zip(index).map(subscript).collect();
        b.store(b.load(input, source), result, index);
    });
    result
}

/// Copies the input into a view of the result that has the input's shape.
fn reshape<'c>(b: &Lowering<'c>, input: Buffer<'c>, declared: Shaped<'c>) -> Buffer<'c> {
    let result = b.alloc_result(&b.sizes(declared));
    let view = b.reinterpret(result, &b.sizes(input));
    b.for_each(view, |b, index| b.store(b.load(input, index), view, index));
    result
}

/// `result[j, k, i] = input[i, j, k]`
fn permute<'c>(b: &Lowering<'c>, input: Buffer<'c>, permutation: &[i64]) -> Buffer<'c> {
    let permuted = |index: &[Index<'c>]| -> Vec<_> {
        permutation.iter().map(|&axis| index[axis as usize]).collect()
    };
    let result = b.alloc_result(&permuted(&b.sizes(input)));
    b.for_each(input, |b, index| b.store(b.load(input, index), result, permuted(index)));
    result
}
