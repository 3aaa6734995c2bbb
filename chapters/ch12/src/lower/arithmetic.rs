//! The ops that compute, as formulas of `nn`.

use std::collections::BTreeSet;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Result, bail};
use mountain_goat_tensor::DType::{Bool, F64};
use nn::{Dim, Net, Number, Operand, Term, dims};

use super::numbers::convert;
use crate::toy::Elementwise::*;
use crate::toy::{Array, MapOp, Product, ReduceOp, Reduction, ToyOp};

// ANCHOR: formulas
pub fn lower<'c>(
    net: Net<'c>,
    op: ToyOp<'c>,
    inputs: &[Term<'c>],
    result: &Array,
) -> Result<Term<'c>> {
    let (element, shape) = (result.element.unwrap_or(F64), &result.shape[..]);
    let converted =
        || inputs.iter().map(|&input| convert(input, element)).collect::<Result<Vec<_>>>();
    match op {
        ToyOp::Number(op) => net.number(F64, Number::Float(op.value())),
        ToyOp::Size(op) => op.value()?.beside(net.number(F64, Number::Float(0.0))?),
        ToyOp::Transpose(_) => inputs[0].transpose((0..shape.len() as i64).rev().collect()),
        ToyOp::Reshape(_) | ToyOp::DynamicReshape(_) if inputs[0].count() == 1 => {
            inputs[0].scalar()?.broadcast(shape)
        }
        ToyOp::Reshape(_) | ToyOp::DynamicReshape(_) => inputs[0].reshape(shape),
        ToyOp::Cast(_) => convert(inputs[0], element),
        ToyOp::Map(op) => map(op, inputs),
        // ANCHOR_END: formulas
        ToyOp::Reduce(op) => reduce(op, converted()?[0]),
        ToyOp::Matmul(_) => matmul(&converted()?)?.reshape(shape),
        ToyOp::Stack(_) => {
            let row = [&dims![1], &shape[1..]].concat();
            let rows = converted()?.into_iter().map(|item| item.reshape(&row));
            net.concat(&rows.collect::<Result<Vec<_>>>()?, 0)
        }
        ToyOp::Constant(op) => {
            let constant = nn::ConstantOp::build(&net.0, op.value(), op.value().shape());
            Ok(Term { net, value: constant.result() })
        }
        _ => bail!("has no lowering"),
    }
}

fn map<'c>(op: MapOp<'c>, inputs: &[Term<'c>]) -> Result<Term<'c>> {
    let function = op.function();
    let element = function.working_element(&Array::of_each(op.inputs())?).unwrap_or(F64);
    let operand = |index: usize| convert(inputs[index], element);
    let not = |x: Term<'c>| x.equal(0.0);
    let at_most = |x: Term<'c>, y| x.net.map("less_equal", &[x, y]);
    match function {
        ToF32 | ToF64 | ToI32 | ToI64 => inputs[0].cast(element),
        Where => inputs[0].cast(Bool)?.select(operand(1)?, operand(2)?),
        Add | Sub | Mul | Div => inputs[0].net.map(function.as_str(), &[operand(0)?, operand(1)?]),
        Neg if element.is_integer() => {
            inputs[0].net.number(element, Number::Integer(0))?.sub(inputs[0])
        }
        Neg | Abs | Exp | Log | Sqrt | Tanh | Sin | Cos | Floor => {
            operand(0)?.apply(function.as_str())
        }
        Relu => operand(0)?.max(0.0),
        Lt => operand(0)?.less(operand(1)?),
        Gt => operand(1)?.less(operand(0)?),
        Le => at_most(operand(0)?, operand(1)?),
        Ge => at_most(operand(1)?, operand(0)?),
        Eq => operand(0)?.equal(operand(1)?),
        Ne => not(operand(0)?.equal(operand(1)?)?),
        And => operand(0)?.min(operand(1)?),
        Or => operand(0)?.max(operand(1)?),
        Not => not(operand(0)?),
    }
}

fn reduce<'c>(op: ReduceOp<'c>, input: Term<'c>) -> Result<Term<'c>> {
    let array = Array::of(op.input())?;
    let axes = match op.axis() {
        Some(axis) => vec![array.axis(axis)?],
        None => (0..input.rank()).collect(),
    };
    let terms: Dim = axes.iter().map(|&axis| array.shape[axis]).product();
    let combine = |function| input.reduce(function, &axes, op.axis().is_some());
    match op.function() {
        // A sum of sums is one sum, so `sum(sum(x * y, 1), 0)` can become one product.
        Reduction::Sum => match inner_sum(op, input) {
            Some(inner) => {
                let both =
                    axes.iter().copied().chain(inner.axes().into_iter().map(|it| it as usize));
                let both = Vec::from_iter(BTreeSet::from_iter(both));
                input.net.term(inner.input()).reduce("add", &both, op.axis().is_some())
            }
            None => combine("add"),
        },
        Reduction::Mean => combine("add")?.div(terms),
        Reduction::Max => combine("max"),
        Reduction::Min => combine("min"),
    }
}

/// What an op's input has become, if that is a sum along an axis which has no other use.
fn inner_sum<'c>(op: ReduceOp<'c>, input: Term<'c>) -> Option<nn::ReduceOp<'c>> {
    let old = op.input().defining_op()?.view::<ReduceOp>()?;
    let new = input.value.defining_op()?.view()?;
    (old.function() == Reduction::Sum && old.axis().is_some() && op.input().users().len() == 1)
        .then_some(new)
}

/// `nn.matmul` takes two stacks of matrices, with the same batch.
fn matmul<'c>(factors: &[Term<'c>]) -> Result<Term<'c>> {
    let (lhs, mut rhs) = (factors[0], factors[1]);
    let Some(Product { batch, rows, columns, depth }) = Product::of(&lhs.sizes(), &rhs.sizes())
    else {
        bail!("has shapes that do not fit");
    };
    if columns.is_none() {
        rhs = rhs.regroup(1..1, &dims![1])?;
    }
    // With dynamic sizes the two depths may be other formulas, which `nn` compares at run time.
    let (terms, one) = (rhs.sizes()[rhs.rank() - 2], Dim::from(1));
    let stack = |matrix: [Dim; 2]| [&batch[..], &matrix].concat();
    let lhs = lhs.broadcast(&stack([rows.unwrap_or(one), depth]))?;
    lhs.matmul(rhs.broadcast(&stack([terms, columns.unwrap_or(one)]))?)
}
