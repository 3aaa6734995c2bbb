//! Writing `nn` ops as formulas. Each op is verified as it is made, so an error can name the node
//! that asked for it.

mod term;

use mountain_goat_bridge::{
    Blob, Builder, Dense, Result, Shaped, ShapedType, Value, Verify, View, bail, name_of,
};
use mountain_goat_tensor::{DType, Tensor};

use crate::dim::list;
use crate::functions::Function;
use crate::types::tensor_type;
use crate::*;

/// Where new ops go.
#[derive(Clone, Copy)]
pub struct Net<'c>(pub Builder<'c>);

/// A tensor, and the place for ops that use it.
#[derive(Clone, Copy)]
pub struct Term<'c> {
    /// The place.
    pub net: Net<'c>,
    /// The tensor.
    pub value: Shaped<'c>,
}

/// A tensor, or a number that takes the type of the tensor beside it.
pub trait Operand<'c> {
    /// The tensor that it stands for.
    fn beside(self, other: Term<'c>) -> Result<Term<'c>>;
}

impl<'c> Operand<'c> for Term<'c> {
    fn beside(self, _: Self) -> Result<Self> {
        Ok(self)
    }
}

impl<'c> Operand<'c> for f64 {
    fn beside(self, other: Term<'c>) -> Result<Term<'c>> {
        other.net.number(other.element(), Number::Float(self))
    }
}

impl<'c> Operand<'c> for Dim {
    fn beside(self, other: Term<'c>) -> Result<Term<'c>> {
        match self.number() {
            Some(number) => other.net.number(other.element(), Number::Integer(number)),
            None => other.net.sizes(&[self], &[])?.cast(other.element()),
        }
    }
}

impl<'c> Net<'c> {
    /// A type, unless it is too large.
    pub fn tensor_type(
        self,
        element: DType,
        sizes: &[impl Copy + Into<Dim>],
    ) -> Result<ShapedType<'c>> {
        let sizes = &shapes::all(sizes);
        shapes::check_sizes(sizes)?;
        Ok(tensor_type(self.0.context(), element, sizes))
    }

    /// `nn.constant`, from the bytes of all its elements or of one.
    pub fn constant(self, element: DType, sizes: &[usize], bytes: &[u8]) -> Result<Term<'c>> {
        self.weights(element, sizes, bytes.to_vec().into())
    }

    /// [`constant`](Self::constant), without a copy of a large one.
    pub fn weights(self, element: DType, sizes: &[usize], bytes: Blob) -> Result<Term<'c>> {
        Ok(self.dense(Dense::from_blob(self.tensor_type(element, sizes)?, "weights", bytes)))
    }

    /// `nn.constant`
    pub fn tensor(self, tensor: &Tensor) -> Result<Term<'c>> {
        self.constant(tensor.dtype(), tensor.shape(), tensor.view().as_bytes())
    }

    /// A constant of rank 0.
    pub fn number(self, element: DType, number: Number) -> Result<Term<'c>> {
        self.tensor(&Tensor::from_numbers(element, &[], |_| number)?)
    }

    /// A tensor with one number everywhere.
    pub fn filled(self, element: DType, sizes: &[Dim], number: Number) -> Result<Term<'c>> {
        self.number(element, number)?.broadcast(sizes)
    }

    /// `nn.sizes`, or a constant if they are all numbers.
    pub fn sizes(self, elements: &[Dim], shape: &[usize]) -> Result<Term<'c>> {
        match elements.iter().map(|size| size.number()).collect::<Option<Vec<_>>>() {
            Some(numbers) => self.tensor(&Tensor::from_numbers(DType::I64, shape, |at| {
                Number::Integer(numbers[at])
            })?),
            None => self.made(SizesOp::build(
                &self.0,
                list(elements),
                self.tensor_type(DType::I64, shape)?,
            )),
        }
    }

    /// Fails unless a comparison holds: now if that is sure, and else at run time.
    pub fn require(self, holds: Dim, complaint: impl FnOnce() -> String) -> Result {
        match holds.number() {
            Some(0) => bail!("{}", complaint()),
            Some(_) => Ok(()),
            None if holds.is_too_involved() => Err(shapes::too_involved(&[])),
            None => self
                .sizes(&[holds], &[])?
                .cast(DType::Bool)?
                .expect_all(about(&self.0, &complaint())),
        }
    }

    /// A constant of rank 1.
    pub fn integers(self, numbers: impl IntoIterator<Item = i64>) -> Result<Term<'c>> {
        self.tensor(&Vec::from_iter(numbers).into())
    }

    /// A tensor from an enclosing region, for ops that go here.
    pub fn term(self, value: Shaped<'c>) -> Term<'c> {
        Term { net: self, value }
    }

    /// `nn.iota`
    pub fn iota(self, count: impl Into<Dim>) -> Result<Term<'c>> {
        self.made(IotaOp::build(&self.0, self.tensor_type(DType::I64, &[count.into()])?))
    }

    // ANCHOR: map
    /// `nn.map`, after numpy's broadcasting.
    pub fn map(self, function: &str, inputs: &[Term<'c>]) -> Result<Term<'c>> {
        let types: Vec<_> = inputs.iter().map(|it| it.element()).collect();
        let Some(element) = Function::named(function)?.result(&types)? else {
            bail!("needs a type to cast to; use `Term::cast`");
        };
        let sizes =
            inputs.iter().try_fold(Vec::new(), |all, it| shapes::broadcast(&all, &it.sizes()))?;
        let inputs: Vec<_> = inputs.iter().map(|it| it.broadcast(&sizes)).collect::<Result<_>>()?;
        self.made(MapOp::build(
            &self.0,
            &values(&inputs),
            function.into(),
            self.tensor_type(element, &sizes)?,
        ))
    }
    // ANCHOR_END: map

    /// `nn.concat`
    pub fn concat(self, parts: &[Term<'c>], axis: usize) -> Result<Term<'c>> {
        let sizes =
            shapes::concat(&parts.iter().map(|it| it.sizes()).collect::<Vec<_>>(), axis as i64)?;
        self.made(ConcatOp::build(
            &self.0,
            &values(parts),
            axis as i64,
            parts[0].with_sizes(&sizes)?,
        ))
    }

    fn dense(self, elements: Dense<'c>) -> Term<'c> {
        Term { net: self, value: ConstantOp::build(&self.0, elements, elements.shape()).result() }
    }

    fn made(self, op: impl Verify + View<'c>) -> Result<Term<'c>> {
        op.verify()?;
        Ok(Term { net: self, value: Shaped::new(op.op().result(0)) })
    }
}

pub(crate) fn values<'c>(terms: &[Term<'c>]) -> Vec<Value<'c>> {
    terms.iter().map(|it| *it.value).collect()
}

/// A complaint for run time, about the node that new ops belong to.
pub(crate) fn about(b: &Builder, complaint: &str) -> String {
    match name_of(b.location()) {
        Some(name) => format!("the node `{name}` {complaint}"),
        None => format!("this op {complaint}"),
    }
}
