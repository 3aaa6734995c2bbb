//! A CPU multiplies 16-bit integers several times as fast as 32-bit ones, and adds each two products
//! as it does. A quantized product's factors are that small. So each `i32` can hold two terms: one from
//! the first half of the sum, and its twin from the second.

mod integers;

use std::collections::HashMap;
use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Builder, DType, Dialect, Editor, Pass, Result, ShapedType, Size, Value,
};

use super::CREATES;
use crate::analysis::extent::Extent;
use crate::compose::Part;
use crate::cost::MIN_USES_OF_PAIR;
use crate::plan::{
    Access, DotOp, InputId, Kernel, KernelOp, LoopId, Loops, Multiplier, PerInput, ReduceOp, Role,
    Source, Subscript,
};
use crate::program::Program;

/// `--pair-integers`
pub struct PairIntegers;

impl Pass for PairIntegers {
    const NAME: &str = "pair-integers";
    const DESCRIPTION: &str = "Have products of small integers take two terms in each step";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for op in program.kernels_without_layout() {
                let part = Part::read(program, op);
                let Some((Multiplier::Integers, _)) = part.body.summed_product() else { continue };
                let part = widened_first(program, &part).unwrap_or(part);
                let factors = part
                    .body
                    .summed_product()
                    .and_then(|(_, [x, y])| part.body.as_input(x).zip(part.body.as_input(y)));
                let Some(factors) = factors.filter(|(x, y)| x != y) else { continue };
                match pair(program, &part, factors.into()) {
                    Ok(()) => {
                        op.remark("multiplies pairs of 16-bit integers, two terms in each step")
                    }
                    Err(reason) => op.remark(format!("multiplies integers one by one: {reason}")),
                }
            }
            Ok(())
        })
    }
}

/// Upstream's quantized products widen their factors in their own bodies. This gives each factor a
/// kernel for that, and gives the product that is left.
fn widened_first<'c>(program: &'c Program<'c>, part: &Part<'c>) -> Option<Part<'c>> {
    let (Part { kernel: old, body, .. }, b) = (part, program.before(*part.op));
    let (inputs, (_, values)) = (body.multiplied_inputs()?, body.summed_product()?);
    let is_ready = |(input, value): (InputId, Value<'c>)| {
        let is_own = |other: InputId| {
            other == input || matches!(old.inputs[other].source, Source::Scalar(_))
        };
        let is_used_again =
            old.loops.indices().any(|id| old.loops.counts(id) && !old.moves(input, id));
        old.inputs[input].source.tensor().is_some()
            && is_used_again
            && body.inputs_for(value).into_iter().all(is_own)
    };
    let is_needed = values.iter().any(|&value| body.as_input(value).is_none());
    (is_needed
        && inputs[0] != inputs[1]
        && zip(inputs, values).all(is_ready)
        && body.pooling.is_none()
        && body.reduction?.term.users().len() == 1)
        .then_some(())?;

    let widen = |(input, value): (InputId, Value<'c>)| {
        let Access { source, subscripts } = &old.inputs[input];
        let sizes = program.sizes.of(source.tensor().expect("it is one"));
        let (written, destination) =
            (Subscript::identity(sizes.len()), program.empty(&b, &sizes, value.r#type()));
        let mut kernel =
            Kernel { loops: Loops::over(&sizes), inputs: PerInput::new(), destination, written };
        let same_place = Access { source: *source, subscripts: kernel.written.clone() };
        let own = |id: InputId| {
            (
                id,
                kernel.input(if id == input { same_place.clone() } else { old.inputs[id].clone() }),
            )
        };
        let ids: HashMap<_, _> = body.inputs_for(value).into_iter().map(own).collect();
        let wide = program.add_kernel((&b, body.work), &kernel, |b, elements| {
            body.copy_value(b, value, |leaf| {
                leaf.input().map(|id| elements[ids[&id]]).expect("a term comes from inputs")
            })
        });
        Access::tensor(wide.tensor(), subscripts.clone())
    };
    let (mut kernel, wide) = (old.clone(), Vec::from_iter(zip(inputs, values).map(widen)));
    zip(inputs, wide).for_each(|(input, wide)| kernel.inputs[input] = wide);
    let new = replace(program, part, &kernel, |b, elements| {
        b.binary("arith.muli", elements[inputs[0]], elements[inputs[1]])
    });
    Some(Part::read(program, new))
}

/// Puts a kernel with another term in a product's place.
fn replace<'c>(
    program: &'c Program<'c>,
    Part { op, body, .. }: &Part<'c>,
    kernel: &Kernel<'c>,
    term: impl Fn(&Builder<'c>, &PerInput<Value<'c>>) -> Value<'c>,
) -> KernelOp<'c> {
    let sum = body.reduction.expect("a product reduces");
    let new = program.add_kernel((&program.before(**op), body.work), kernel, |b, elements| {
        let copy = |value, total| {
            body.copy_value(b, value, |leaf| leaf.input().map_or(total, |id| elements[id]))
        };
        let term = term(b, elements);
        copy(
            body.result,
            ReduceOp::build(b, term, copy(sum.start, term), sum.combiner.0.into(), term.r#type())
                .total(),
        )
    });
    op.tile().into_iter().for_each(|tile| program.set_attribute(*new, "tile", tile));
    program.replace_uses(*op.tensor(), *new.tensor());
    new
}

