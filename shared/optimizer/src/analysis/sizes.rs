//! The size of each axis of each tensor, in terms of as few unknown numbers as possible.

use std::cell::RefCell;
use std::collections::HashMap;
use std::iter::zip;

use index_vec::IndexVec;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Editor, Index, Op, Shaped, ShapedType, Size, Value};

use super::control::{Carried, IfOp, branch_values};
use super::extent::{Extent, Symbol};
use super::tensor_ops::{DimOp, Slice, constant, destination, mixed, padding, reassociation};
use crate::plan::RowsOp;

/// A size with more terms than this is a symbol of its own.
const MAX_TERMS: usize = 8;
/// So is each size of a tensor whose strides, multiplied out, would have more than this.
const MAX_TERMS_IN_STRIDE: usize = 64;

/// Gives each `index` value a symbol, without asking where the value comes from.
#[derive(Default)]
pub struct Symbols<'c> {
    values: RefCell<IndexVec<Symbol, Value<'c>>>,
    by_value: RefCell<HashMap<usize, Symbol>>,
}

impl<'c> Symbols<'c> {
    pub fn of(&self, value: Value<'c>) -> Extent {
        let new_symbol = || self.values.borrow_mut().push(value);
        (*self.by_value.borrow_mut().entry(value.id()).or_insert_with(new_symbol)).into()
    }

    pub fn value(&self, symbol: Symbol) -> Value<'c> {
        self.values.borrow()[symbol]
    }

    pub fn values(&self) -> IndexVec<Symbol, Value<'c>> {
        self.values.borrow().clone()
    }
}

/// Follows sizes back through the ops that make tensors, and through index arithmetic. Where that
/// ends, as at a function's argument, it adds a `tensor.dim` to serve as a symbol.
pub struct Sizes<'c> {
    module: &'c Editor<'c>,
    pub symbols: Symbols<'c>,
    /// Both by the id of a value.
    indices: RefCell<HashMap<usize, Extent>>,
    tensors: RefCell<HashMap<usize, Vec<Extent>>>,
}

