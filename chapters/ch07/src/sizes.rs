//! Sizes that are known only at run time.
//!
//! A structured op trusts that its operands' sizes agree, so each is preceded by checks. Upstream
//! also trusts a `tensor.cast` from `?` to a number, and would carry that number back to the ops
//! before the check, which would then read out of bounds. So a checked tensor is narrowed with a
//! slice of all of it, and the only casts here are those that forget a size.

use std::ops::Deref;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Builder, Index, Indexed, IndexingMap, Op, Shaped, ShapedType, Size, Value,
};

/// A builder that knows which op it is lowering.
pub struct Lowering<'c> {
    checks: ch02::Lowering<'c>,
    op: Op<'c>,
}

impl<'c> Lowering<'c> {
    pub fn new(builder: &Builder<'c>, op: Op<'c>) -> Self {
        Self { checks: ch02::Lowering::new(builder, op), op }
    }

    /// All that is known of an operand's sizes.
    pub fn operand_sizes(&self, index: usize) -> Vec<Index<'c>> {
        // Asking a result for its size would be a second use of it, which prevents fusion.
        let mut tensor = self.operand(index);
        while let Some(op) = tensor.defining_op().filter(|op| op.dialect() == "linalg") {
            tensor = Shaped::new(op.operands().next_back().expect("it has a destination"));
        }
        match tensor.defining_op().filter(|op| op.name() == "tensor.empty") {
            Some(empty) => Index::of_type(tensor.shape(), empty.operands()),
            None => self.sizes(tensor),
        }
    }

    /// The sizes that all the operands must have.
    pub fn common_sizes(&self) -> Vec<Index<'c>> {
        let all = (0..self.op.operands().len()).map(|index| self.operand_sizes(index));
        all.reduce(|lhs, rhs| self.checks.same_shape(&lhs, &rhs)).expect("it has an operand")
    }

    /// Checks the sizes that follow from the operands against those that the result declares.
    pub fn result_sizes(&self, sizes: &[Index<'c>]) -> Vec<Index<'c>> {
        self.checks.result_sizes(sizes)
    }

    /// A `tensor.empty` for the result.
    pub fn destination(&self, sizes: &[Index<'c>]) -> Shaped<'c> {
        self.empty(sizes, self.declared().element())
    }

    /// An operand whose sizes have been checked, with a type that states the static ones.
    pub fn operand_as(&self, index: usize, sizes: &[Index<'c>]) -> Shaped<'c> {
        let (tensor, rank) = (self.operand(index), sizes.len());
        let pairs = || tensor.shape().sizes().into_iter().zip(sizes.iter().map(|it| it.size()));
        if pairs().all(|(has, needs)| has == needs) {
            tensor
        } else if sizes.contains(&Index::Static(0)) {
            // There is no element to keep, and upstream refuses a slice of an empty axis.
            self.empty(sizes, tensor.shape().element())
        } else if pairs().all(|(has, needs)| has.merge(needs) == Some(needs)) {
            self.slice(tensor, &vec![0; rank], sizes, &vec![Index::Static(1); rank])
        } else {
            // The check is certain to fail, and the op will never run.
            self.empty(sizes, tensor.shape().element())
        }
    }

    /// [`operand_as`](Self::operand_as), in loops of the given sizes. An axis that follows no loop
    /// has size 1.
    pub fn operand_in(&self, index: usize, map: IndexingMap, loops: &[Index<'c>]) -> Indexed<'c> {
        let size = |r#loop: Option<usize>| r#loop.map_or(Index::Static(1), |it| loops[it]);
        let sizes: Vec<_> = map.subscripts.iter().map(|it| size(it.as_loop())).collect();
        (self.operand_as(index, &sizes), map)
    }

    /// If the op is a `tensor.cast`, its operand after the checks that the cast calls for.
    pub fn checked_cast(&self) -> Option<Shaped<'c>> {
        let is_ranked = |it| Shaped::of(it).is_some();
        let mut values = self.op.operands().chain(self.op.results());
        (self.op.name() == "tensor.cast" && values.all(is_ranked))
            .then(|| self.operand_as(0, &self.result_sizes(&self.operand_sizes(0))))
    }

    /// A new result with the type of the old, which may tell less.
    pub fn as_declared(&self, result: Shaped<'c>) -> Value<'c> {
        if result.shape() == self.declared() {
            return *result;
        }
        self.checks.op("tensor.cast").operand(result).value(self.declared())
    }

    /// An operand, before any cast made it forget a size.
    fn operand(&self, index: usize) -> Shaped<'c> {
        let mut tensor = Shaped::new(self.op.operand(index));
        while let Some(original) = before_forgetting(tensor) {
            tensor = original;
        }
        tensor
    }

    /// The type of the op's result.
    fn declared(&self) -> ShapedType<'c> {
        Shaped::new(self.op.result(0)).shape()
    }
}

/// The operand of the cast that gives this tensor, if that cast only turns numbers into `?`.
fn before_forgetting(tensor: Shaped) -> Option<Shaped> {
    let cast = tensor.defining_op().filter(|op| op.name() == "tensor.cast")?;
    let original = Shaped::of(cast.operand(0))?;
    let mut axes = original.shape().sizes().into_iter().zip(tensor.shape().sizes());
    axes.all(|(from, to)| from == to || to == Size::Dynamic).then_some(original)
}

impl<'c> Deref for Lowering<'c> {
    type Target = ch02::Lowering<'c>;

    fn deref(&self) -> &Self::Target {
        &self.checks
    }
}
