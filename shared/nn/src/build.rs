//! Writing `nn` ops as formulas. Each op is verified as it is made, so an error can name the node
//! that asked for it.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Blob, Builder, Dense, Result, Shaped, ShapedType, Value, Verify, View, bail, ensure, name_of,
};
use mountain_goat_tensor::{DType, Tensor};

use crate::constants::from_dense;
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

/// A method for each of some functions of two operands.
macro_rules! binary {
    ($($name:ident)*) => {$(
        #[doc = concat!("`nn.map \"", stringify!($name), "\"`")]
        #[allow(clippy::should_implement_trait, reason = "an operator cannot fail")]
        pub fn $name(self, other: impl Operand<'c>) -> Result<Self> {
            self.net.map(stringify!($name), &[self, other.beside(self)?])
        }
    )*};
}

impl<'c> Term<'c> {
    binary!(add sub mul div max min equal less);

    /// `nn.map`, with a function of one operand.
    pub fn apply(self, function: &str) -> Result<Self> {
        self.net.map(function, &[self])
    }

    /// `if self { yes } else { no }`
    pub fn select(self, yes: Self, no: impl Operand<'c>) -> Result<Self> {
        self.net.map("select", &[self, yes, no.beside(yes)?])
    }

    /// The size of each axis.
    pub fn sizes(self) -> Vec<Dim> {
        dims(self.value)
    }

    /// The number of its axes.
    pub fn rank(self) -> usize {
        self.value.shape().rank()
    }

    /// The number of its elements.
    pub fn count(self) -> Dim {
        self.sizes().iter().product()
    }

    /// The type of its elements.
    pub fn element(self) -> DType {
        element(self.value)
    }

