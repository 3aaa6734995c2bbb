//! Reading and replacing a part of a tensor.

use mountain_goat_bridge::{Index, Result, Shaped};
use mountain_goat_tensor::DType;
use nn::Term;

use super::numbers::{convert, to_scalar};
use crate::toy::subscripts::{self, Pick};
use crate::toy::{Array, AssignOp, SubscriptOp};

/// The operands are the tensor and the indices.
pub fn read<'c>(op: SubscriptOp<'c>, operands: &[Term<'c>]) -> Result<Term<'c>> {
    let (whole, indices) = (operands[0], operands[1..].iter().map(|index| *index.value));
    let picks = subscripts::resolve(&Array::of(op.input())?, op.subscripts(), indices.collect())?;
    let (b, window) = (&whole.net.0, Window::of(whole, &picks)?);

    let mut part = whole;
    if Index::dynamic(&window.offsets).is_empty() {
        for (axis, offset) in window.offsets.iter().filter_map(|it| it.size().known()).enumerate() {
            part = part.slice(axis, offset, window.steps[axis], window.sizes[axis])?;
        }
    } else {
        part.value = b.extract_slice(whole.value, &window.offsets, &window.sizes, &window.steps);
    }
    part = reverse(part, &picks)?;
    for (axis, pick) in picks.iter().enumerate() {
        if let Pick::Many(indices, _) = pick {
            let indices = Term { value: Shaped::new(*indices), ..part };
            part = part.gather(convert(indices, DType::I64)?, axis)?;
        }
    }
    part.reshape(&subscripts::shape(&picks))
}

/// The operands are the tensor, the new part and the indices.
pub fn write<'c>(op: AssignOp<'c>, operands: &[Term<'c>]) -> Result<Term<'c>> {
    let (whole, indices) = (operands[0], operands[2..].iter().map(|index| *index.value));
    let picks = subscripts::resolve(&Array::of(op.input())?, op.subscripts(), indices.collect())?;
    let (b, window) = (&whole.net.0, Window::of(whole, &picks)?);
    if window.sizes.contains(&0) {
        return Ok(whole);
    }
    let part = convert(operands[1], whole.element())?.reshape(&Array::of(op.part())?.squeezed())?;
    let part =
        reverse(part.broadcast(&subscripts::shape(&picks))?.reshape(&window.sizes)?, &picks)?;
    let value = b.insert_slice(part.value, whole.value, &window.offsets, &window.steps);
    Ok(Term { value, ..whole })
}

/// The evenly spaced elements that some picks lie in, with an entry for each axis.
#[derive(Default)]
struct Window<'c> {
    offsets: Vec<Index<'c>>,
    sizes: Vec<usize>,
    steps: Vec<usize>,
}

impl<'c> Window<'c> {
    fn of(whole: Term<'c>, picks: &[Pick<'c>]) -> Result<Self> {
        let mut window = Self::default();
        for (axis, (pick, size)) in picks.iter().zip(nn::sizes(whole.value)).enumerate() {
            let (offset, size, step) = match *pick {
                Pick::Range { first, step, count, .. } => (first.into(), count, step),
                Pick::At(index) => (index.into(), 1, 1),
                Pick::By(index) => {
                    (checked(Term { value: Shaped::new(index), ..whole }, axis, size)?, 1, 1)
                }
                Pick::Many(..) => (0.into(), size, 1),
            };
            window.offsets.push(offset);
            window.sizes.push(size);
            window.steps.push(step);
        }
        Ok(window)
    }
}

/// An index that may count from the end, as one that is in range.
fn checked(index: Term<'_>, axis: usize, size: usize) -> Result<Index<'_>> {
    let b = &index.net.0;
    let (index, end) = (to_scalar(index, b.index_type())?, b.index(size));
    let index =
        b.select(b.cmpi("slt", index, b.index(0)), b.binary("arith.addi", index, end), index);
    let complaint = format!("an index is out of range: axis {axis} has {size} elements");
    b.assert(b.cmpi("ult", index, end), complaint);
    Ok(index.into())
}

/// Turns the axes around whose slices have negative steps.
fn reverse<'c>(mut part: Term<'c>, picks: &[Pick]) -> Result<Term<'c>> {
    for (axis, pick) in picks.iter().enumerate() {
        if let Pick::Range { count, is_reversed: true, .. } = *pick {
            let backwards = part.net.iota(count)?.mul(-1.0)?.sub(1.0)?;
            part = part.gather(backwards, axis)?;
        }
    }
    Ok(part)
}
