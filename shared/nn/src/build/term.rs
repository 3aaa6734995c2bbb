//! The ops that take a tensor, as its methods.

use std::ops::Range;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Result, ShapedType, Verify, View, ensure};
use mountain_goat_tensor::{DType, Tensor};

use crate::constants::from_dense;
use crate::dim::list;
use crate::*;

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
    binary!(add sub mul scale div max min equal less);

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

    /// [`reshape`](Self::reshape), with other sizes in the place of some axes.
    pub fn regroup(self, axes: Range<usize>, sizes: &[Dim]) -> Result<Self> {
        let all = self.sizes();
        self.reshape(&[&all[..axes.start], sizes, &all[axes.end..]].concat())
    }

    /// `nn.transpose`
    pub fn transpose(self, permutation: Vec<i64>) -> Result<Self> {
        let r#type = self.with_sizes(&shapes::transpose(&self.sizes(), &permutation)?)?;
        self.net.made(TransposeOp::build(&self.net.0, self.value, permutation, r#type))
    }

    /// `nn.reverse`
    pub fn reverse(self, axes: impl IntoIterator<Item = usize>) -> Result<Self> {
        let axes = axes.into_iter().map(|axis| axis as i64).collect();
        self.net.made(ReverseOp::build(&self.net.0, self.value, axes, self.value.shape()))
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

    /// `nn.insert`. Each of `indices` has its axis.
    pub fn insert(
        self,
        part: Self,
        starts: &[Dim],
        steps: Vec<i64>,
        indices: &[(usize, Self)],
    ) -> Result<Self> {
        let (axes, indices): (Vec<_>, Vec<_>) =
            indices.iter().map(|&(axis, index)| (axis as i64, *index.value)).unzip();
        let (b, r#type) = (&self.net.0, self.value.shape());
        self.net.made(InsertOp::build(
            b,
            self.value,
            part.value,
            &indices,
            list(starts),
            steps,
            axes,
            r#type,
        ))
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

    /// [`pad`](Self::pad), along any one axis.
    pub fn pad_axis(self, axis: usize, widths: [Dim; 2], value: impl Operand<'c>) -> Result<Self> {
        let mut all = vec![[0.into(); 2]; self.rank() - axis];
        all[0] = widths;
        self.pad(&all, value)
    }

    /// Puts `step - 1` zeros after each element along an axis.
    pub fn spread(self, axis: usize, step: usize) -> Result<Self> {
        if step == 1 {
            return Ok(self);
        }
        let size = self.sizes()[axis];
        let apart = self.regroup(axis..axis + 1, &[size, 1.into()])?;
        let padded = apart.pad_axis(axis + 1, [0.into(), (step - 1).into()], 0.0)?;
        padded.regroup(axis..axis + 2, &[size * step])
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

    pub(super) fn with_sizes(self, sizes: &[impl Copy + Into<Dim>]) -> Result<ShapedType<'c>> {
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
