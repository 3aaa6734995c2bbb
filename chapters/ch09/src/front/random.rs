//! `--random-inputs` that a model can run on. Its integers are masks, indices and divisors, for
//! which not just any number will do.

use std::collections::HashMap;
use std::ops::Range;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Module, Op, Result};
use mountain_goat_driver::{Request, tensors};
use mountain_goat_runtime::Tensor;
use nn::{AnyOp, only_function, sizes};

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
                    0..sizes(op.input())[op.axis() as usize] as i64
                }
                Some(AnyOp::Scatter(op)) if index == 1 => 0..sizes(op.input())[0] as i64,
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
