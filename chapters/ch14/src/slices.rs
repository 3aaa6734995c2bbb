//! Upstream's two ops for a part of a tensor. Toy uses them for `x[i]`, and a loop for what it saves.
//! Each is the other's derivative, so a gradient of a gradient needs no third.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Builder, Index, Op, Shaped, Size, Type, Value, op_view};

op_view!(pub ExtractOp = "tensor.extract_slice");
op_view!(pub InsertOp = "tensor.insert_slice");

const STATIC_NUMBERS: [&str; 3] = ["static_offsets", "static_sizes", "static_strides"];

/// Where a part lies in a tensor.
pub struct Window<'c> {
    /// The offsets, the sizes and the strides.
    numbers: [Vec<Index<'c>>; 3],
    /// It may lack axes of size 1.
    part: Type<'c>,
}

impl<'c> Window<'c> {
    /// That of either op.
    pub fn of(op: Op<'c>) -> Self {
        let is_insert = op.view::<InsertOp>().is_some();
        let mut dynamic = op.operands().skip(if is_insert { 2 } else { 1 });
        let numbers = STATIC_NUMBERS.map(|name| {
            let index = |number: i64| match usize::try_from(number) {
                Ok(number) => Index::Static(number),
                Err(_) => Index::Dynamic(dynamic.next().expect("the op has verified")),
            };
            op.attribute::<Vec<i64>>(name).into_iter().flatten().map(index).collect()
        });
        Self { numbers, part: if is_insert { op.operand(0) } else { op.result(0) }.r#type() }
    }

    /// `whole[at]`, in a stack of tensors that are like `row`.
    pub fn row(b: &Builder<'c>, at: Value<'c>, row: Value<'c>) -> Self {
        let (sizes, [zero, one]) = (sizes(b, row), [0, 1].map(Index::Static));
        let (offsets, strides) = (vec![zero; sizes.len()], vec![one; sizes.len() + 1]);
        let numbers = [[vec![at.into()], offsets].concat(), [vec![one], sizes].concat(), strides];
        Self { numbers, part: row.r#type() }
    }

    pub fn read(&self, b: &Builder<'c>, whole: Value<'c>) -> Value<'c> {
        b.window("tensor.extract_slice", &[whole], self.numbers()).value(self.part)
    }

    pub fn write(&self, b: &Builder<'c>, part: Value<'c>, whole: Value<'c>) -> Value<'c> {
        b.window("tensor.insert_slice", &[part, whole], self.numbers()).value(whole.r#type())
    }

    fn numbers(&self) -> [&[Index<'c>]; 3] {
        self.numbers.each_ref().map(Vec::as_slice)
    }
}

/// A tensor's sizes, with a `tensor.dim` for each that its type does not state.
pub fn sizes<'c>(b: &Builder<'c>, tensor: Value<'c>) -> Vec<Index<'c>> {
    let size = |(axis, size): (usize, Size)| match size {
        Size::Static(size) => Index::Static(size),
        Size::Dynamic => {
            b.op("tensor.dim").operands([tensor, b.index(axis)]).value(b.index_type()).into()
        }
    };
    Shaped::new(tensor).shape().sizes().into_iter().enumerate().map(size).collect()
}