impl<'c> Sizes<'c> {
    /// It visits the ops in order, so that no later question has a long chain to follow.
    pub fn new(module: &'c Editor, ops: &[Op<'c>]) -> Self {
        let (indices, tensors) = Default::default();
        let sizes = Self { module, symbols: Symbols::default(), indices, tensors };
        for result in ops.iter().flat_map(|op| op.results()) {
            match Shaped::of(result) {
                Some(tensor) if tensor.shape().is_tensor() => _ = sizes.of(tensor),
                _ if result.r#type().is_index() => _ = sizes.index(result),
                _ => {}
            }
        }
        sizes
    }

    /// The size of each axis of a tensor.
    pub fn of(&self, tensor: Shaped<'c>) -> Vec<Extent> {
        if let Some(sizes) = tensor.shape().static_sizes() {
            return sizes.into_iter().map(Extent::from).collect();
        } else if let Some(sizes) = self.tensors.borrow().get(&tensor.id()) {
            return sizes.clone();
        }
        let derived = self.derive(tensor).filter(|sizes| have_short_strides(sizes));
        let size = |(axis, declared)| match (declared, &derived) {
            (Size::Static(size), _) => size.into(),
            (Size::Dynamic, Some(derived)) => Extent::clone(&derived[axis]),
            (Size::Dynamic, None) => self.measure(tensor, axis),
        };
        let sizes: Vec<_> = tensor.shape().sizes().into_iter().enumerate().map(size).collect();
        self.tensors.borrow_mut().insert(tensor.id(), sizes.clone());
        sizes
    }

    /// For a tensor whose op has been changed to give other sizes.
    pub fn forget(&self, tensor: Shaped<'c>) {
        self.tensors.borrow_mut().remove(&tensor.id());
    }

    /// What a value of type `index` comes to.
    pub fn index(&self, value: Value<'c>) -> Extent {
        if let Some(extent) = self.indices.borrow().get(&value.id()) {
            return extent.clone();
        }
        let is_short = |extent: &Extent| {
            extent.terms().map(|(_, symbols)| symbols.len().max(1)).sum::<usize>() <= MAX_TERMS
        };
        let computed = value.defining_op().and_then(|op| self.compute(op)).filter(is_short);
        let extent = computed.unwrap_or_else(|| self.symbols.of(value));
        self.indices.borrow_mut().insert(value.id(), extent.clone());
        extent
    }

    /// [`index`](Self::index), for numbers and values alike.
    pub fn indices(&self, all: &[Index<'c>]) -> Vec<Extent> {
        let extent = |index: &Index<'c>| match *index {
            Index::Static(number) => number.into(),
            Index::Dynamic(value) => self.index(value),
        };
        all.iter().map(extent).collect()
    }

    /// Writes the arithmetic that computes an extent.
    pub fn write(&self, b: &Builder<'c>, extent: &Extent) -> Value<'c> {
        let number = |number| b.integer(b.index_type(), number);
        let term = |(factor, symbols): (i64, &[Symbol])| {
            let values = symbols.iter().map(|&symbol| self.symbols.value(symbol));
            let factors = values.chain((factor != 1).then(|| number(factor)));
            factors.reduce(|x, y| b.binary("arith.muli", x, y)).unwrap_or_else(|| number(1))
        };
        let sum = extent.terms().map(term).reduce(|x, y| b.binary("arith.addi", x, y));
        sum.unwrap_or_else(|| number(0))
    }

    /// The sizes as an op that makes a tensor of some type takes them: a value for each `?`.
    pub fn write_for(
        &self,
        b: &Builder<'c>,
        r#type: ShapedType,
        sizes: &[Extent],
    ) -> Vec<Index<'c>> {
        let index = |(declared, size)| match declared {
            Size::Static(size) => Index::Static(size),
            Size::Dynamic => Index::Dynamic(self.write(b, size)),
        };
        zip(r#type.sizes(), sizes).map(index).collect()
    }

    /// A `tensor.empty`.
    pub fn empty(&self, b: &Builder<'c>, r#type: ShapedType<'c>, sizes: &[Extent]) -> Shaped<'c> {
        b.empty(&self.write_for(b, r#type, sizes), r#type.element())
    }

    /// Whether a tensor that a loop carries has the same sizes in every round.
    pub fn stay_the_same(&self, carried: &Carried<'c>) -> bool {
        let sizes = |value| Shaped::of(value).map(|tensor| self.of(tensor));
        carried.steps.iter().all(|step| {
            [sizes(step.argument), sizes(carried.initial)].contains(&sizes(step.passed()))
        })
    }

    /// Whether an extent is just the size of an axis of some tensor.
    pub fn is_measured(&self, extent: &Extent) -> bool {
        let Some(symbol) = extent.as_symbol() else { return false };
        self.symbols.value(symbol).defining_op().and_then(Op::view::<DimOp>).is_some()
    }

    /// Whether a tensor's sizes are those that follow from its op, and not symbols of their own.
    pub fn are_derived(&self, tensor: Shaped<'c>) -> bool {
        self.derive(tensor).is_some_and(|sizes| have_short_strides(&sizes))
    }

    /// The sizes that follow from the operands of a tensor's op, whatever its type says.
    pub fn derive(&self, tensor: Shaped<'c>) -> Option<Vec<Extent>> {
        let op = tensor.defining_op()?;
        let of = |value| Some(self.of(Shaped::of(value)?));
        let position = || op.results().position(|result| result == *tensor);
        Some(match op.name() {
            "tensor.empty" | "tensor.generate" => {
                self.indices(&Index::of_type(tensor.shape(), op.operands()))
            }
            "tensor.splat" => self.indices(&Index::of_type(tensor.shape(), op.operands().skip(1))),
            "tensor.cast" => of(op.operand(0))?,
            "tensor.collapse_shape" => {
                let sizes = of(op.operand(0))?;
                reassociation(op).into_iter().map(|axes| Extent::product(&sizes[axes])).collect()
            }
            "tensor.expand_shape" => {
                self.indices(&mixed(op, "static_output_shape", op.operands().skip(1)))
            }
            "tensor.extract_slice" => {
                let slice = Slice::of(op)?;
                self.indices(&Vec::from_iter(slice.kept().map(|axis| slice.sizes[axis])))
            }
            "tensor.pad" => {
                let [low, high] = padding(op).map(|amounts| self.indices(&amounts));
                let grown = |(axis, size)| &(&low[axis] + &size) + &high[axis];
                of(op.operand(0))?.into_iter().enumerate().map(grown).collect()
            }
            "tensor.concat" => {
                let (mut sizes, axis) = (of(op.operand(0))?, op.attribute::<i64>("dim")? as usize);
                for part in op.operands().skip(1) {
                    sizes[axis] = &sizes[axis] + &of(part)?[axis];
                }
                sizes
            }
            _ if op.view::<IfOp>().is_some() => {
                let [then, otherwise] = branch_values(op.view()?, position()?).map(of);
                then.filter(|sizes| Some(sizes) == otherwise.as_ref())?
            }
            _ if op.view::<RowsOp>().is_some() => of(op.children().last()?.operand(position()?))?,
            _ => match Carried::to(*tensor) {
                Some(carried) => of(carried.initial).filter(|_| self.stay_the_same(&carried))?,
                None => of(destination(*tensor)?)?,
            },
        })
    }

    fn compute(&self, op: Op<'c>) -> Option<Extent> {
        let operand = |position| self.index(op.operand(position));
        Some(match op.name() {
            "arith.addi" => &operand(0) + &operand(1),
            "arith.subi" => &operand(0) - &operand(1),
            "arith.muli" => &operand(0) * &operand(1),
            "tensor.dim" => {
                let (tensor, axis) = op.view::<DimOp>()?.measured()?;
                self.of(tensor).swap_remove(axis)
            }
            _ => Extent::number(constant(op.results().next()?)?),
        })
    }

    /// A symbol for an axis. Its `tensor.dim` stands where all can use it, and replaces any other.
    fn measure(&self, tensor: Shaped<'c>, axis: usize) -> Extent {
        let earlier = tensor.users().into_iter().filter_map(Op::view::<DimOp>);
        let b = self.module.after_definition(*tensor);
        let size = b.op("tensor.dim").operands([*tensor, b.index(axis)]).value(b.index_type());
        for dim in earlier.filter(|dim| dim.measured() == Some((tensor, axis))) {
            self.module.replace_uses(dim.result(0), size);
        }
        let symbol = self.symbols.of(size);
        self.indices.borrow_mut().insert(size.id(), symbol.clone());
        symbol
    }
}

fn have_short_strides(sizes: &[Extent]) -> bool {
    let terms = sizes.iter().map(|size| size.terms().count().max(1));
    terms.fold(1, usize::saturating_mul) <= MAX_TERMS_IN_STRIDE
}
