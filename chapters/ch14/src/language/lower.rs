//! Chapter 12's conversion, with patterns for the `train` ops.

use ch12::ConvertToyToNn;
use ch12::toy::Array;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Dialect, Editor, Legality, Op, Pass, Result, Shaped, Value};
use mountain_goat_tensor::DType::F64;
use nn::{Net, Term, dims};

use super::{random, shapes};
use crate::train::TrainOp;

/// `--convert-train-to-nn`
pub struct ConvertTrainToNn;

impl Pass for ConvertTrainToNn {
    const NAME: &str = "convert-train-to-nn";
    const DESCRIPTION: &str = "Lower toy and train ops to nn, but for the requests for gradients";
    const CREATES: &[Dialect] = ConvertToyToNn::CREATES;

    fn run(module: &mut Editor) -> Result {
        module.convert(&ch12::conversion().legality(legality).pattern::<TrainOp>(lower))
    }
}

/// A request stays, once it has tensors in the place of lone numbers.
fn legality(op: Op) -> Legality {
    let has_tensors = || op.operands().chain(op.results()).all(|it| it.r#type().is_ranked_tensor());
    match op.view() {
        Some(TrainOp::Variable(_) | TrainOp::Gradient(_) | TrainOp::Stop(_)) if has_tensors() => {
            Legality::Legal
        }
        Some(_) => Legality::Illegal,
        None => ch12::legality(op),
    }
}

fn lower<'c>(b: &Builder<'c>, op: TrainOp<'c>, operands: &[Value<'c>]) -> Result<Vec<Value<'c>>> {
    let (net, result) = (Net(*b), Array::of(op.op().result(0))?);
    Array::of_each(op.op().operands().collect())?;
    let input = |position: usize| net.term(Shaped::new(operands[position]));
    let floats = |position| input(position).cast(result.element.unwrap_or(F64));
    let term = match op {
        TrainOp::Variable(_) | TrainOp::Gradient(_) | TrainOp::Stop(_) => {
            let r#type = operands[operands.len() - 1].r#type();
            return Ok(vec![b.op(op.op().name()).operands(operands.to_vec()).value(r#type)]);
        }
        TrainOp::Conv(op) => {
            let space = input(0).rank().saturating_sub(2);
            let padded = floats(0)?.pad(&vec![[op.padding().into(); 2]; space], 0.0)?;
            padded.conv(floats(1)?, &vec![op.stride(); space], &vec![op.dilation(); space])?
        }
        TrainOp::MaxPool(op) => pool(floats(0)?, "max", op.size(), op.stride())?,
        TrainOp::MeanPool(op) => {
            let taps = (op.size() as f64).powi(input(0).rank() as i32 - 2);
            pool(floats(0)?, "add", op.size(), op.stride())?.div(taps)?
        }
        TrainOp::Transpose(op) => {
            input(0).transpose(shapes::order(&Array::of(op.input())?, op.axes())?)?
        }
        TrainOp::Argmax(_) => {
            let length = input(0).sizes().pop().unwrap_or(1.into());
            let rows = input(0).reshape(&dims![result.count(), length])?;
            rows.top("max", 1.into())?.reshape(&result.shape)?
        }
        TrainOp::Arange(_) => net.iota(result.count())?,
        TrainOp::Uniform(_) => random::uniform(input(0), &result.shape)?,
        TrainOp::Normal(_) => random::normal(input(0), &result.shape)?,
    };
    Ok(vec![*term.value])
}

fn pool<'c>(x: Term<'c>, function: &str, size: i64, stride: i64) -> Result<Term<'c>> {
    let space = x.rank().saturating_sub(2);
    let taps = x.windows(&vec![size as usize; space], &vec![stride; space], &vec![1; space])?;
    taps.reduce(function, &Vec::from_iter(x.rank()..taps.rank()), false)
}
