//! What is known at compile time of the integers that kernels make: their range, or they themselves.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{DType, Op, Shaped, Value};

use crate::analysis::arrays::Array;
use crate::analysis::tensor_ops::{behind_reshapes, constant, is_empty_op};
use crate::compose::{Part, loops_as_read};
use crate::plan::{Access, LoopId, Loops, Source, bytes_of};
use crate::program::Program;
use crate::weights;

/// How many kernels back a question goes.
const MAX_DEPTH: usize = 8;

/// Whether every element of a tensor of `i32` would fit an `i16`.
pub fn fits_16_bits<'c>(program: &Program<'c>, tensor: Shaped<'c>) -> bool {
    range(program, Source::Tensor(tensor), MAX_DEPTH).is_some_and(|range| {
        [*range.start(), *range.end()].into_iter().all(|end| i16::try_from(end).is_ok())
    })
}

type Range = RangeInclusive<i64>;

fn range<'c>(program: &Program<'c>, source: Source<'c>, depth: usize) -> Option<Range> {
    let tensor = behind_reshapes(source.tensor()?);
    if let Some(bytes) = Source::Tensor(tensor).weights().and_then(|weights| weights.bytes()) {
        let numbers = || signed(bytes, bytes_of(tensor.shape().element()));
        return Some(numbers().min()?..=numbers().max()?);
    }
    let Part { kernel, body, .. } = Part::read(program, tensor.defining_op()?.view()?);
    let depth = depth.checked_sub(1)?;
    let own = range_of(body.result, MAX_DEPTH, &|input| {
        range(program, kernel.inputs[body.as_input(input)?].source, depth)
    })?;
    if is_empty_op(kernel.destination) {
        return Some(own);
    }
    let rest = range(program, Source::Tensor(kernel.destination), depth)?;
    Some(*own.start().min(rest.start())..=*own.end().max(rest.end()))
}

fn range_of<'c>(
    value: Value<'c>,
    depth: usize,
    input: &dyn Fn(Value<'c>) -> Option<Range>,
) -> Option<Range> {
    let Some(op) = value.defining_op() else { return input(value) };
    let operand = |position| range_of(op.operand(position), depth.checked_sub(1)?, input);
    let count = || {
        Some(bytes_of(op.operand(0).r#type()))
            .filter(|&bytes| bytes <= 2)
            .map(|bytes| 1_i64 << (8 * bytes))
    };
    let range = match op.name() {
        "arith.extui" => 0..=count()? - 1,
        "arith.extsi" => -count()? / 2..=count()? / 2 - 1,
        "arith.addi" => {
            operand(0).zip(operand(1)).map(|(x, y)| x.start() + y.start()..=x.end() + y.end())?
        }
        "arith.subi" => {
            operand(0).zip(operand(1)).map(|(x, y)| x.start() - y.end()..=x.end() - y.start())?
        }
        _ => constant(value).map(|number: i64| number..=number)?,
    };
    // Otherwise it might wrap around.
    [*range.start(), *range.end()]
        .into_iter()
        .all(|end| i32::try_from(end).is_ok())
        .then_some(range)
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
            signed(&bytes, bytes_of(stored.shape().element()))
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

/// Little-endian integers of some width.
fn signed(bytes: &[u8], width: usize) -> impl Iterator<Item = i64> {
    bytes.chunks(width).map(|bytes| {
        let (&highest, lower) = bytes.split_last().expect("it has a byte");
        lower
            .iter()
            .rev()
            .fold(i64::from(highest as i8), |number, &byte| number << 8 | i64::from(byte))
    })
}
