//! What the subscripts of `toy.subscript` and `toy.assign` pick, by numpy's rules.

use mountain_goat_bridge::{Attribute, AttributeValue, Result, Value, bail, ensure};
use mountain_goat_tensor::DType;

use super::{Array, SliceAttr};

/// What is taken along one axis.
pub enum Pick<'c> {
    /// Evenly spaced elements. `first` is the lowest, even if they are wanted in reverse.
    Range { first: usize, step: usize, count: usize, is_reversed: bool },
    /// One that is known now.
    At(usize),
    /// One that a value says at run time.
    By(Value<'c>),
    /// One for each element of a tensor with this shape.
    Many(Value<'c>, Vec<usize>),
}

/// A pick for each axis of a tensor. An error completes a sentence about the subscript.
pub fn resolve<'c>(
    input: &Array,
    subscripts: Attribute<'c>,
    indices: Vec<Value<'c>>,
) -> Result<Vec<Pick<'c>>> {
    let subscripts = Vec::<Attribute>::from_attribute(subscripts).unwrap_or_default();
    let count = subscripts.len();
    ensure!(count <= input.shape.len(), "asks for {count} of the axes of the shape {input}");

    let (mut picks, mut indices) = (Vec::new(), indices.into_iter());
    for (axis, &size) in input.shape.iter().enumerate() {
        let Some(&subscript) = subscripts.get(axis) else {
            picks.push(Pick::Range { first: 0, step: 1, count: size, is_reversed: false });
            continue;
        };
        picks.push(match (SliceAttr::of(subscript), i64::from_attribute(subscript)) {
            (Some(slice), _) => range(slice, size as i64)?,
            (_, Some(index)) if (-(size as i64)..size as i64).contains(&index) => {
                Pick::At(index.rem_euclid(size as i64) as usize)
            }
            (_, Some(index)) => bail!("has the index {index} for axis {axis} of the shape {input}"),
            _ if size == 0 => bail!("has an index for axis {axis} of the shape {input}"),
            _ => by_value(indices.next())?,
        });
    }
    check_tensors_of_indices(&picks).map(|()| picks)
}

/// The shape of what is picked.
pub fn shape(picks: &[Pick]) -> Vec<usize> {
    let sizes = |pick: &Pick| match pick {
        Pick::Range { count, .. } => vec![*count],
        Pick::At(_) | Pick::By(_) => Vec::new(),
        Pick::Many(_, shape) => shape.clone(),
    };
    picks.iter().flat_map(sizes).collect()
}

/// A bound may count from the end, and one that is beyond an end stops there.
fn range<'c>(slice: SliceAttr, size: i64) -> Result<Pick<'c>> {
    let step = slice.step().unwrap_or(1);
    ensure!(step != 0, "has a step of 0");
    let is_reversed = step < 0;
    let (low, high) = if is_reversed { (-1, size - 1) } else { (0, size) };
    let bound = |given: i64| if given < 0 { given + size } else { given }.clamp(low, high);
    let (start, stop) = (slice.start().map(bound), slice.stop().map(bound));
    let (start, span) = match is_reversed {
        false => (start.unwrap_or(low), stop.unwrap_or(high) - start.unwrap_or(low)),
        true => (start.unwrap_or(high), start.unwrap_or(high) - stop.unwrap_or(low)),
    };
    let step = step.unsigned_abs() as usize;
    Ok(match (span.max(0) as usize).div_ceil(step) {
        0 => Pick::Range { first: 0, step: 1, count: 0, is_reversed: false },
        1 => Pick::Range { first: start as usize, step: 1, count: 1, is_reversed: false },
        count => {
            let first = start as usize - if is_reversed { (count - 1) * step } else { 0 };
            Pick::Range { first, step, count, is_reversed }
        }
    })
}

fn by_value(index: Option<Value<'_>>) -> Result<Pick<'_>> {
    let Some(index) = index else { bail!("needs an operand for each `unit`") };
    let Array { element, shape } = Array::of(index)?;
    ensure!(element != Some(DType::Bool), "cannot pick by Booleans; use `where`");
    Ok(if shape.is_empty() { Pick::By(index) } else { Pick::Many(index, shape) })
}

/// In these cases numpy pairs the indices up, or moves their axes to the front.
fn check_tensors_of_indices(picks: &[Pick]) -> Result {
    let tensors = picks.iter().filter(|pick| matches!(pick, Pick::Many(..))).count();
    let runs = picks.split(|pick| matches!(pick, Pick::Range { .. })).filter(|run| !run.is_empty());
    ensure!(tensors <= 1, "can have only one tensor of indices");
    ensure!(
        tensors == 0 || runs.count() == 1,
        "cannot have a slice between a tensor of indices and another index"
    );
    Ok(())
}
