//! Reading and replacing a part of a tensor.
//!
//! Upstream's two ops can take an offset that is computed, and `nn`'s can take sizes that are formulas.

use std::iter::zip;

use mountain_goat_bridge::{Index, Result};
use mountain_goat_tensor::DType;
use nn::{Dim, Term, shapes};

use super::numbers::{convert, to_scalar};
use crate::toy::subscripts::{self, Pick};
use crate::toy::{Array, AssignOp, SubscriptOp};

/// The operands are the tensor and the indices.
pub fn read<'c>(op: SubscriptOp<'c>, operands: &[Term<'c>]) -> Result<Term<'c>> {
    let (mut part, indices) = (operands[0], &operands[1..]);
    let picks = subscripts::resolve(&Array::of(op.input())?, op.subscripts(), op.indices())?;
    let mut spans = Span::of_each(part, &picks, indices);

    if shapes::known(&part.sizes()).is_some() && spans.iter().any(|span| span.by.is_some()) {
        let Window { offsets, sizes, steps } = Window::take(part, &mut spans)?;
        part.value = part.net.0.extract_slice(part.value, &offsets, &sizes, &steps);
    }
    for (axis, span) in spans.into_iter().enumerate() {
        part = match span.by {
            Some(index) => part.gather(convert(index, DType::I64)?.reshape(&[1])?, axis)?,
            None => part.slice(axis, span.first, span.step, span.count)?,
        };
    }
    part = reverse(part, &picks)?;
    for (axis, pick) in picks.iter().enumerate() {
        if let &Pick::Many(position, _) = pick {
            part = part.gather(convert(indices[position], DType::I64)?, axis)?;
        }
    }
    part.reshape(&subscripts::shape(&picks))
}

/// The operands are the tensor, the new part and the indices.
pub fn write<'c>(op: AssignOp<'c>, operands: &[Term<'c>]) -> Result<Term<'c>> {
    let whole = operands[0];
    let picks = subscripts::resolve(&Array::of(op.input())?, op.subscripts(), op.indices())?;
    let mut spans = Span::of_each(whole, &picks, &operands[2..]);
    let counts = Vec::from_iter(spans.iter().map(|span| span.count));
    let is_static =
        shapes::known(&whole.sizes()).is_some() && spans.iter().all(|it| it.numbers().is_some());
    let window = is_static.then(|| Window::take(whole, &mut spans)).transpose()?;
    if counts.contains(&0.into()) {
        return Ok(whole);
    }
    let part = convert(operands[1], whole.element())?.reshape(&Array::of(op.part())?.squeezed())?;
    let part = reverse(part.broadcast(&subscripts::shape(&picks))?.reshape(&counts)?, &picks)?;
    if let Some(Window { offsets, steps, .. }) = window {
        return Ok(whole.net.term(whole.net.0.insert_slice(
            part.value,
            whole.value,
            &offsets,
            &steps,
        )));
    }
    let (starts, steps): (Vec<_>, _) = spans.iter().map(|it| (it.first, it.step as i64)).unzip();
    let indices = spans.iter().enumerate().filter_map(|(axis, span)| Some((axis, span.by?)));
    let indices = indices.map(|(axis, index)| Ok((axis, convert(index, DType::I64)?)));
    whole.insert(part, &starts, steps, &indices.collect::<Result<Vec<_>>>()?)
}

/// The evenly spaced elements that a pick lies in.
#[derive(Clone, Copy)]
struct Span<'c> {
    first: Dim,
    step: usize,
    count: Dim,
    /// An index that takes the place of `first`.
    by: Option<Term<'c>>,
}

impl<'c> Span<'c> {
    fn of_each(whole: Term<'c>, picks: &[Pick], indices: &[Term<'c>]) -> Vec<Self> {
        let span = |(pick, size): (&Pick, Dim)| match *pick {
            Pick::Range { first, step, count, .. } => Self { first, step, count, by: None },
            Pick::At(first) => Self { first, ..Self::all(1.into()) },
            Pick::By(position) => Self { by: Some(indices[position]), ..Self::all(1.into()) },
            Pick::Many(..) => Self::all(size),
        };
        zip(picks, whole.sizes()).map(span).collect()
    }

    fn all(count: Dim) -> Self {
        Self { first: 0.into(), step: 1, count, by: None }
    }

    /// Its first element and their count, if neither is a formula.
    fn numbers(self) -> Option<(usize, usize)> {
        self.first.known().zip(self.count.known())
    }
}

/// What upstream's ops take, with an entry for each axis.
#[derive(Default)]
struct Window<'c> {
    offsets: Vec<Index<'c>>,
    sizes: Vec<usize>,
    steps: Vec<usize>,
}

impl<'c> Window<'c> {
    /// It does the work of the spans that have no formulas, and leaves them taking all.
    fn take(whole: Term<'c>, spans: &mut [Span<'c>]) -> Result<Self> {
        let mut window = Self::default();
        for (axis, (span, size)) in zip(spans, nn::sizes(whole.value)).enumerate() {
            let taken = match span.numbers() {
                Some(_) => std::mem::replace(span, Span::all(span.count)),
                None => Span::all(size.into()),
            };
            let (first, count) = taken.numbers().expect("it has no formula");
            window
                .offsets
                .push(taken.by.map_or(Ok(first.into()), |index| checked(index, axis, size))?);
            window.sizes.push(count);
            window.steps.push(taken.step);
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
            part = match count.known() {
                Some(_) => part.reverse([axis])?,
                None => part.gather(part.net.iota(count)?.mul(-1.0)?.sub(1.0)?, axis)?,
            };
        }
    }
    Ok(part)
}
