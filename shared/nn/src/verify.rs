//! The rules about shapes and element types, which ODS cannot state.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Op, Result, Shaped, Value, Verify, bail, ensure};
use mountain_goat_tensor::DType;

use crate::functions::Function;
use crate::*;

/// What an op must obey, once its types are known to be sound. Its sizes may have [`conditions`] too.
trait Rules {
    fn check(self) -> Result;
}

macro_rules! verify_by_rules {
    ($($op:ident)*) => {$(
        impl Verify for $op<'_> {
            fn verify(self) -> Result {
                check_types(*self)?;
                self.check()?;
                self.results().try_for_each(|_| conditions::of(*self).map(drop))
            }
        }
    )*};
}

verify_by_rules! {
    BroadcastOp ConcatOp ConstantOp ConvOp DynamicSliceOp ExpectOp GatherOp InsertOp IotaOp MapOp MatmulOp PadOp
    ReduceOp ReshapeOp ReverseOp ScatterOp SizesOp SliceOp TopOp TransposeOp WindowsOp
}

impl Rules for ConstantOp<'_> {
    fn check(self) -> Result {
        ensure!(shapes::known(&dims(self.result())).is_some(), "needs a static shape");
        Ok(())
    }
}

impl Rules for SizesOp<'_> {
    fn check(self) -> Result {
        let count = self.result().shape().element_count();
        ensure!(
            self.elements().is_some_and(|all| Some(all.len()) == count),
            "needs a static shape, and a formula for each element"
        );
        expect(*self, &dims(self.result()), DType::I64)
    }
}

impl Rules for MapOp<'_> {
    fn check(self) -> Result {
        let (function, inputs) = (Function::named(&self.function())?, self.inputs());
        let types: Vec<_> = inputs.iter().map(|&it| element(it)).collect();
        let gives = function.result(&types)?.unwrap_or(element(self.result()));
        inputs.iter().try_for_each(|&input| expect(*self, &dims(input), gives))
    }
}

impl Rules for ConvOp<'_> {
    fn check(self) -> Result {
        let (input, filters) = (dims(self.input()), dims(self.filters()));
        expect_number(*self, &shapes::conv(&input, &filters, &self.strides(), &self.dilations())?)
    }
}

impl Rules for IotaOp<'_> {
    fn check(self) -> Result {
        expect(*self, &[dims(self.result()).first().copied().unwrap_or(1.into())], DType::I64)
    }
}

impl Rules for BroadcastOp<'_> {
    fn check(self) -> Result {
        let (input, result) = (dims(self.input()), dims(self.result()));
        ensure!(input.len() <= result.len(), "cannot broadcast the shape {input:?} to {result:?}");
        expect_same(*self, &result)
    }
}

impl Rules for ReshapeOp<'_> {
    fn check(self) -> Result {
        expect_same(*self, &dims(self.result()))
    }
}

impl Rules for TransposeOp<'_> {
    fn check(self) -> Result {
        expect_same(*self, &shapes::transpose(&dims(self.input()), &self.permutation())?)
    }
}

impl Rules for ReverseOp<'_> {
    fn check(self) -> Result {
        let (input, axes) = (dims(self.input()), self.axes());
        for &axis in &axes {
            let size = input[shapes::check_axis(&input, axis)?];
            ensure!(size.known().is_some(), "cannot reverse an axis of the size {size}");
        }
        expect_same(*self, &input)
    }
}

impl Rules for SliceOp<'_> {
    fn check(self) -> Result {
        expect_slice(*self, self.starts().len(), self.steps().len())
    }
}

impl Rules for DynamicSliceOp<'_> {
    fn check(self) -> Result {
        let Some(starts) = self.offsets() else { bail!("needs formulas as its starts") };
        expect_slice(*self, starts.len(), self.steps().len())
    }
}

impl Rules for InsertOp<'_> {
    fn check(self) -> Result {
        let (input, part, holds) = (dims(self.input()), dims(self.part()), element(self.input()));
        let Some(starts) = self.offsets() else { bail!("needs formulas as its starts") };
        ensure!(
            [part.len(), starts.len(), self.steps().len()] == [input.len(); 3]
                && element(self.part()) == holds,
            "needs a part of its input's rank and element type, and a start and a step for each axis"
        );
        let is_index = |index: &Value| dims(*index).is_empty() && element(*index) == DType::I64;
        let is_single = |&axis: &i64| part.get(axis as usize).is_some_and(|&size| size == 1);
        let (indices, axes) = (self.indices(), self.axes());
        ensure!(
            indices.len() == axes.len()
                && indices.iter().all(is_index)
                && axes.iter().all(is_single),
            "needs a tensor<i64> for each of its axes, along which the part must have size 1"
        );
        expect(*self, &input, holds)
    }
}

