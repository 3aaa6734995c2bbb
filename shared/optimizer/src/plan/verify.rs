//! What the passes may take for granted, even of a plan that someone has edited.

mod choices;
pub mod rows;

use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Error, Function, Op, Result, Shaped, Symbol, Type, Verify, VerifyRegions, VerifySymbolUses,
    bail, ensure,
};

use super::{
    Body, CallOp, Combiner, DotOp, Fold, Kernel, KernelOp, LoopId, NestOp, PickOp, PlanOp, PoolOp,
    ReduceOp, Role, Source, TransformOp, check_type, flat_type, has_lanes, is_number,
};
use crate::analysis::sizes::Symbols;

impl VerifyRegions for KernelOp<'_> {
    fn verify_regions(self) -> Result {
        let rank = self.destination().shape().rank();
        let is_permutation = |mut axes: Vec<i64>| {
            axes.sort_unstable();
            axes.into_iter().eq(0..rank as i64)
        };
        ensure!(
            self.layout().is_none_or(is_permutation),
            "needs each of its {rank} axes once in its layout"
        );
        verify_kernel(*self, |tensor| tensor.shape().rank()).map(drop)
    }
}

impl VerifyRegions for NestOp<'_> {
    fn verify_regions(self) -> Result {
        let (kernel, body) = verify_kernel(*self, |_| 1)?;
        choices::verify(self, &kernel.into(), &body)
    }
}

