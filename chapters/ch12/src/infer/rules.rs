//! Each op's rule. An error completes a sentence that begins with the op's name.

use std::mem::replace;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Result, Type, bail, ensure};
use mountain_goat_tensor::DType;
use nn::{Dim, shapes};

use crate::toy::subscripts::{self, Pick};
use crate::toy::*;

// ANCHOR: rules
impl<'c> InferShape<'c> for TransposeOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        let mut array = Array::of(self.input())?;
        array.shape.reverse();
        array.to_type(self.context())
    }
}

impl<'c> InferShape<'c> for MapOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        let (inputs, mut shape) = (Array::of_each(self.inputs())?, Vec::new());
        for input in &inputs {
            let Ok(wider) = shapes::broadcast(&shape, &input.shape) else {
                bail!("cannot broadcast the shapes {} and {input} to one", Array::tensor(shape));
            };
            shape = wider;
        }
        let element = self.function().result_element(&inputs);
        Array { element, shape: Vec::new() }.with_shape(shape).to_type(self.context())
    }
}

impl<'c> InferShape<'c> for CastOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        Ok(self.input().r#type())
    }
}
// ANCHOR_END: rules

impl<'c> InferShape<'c> for ReduceOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        let input = Array::of(self.input())?;
        let (mut shape, mut terms) = (Vec::new(), input.count());
        if let Some(axis) = self.axis() {
            shape = input.shape.clone();
            terms = replace(&mut shape[input.axis(axis)?], 1.into());
        }
        let element = match self.function() {
            Reduction::Sum if input.element.is_some_and(DType::is_integer) => Some(DType::I64),
            Reduction::Sum | Reduction::Mean => Array::float_element([&input]),
            _ if terms == 0 => bail!("finds no element in the shape {input}"),
            Reduction::Max | Reduction::Min => Array::common_element([&input]),
        };
        Array { element, shape }.to_type(self.context())
    }
}

impl<'c> InferShape<'c> for MatmulOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        let (lhs, rhs) = (Array::of(self.lhs())?, Array::of(self.rhs())?);
        let Some(product) = Product::of(&lhs.shape, &rhs.shape) else {
            bail!("cannot multiply the shapes {lhs} and {rhs}");
        };
        let Product { batch, rows, columns, .. } = product;
        let shape = batch.into_iter().chain(rows).chain(columns).collect();
        Array { element: Array::arithmetic_element([&lhs, &rhs]), shape }.to_type(self.context())
    }
}

impl<'c> InferShape<'c> for ReshapeOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        reshaped(Array::of(self.input())?, shapes::all(&self.shape()))?.to_type(self.context())
    }
}

impl<'c> InferShape<'c> for DynamicReshapeOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        let wanted = self.sizes().into_iter().map(formula).collect::<Result<_>>()?;
        reshaped(Array::of(self.input())?, wanted)?.to_type(self.context())
    }
}

/// Where formulas leave it open whether the elements fit, that is checked at run time.
fn reshaped(input: Array, wanted: Vec<Dim>) -> Result<Array> {
    let is_open = |size: &Dim| size.number().is_some_and(|number| number < 0);
    let (open, stated): (Vec<Dim>, Vec<Dim>) = wanted.iter().copied().partition(is_open);
    let (count, known) = (input.count(), stated.into_iter().product::<Dim>());
    let rest = match open[..] {
        [] if count == 1 || count.equal(known) != 0 => 0.into(),
        [only]
            if only == Dim::from(-1) && known != 0 && count.equal(count / known * known) != 0 =>
        {
            count / known
        }
        _ => bail!("cannot make the shape {} of {input}", Array::tensor(wanted)),
    };
    Ok(input
        .with_shape(wanted.iter().map(|size| if is_open(size) { rest } else { *size }).collect()))
}

impl<'c> InferShape<'c> for StackOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        let items = Array::of_each(self.inputs())?;
        let Some(first) = items.first() else { bail!("needs an item") };
        if let Some(other) = items.iter().find(|item| item.shape != first.shape) {
            bail!("needs items of one shape, but has {first} and {other}");
        }
        let one = Array { element: Array::common_element(&items), shape: Vec::new() };
        one.with_shape([&[items.len().into()], &first.shape[..]].concat()).to_type(self.context())
    }
}

impl<'c> InferShape<'c> for SizeOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        self.value().and_then(|_| Array::NUMBER.to_type(self.context()))
    }
}

impl SizeOp<'_> {
    /// What it gives, once its operand's shape is known.
    pub fn value(self) -> Result<Dim> {
        let input = Array::of(self.input())?;
        self.axis().map_or(Ok(input.count()), |axis| Ok(input.shape[input.axis(axis)?]))
    }
}

impl<'c> InferShape<'c> for SubscriptOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        let input = Array::of(self.input())?;
        let picks = subscripts::resolve(&input, self.subscripts(), self.indices())?;
        input.with_shape(subscripts::shape(&picks)).to_type(self.context())
    }
}

impl<'c> InferShape<'c> for AssignOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        let (input, part) = (Array::of(self.input())?, Array::of(self.part())?);
        let picks = subscripts::resolve(&input, self.subscripts(), self.indices())?;
        let room = input.with_shape(subscripts::shape(&picks));
        let has_many = picks.iter().any(|pick| matches!(pick, Pick::Many(..)));
        ensure!(!has_many, "cannot be assigned: it has a tensor of indices");
        let (given, places) = (part.squeezed(), room.shape.iter().rev());
        let fits = given.len() <= room.shape.len()
            && given.iter().rev().zip(places).all(|(&from, &to)| shapes::stretches(from, to) != 0);
        ensure!(fits, "has the shape {room}, and cannot be assigned the shape {part}");
        Ok(self.input().r#type())
    }
}

impl<'c> InferShape<'c> for ToScalarOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        let input = Array::of(self.input())?;
        ensure!(input.count() == 1, "needs a single element, but has the shape {input}");
        Ok(self.result().r#type())
    }
}

impl<'c> InferShape<'c> for PackOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        Ok(StructType::try_new(self.context(), &types(self.fields()))?.into())
    }
}

impl<'c> InferShape<'c> for FieldOp<'c> {
    fn infer_shape(&self) -> Result<Type<'c>> {
        let fields =
            StructType::of(self.input().r#type()).map(|it| it.fields()).unwrap_or_default();
        match fields.get(self.index() as usize) {
            Some(&field) => Ok(field),
            None => bail!("finds no field {} in {}", self.index(), self.input().r#type()),
        }
    }
}
