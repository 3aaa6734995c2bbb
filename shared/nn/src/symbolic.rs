//! What ops give for small tensors whose elements are formulas. That is the arithmetic which
//! exporters write for a shape.

use mountain_goat_bridge::{Op, Shaped};
use mountain_goat_tensor::DType::{self, Bool, F32, F64, I32, I64};
use mountain_goat_tensor::{Number, Tensor};

use crate::fold::evaluate_as;
use crate::{AnyOp, Dim, element};

// ANCHOR: evaluate
/// The elements of an op's result, given those of each operand. A float is one that is whole.
pub fn evaluate_sizes(op: Op, inputs: &[Vec<Dim>]) -> Option<Vec<Dim>> {
    let (holds, count) =
        (element(op.result(0)), Shaped::new(op.result(0)).shape().element_count()?);
    // A narrower type could wrap around.
    matches!(holds, Bool | I32 | I64 | F32 | F64).then_some(())?;
    match op.view()? {
        AnyOp::Sizes(sizes) => sizes.elements(),
        AnyOp::Map(map) => {
            let operands = |at: usize| Vec::from_iter(inputs.iter().map(|input| input[at]));
            (0..count).map(|at| apply(&map.function(), &operands(at), holds)).collect()
        }
        // ANCHOR_END: evaluate
        AnyOp::Reduce(reduce) => {
            let (first, rest) = inputs[0].split_first().filter(|_| count == 1)?;
            let combine = |total, &next| apply(&reduce.function(), &[total, next], holds);
            Some(vec![rest.iter().try_fold(*first, combine)?])
        }
        view => moved(op, inputs, matches!(view, AnyOp::Gather(_))),
    }
}

fn apply(function: &str, inputs: &[Dim], to: DType) -> Option<Dim> {
    let one = Dim::from(1);
    let result = match (function, inputs) {
        ("add", &[x, y]) => x + y,
        ("sub", &[x, y]) => x - y,
        ("mul", &[x, y]) => x * y,
        ("div", &[x, y]) if to.is_float() => Some(x / y).filter(|&it| it * y == x && y != 0)?,
        // It truncates.
        ("div", &[x, y]) if Dim::from(0).is_at_most(y) && y != 0 => x.max(0) / y - (-x).max(0) / y,
        ("min", &[x, y]) => x.min(y),
        ("max", &[x, y]) => x.max(y),
        ("abs", &[x]) => x.max(-x),
        ("equal", &[x, y]) => x.equal(y),
        ("less", &[x, y]) => x.less(y),
        ("less_equal", &[x, y]) => x.at_most(y),
        ("select", &[condition, x, y]) => condition * x + (one - condition) * y,
        ("cast", &[x]) if to == Bool => one - x.equal(0),
        ("cast" | "ceil" | "floor" | "round", &[x]) => x,
        _ => return None,
    };
    let is_held =
        result.number().is_none_or(|it| Number::Integer(it).to(to).to(I64) == Number::Integer(it));
    (is_held && !result.is_too_involved()).then_some(result)
}

/// An op that only moves elements is run on their serial numbers.
fn moved(op: Op, inputs: &[Vec<Dim>], has_indices: bool) -> Option<Vec<Dim>> {
    let (mut all, mut tensors) = (Vec::new(), Vec::new());
    for (position, (operand, elements)) in op.operands().zip(inputs).enumerate() {
        let numbers: Vec<_> = match has_indices && position == 1 {
            true => elements.iter().map(|index| index.number()).collect::<Option<_>>()?,
            false => (all.len() as i128..).take(elements.len()).collect(),
        };
        let shape = Shaped::new(operand).shape().static_sizes()?;
        tensors.push(Tensor::from_numbers(I64, &shape, |at| Number::Integer(numbers[at])).ok()?);
        all.extend(elements);
    }
    let places = evaluate_as(op, &tensors, I64).filter(|_| !inputs.is_empty())?;
    Some(places.numbers().map(|place| all[place.as_f64() as usize]).collect())
}
