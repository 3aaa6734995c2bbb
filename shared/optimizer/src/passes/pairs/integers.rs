//! What is known at compile time of the integers that kernels make: their range, or they themselves.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{DType, Op, Shaped, Value};
use mountain_goat_tensor::raw::{signed, signed_range};

use crate::analysis::arrays::Array;
use crate::analysis::tensor_ops::{behind_reshapes, constant, is_empty_op};
use crate::compose::{Part, loops_as_read};
use crate::plan::{Access, LoopId, Loops, Source, bytes_of};
use crate::program::Program;
use crate::weights;

/// How many values one question looks at.
const MAX_STEPS: usize = 200;

/// Whether every element of a tensor of `i32` would fit an `i16`.
pub fn fits_16_bits<'c>(program: &Program<'c>, tensor: Shaped<'c>) -> bool {
    let range = Search { program, steps_left: MAX_STEPS }.of_tensor(tensor);
    range.is_some_and(|range| range.iter().all(|&end| i16::try_from(end).is_ok()))
}

/// The least and the greatest.
type Range = [i64; 2];

struct Search<'a, 'c> {
    program: &'a Program<'c>,
    steps_left: usize,
}

impl<'c> Search<'_, 'c> {
    fn of_tensor(&mut self, tensor: Shaped<'c>) -> Option<Range> {
        let tensor = behind_reshapes(tensor);
        if let Some(bytes) = Source::Tensor(tensor).weights().and_then(|weights| weights.bytes()) {
            return signed_range(bytes, bytes_of(tensor.shape().element()));
        }
        let part = Part::read(self.program, tensor.defining_op()?.view()?);
        let (own, destination) = (self.of_value(&part, part.body.result)?, part.kernel.destination);
        let rest = if is_empty_op(destination) { own } else { self.of_tensor(destination)? };
        Some([own[0].min(rest[0]), own[1].max(rest[1])])
    }

    fn of_value(&mut self, part: &Part<'c>, value: Value<'c>) -> Option<Range> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let Some(op) = value.defining_op() else {
            return self.of_tensor(part.kernel.inputs[part.body.as_input(value)?].source.tensor()?);
        };
        let mut operands =
            || Some([self.of_value(part, op.operand(0))?, self.of_value(part, op.operand(1))?]);
        let count = || 1_i64.checked_shl(8 * bytes_of(op.operand(0).r#type()) as u32);
        let range = match op.name() {
            "arith.extui" => [0, count()? - 1],
            "arith.extsi" => [-count()? / 2, count()? / 2 - 1],
            "arith.addi" => operands().map(|[x, y]| [x[0] + y[0], x[1] + y[1]])?,
            "arith.subi" => operands().map(|[x, y]| [x[0] - y[1], x[1] - y[0]])?,
            _ => [constant(value)?; 2],
        };
        // Otherwise it might wrap around.
        range.iter().all(|&end| i32::try_from(end).is_ok()).then_some(range)
    }
}

/// The numbers that an access goes through along some loops, if they come from constants.
pub fn evaluate<'c>(
    program: &Program<'c>,
    access: &Access<'c>,
    along: (&Loops, &[LoopId]),
) -> Option<Vec<i32>> {
    let (tensor, (loops, order)) = (access.source.tensor()?, along);
    let stored = behind_reshapes(tensor);
    if Source::Tensor(stored).weights().is_some() {
        let view = Array::of_access(program, stored, access, loops.len())?;
        let bytes = weights::gather_any(&Array::along(loops, &view, order)?)?;
        return Some(
            bytes
                .chunks(bytes_of(stored.shape().element()))
                .map(signed)
                .map(|number| number as i32)
                .collect(),
        );
    }
    let Part { kernel, body, .. } = Part::elementwise_behind(program, tensor)?;
    let own = loops_as_read(&kernel, &access.subscripts, (loops.len(), 0..0));
    let count = order.iter().map(|&id| loops[id].size.as_size().known()).product::<Option<_>>()?;
    let mut known = HashMap::new();
    for value in body.needed_for(body.result) {
        let numbers = match body.as_input(value) {
            Some(input) => {
                let input = &kernel.inputs[input];
                Source::Tensor(behind_reshapes(input.source.tensor()?)).weights()?;
                evaluate(program, &input.through(loops.len(), &own), along)?
            }
            None => apply(value.defining_op()?, count, &known)?,
        };
        known.insert(value.id(), numbers);
    }
    known.remove(&body.result.id())
}

/// An op that gives an `i32`, for so many elements.
fn apply(op: Op, count: usize, known: &HashMap<usize, Vec<i32>>) -> Option<Vec<i32>> {
    let operand = |position| known[&op.operand(position).id()].iter().copied();
    let is_integer = |value: Value| value.r#type().is_integer() && bytes_of(value.r#type()) <= 4;
    (op.operands().all(is_integer) && DType::of(op.result(0).r#type()) == Some(DType::I32))
        .then_some(())?;
    Some(match op.name() {
        "arith.extsi" => operand(0).collect(),
        "arith.extui" => operand(0)
            .map(|number| number & ((1 << (8 * bytes_of(op.operand(0).r#type()))) - 1))
            .collect(),
        "arith.addi" => operand(0).zip(operand(1)).map(|(x, y)| x.wrapping_add(y)).collect(),
        "arith.subi" => operand(0).zip(operand(1)).map(|(x, y)| x.wrapping_sub(y)).collect(),
        _ => vec![constant::<i64>(op.result(0))? as i32; count],
    })
}
