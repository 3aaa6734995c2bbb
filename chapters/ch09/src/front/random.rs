//! `--random-inputs` that a model can run on. Its integers are masks, indices and divisors, for
//! which not just any number will do.

use std::collections::HashMap;
use std::ops::Range;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Module, Op, Result, ShapedType, ensure};
use mountain_goat_driver::{Request, tensors};
use mountain_goat_runtime::Tensor;
use nn::{AnyOp, Dim, dims, only_function};

use crate::entry::prototype;

const MASK: Range<i64> = 0..2;
const DIVISOR: Range<i64> = 1..10;

/// Gives `None` without the flag, and for a program whose entry the driver is going to refuse.
pub fn inputs(module: &Module, request: &Request) -> Result<Option<Vec<Tensor>>> {
    let flags = request.matches();
    let main = only_function(Op::root(module)).filter(|_| flags.get_flag("random_inputs"));
    let Some((main, Ok(entry))) = main.map(|it| (it, prototype(module, &it.symbol().0))) else {
        return Ok(None);
    };
    let mut sizes = main
        .block_arguments()
        .into_iter()
        .flat_map(|it| ShapedType::of(it.r#type()))
        .flat_map(ShapedType::sizes);
    ensure!(
        sizes.all(|size| size.known().is_some()),
        "--random-inputs needs every size; give --dim for each dynamic one, or give --input"
    );
    let (ranges, arguments) = (ranges(*main), main.block_arguments());
    let integers = |index: usize| ranges.get(&arguments[index].id()).cloned().unwrap_or(MASK);
    let seed = flags.get_one("seed").copied().unwrap_or(0);
    tensors::random_arguments(&entry.arguments, seed, integers).map(Some)
}

/// The integers that suit every use of a value, by its id. No range is empty.
fn ranges(function: Op) -> HashMap<usize, Range<i64>> {
    let mut ranges = HashMap::<_, Range<i64>>::new();
    for op in function.descendants().into_iter().rev() {
        let result = op.results().find_map(|it| ranges.get(&it.id())).cloned().unwrap_or(MASK);
        for (index, operand) in op.operands().enumerate() {
            let suits = match op.view() {
                Some(AnyOp::Gather(op)) if index == 1 => {
                    within(dims(op.input())[op.axis() as usize])
                }
                Some(AnyOp::Scatter(op)) if index == 1 => within(dims(op.input())[0]),
                Some(AnyOp::Map(op)) if index == 1 && op.function() == "div" => DIVISOR,
                Some(op) if keeps_numbers(op) => result.clone(),
                _ => MASK,
            };
            let range = ranges.entry(operand.id()).or_insert(suits.clone());
            let start = range.start.max(suits.start);
            *range = start..range.end.min(suits.end).max(start + 1);
        }
    }
    ranges
}

fn within(size: Dim) -> Range<i64> {
    size.known().map_or(MASK, |size| 0..size as i64)
}

/// Whether each element of the result is one of an input.
fn keeps_numbers(op: AnyOp) -> bool {
    use AnyOp::*;
    match op {
        Map(op) => op.function() == "cast",
        _ => matches!(
            op,
            Broadcast(_) | Concat(_) | Gather(_) | Reshape(_) | Slice(_) | Transpose(_)
        ),
    }
}
