//! A kernel cannot merge into a reduction that it reads, but it can follow it in one kernel. It then
//! takes each total while that is still in a register.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result};

use super::CREATES;
use crate::analysis::control::Carried;
use crate::analysis::convolution::Convolution;
use crate::analysis::updates::{READS_TOO_LATE, would_read_too_late};
use crate::compose::{Composition, Part};
use crate::plan::{Factors, InputId, Kernel, LoopId, Loops, Subscript};
use crate::program::Program;

/// `--join-kernels`
pub struct JoinKernels;

impl Pass for JoinKernels {
    const NAME: &str = "join-kernels";
    const DESCRIPTION: &str = "Join each reduction with the one kernel that reads it";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for op in program.kernels_without_layout() {
                let (consumer, mut refusal) = (Part::read(program, op), None);
                let is_joined = consumer.kernel.inputs.indices().any(|input| {
                    let Some(producer) = producer_of(program, &consumer, input) else {
                        return false;
                    };
                    let joined = join(program, &producer, &consumer, input);
                    let outcome = joined.map(|joined| joined.replace_consumer(program));
                    outcome.map_err(|reason| refusal = Some(reason)).is_ok()
                });
                match refusal {
                    _ if is_joined => op.remark(
                        "joins the kernel that computes its input, and takes that from registers",
                    ),
                    Some(_) if is_plain_product(&consumer) => {}
                    Some(reason) => op.remark(format!(
                        "does not join the kernel that computes its input: {reason}"
                    )),
                    None => {}
                }
            }
            Ok(())
        })
    }
}

/// The kernel that makes an input, if it reduces, or if all that the consumer does is copy.
fn producer_of<'c>(
    program: &'c Program<'c>,
    consumer: &Part<'c>,
    input: InputId,
) -> Option<Part<'c>> {
    let op = consumer.kernel.inputs[input].source.tensor()?.defining_op().and_then(Op::view)?;
    let producer = Part::read(program, op);
    let is_worth_it = producer.body.reduction.is_some() || consumer.body.is_trivial();
    let looks_up = producer.body.lookup.or(consumer.body.lookup).is_some();
    (is_worth_it && !looks_up && op.layout().is_none()).then_some(producer)
}

// ANCHOR: join
fn join<'a, 'c>(
    program: &'c Program<'c>,
    producer: &'a Part<'c>,
    consumer: &'a Part<'c>,
    input: InputId,
) -> Result<Composition<'a, 'c>, &'static str> {
    if producer.op.tensor().users().len() > 1 {
        return Err("that has another use");
    } else if producer.op.block() != consumer.op.block() {
        return Err("that is outside this loop or branch");
    } else if ![producer, consumer].iter().all(|part| part.kernel.fills_new_tensor(&program.sizes))
    {
        return Err("one of them writes only a part of a tensor");
    } else if !reads_each_once(&consumer.kernel.inputs[input].subscripts, &consumer.kernel.loops) {
        return Err("some elements would be computed more than once");
    } else if producer.body.pooling.is_some() || consumer.body.pooling.is_some() {
        return Err("nothing can follow pooling");
    } else if would_read_too_late(*producer.op, *consumer.op) {
        return Err(READS_TOO_LATE);
    }

    let joined = Composition::new(consumer, |id| (id == input).then_some(producer));
    let factors =
        producer.body.multiplied_inputs().filter(|&pair| is_product(&producer.kernel, pair, true));
    let pools = consumer.body.reduction.is_some();
    let Some(factors) = factors else {
        return if pools { Err("both reduce") } else { Ok(joined) };
    };
    if !producer.kernel.loops.is_shallow() && is_update(consumer) {
        return Err("its sums would have to wait in the tensor that this one updates");
    }
    let inputs = joined.inputs_of(input).expect("the producer computes it");
    let can_pause = !pools
        && producer.body.can_pause()
        && producer.body.result.r#type() == consumer.body.result.r#type();
    let is_widened = |value| producer.body.as_input(value).is_none();
    if pools
        && producer.body.summed_product().is_some_and(|(_, both)| both.into_iter().any(is_widened))
    {
        return Err("a product that widens its factors does not pool");
    } else if pools && suits_winograd(producer) {
        return Err("Winograd's method, which cannot pool, may save more");
    }
    if pools && !only_pools(consumer)
        || !is_product(&joined.kernel, factors.map(|id| inputs[id]), can_pause)
    {
        return Err("the two could not run as one matrix product");
    }
    Ok(joined)
}
// ANCHOR_END: join

fn is_product(kernel: &Kernel, pair: [InputId; 2], can_pause: bool) -> bool {
    let candidates = Factors::candidates(&kernel.loops, pair, |input, id| kernel.moves(input, id));
    Factors::suit(&kernel.loops, can_pause, kernel.destination.shape())
        && candidates.iter().any(|factors| kernel.moves(factors.vectors, factors.column))
}

/// Whether a kernel makes the next round's version of a tensor that it reads.
fn is_update(part: &Part) -> bool {
    let reads =
        |tensor| part.kernel.inputs.iter().any(|input| input.source.value() == Some(tensor));
    let mut steps =
        part.op.parent().into_iter().flat_map(Carried::by).flat_map(|carried| carried.steps);
    steps.any(|step| step.passed() == *part.op.tensor() && reads(step.argument))
}

/// On a CPU with narrow vectors, where it pays soonest.
fn suits_winograd(part: &Part) -> bool {
    Convolution::of(part).and_then(Result::ok).is_some_and(|it| it.sizes.best_side(8).is_some())
}

fn is_plain_product(Part { kernel, body, .. }: &Part) -> bool {
    body.multiplied_inputs().is_some_and(|pair| is_product(kernel, pair, true))
}

/// Whether a kernel yields what it reduces, and is no product itself.
fn only_pools(part: &Part) -> bool {
    part.body.yields_total() && !is_plain_product(part)
}

/// Whether loops reach no element twice: each moves one subscript, and by more than the faster ones
/// in that subscript span.
fn reads_each_once(subscripts: &[Subscript], loops: &Loops) -> bool {
    let counting = || loops.indices().filter(|&id| loops.counts(id));
    let is_apart = |subscript: &Subscript, this: LoopId| {
        let step = |id: LoopId| Some(subscript.steps[id].known()?.saturating_abs());
        let mut span = 0_i64;
        for other in counting().filter(|&other| other != this && subscript.moves_with(other)) {
            if step(other)? <= step(this)? {
                span =
                    span.checked_add(step(other)?.checked_mul(loops[other].size.known()? - 1)?)?;
            }
        }
        Some(span < step(this)?)
    };
    counting().all(|id| subscripts.iter().any(|subscript| is_apart(subscript, id) == Some(true)))
}
