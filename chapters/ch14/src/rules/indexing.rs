//! The rules for ops that pick elements or put them somewhere. Each sends `g` back the way it came.

use mountain_goat_bridge::Result;
use mountain_goat_tensor::DType::I64;
use nn::{ConcatOp, Dim, GatherOp, InsertOp, Number, Operand, PadOp, ScatterOp, Term, dims};

use super::{Forward, axes, unless};

/// What the slice left out gets zeros.
pub fn slice<'c>(x: Term<'c>, starts: &[Dim], steps: &[i64], mut g: Term<'c>) -> Result<Term<'c>> {
    let mut widths = Vec::new();
    for (axis, size) in x.sizes().into_iter().enumerate() {
        g = spread_between(g, axis, steps[axis] as usize)?;
        widths.push([starts[axis], size - starts[axis] - g.sizes()[axis]]);
    }
    g.pad(&widths, 0.0)
}

/// Puts `step - 1` zeros between each two elements along an axis.
pub fn spread_between(x: Term, axis: usize, step: usize) -> Result<Term> {
    let count = x.sizes()[axis];
    if step == 1 || count == 1 {
        return Ok(x);
    }
    x.spread(axis, step)?.slice(axis, 0, 1, ((count - 1) * step + 1).max(0))
}

/// The part gets what lies where it went, and the input the rest.
pub fn insert<'c>(op: InsertOp<'c>, forward: &Forward<'c>, g: Term<'c>) -> Result<Term<'c>> {
    let (sizes, starts, steps) =
        (forward.inputs[1].sizes(), op.offsets().unwrap_or_default(), op.steps());
    let indices = Vec::from_iter(axes(op.axes()).into_iter().zip(forward.inputs[2..].to_vec()));
    if forward.wanted == 0 {
        return g.insert(0.0.beside(g)?.broadcast(&sizes)?, &starts, steps, &indices);
    }
    (0..g.rank()).try_fold(g, |g, axis| match indices.iter().rfind(|(own, _)| *own == axis) {
        Some((_, index)) => g.gather(index.reshape(&[1])?, axis),
        None => g.slice(axis, starts[axis], steps[axis] as usize, sizes[axis]),
    })
}

/// The input gets the inside, and the border's value the sum of the rest.
pub fn pad<'c>(op: PadOp<'c>, forward: &Forward<'c>, g: Term<'c>) -> Result<Term<'c>> {
    let (x, before) = (forward.inputs[0], op.before());
    let mut axes = x.sizes().into_iter().enumerate();
    if forward.wanted == 0 {
        return axes.try_fold(g, |g, (axis, size)| g.slice(axis, before[axis], 1, size));
    }
    let widths =
        axes.map(|(axis, size)| dims![before[axis], g.sizes()[axis] - size - before[axis]]);
    let is_border = 0.0.beside(g)?.broadcast(&x.sizes())?.pad(&Vec::from_iter(widths), 1.0)?;
    is_border.scale(g)?.reduce("add", &Vec::from_iter(0..g.rank()), false)
}

pub fn concat<'c>(op: ConcatOp<'c>, forward: &Forward<'c>, g: Term<'c>) -> Result<Term<'c>> {
    let (axis, part) = (op.axis() as usize, forward.inputs[forward.wanted]);
    let start: Dim = forward.inputs[..forward.wanted].iter().map(|it| it.sizes()[axis]).sum();
    g.slice(axis, start, 1, part.sizes()[axis])?.reshape(&part.sizes())
}

/// A slice that was picked twice gets the sum of two shares.
pub fn gather<'c>(op: GatherOp<'c>, forward: &Forward<'c>, g: Term<'c>) -> Result<Term<'c>> {
    let (sizes, indices, axis) = (forward.inputs[0].sizes(), forward.inputs[1], op.axis() as usize);
    let [before, after] = [&sizes[..axis], &sizes[axis + 1..]].map(|it| it.iter().product::<Dim>());
    let (count, width) = (indices.count(), before * after);
    let rows =
        g.reshape(&[before, count, after])?.transpose(vec![1, 0, 2])?.reshape(&[count, width])?;
    let zeros = 0.0.beside(g)?.broadcast(&[sizes[axis], width])?;
    let sums = zeros.scatter("add", indices.reshape(&[count])?, rows)?;
    sums.reshape(&[sizes[axis], before, after])?.transpose(vec![1, 0, 2])?.reshape(&sizes)
}

/// A row of the result comes from the input's row and from any number of updates.
pub fn scatter<'c>(op: ScatterOp<'c>, forward: &Forward<'c>, g: Term<'c>) -> Result<Term<'c>> {
    let (input, indices, updates) = (forward.inputs[0], forward.inputs[1], forward.inputs[2]);
    let (x, is_input) = (forward.inputs[forward.wanted], forward.wanted == 0);
    // For each row of `x`, the row of a tensor that it has gone into.
    let its_rows = |all: Term<'c>| {
        if is_input { Ok(all) } else { all.gather(indices, 0)?.reshape(&x.sizes()) }
    };
    // Combines a function of all that has gone into each row.
    let over_rows = |combine, each: &dyn Fn(Term<'c>, bool) -> Result<Term<'c>>| {
        its_rows(each(input, true)?.scatter(combine, indices, each(updates, false)?)?)
    };
    let share = its_rows(g)?;
    match &*op.function() {
        "add" => Ok(share),
        "replace" => {
            let turns = indices.net.iota(indices.count())?.reshape(&dims![indices.count(), 1])?;
            let never = g.net.filled(I64, &dims![input.sizes()[0], 1], Number::Integer(-1))?;
            let last = never.scatter("replace", indices, turns)?;
            let has_stayed =
                if is_input { last.equal(never) } else { last.gather(indices, 0)?.equal(turns) };
            has_stayed?.select(share, 0.0)
        }
        // The slope is the product of the others, and a zero cannot be divided out.
        "mul" => {
            let is_zero = |x: Term<'c>| x.equal(0.0)?.cast(g.element());
            let nonzero = |x: Term<'c>| x.add(is_zero(x)?);
            let zeros = over_rows("add", &|x, _| is_zero(x))?;
            let others = over_rows("mul", &|x, _| nonzero(x))?.div(nonzero(x)?)?;
            unless(is_zero(x)?.less(zeros)?, share.scale(others)?)
        }
        _ => {
            let result = forward.result;
            let wins = |x: Term<'c>, is_input| {
                x.equal(if is_input { result } else { result.gather(indices, 0)? })?
                    .cast(g.element())
            };
            wins(x, is_input)?.scale(share.div(over_rows("add", &wins)?)?)
        }
    }
}
