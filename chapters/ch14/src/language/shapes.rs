//! Each op's rule for chapter 12's inference. An error completes a sentence that begins with its name.

use ch12::toy::{Array, InferShape, formula};
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Result, Type, bail, ensure};
use mountain_goat_tensor::DType::{self, I64};
use nn::{Dim, shapes};

use crate::train::{ConvOp, TrainOp};

impl<'c> InferShape<'c> for TrainOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        let inputs = Array::of_each(self.op().operands().collect())?;
        let array = match (*self, &inputs[..]) {
            (TrainOp::Variable(_) | TrainOp::Stop(_), [input]) => input.clone(),
            (TrainOp::Gradient(_), [output, variable]) => gradient(output, variable)?,
            (TrainOp::Conv(op), [input, filters]) => floats(&inputs, conv(op, input, filters)?),
            (TrainOp::MaxPool(op), [input]) => {
                floats(&inputs, pool(input, op.size(), op.stride())?)
            }
            (TrainOp::MeanPool(op), [input]) => {
                floats(&inputs, pool(input, op.size(), op.stride())?)
            }
            (TrainOp::Transpose(op), [input]) => {
                input.with_shape(shapes::transpose(&input.shape, &order(input, op.axes())?)?)
            }
            (TrainOp::Argmax(_), [input]) => match &input.shape[..] {
                [rows @ .., length] if *length != 0 => {
                    Array::holding(I64, [rows, &[1.into()]].concat())
                }
                _ => bail!("finds no element along the last axis of the shape {input}"),
            },
            (TrainOp::Arange(op), [_]) => Array::holding(I64, shape(vec![formula(op.count())?])?),
            (TrainOp::Uniform(op), [seed]) => random(seed, op.shape())?,
            (TrainOp::Normal(op), [seed]) => random(seed, op.shape())?,
            _ => unreachable!("ODS has counted the operands"),
        };
        array.to_type(self.op().context())
    }
}

fn gradient(output: &Array, variable: &Array) -> Result<Array> {
    ensure!(
        output.count() == 1,
        "needs a function that returns a single number, but this one returns the shape {output}; take its `sum`"
    );
    let not_floats = |array: &Array| array.element.filter(|element| !element.is_float());
    if let Some(element) = not_floats(variable) {
        bail!("needs floats to differentiate by, but the first argument holds {element}");
    } else if let Some(element) = not_floats(output) {
        bail!("needs a function that returns a float, but this one returns {element}");
    }
    Ok(variable.clone())
}

fn conv(op: ConvOp, input: &Array, filters: &Array) -> Result<Vec<Dim>> {
    let space = image_axes(input)?;
    ensure!((0..1 << 31).contains(&op.padding()), "needs a padding from 0 to 2^31");
    let mut padded = input.shape.clone();
    padded[2..].iter_mut().for_each(|size| *size = *size + 2 * op.padding());
    let (strides, dilations) = (vec![op.stride(); space], vec![op.dilation(); space]);
    shapes::conv(&padded, &filters.shape, &strides, &dilations)
}

fn pool(input: &Array, size: i64, stride: i64) -> Result<Vec<Dim>> {
    let space = image_axes(input)?;
    shapes::positions(
        &input.shape,
        &vec![size.into(); space],
        &vec![stride; space],
        &vec![1; space],
    )
}

fn image_axes(input: &Array) -> Result<usize> {
    ensure!(
        input.shape.len() > 2,
        "needs a batch, channels and an image, but has the shape {input}"
    );
    Ok(input.shape.len() - 2)
}

/// Axes that may count from the end, as `nn.transpose` takes them.
pub fn order(input: &Array, axes: Vec<i64>) -> Result<Vec<i64>> {
    axes.into_iter().map(|axis| Ok(input.axis(axis)? as i64)).collect()
}

fn random(seed: &Array, wanted: Vec<i64>) -> Result<Array> {
    ensure!(seed.count() == 1, "needs a single number as its seed, but has the shape {seed}");
    Ok(Array::tensor(shape(shapes::all(&wanted))?))
}

fn shape(wanted: Vec<Dim>) -> Result<Vec<Dim>> {
    match wanted.iter().find(|size| size.less(0) == 1) {
        Some(size) => bail!("cannot have the size {size}"),
        None => Ok(wanted),
    }
}

fn floats(inputs: &[Array], shape: Vec<Dim>) -> Array {
    Array::holding(Array::float_element(inputs).unwrap_or(DType::F64), shape)
}
