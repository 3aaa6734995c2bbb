//! What the subscripts of `toy.subscript` and `toy.assign` pick, by numpy's rules.

use mountain_goat_bridge::{Attribute, AttributeValue, Error, Result, Value, bail, ensure};
use mountain_goat_tensor::DType;
use nn::Dim;

use super::{Array, SliceAttr, formula};

/// The subscript for a slice whose bounds are operands.
pub const RANGE: &str = "range";

/// What is taken along one axis.
pub enum Pick {
    /// Evenly spaced elements. `first` is the lowest, even if they are wanted in reverse.
    Range { first: Dim, step: usize, count: Dim, is_reversed: bool },
    /// One that the shapes decide.
    At(Dim),
    /// One that the index at this position says at run time.
    By(usize),
    /// One for each element of the index at this position, which has this shape.
    Many(usize, Vec<Dim>),
}

/// A pick for each axis of a tensor. An error completes a sentence about the subscript.
pub fn resolve(input: &Array, subscripts: Attribute, indices: Vec<Value>) -> Result<Vec<Pick>> {
    let subscripts = Vec::<Attribute>::from_attribute(subscripts).unwrap_or_default();
    let count = subscripts.len();
    ensure!(count <= input.shape.len(), "asks for {count} of the axes of the shape {input}");

    let (mut picks, mut indices) = (Vec::new(), indices.into_iter().enumerate());
    let mut next = || indices.next().ok_or_else(|| Error::new("has too few operands"));
    for (axis, &size) in input.shape.iter().enumerate() {
        let Some(&subscript) = subscripts.get(axis) else {
            picks.push(Pick::span(0.into(), size));
            continue;
        };
        picks.push(match (SliceAttr::of(subscript), i64::from_attribute(subscript)) {
            (Some(slice), _) => range(slice, size)?,
            (_, Some(index)) if Dim::from(index.max(!index)).less(size) != 0 => {
                Pick::At(from_end(index, size))
            }
            (_, Some(index)) => bail!("has the index {index} for axis {axis} of the shape {input}"),
            _ if String::from_attribute(subscript).is_some_and(|it| it == RANGE) => {
                let [start, stop] = [formula(next()?.1)?, formula(next()?.1)?];
                let in_order =
                    Dim::from(0).at_most(start) * start.at_most(stop) * stop.at_most(size);
                ensure!(
                    in_order != 0,
                    "has the bounds {start}:{stop} for axis {axis} of the shape {input}"
                );
                Pick::span(start, stop - start)
            }
            _ if size == 0 => bail!("has an index for axis {axis} of the shape {input}"),
            _ => by_value(next()?)?,
        });
    }
    check_tensors_of_indices(&picks).map(|()| picks)
}

impl Pick {
    fn span(first: Dim, count: Dim) -> Self {
        Self::Range { first, step: 1, count, is_reversed: false }
    }
}

/// The shape of what is picked.
pub fn shape(picks: &[Pick]) -> Vec<Dim> {
    let sizes = |pick: &Pick| match pick {
        Pick::Range { count, .. } => vec![*count],
        Pick::At(_) | Pick::By(_) => Vec::new(),
        Pick::Many(_, shape) => shape.clone(),
    };
    picks.iter().flat_map(sizes).collect()
}

fn from_end(index: i64, size: Dim) -> Dim {
    if index < 0 { size + index } else { index.into() }
}

/// A bound may count from the end, and one that is beyond an end stops there.
fn range(slice: SliceAttr, size: Dim) -> Result<Pick> {
    let step = slice.step().unwrap_or(1);
    ensure!(step != 0, "has a step of 0");
    let is_reversed = step < 0;
    let (low, high) = if is_reversed { (Dim::from(-1), size - 1) } else { (0.into(), size) };
    let bound = |given| from_end(given, size).max(low).min(high);
    let (start, stop) = (slice.start().map(bound), slice.stop().map(bound));
    let (start, span) = match is_reversed {
        false => (start.unwrap_or(low), stop.unwrap_or(high) - start.unwrap_or(low)),
        true => (start.unwrap_or(high), start.unwrap_or(high) - stop.unwrap_or(low)),
    };
    let step = step.unsigned_abs() as usize;
    Ok(match span.max(0).div_ceil(step) {
        count if count == 0 => Pick::span(0.into(), count),
        count if count == 1 => Pick::span(start, count),
        count => {
            let first = if is_reversed { (start - (count - 1) * step).max(0) } else { start };
            Pick::Range { first, step, count, is_reversed }
        }
    })
}

fn by_value((position, index): (usize, Value)) -> Result<Pick> {
    let Array { element, shape } = Array::of(index)?;
    ensure!(element != Some(DType::Bool), "cannot pick by Booleans; use `where`");
    Ok(if shape.is_empty() { Pick::By(position) } else { Pick::Many(position, shape) })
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
