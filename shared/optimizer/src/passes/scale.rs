//! Takes a factor for each output channel into a convolution's constant weights. That is what a
//! batch normalization after it comes to: `(sum + bias) * factor` becomes `sum + bias * factor`.

use std::ops::RangeInclusive;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{DType, Dialect, Editor, Op, Pass, Result, Value};
use mountain_goat_tensor::raw::scale_rows;

use super::CREATES;
use crate::analysis::arrays::Array;
use crate::plan::{Body, Factors, Nest, NestOp, Role, View};
use crate::program::Program;
use crate::weights;

/// Beyond these, scaled weights might overflow or vanish where the scaled sum does not.
const MODERATE: RangeInclusive<f64> = 1e-12..=1e12;

/// `--fold-scales`
pub struct FoldScales;

impl Pass for FoldScales {
    const NAME: &str = "fold-scales";
    const DESCRIPTION: &str = "Move a constant factor after a convolution into its weights";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for op in program.all::<NestOp>().filter(|op| op.lanes().is_none()) {
                if fold(program, op).is_some() {
                    op.remark("has the factor for each channel multiplied into its weights");
                }
            }
            Ok(())
        })
    }
}

fn fold<'c>(program: &'c Program<'c>, op: NestOp<'c>) -> Option<()> {
    let body = Body::of(*op);
    let sum = body.reduction.filter(|_| body.multiplied_floats().is_some())?;
    let biased = only_user(&body, sum.total, "arith.addf");
    let unscaled = biased.map_or(sum.total, |(add, _)| add.result(0));
    let (multiply, factor) = only_user(&body, unscaled, "arith.mulf")?;

    let mut nest = program.nest(op);
    let Factors { vectors, .. } =
        Factors::of(&nest, &body).filter(|_| nest.loops.with(Role::Row).count() > 1)?;
    // The weights must serve nothing but the product.
    (body.elements[vectors].users().len() == 1).then_some(())?;
    nest.inputs[vectors] =
        scaled(program, &nest, &nest.inputs[vectors], &nest.inputs[body.as_input(factor)?])?;
    program.update_nest(op, &nest);

    let scale_operand = |op: Op<'c>, value: Value<'c>| {
        let b = program.before(op).with_location(multiply.location());
        let position =
            op.operands().rposition(|operand| operand == value).expect("it is an operand");
        program.set_operand(op, position, b.mulf(value, factor));
    };
    if !body.starts_at_zero() {
        scale_operand(sum.total.defining_op()?, sum.start);
    }
    biased.into_iter().for_each(|(add, bias)| scale_operand(add, bias));
    program.replace_uses(multiply.result(0), unscaled);
    Some(())
}

/// The only op that uses a value, if it has this name, and its other operand if that is an input.
fn only_user<'c>(body: &Body<'c>, value: Value<'c>, name: &str) -> Option<(Op<'c>, Value<'c>)> {
    let [user] = value.users()[..] else { return None };
    let input = user.operands().find(|&operand| body.as_input(operand).is_some())?;
    (user.name() == name).then_some((user, input))
}

/// New weights, in which each column is multiplied by its factor.
fn scaled<'c>(
    program: &'c Program<'c>,
    nest: &Nest<'c>,
    weights: &View<'c>,
    factors: &View<'c>,
) -> Option<View<'c>> {
    let column = nest.loops.with(Role::Column).next()?;
    nest.loops.indices().all(|id| id == column || !nest.moves(factors, id)).then_some(())?;
    let order: Vec<_> = [Role::Parallel, Role::Reduction, Role::Column]
        .iter()
        .flat_map(|&role| nest.loops.with(role))
        .collect();
    let (array, factors) = (
        Array::along(&nest.loops, weights, &order)?,
        weights::gather(&Array::along(&nest.loops, factors, &[column])?)?,
    );

    let mut bytes = weights::gather(&array)?;
    scale_rows(DType::of(array.storage.shape().element())?, &mut bytes, &factors, MODERATE)?;
    Some(array.view_of_copy(weights::add_constant(program, array.storage, bytes), nest, &order))
}