fn pair<'c>(
    program: &'c Program<'c>,
    part: &Part<'c>,
    factors: [InputId; 2],
) -> Result<(), &'static str> {
    let Part { op, kernel: old, body } = part;
    let is_small = |factor: InputId| {
        let tensor =
            old.inputs[factor].source.tensor().filter(|it| it.shape().dtype() == Some(DType::I32));
        tensor.is_some_and(|tensor| integers::fits_16_bits(program, tensor))
    };
    let sum = body.reduction.expect("a product reduces");
    let is_private = |value: Value| value.users().len() == 1;
    if !factors.into_iter().all(is_small) {
        return Err("they are not known to be `i32` that fit in 16 bits");
    } else if body.pooling.is_some()
        || !is_private(sum.term)
        || !factors.iter().all(|&id| is_private(body.elements[id]))
    {
        return Err("it pools, or has another use for its factors");
    }
    // In a convolution that is the loop over the channels.
    let has_own_axis = |id: LoopId, factor: InputId| {
        let mut moved =
            old.inputs[factor].subscripts.iter().filter(|subscript| subscript.moves_with(id));
        moved.next().is_some_and(|subscript| subscript.as_loop() == Some(id))
            && moved.next().is_none()
    };
    let can_halve = |&id: &LoopId| {
        old.loops[id].size.known().is_some_and(|size| size > 0 && size % 2 == 0)
            && factors.iter().all(|&factor| has_own_axis(id, factor))
    };
    let halved = old
        .loops
        .with(Role::Reduction)
        .find(can_halve)
        .ok_or("its sum has no axis of a known, even length")?;
    let mut kernel = old.clone();
    kernel.loops[halved].size = (old.loops[halved].size.estimate() as usize / 2).into();

    let b = program.before(**op);
    let constants = factors.map(|factor| pair_constants(program, &b, (old, factor), halved));
    let uses = |factor| {
        old.loops
            .indices()
            .filter(|&id| !old.moves(factor, id))
            .map(|id| old.loops[id].size.estimate())
            .product::<f64>()
    };
    if constants.iter().all(Option::is_none)
        && factors.iter().any(|&factor| uses(factor) < MIN_USES_OF_PAIR)
    {
        return Err("to pair them at run time would cost more than it saves");
    }
    for (factor, constant) in factors.into_iter().zip(constants) {
        kernel.inputs[factor] =
            constant.unwrap_or_else(|| pair_at_run_time(program, &b, (&kernel, factor), halved));
    }
    replace(program, part, &kernel, |b, elements| {
        DotOp::build(b, elements[factors[0]], elements[factors[1]], sum.total.r#type()).sum()
    });
    Ok(())
}

/// A new constant, if a factor comes from constants. The halved loop is its outermost axis.
fn pair_constants<'c>(
    program: &'c Program<'c>,
    b: &Builder<'c>,
    (kernel, factor): (&Kernel<'c>, InputId),
    halved: LoopId,
) -> Option<Access<'c>> {
    let others = kernel.loops.indices().filter(|&id| id != halved && kernel.moves(factor, id));
    let order = Vec::from_iter([halved].into_iter().chain(others));
    let numbers = integers::evaluate(program, &kernel.inputs[factor], (&kernel.loops, &order))?;
    let (low, high) = numbers.split_at(numbers.len() / 2);
    let bytes =
        low.iter().zip(high).flat_map(|(low, high)| (low & 0xffff | high << 16).to_ne_bytes());

    let mut sizes =
        Vec::from_iter(order.iter().map(|&id| kernel.loops[id].size.estimate() as usize));
    sizes[0] /= 2;
    let r#type = ShapedType::tensor(
        &Vec::from_iter(sizes.into_iter().map(Size::Static)),
        b.integer_type(32),
    );
    let pairs = b.dense(program.resources.elements(r#type, bytes.collect(), false));
    Some(Access::tensor(
        pairs,
        order.iter().map(|&id| Subscript::of_loop(kernel.loops.len(), id)).collect(),
    ))
}

/// A kernel that makes the pairs, for a product whose loop has been halved.
fn pair_at_run_time<'c>(
    program: &'c Program<'c>,
    b: &Builder<'c>,
    (product, factor): (&Kernel<'c>, InputId),
    halved: LoopId,
) -> Access<'c> {
    let Access { source, subscripts } = &product.inputs[factor];
    let (tensor, half) = (source.tensor().expect("it is one"), &product.loops[halved].size);
    let axis =
        subscripts.iter().position(|subscript| subscript.moves_with(halved)).expect("it has one");
    let mut sizes: Vec<Extent> = program.sizes.of(tensor);
    sizes[axis] = half.clone();

    let written = Subscript::identity(sizes.len());
    let mut twin = written.clone();
    twin[axis].offset = half.clone();
    let inputs: PerInput<_> =
        [written.clone(), twin].map(|read| Access::tensor(tensor, read)).into_iter().collect();
    let destination = program.empty(b, &sizes, b.integer_type(32));
    let kernel = Kernel { loops: Loops::over(&sizes), inputs, destination, written };
    let pairs = program.add_kernel((b, b.location()), &kernel, |b, halves| {
        let number = |number| b.integer(b.integer_type(32), number);
        let low = b.binary("arith.andi", halves[0], number(0xffff));
        b.binary("arith.ori", low, b.binary("arith.shli", halves[1], number(16)))
    });
    Access::tensor(pairs.tensor(), subscripts.clone())
}
