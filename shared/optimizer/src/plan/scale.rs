//! Takes a factor for each output channel into a convolution's constant weights. That is what a
//! batch normalization after it comes to.

use crate::body::{Body, Operation, Step, StepId};
use crate::nest::{Fold, Nest, Role, size_of};
use crate::view::{Storage, View};

/// Beyond these, scaled weights might overflow or vanish where the scaled sum does not.
const MODERATE: std::ops::RangeInclusive<f64> = 1e-12..=1e12;

/// Multiplies the sum by a factor, with or without adding a bias first.
struct Scaling<'c> {
    step: StepId,
    multiply: Operation<'c>,
    factor: StepId,
    bias: Option<(Operation<'c>, StepId)>,
}

/// A convolution that computes `(sum + bias) * factor` as `sum + bias * factor`, and the factor of
/// each column, which the weights must take.
pub fn without_factors<'c>(nest: &Nest<'c>) -> Option<(Nest<'c>, Vec<f64>)> {
    let scaling = find(&nest.body).filter(|_| nest.loops_with(Role::Row).count() > 1)?;
    let factors = column_factors(nest, &nest.operands[nest.body.as_input(scaling.factor)?])?;

    let mut body = nest.body.clone();
    let scaled = |body: &mut Body<'c>, step| {
        body.push(Step::Apply(Operation {
            operands: vec![step, scaling.factor],
            ..scaling.multiply.clone()
        }))
    };
    let sum = nest.reduction?;
    let start = if nest.starts_at_zero() { sum.start } else { scaled(&mut body, sum.start) };
    let mut replacement = body.push(Step::Reduced);
    if let Some((add, bias)) = &scaling.bias {
        let operands = vec![replacement, scaled(&mut body, *bias)];
        replacement = body.push(Step::Apply(Operation { operands, ..add.clone() }));
    }
    let result = body.replace(nest.result, scaling.step, replacement);
    Some((Nest { body, result, reduction: Some(Fold { start, ..sum }), ..nest.clone() }, factors))
}

fn find<'c>(body: &Body<'c>) -> Option<Scaling<'c>> {
    // The only op that uses a step, if its other operand is an input.
    let only_user = |used: StepId, name| {
        let mut users = body.steps().iter().enumerate().filter_map(|(id, step)| match step {
            Step::Apply(it) if it.operands.contains(&used) => Some((id, it)),
            _ => None,
        });
        let (id, user) = users.next().filter(|it| it.1.name == name && users.next().is_none())?;
        Some((id, user.clone(), *user.operands.iter().find(|&&it| body.as_input(it).is_some())?))
    };
    let reduced = body.steps().iter().position(|it| *it == Step::Reduced)?;
    let added = only_user(reduced, "arith.addf");
    let (step, multiply, factor) =
        only_user(added.as_ref().map_or(reduced, |it| it.0), "arith.mulf")?;
    Some(Scaling { step, multiply, factor, bias: added.map(|(_, add, bias)| (add, bias)) })
}

fn column_factors(nest: &Nest, view: &View) -> Option<Vec<f64>> {
    let column = nest.loops_with(Role::Column).next()?;
    let Storage::Constant(elements, _) = view.storage else { return None };
    let all: Vec<_> = elements.floats().collect();
    let (offset, step) = (view.offset.known()?, view.strides[column].known()?);
    let factors: Vec<_> = (0..nest.loops[column].size.known()?)
        .map(|it| all[(offset + it * step) as usize])
        .collect();
    let is_per_column =
        view.strides.iter().enumerate().all(|(it, stride)| it == column || stride.is(0));
    (is_per_column && factors.iter().all(|it| MODERATE.contains(&it.abs()))).then_some(factors)
}

/// Multiplies each of a row of `f32` or `f64` by its factor.
pub fn apply(row: &mut [u8], view: &View, factors: &[f64]) {
    if size_of(view.element) == 4 {
        let scale = |(it, by): (&mut [u8; 4], &f64)| {
            *it = (f32::from_ne_bytes(*it) * *by as f32).to_ne_bytes()
        };
        row.as_chunks_mut().0.iter_mut().zip(factors).for_each(scale);
    } else {
        let scale =
            |(it, by): (&mut [u8; 8], &f64)| *it = (f64::from_ne_bytes(*it) * by).to_ne_bytes();
        row.as_chunks_mut().0.iter_mut().zip(factors).for_each(scale);
    }
}