/// What both ops have in common. `subscripts` says how many a tensor takes.
fn verify_kernel(op: Op<'_>, subscripts: fn(Shaped) -> usize) -> Result<(Kernel<'_>, Body<'_>)> {
    op.operands().try_for_each(|operand| check_type(op, operand.r#type()).map_err(Error::new))?;
    let symbols = Symbols::default();
    let kernel = Kernel::read(op, |value| symbols.of(value))?;
    let is_negative = |id: LoopId| kernel.loops[id].size.known().is_some_and(|size| size < 0);
    ensure!(!kernel.loops.indices().any(is_negative), "has a loop of a negative size");

    let elements = op.block_arguments();
    ensure!(
        elements.len() == kernel.inputs.len(),
        "needs an argument in its body for each input and counter"
    );
    for (position, (input, element)) in zip(&kernel.inputs, elements).enumerate() {
        let (count, r#type) = match input.source {
            Source::Tensor(tensor) => (subscripts(tensor), tensor.shape().element()),
            Source::Scalar(number) => (0, number.r#type()),
            Source::Counter => (1, Type::index(op.context())),
        };
        ensure!(input.subscripts.len() == count, "needs {count} subscripts for input {position}");
        ensure!(element.r#type() == r#type, "needs an {type} as argument {position} of its body");
    }
    let count = subscripts(kernel.destination);
    ensure!(kernel.written.len() == count, "needs {count} subscripts for its result");

    verify_steps(op, kernel.destination.shape().element())?;
    let body = Body::of(op);
    verify_folds(&kernel, &body)?;
    Ok((kernel, body))
}

fn verify_steps(kernel: Op, element: Type) -> Result {
    let (mut reductions, mut poolings, mut yielded) = (0, 0, Vec::new());
    for op in kernel.children() {
        match op.view() {
            Some(PlanOp::Reduce(_) | PlanOp::Transform(_)) => reductions += 1,
            Some(PlanOp::Pool(_) | PlanOp::Attend(_)) => poolings += 1,
            Some(PlanOp::Yield(_)) => yielded.extend(op.operands().map(|value| value.r#type())),
            Some(PlanOp::Pick(_) | PlanOp::Dot(_)) => {}
            _ if has_lanes(op) && is_number(op.result(0).r#type()) => {}
            _ => bail!("cannot hold this `{}`, which does not run on vectors", op.name()),
        }
    }
    ensure!(reductions <= 1 && poolings <= 1, "can reduce once, and pool or attend once");
    ensure!(yielded == [element], "needs to yield one {element}");
    Ok(())
}

/// Only a reduction's term may change from one of its rounds to the next.
fn verify_folds<'c>(kernel: &Kernel<'c>, body: &Body<'c>) -> Result {
    let has = |role| kernel.loops.has(role);
    ensure!(
        body.reduction.is_some() || !has(Role::Reduction),
        "has a reduction loop, but no `plan.reduce`"
    );
    ensure!(body.pooling.is_some() || !has(Role::Window), "has a window loop, but no `plan.pool`");
    ensure!(
        body.transform.is_some() || !has(Role::Patch),
        "has a patch loop, but no `plan.transform`"
    );
    ensure!(
        [Role::Query, Role::Feature, Role::Key]
            .iter()
            .all(|&role| has(role) == body.attention.is_some()),
        "needs a query, a feature and a key loop if it has a `plan.attend`, and otherwise none"
    );
    let is_summed = |op: &Op<'c>| {
        body.summed_product().is_some()
            && body.reduction.is_some_and(|sum| sum.term == op.result(0) && sum.start != sum.term)
            && op.result(0).users().len() == 1
    };
    ensure!(
        body.ops.iter().filter(|op| op.view::<DotOp>().is_some()).all(is_summed),
        "may only sum a `plan.dot`"
    );
    let only_picks = |op: PickOp<'c>| {
        let stays = |round| !kernel.loops.with(Role::Lookup).any(|id| kernel.moves(round, id));
        body.ops.len() == 1
            && body.result == op.picked()
            && body.as_input(op.round()).is_some_and(stays)
    };
    let lookups = kernel.loops.with(Role::Lookup).count();
    ensure!(
        body.lookup.map_or(lookups == 0, |op| lookups <= 1 && only_picks(op)),
        "needs a `plan.pick` and nothing else in its body, to have one lookup loop"
    );
    if let Some(transform) = body.transform {
        verify_transform(kernel, body, transform)?;
    }
    ensure!(body.pooling.is_none_or(|fold| fold.total == body.result), "must yield what it pools");
    let reduces_pooled = |(pooling, reduction): (Fold, Fold<'c>)| {
        [reduction.start, reduction.term]
            .iter()
            .any(|&root| body.needed_for(root).contains(&pooling.total))
    };
    ensure!(
        !body.pooling.zip(body.reduction).is_some_and(reduces_pooled),
        "cannot reduce what it pools"
    );

    let roots = [body.result].into_iter().chain(body.reduction.map(|fold| fold.start));
    for input in
        roots.flat_map(|root| body.needed_for(root)).filter_map(|value| body.as_input(value))
    {
        ensure!(
            !kernel.loops.with(Role::Reduction).any(|id| kernel.moves(input, id)),
            "uses input {} outside its reduction, but a reduction loop moves it",
            input.index()
        );
    }
    let is_misplaced =
        |id: LoopId| !kernel.loops[id].role.moves_result() && kernel.axis_of(id).is_some();
    ensure!(
        !kernel.loops.indices().any(is_misplaced),
        "has a reduction or window loop that moves its result"
    );
    Ok(())
}

/// Its loops are unrolled, and each of its factors is looked up at compile time.
fn verify_transform<'c>(kernel: &Kernel<'c>, body: &Body<'c>, op: TransformOp<'c>) -> Result {
    let (loops, sizes) = (&kernel.loops, op.matrix().sizes());
    let [rows, columns] = sizes[..] else { bail!("needs a matrix of rank 2 for its transform") };
    let is_within = |counter, role, size: usize| {
        let input = &kernel.inputs[body.as_input(counter)?];
        let subscript = input.subscripts.first().filter(|_| input.source == Source::Counter)?;
        let is_first = subscript.coefficients().all(|coefficient| coefficient.is(0)) && size > 0;
        let fits = |id: LoopId| loops[id].role == role && loops[id].size.estimate() <= size as f64;
        Some(is_first || subscript.as_loop().is_some_and(fits))
    };
    let counters = [
        (op.i(), Role::Patch, rows),
        (op.j(), Role::Patch, rows),
        (op.k(), Role::Reduction, columns),
        (op.l(), Role::Reduction, columns),
    ];
    let is_small = |role| loops.rounds(role).is_some_and(|rounds| (1..=64).contains(&rounds));
    let stays = |input| !loops.with(Role::Patch).any(|id| kernel.moves(input, id));
    ensure!(
        counters
            .into_iter()
            .all(|(counter, role, size)| is_within(counter, role, size) == Some(true))
            && is_small(Role::Patch)
            && is_small(Role::Reduction)
            && body.as_input(op.term()).is_some_and(stays)
            && body.pooling.is_none()
            && body.attention.is_none(),
        "needs to transform an input that no patch loop moves, with the counters of at most 64 rounds that stay inside the matrix"
    );
    Ok(())
}

impl Verify for ReduceOp<'_> {
    fn verify(self) -> Result {
        verify_combiner(&self.combiner(), self.total().r#type())
    }
}

impl Verify for PoolOp<'_> {
    fn verify(self) -> Result {
        verify_combiner(&self.combiner(), self.total().r#type())
    }
}

fn verify_combiner(name: &str, r#type: Type) -> Result {
    let is_fit = Combiner::named(name).is_some_and(|combiner| combiner.takes(r#type));
    ensure!(is_fit && is_number(r#type), "cannot combine terms of {type} with `{name}`");
    Ok(())
}

impl<'c> VerifySymbolUses<'c> for CallOp<'c> {
    fn verify_symbol_uses(self, find: &dyn Fn(&Symbol) -> Option<Op<'c>>) -> Result {
        let callee = self.callee();
        let Some(function) = find(&callee).and_then(Op::view::<Function>) else {
            bail!("calls {callee}, which is not a function");
        };
        let passed = self.operands().map(|operand| flat_type(operand.r#type()));
        let fits = passed.eq(function.argument_types()) && function.result_types().is_empty();
        ensure!(
            fits,
            "needs {callee} to take its operands, with tensors as memrefs of rank 1, and to return nothing"
        );
        Ok(())
    }
}
