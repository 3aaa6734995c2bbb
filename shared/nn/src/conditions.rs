//! What an op needs of its sizes. The verifier refuses a condition that never holds, and the lowering
//! checks one that may not.

use std::iter::zip;

use mountain_goat_bridge::{Op, Result, ensure};

use crate::dim::parse_list;
use crate::{AnyOp, Dim, DynamicSliceOp, InsertOp, SizesOp, dims, shapes};

/// A step along an axis whose size is a formula stays below this, so that no offset overflows.
const MAX_STEP: usize = 1 << 31;

/// Comparisons that must all hold.
pub struct Conditions {
    pub all: Vec<Dim>,
    /// It completes a sentence about the op.
    pub complaint: String,
}

/// Those that are left for run time. The op's ranks must have been verified.
pub fn of(op: Op) -> Result<Conditions> {
    let (inputs, result) = (Vec::from_iter(op.operands().map(dims)), dims(op.result(0)));
    let mut conditions = match op.view() {
        Some(op) => own(op, &inputs, &result),
        None => None,
    }
    .unwrap_or_else(|| Conditions {
        all: Vec::new(),
        complaint: format!("cannot make the shape {result:?}"),
    });
    let is_new = |size: &&Dim| !inputs.iter().any(|input| input.contains(size));
    conditions.all.extend(result.iter().filter(is_new).map(|&size| Dim::from(0).at_most(size)));
    conditions.all.retain(|&holds| holds != 1);
    ensure!(conditions.all.iter().all(|&holds| holds != 0), "{}", conditions.complaint);
    if conditions.all.iter().any(|holds| holds.is_too_involved()) {
        return Err(shapes::too_involved(&[inputs.concat(), result].concat()));
    }
    Ok(conditions)
}

fn own(op: AnyOp, inputs: &[Vec<Dim>], result: &[Dim]) -> Option<Conditions> {
    let input = inputs.first()?;
    let (all, complaint) = match op {
        AnyOp::Broadcast(_) => (
            zip(input.iter().rev(), result.iter().rev())
                .map(|(&from, &to)| shapes::stretches(from, to))
                .collect(),
            format!("cannot broadcast the shape {input:?} to {result:?}"),
        ),
        AnyOp::Reshape(_) => (
            vec![input.iter().product::<Dim>().equal(result.iter().product::<Dim>())],
            format!("cannot give the shape {result:?} to a tensor of {input:?}"),
        ),
        AnyOp::Slice(op) => slice(input, &shapes::all(&op.starts()), &op.steps(), result),
        AnyOp::DynamicSlice(op) => slice(input, &op.offsets()?, &op.steps(), result),
        AnyOp::Insert(op) => {
            let (starts, part) = (op.offsets()?, &inputs[1]);
            let (all, _) = slice(input, &starts, &op.steps(), part);
            (all, format!("cannot put {part:?} into {input:?}, starting at {starts:?}"))
        }
        AnyOp::Pad(op) => {
            let before = op.before();
            let fits = |axis: usize| {
                [
                    Dim::from(0).at_most(before[axis]),
                    (input[axis] + before[axis]).at_most(result[axis]),
                ]
            };
            (
                (0..input.len()).flat_map(fits).collect(),
                format!("cannot place {input:?} at {before:?} in {result:?}"),
            )
        }
        AnyOp::Concat(op) => {
            let axis = op.axis() as usize;
            let others = (0..result.len()).filter(|&other| other != axis);
            (
                others
                    .flat_map(|other| inputs.iter().map(move |it| it[other].equal(result[other])))
                    .collect(),
                format!("needs shapes that differ only in axis {axis}, but has {inputs:?}"),
            )
        }
        AnyOp::Scatter(_) => {
            let (indices, updates) = (&inputs[1], &inputs[2]);
            (
                vec![updates[0].equal(indices[0]), updates[1].equal(input[1])],
                format!(
                    "cannot update {input:?} with {updates:?}, at indices of the shape {indices:?}"
                ),
            )
        }
        AnyOp::Top(_) => (
            vec![result[1].at_most(input[1])],
            format!("cannot take {} of {} elements", result[1], input[1]),
        ),
        AnyOp::Matmul(_) => (
            vec![input.last()?.equal(inputs[1][input.len() - 2])],
            format!("cannot multiply matrices of the shapes {input:?} and {:?}", inputs[1]),
        ),
        AnyOp::Windows(op) => window(input, op.strides().len(), result),
        AnyOp::Conv(op) => window(input, op.strides().len(), result),
        _ => return None,
    };
    Some(Conditions { all, complaint })
}

fn slice(input: &[Dim], starts: &[Dim], steps: &[i64], result: &[Dim]) -> (Vec<Dim>, String) {
    let is_inside = |axis: usize| {
        let (start, step, count) = (starts[axis], steps[axis], result[axis]);
        let longest = input[axis].known().map_or(MAX_STEP, |size| size.max(1));
        let is_sane = Dim::from(0).less(step) * Dim::from(step).at_most(longest);
        let ends_inside = (start + (count - 1) * step).less(input[axis]);
        [is_sane, Dim::from(0).at_most(start), ends_inside]
    };
    (
        (0..input.len()).flat_map(is_inside).collect(),
        format!(
            "cannot take {result:?} from {input:?}, starting at {starts:?} in steps of {steps:?}"
        ),
    )
}

/// A window must have a place along each of so many last axes.
fn window(input: &[Dim], axes: usize, result: &[Dim]) -> (Vec<Dim>, String) {
    let places = &result[input.len() - axes..input.len()];
    (
        places.iter().map(|&count| Dim::from(0).less(count)).collect(),
        format!("cannot fit its window in {input:?}"),
    )
}

impl DynamicSliceOp<'_> {
    /// Its starts, if they parse.
    pub fn offsets(self) -> Option<Vec<Dim>> {
        parse_list(&self.starts())
    }
}

impl InsertOp<'_> {
    /// Its starts, if they parse.
    pub fn offsets(self) -> Option<Vec<Dim>> {
        parse_list(&self.starts())
    }
}

impl SizesOp<'_> {
    /// Its formulas, if they parse.
    pub fn elements(self) -> Option<Vec<Dim>> {
        parse_list(&self.formulas())
    }
}
