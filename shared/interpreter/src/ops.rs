//! What each op does to whole tensors.

use mg::MgOp;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dense, Result, Shaped, bail, ensure};

use crate::arithmetic::Arithmetic;
use crate::{Liberties, Precision, Range, Tensor};

type Unary = fn(Arithmetic, Range) -> Range;
type Binary = fn(Arithmetic, Range, Range) -> Range;

/// The result of an op. `mg.print` has none.
pub fn evaluate(op: MgOp, operands: &[&Tensor], liberties: Liberties) -> Result<Tensor> {
    if let MgOp::Constant(op) = op {
        return constant(op.value());
    }
    let x = operands[0];
    let math = Arithmetic { precision: x.precision(), liberties };
    let unary = |f: Unary| like(x, |index| f(math, x.at(index)));
    let binary = |f: Binary| elementwise(x, operands[1], |a, b| f(math, a, b));
    match op {
        MgOp::Add(_) => binary(Arithmetic::add),
        MgOp::Sub(_) => binary(Arithmetic::sub),
        MgOp::Mul(_) => binary(Arithmetic::mul),
        MgOp::Div(_) => binary(Arithmetic::div),
        MgOp::Ge(_) => binary(Arithmetic::ge),
        MgOp::Neg(_) => unary(Arithmetic::neg),
        MgOp::Relu(_) => unary(Arithmetic::relu),
        MgOp::Exp(_) => unary(Arithmetic::exp),
        MgOp::Sqrt(_) => unary(Arithmetic::sqrt),
        MgOp::Log(_) => unary(Arithmetic::log),
        MgOp::Scalar(op) => scalar(math, op, x),
        MgOp::Matmul(_) => matmul(math, x, operands[1]),
        MgOp::Reduce(op) => reduce(math, op, x),
        MgOp::Transpose(_) => permute(x, &[1, 0]),
        MgOp::Permute(op) => permute(x, &op.permutation()),
        MgOp::Broadcast(op) => broadcast(x, &static_sizes(op.result())),
        MgOp::Reshape(op) => Ok(x.reshape(&static_sizes(op.result()))),
        MgOp::Constant(_) | MgOp::Print(_) => bail!("computes nothing from operands"),
    }
}

pub fn constant(dense: Dense) -> Result<Tensor> {
    let precision = match dense.shape().element() {
        element if element.is_f32() => Precision::F32,
        element if element.is_f64() => Precision::F64,
        element => bail!("has elements of {element}, but the interpreter knows f32 and f64"),
    };
    match dense.splat() {
        Some(value) => Tensor::from_fn(precision, &dense.sizes(), |_| Range::exactly(value)),
        None => Ok(Tensor::new(precision, &dense.sizes(), dense.floats())),
    }
}

fn elementwise(a: &Tensor, b: &Tensor, f: impl Fn(Range, Range) -> Range) -> Result<Tensor> {
    let (left, right) = (a.sizes(), b.sizes());
    ensure!(left == right, "needs operands of the same shape, but has {left:?} and {right:?}");
    like(a, |index| f(a.at(index), b.at(index)))
}

fn scalar(math: Arithmetic, op: mg::ScalarOp, x: &Tensor) -> Result<Tensor> {
    let f: Binary = match op.op().as_str() {
        "add" => Arithmetic::add,
        "sub" => Arithmetic::sub,
        "mul" => Arithmetic::mul,
        "div" => Arithmetic::div,
        other => bail!("has the unknown op {other:?}"),
    };
    let value = math.number(op.value());
    match op.reversed() {
        Some(true) => like(x, |index| f(math, value, x.at(index))),
        _ => like(x, |index| f(math, x.at(index), value)),
    }
}

fn matmul(math: Arithmetic, a: &Tensor, b: &Tensor) -> Result<Tensor> {
    let (left, right) = (a.sizes(), b.sizes());
    ensure!(left[1] == right[0], "cannot multiply {left:?} by {right:?}");
    Tensor::from_fn(math.precision, &[left[0], right[1]], |index| {
        math.sum((0..left[1]).map(|k| math.mul(a.at(&[index[0], k]), b.at(&[k, index[1]]))))
    })
}

fn reduce(math: Arithmetic, op: mg::ReduceOp, x: &Tensor) -> Result<Tensor> {
    let (axis, is_sum) = (op.axis() as usize, op.kind() == "sum");
    let mut sizes = x.sizes().to_vec();
    sizes[axis] = 1;
    Tensor::from_fn(math.precision, &sizes, |index| {
        let mut index = index.to_vec();
        let terms = (0..x.sizes()[axis]).map(|k| {
            index[axis] = k;
            x.at(&index)
        });
        if is_sum {
            math.sum(terms)
        } else {
            terms.fold(math.number(f64::NEG_INFINITY), |a, b| math.max(a, b))
        }
    })
}

fn permute(x: &Tensor, permutation: &[i64]) -> Result<Tensor> {
    let sizes: Vec<_> = permutation.iter().map(|&axis| x.sizes()[axis as usize]).collect();
    Tensor::from_fn(x.precision(), &sizes, |index| {
        let mut source = vec![0; index.len()];
        for (&axis, &i) in permutation.iter().zip(index) {
            source[axis as usize] = i;
        }
        x.at(&source)
    })
}

fn broadcast(x: &Tensor, sizes: &[usize]) -> Result<Tensor> {
    Tensor::from_fn(x.precision(), sizes, |index| {
        let source = index.iter().zip(x.sizes()).map(|(&i, &size)| if size == 1 { 0 } else { i });
        x.at(&source.collect::<Vec<_>>())
    })
}

/// A tensor with the shape and the element type of `x`.
fn like(x: &Tensor, element: impl Fn(&[usize]) -> Range) -> Result<Tensor> {
    Tensor::from_fn(x.precision(), x.sizes(), element)
}

fn static_sizes(result: Shaped) -> Vec<usize> {
    result.shape().static_sizes().expect("the verifier allows no `?` here")
}
