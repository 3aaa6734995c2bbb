//! The rules about shapes and element types, which ODS cannot state.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Op, Result, Shaped, Value, Verify, bail, ensure};
use mountain_goat_tensor::DType;

use crate::functions::Function;
use crate::*;

impl Verify for MapOp<'_> {
    fn verify(self) -> Result {
        let (function, inputs) = (Function::named(&self.function())?, self.inputs());
        let types: Vec<_> = inputs.iter().map(|&it| element(it)).collect();
        let gives = function.result(&types)?.unwrap_or(element(self.result()));
        inputs.iter().try_for_each(|&input| expect(*self, &sizes(input), gives))
    }
}

impl Verify for ConvOp<'_> {
    fn verify(self) -> Result {
        let (input, filters) = (sizes(self.input()), sizes(self.filters()));
        expect_number(*self, &shapes::conv(&input, &filters, &self.strides(), &self.dilations())?)
    }
}

impl Verify for IotaOp<'_> {
    fn verify(self) -> Result {
        expect(*self, &[sizes(self.result()).first().copied().unwrap_or(1)], DType::I64)
    }
}

impl Verify for BroadcastOp<'_> {
    fn verify(self) -> Result {
        expect_same(*self, &shapes::broadcast(&sizes(self.input()), &sizes(self.result()))?)
    }
}

impl Verify for ReshapeOp<'_> {
    fn verify(self) -> Result {
        let (input, result) = (sizes(self.input()), sizes(self.result()));
        expect_same(*self, &result)?;
        let count = |sizes: &[usize]| sizes.iter().product::<usize>();
        ensure!(
            count(&input) == count(&result),
            "cannot give the shape {result:?} to a tensor of {input:?}"
        );
        Ok(())
    }
}

impl Verify for TransposeOp<'_> {
    fn verify(self) -> Result {
        expect_same(*self, &shapes::transpose(&sizes(self.input()), &self.permutation())?)
    }
}

impl Verify for SliceOp<'_> {
    fn verify(self) -> Result {
        let (input, result, starts, steps) =
            (sizes(self.input()), sizes(self.result()), self.starts(), self.steps());
        let is_inside = |axis: usize| {
            let last =
                i128::from(starts[axis]) + (result[axis] as i128 - 1) * i128::from(steps[axis]);
            starts[axis] >= 0
                && (1..=input[axis].max(1) as i64).contains(&steps[axis])
                && last < input[axis] as i128
        };
        ensure!(
            [result.len(), starts.len(), steps.len()] == [input.len(); 3]
                && (0..input.len()).all(is_inside),
            "cannot take {result:?} from {input:?}, starting at {starts:?} in steps of {steps:?}"
        );
        expect_same(*self, &result)
    }
}

impl Verify for PadOp<'_> {
    fn verify(self) -> Result {
        let (input, result, before) = (sizes(self.input()), sizes(self.result()), self.before());
        let fits =
            |axis: usize| (0..=result[axis] as i64 - input[axis] as i64).contains(&before[axis]);
        ensure!(
            [result.len(), before.len()] == [input.len(); 2] && (0..input.len()).all(fits),
            "cannot place {input:?} at {before:?} in {result:?}"
        );
        ensure!(sizes(self.value()).is_empty(), "needs a value of rank 0");
        expect_same(*self, &result)
    }
}

impl Verify for ConcatOp<'_> {
    fn verify(self) -> Result {
        let inputs: Vec<_> = self.inputs().into_iter().map(sizes).collect();
        expect_same(*self, &shapes::concat(&inputs, self.axis())?)
    }
}

impl Verify for GatherOp<'_> {
    fn verify(self) -> Result {
        ensure!(element(self.indices()) == DType::I64, "needs indices of i64");
        let result = shapes::gather(&sizes(self.input()), &sizes(self.indices()), self.axis())?;
        expect(*self, &result, element(self.input()))
    }
}

impl Verify for ScatterOp<'_> {
    fn verify(self) -> Result {
        let (input, holds) = (sizes(self.input()), element(self.input()));
        let (indices, updates) = (sizes(self.indices()), sizes(self.updates()));
        ensure!(element(self.indices()) == DType::I64, "needs indices of i64");
        ensure!(
            input.len() == 2 && indices.len() == 1 && updates == [indices[0], input[1]],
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

impl Verify for TopOp<'_> {
    fn verify(self) -> Result {
        Function::named(&self.function())?.result(&[element(self.input()); 2])?;
        let count = sizes(self.result()).last().copied().unwrap_or(0);
        expect(*self, &shapes::top(&sizes(self.input()), count)?, DType::I64)
    }
}

impl Verify for WindowsOp<'_> {
    fn verify(self) -> Result {
        let (input, result) = (sizes(self.input()), sizes(self.result()));
        let window = result.get(input.len()..).unwrap_or_default();
        let positions = shapes::positions(&input, window, &self.strides(), &self.dilations())?;
        expect_same(*self, &[&positions, window].concat())
    }
}

impl Verify for ReduceOp<'_> {
    fn verify(self) -> Result {
        Function::named(&self.function())?.result(&[element(self.input()); 2])?;
        let [kept, dropped] = shapes::reduce(&sizes(self.input()), &self.axes())?;
        expect_same(*self, if sizes(self.result()).len() == kept.len() { &kept } else { &dropped })
    }
}

impl Verify for MatmulOp<'_> {
    fn verify(self) -> Result {
        expect_number(*self, &shapes::matmul(&sizes(self.lhs()), &sizes(self.rhs()))?)
    }
}

impl Verify for ExpectOp<'_> {
    fn verify(self) -> Result {
        expect_flag(self.condition())
    }
}

pub fn expect_flag(condition: Shaped) -> Result {
    let is_flag = sizes(condition).is_empty() && element(condition) == DType::Bool;
    ensure!(is_flag, "needs a tensor<i1>, but has {}", condition.shape());
    Ok(())
}

/// [`expect_same`], for an op that multiplies and adds.
fn expect_number(op: Op, expected: &[usize]) -> Result {
    let holds = element(op.operand(0));
    ensure!(holds != DType::Bool, "needs numbers, but has bool");
    ensure!(!is_half(holds), "cannot compute with {holds}; cast it to f32");
    expect_same(op, expected)
}

/// [`expect`], for an op whose operands and result all hold the same type.
fn expect_same(op: Op, expected: &[usize]) -> Result {
    let first = element(op.operand(0));
    if let Some(other) = op.operands().map(element).find(|&it| it != first) {
        bail!("needs one element type, but has {first} and {other}");
    }
    expect(op, expected, first)
}

fn expect(op: Op, expected: &[usize], holds: DType) -> Result {
    op.operands().chain(op.results()).try_for_each(|it: Value| shapes::check_type(it.r#type()))?;
    let result = op.result(0);
    ensure!(
        sizes(result) == expected && element(result) == holds,
        "makes {expected:?} of {holds}, but its result is declared as {}",
        result.r#type()
    );
    Ok(())
}