impl Rules for PadOp<'_> {
    fn check(self) -> Result {
        let (input, result, before) = (dims(self.input()), dims(self.result()), self.before());
        ensure!(
            [result.len(), before.len()] == [input.len(); 2],
            "cannot place {input:?} at {before:?} in {result:?}"
        );
        ensure!(dims(self.value()).is_empty(), "needs a value of rank 0");
        expect_same(*self, &result)
    }
}

impl Rules for ConcatOp<'_> {
    fn check(self) -> Result {
        let inputs: Vec<_> = self.inputs().into_iter().map(dims).collect();
        expect_same(*self, &shapes::concat(&inputs, self.axis())?)
    }
}

impl Rules for GatherOp<'_> {
    fn check(self) -> Result {
        ensure!(element(self.indices()) == DType::I64, "needs indices of i64");
        let result = shapes::gather(&dims(self.input()), &dims(self.indices()), self.axis())?;
        expect(*self, &result, element(self.input()))
    }
}

impl Rules for ScatterOp<'_> {
    fn check(self) -> Result {
        let (input, holds) = (dims(self.input()), element(self.input()));
        let (indices, updates) = (dims(self.indices()), dims(self.updates()));
        ensure!(element(self.indices()) == DType::I64, "needs indices of i64");
        ensure!(
            input.len() == 2 && indices.len() == 1 && updates.len() == 2,
            "cannot update {input:?} with {updates:?}, at indices of the shape {indices:?}"
        );
        let other = element(self.updates());
        ensure!(other == holds, "needs one element type, but has {holds} and {other}");
        if self.function() != "replace" {
            Function::named(&self.function())?.result(&[holds; 2])?;
        }
        expect(*self, &input, holds)
    }
}

impl Rules for TopOp<'_> {
    fn check(self) -> Result {
        Function::named(&self.function())?.result(&[element(self.input()); 2])?;
        let count = dims(self.result()).last().copied().unwrap_or(0.into());
        expect(*self, &shapes::top(&dims(self.input()), count)?, DType::I64)
    }
}

impl Rules for WindowsOp<'_> {
    fn check(self) -> Result {
        let (input, result) = (dims(self.input()), dims(self.result()));
        let window = result.get(input.len()..).unwrap_or_default();
        let positions = shapes::positions(&input, window, &self.strides(), &self.dilations())?;
        expect_same(*self, &[&positions, window].concat())
    }
}

impl Rules for ReduceOp<'_> {
    fn check(self) -> Result {
        Function::named(&self.function())?.result(&[element(self.input()); 2])?;
        let [kept, dropped] = shapes::reduce(&dims(self.input()), &self.axes())?;
        expect_same(*self, if dims(self.result()).len() == kept.len() { &kept } else { &dropped })
    }
}

impl Rules for MatmulOp<'_> {
    fn check(self) -> Result {
        expect_number(*self, &shapes::matmul(&dims(self.lhs()), &dims(self.rhs()))?)
    }
}

impl Rules for ExpectOp<'_> {
    fn check(self) -> Result {
        expect_flag(self.condition())
    }
}

pub fn check_types(op: Op) -> Result {
    op.operands().chain(op.results()).try_for_each(|value| shapes::check_type(value.r#type()))
}

fn expect_slice(op: Op, starts: usize, steps: usize) -> Result {
    let (input, result) = (dims(op.operand(0)), dims(op.result(0)));
    ensure!(
        [result.len(), starts, steps] == [input.len(); 3],
        "cannot take {result:?} from {input:?} with {starts} starts and {steps} steps"
    );
    expect_same(op, &result)
}

pub fn expect_flag(condition: Shaped) -> Result {
    let is_flag = dims(condition).is_empty() && element(condition) == DType::Bool;
    ensure!(is_flag, "needs a tensor<i1>, but has {}", condition.shape());
    Ok(())
}

/// [`expect_same`], for an op that multiplies and adds.
fn expect_number(op: Op, expected: &[Dim]) -> Result {
    let holds = element(op.operand(0));
    ensure!(holds != DType::Bool, "needs numbers, but has bool");
    ensure!(!is_half(holds), "cannot compute with {holds}; cast it to f32");
    expect_same(op, expected)
}

/// [`expect`], for an op whose operands and result all hold the same type.
fn expect_same(op: Op, expected: &[Dim]) -> Result {
    let first = element(op.operand(0));
    if let Some(other) = op.operands().map(element).find(|&it| it != first) {
        bail!("needs one element type, but has {first} and {other}");
    }
    expect(op, expected, first)
}

fn expect(op: Op, expected: &[Dim], holds: DType) -> Result {
    let result = op.result(0);
    ensure!(
        dims(result) == expected && element(result) == holds,
        "makes {expected:?} of {holds}, but its result is declared as {}",
        result.r#type()
    );
    Ok(())
}
