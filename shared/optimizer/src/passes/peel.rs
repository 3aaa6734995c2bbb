//! Pooling pads its input with a number that changes no result. If a kernel has made that input, it can
//! write it between the borders. An argument would have to be copied there, so its windows are cut
//! short at the edges instead. Each way to cut them is a kernel.

use std::iter::{successors, zip};
use std::ops::Range;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Pass, Result, Shaped};

use super::CREATES;
use crate::analysis::extent::Extent;
use crate::analysis::tensor_ops::{behind_reshapes, constant, is_empty_op};
use crate::compose::Part;
use crate::cost::{MAX_PEELED_KERNELS, MIN_PEELED_ELEMENTS};
use crate::plan::{Access, Combiner, Kernel, LoopId, PerLoop, Role, Subscript};
use crate::program::Program;

/// `--peel-windows`
pub struct PeelWindows;

impl Pass for PeelWindows {
    const NAME: &str = "peel-windows";
    const DESCRIPTION: &str = "Pool a padded argument without copying it";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for op in program.kernels_without_layout() {
                if let Some(count) = peel(program, &Part::read(program, op)) {
                    op.remark(format!(
                        "needs no padding: its windows stop at the edges, in {count} pieces"
                    ));
                }
            }
            Ok(())
        })
    }
}

/// Some places of a window along one axis, at all of which the same taps are inside the input.
#[derive(Clone)]
struct Stretch {
    places: (LoopId, Range<i64>),
    taps: (LoopId, Range<i64>),
}

fn peel<'c>(program: &'c Program<'c>, Part { op, kernel, body }: &Part<'c>) -> Option<usize> {
    let fold = body.reduction.filter(|_| kernel.fills_new_tensor(&program.sizes))?;
    let padded = body.as_input(fold.term)?;
    let (input, starts) = unpadded(program, kernel.inputs[padded].source.tensor()?, fold.combiner)?;
    let shifted = zip(&kernel.inputs[padded].subscripts, &starts)
        .map(|(subscript, start)| subscript.clone().plus(&Extent::ZERO - start));
    let mut direct = kernel.clone();
    direct.inputs[padded] = Access::tensor(input, shifted.collect());

    let mut pieces = vec![Vec::new()];
    let whole = program.sizes.of(kernel.inputs[padded].source.tensor()?);
    for ((subscript, size), whole) in
        zip(zip(&direct.inputs[padded].subscripts, program.sizes.of(input)), whole)
    {
        if size != whole {
            let stretches = stretches(&direct, subscript, size.known()?)?;
            let longer = |piece: &Vec<Stretch>| {
                Vec::from_iter(
                    stretches.iter().map(|next| [&piece[..], std::slice::from_ref(next)].concat()),
                )
            };
            pieces = pieces.iter().flat_map(longer).collect();
            (pieces.len() <= MAX_PEELED_KERNELS).then_some(())?;
        }
    }
    let b = program.before(**op);
    let result = pieces.iter().fold(kernel.destination, |destination, piece| {
        let kernel = restricted(Kernel { destination, ..direct.clone() }, piece);
        program.add_kernel((&b, body.work), &kernel, |b, elements| body.copy(b, elements)).tensor()
    });
    program.replace_uses(*op.tensor(), *result);
    Some(pieces.len())
}

/// A large argument, and where it starts in a tensor that pads it with a combiner's neutral number.
fn unpadded<'c>(
    program: &Program<'c>,
    padded: Shaped<'c>,
    combiner: Combiner,
) -> Option<(Shaped<'c>, Vec<Extent>)> {
    let writer = |tensor: Shaped<'c>| Some(Part::read(program, tensor.defining_op()?.view()?));
    let Part { kernel: copy, body, .. } = writer(padded)?;
    let Access { source, subscripts } = &copy.inputs[body.copied_input()?];
    let (input, identity) = (source.tensor()?, Subscript::identity(copy.loops.len()));
    let starts = Vec::from_iter(copy.written.iter().map(|subscript| subscript.offset.clone()));
    let moved =
        zip(identity.clone(), starts.clone()).map(|(subscript, start)| subscript.plus(start));

    let fills = Vec::from_iter(successors(writer(copy.destination), |fill| {
        writer(fill.kernel.destination)
    }));
    let is_neutral =
        |fill: &Part| constant(fill.body.result).is_some_and(|number| combiner.ignores(number));
    let holds = behind_reshapes(input).defining_op().is_none()
        && *subscripts == identity
        && moved.eq(copy.written.iter().cloned())
        && copy.loops.iter().map(|r#loop| &r#loop.size).eq(&program.sizes.of(input))
        && copy.loops.estimate(Role::Parallel) >= MIN_PEELED_ELEMENTS
        && fills.last().is_some_and(|first| is_empty_op(first.kernel.destination))
        && fills.iter().all(is_neutral);
    holds.then_some((input, starts))
}

/// Gives `None` unless a subscript is that of a window, each place of which has a tap below some size.
fn stretches(kernel: &Kernel, subscript: &Subscript, size: i64) -> Option<Vec<Stretch>> {
    let moves_only_this = |id: LoopId| {
        kernel
            .inputs
            .iter()
            .all(|input| input.subscripts.iter().filter(|other| other.moves_with(id)).count() <= 1)
    };
    let moving = Vec::from_iter(kernel.loops.indices().filter(|&id| subscript.moves_with(id)));
    let [place, tap] = moving[..] else { return None };
    let roles = [place, tap].map(|id| kernel.loops[id].role);
    (roles == [Role::Parallel, Role::Reduction] && moves_only_this(place) && moves_only_this(tap))
        .then_some(())?;
    let (count, width) = (kernel.loops[place].size.known()?, kernel.loops[tap].size.known()?);
    let (first, stride, dilation) =
        (subscript.offset.known()?, subscript.steps[place].known()?, subscript.steps[tap].known()?);
    (stride > 0 && dilation > 0).then_some(())?;

    let (mut stretches, mut start) = (Vec::new(), 0);
    while start < count && stretches.len() < MAX_PEELED_KERNELS {
        let position = first + start * stride;
        let taps = (dilation - 1 - position).div_euclid(dilation).max(0)
            ..((size - 1 - position).div_euclid(dilation) + 1).min(width);
        (!taps.is_empty()).then_some(())?;
        // Until its last tap leaves the input, or an earlier one enters it.
        let last = position + (taps.end - 1) * dilation;
        let length = if taps.start > 0 { 1 } else { (size - 1 - last) / stride + 1 };
        stretches
            .push(Stretch { places: (place, start..count.min(start + length)), taps: (tap, taps) });
        start += length;
    }
    // The longest comes first, since the first kernel chooses the layout.
    stretches.sort_by_key(|stretch| stretch.places.1.start - stretch.places.1.end);
    (start >= count).then_some(stretches)
}

/// A kernel whose loops make only some of their rounds.
fn restricted<'c>(mut kernel: Kernel<'c>, piece: &[Stretch]) -> Kernel<'c> {
    let count = kernel.loops.len();
    let mut own: PerLoop<_> = Subscript::identity(count).into();
    for (id, rounds) in piece.iter().flat_map(|stretch| [&stretch.places, &stretch.taps]) {
        own[*id].offset = Extent::number(rounds.start);
        kernel.loops[*id].size = Extent::number(rounds.end - rounds.start);
    }
    kernel.inputs = kernel.inputs.iter().map(|input| input.through(count, &own)).collect();
    kernel.written =
        kernel.written.iter().map(|subscript| subscript.through(count, &own)).collect();
    kernel
}