    /// `nn.map "cast"`, unless it has that type.
    pub fn cast(self, to: DType) -> Result<Self> {
        let r#type = self.net.tensor_type(to, &self.sizes())?;
        self.unless_same(r#type, |b| MapOp::build(b, &[*self.value], "cast".into(), r#type))
    }

    /// As `f32`, if it holds 16-bit floats. A weight stays a constant, which the optimizer can pack.
    pub fn widened(self) -> Result<Self> {
        if !is_half(self.element()) {
            return Ok(self);
        }
        let constant = self.value.defining_op().and_then(|op| op.view::<ConstantOp>());
        let weight = constant.and_then(|op| op.elements().ok()).filter(|it| it.bytes().is_some());
        match weight.and_then(from_dense) {
            Some(weight) => {
                let number = |offset| weight.view().number(offset);
                self.net.tensor(&Tensor::from_numbers(DType::F32, weight.shape(), number)?)
            }
            None => self.cast(DType::F32),
        }
    }

    /// `nn.broadcast`, unless it has those sizes.
    pub fn broadcast(self, sizes: &[impl Copy + Into<Dim>]) -> Result<Self> {
        let r#type = self.with_sizes(sizes)?;
        self.unless_same(r#type, |b| BroadcastOp::build(b, self.value, r#type))
    }

    /// Its only element, as a tensor of rank 0.
    pub fn scalar(self) -> Result<Self> {
        self.reshape(&[0_usize; 0])
    }

    /// The same tensor, with other formulas for its sizes. They must come to the same.
    pub fn fit(self, sizes: &[Dim], complaint: impl Fn() -> String) -> Result<Self> {
        ensure!(self.rank() == sizes.len(), "{}", complaint());
        sizes.iter().enumerate().try_fold(self, |x, (axis, &size)| {
            self.net.require(x.sizes()[axis].equal(size), &complaint)?;
            x.slice(axis, 0, 1, size)
        })
    }

    /// `nn.reshape`, unless it has those sizes.
    pub fn reshape(self, sizes: &[impl Copy + Into<Dim>]) -> Result<Self> {
        let r#type = self.with_sizes(sizes)?;
        self.unless_same(r#type, |b| ReshapeOp::build(b, self.value, r#type))
    }

    /// `nn.transpose`
    pub fn transpose(self, permutation: Vec<i64>) -> Result<Self> {
        let r#type = self.with_sizes(&shapes::transpose(&self.sizes(), &permutation)?)?;
        self.net.made(TransposeOp::build(&self.net.0, self.value, permutation, r#type))
    }

    /// So many elements along one axis.
    pub fn slice(
        self,
        axis: usize,
        start: impl Into<Dim>,
        step: usize,
        count: impl Into<Dim>,
    ) -> Result<Self> {
        let (mut sizes, mut starts, mut steps) =
            (self.sizes(), vec![Dim::from(0); self.rank()], vec![1; self.rank()]);
        sizes[axis] = count.into();
        if sizes[axis] != 0 {
            (starts[axis], steps[axis]) =
                (start.into(), if sizes[axis] == 1 { 1 } else { step as i64 });
        }
        let (b, r#type) = (&self.net.0, self.with_sizes(&sizes)?);
        match starts.iter().map(|start| start.number()?.try_into().ok()).collect() {
            _ if r#type == self.value.shape() && starts[axis] == 0 && steps[axis] == 1 => Ok(self),
            Some(starts) => self.net.made(SliceOp::build(b, self.value, starts, steps, r#type)),
            None => {
                self.net.made(DynamicSliceOp::build(b, self.value, list(&starts), steps, r#type))
            }
        }
    }

    /// Adds so many elements before and after, in each of the last axes.
    pub fn pad(self, widths: &[[Dim; 2]], value: impl Operand<'c>) -> Result<Self> {
        let (mut x, value) = (self, value.beside(self)?);
        let (mut sizes, mut offsets) = (self.sizes(), vec![0; self.rank()]);
        for (axis, &[before, after]) in (self.rank() - widths.len()..).zip(widths) {
            sizes[axis] = sizes[axis] + before + after;
            match before.number() {
                Some(before) => offsets[axis] = before as i64,
                // `nn.pad` takes only numbers.
                None => {
                    let mut border = x.sizes();
                    border[axis] = before;
                    x = self.net.concat(&[value.broadcast(&border)?, x], axis)?;
                }
            }
        }
        let r#type = self.with_sizes(&sizes)?;
        x.unless_same(r#type, |b| PadOp::build(b, x.value, value.value, offsets, r#type))
    }

    /// `nn.gather`
    pub fn gather(self, indices: Self, axis: usize) -> Result<Self> {
        let r#type =
            self.with_sizes(&shapes::gather(&self.sizes(), &indices.sizes(), axis as i64)?)?;
        self.net.made(GatherOp::build(&self.net.0, self.value, indices.value, axis as i64, r#type))
    }

    /// `nn.scatter`
    pub fn scatter(self, function: &str, indices: Self, updates: Self) -> Result<Self> {
        let (b, r#type) = (&self.net.0, self.value.shape());
        let [input, indices, updates] = [self, indices, updates].map(|term| term.value);
        self.net.made(ScatterOp::build(b, input, indices, updates, function.into(), r#type))
    }

    /// `nn.top`
    pub fn top(self, function: &str, count: Dim) -> Result<Self> {
        let r#type = self.net.tensor_type(DType::I64, &shapes::top(&self.sizes(), count)?)?;
        self.net.made(TopOp::build(&self.net.0, self.value, function.into(), r#type))
    }

    /// `nn.windows`
    pub fn windows(self, window: &[usize], strides: &[i64], dilations: &[i64]) -> Result<Self> {
        let window = &shapes::all(window)[..];
        let positions = shapes::positions(&self.sizes(), window, strides, dilations)?;
        let r#type = self.with_sizes(&[&positions, window].concat())?;
        self.net.made(WindowsOp::build(
            &self.net.0,
            self.value,
            strides.into(),
            dilations.into(),
            r#type,
        ))
    }

    /// `nn.reduce`. The axes stay, with size 1, if `keep` is set.
    pub fn reduce(self, function: &str, axes: &[usize], keep: bool) -> Result<Self> {
        let axes: Vec<_> = axes.iter().map(|&axis| axis as i64).collect();
        let [kept, dropped] = shapes::reduce(&self.sizes(), &axes)?;
        let r#type = self.with_sizes(if keep { &kept } else { &dropped })?;
        self.net.made(ReduceOp::build(&self.net.0, self.value, function.into(), axes, r#type))
    }

    /// `nn.matmul`
    pub fn matmul(self, other: Self) -> Result<Self> {
        let r#type = self.with_sizes(&shapes::matmul(&self.sizes(), &other.sizes())?)?;
        self.net.made(MatmulOp::build(&self.net.0, self.value, other.value, r#type))
    }

    /// `nn.conv`
    pub fn conv(self, filters: Self, strides: &[i64], dilations: &[i64]) -> Result<Self> {
        let r#type =
            self.with_sizes(&shapes::conv(&self.sizes(), &filters.sizes(), strides, dilations)?)?;
        self.net.made(ConvOp::build(
            &self.net.0,
            self.value,
            filters.value,
            strides.into(),
            dilations.into(),
            r#type,
        ))
    }

    /// Fails at run time unless every element is true.
    pub fn expect_all(self, message: String) -> Result {
        let all = self.reduce("min", &(0..self.rank()).collect::<Vec<_>>(), false)?;
        ExpectOp::build(&self.net.0, all.value, message).verify()
    }

    fn with_sizes(self, sizes: &[impl Copy + Into<Dim>]) -> Result<ShapedType<'c>> {
        self.net.tensor_type(self.element(), sizes)
    }

    /// For ops that do nothing unless they change the type.
    fn unless_same<V: Verify + View<'c>>(
        self,
        r#type: ShapedType<'c>,
        make: impl FnOnce(&Builder<'c>) -> V,
    ) -> Result<Self> {
        if r#type == self.value.shape() { Ok(self) } else { self.net.made(make(&self.net.0)) }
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
