//! Padding and concatenation copy a result into a part of a larger tensor. The nests that make that
//! result can as well write it there, and any others that read it can read it there.

mod embedding;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::iter::successors;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Op, Pass, Result, Shaped, Value};

use super::CREATES;
use crate::analysis::extent::Extent;
use crate::analysis::regions::Region;
use crate::analysis::tensor_ops::is_empty_op;
use crate::cost::{MAX_SHARERS, MIN_PLACED_RUN};
use crate::plan::{Body, Nest, NestOp, Role, Source, View};
use crate::program::Program;
use embedding::Embedding;

/// `--remove-copies`
pub struct RemoveCopies;

impl Pass for RemoveCopies {
    const NAME: &str = "remove-copies";
    const DESCRIPTION: &str = "Have nests write their results where a copy would put them";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            let mut remover = Remover { program, removed: HashSet::new() };
            let mut copies = Vec::from_iter(
                program
                    .all::<NestOp>()
                    .filter(|&op| op.is_alone() && copied_result(program, op).is_some()),
            );
            // To remove one copy may rule another out.
            copies.sort_by_cached_key(|&op| {
                Reverse(program.nest(op).loops.estimate(Role::Parallel) as u64)
            });
            for op in copies {
                let Some(source) = copied_result(program, op) else { continue };
                match remover.remove(op, source) {
                    Ok(()) => op.remark("needs no copy: its input is written where it is wanted"),
                    Err(reason) => op.remark(format!("copies its input: {reason}")),
                }
            }
            Ok(())
        })
    }
}

/// What a nest copies, if that is all it does and another nest has made that.
fn copied_result<'c>(program: &Program<'c>, op: NestOp<'c>) -> Option<Shaped<'c>> {
    let body = Body::of(*op);
    body.copied_input().filter(|_| body.elements.len() == 1)?;
    program.nest(op).inputs[0].source.tensor().filter(|&source| maker(source).is_some())
}

fn maker(tensor: Shaped<'_>) -> Option<NestOp<'_>> {
    tensor.defining_op()?.view()
}

type Refusal = &'static str;

struct Remover<'c> {
    program: &'c Program<'c>,
    /// They are erased only when the pass ends.
    removed: HashSet<Op<'c>>,
}

/// The versions of a tensor: an empty one, and what each nest in turn makes of it.
struct Versions<'c>(Vec<Shaped<'c>>);

/// A nest's use of one of those.
struct Use<'c> {
    op: NestOp<'c>,
    writes: bool,
    region: Region,
}

impl<'c> Remover<'c> {
    // ANCHOR: remove
    fn remove(&mut self, copy: NestOp<'c>, source: Shaped<'c>) -> Result<(), Refusal> {
        let (program, nest) = (self.program, self.program.nest(copy));
        let (part, whole) = (self.versions(source)?, self.versions(copy.tensor())?);
        let elements = Extent::product(&program.sizes.of(part.0[0]));
        let embedding = Embedding::of(&nest, &elements)
            .ok_or("it takes only a part, or the lengths of its rows are dynamic")?;
        if !embedding.keeps_runs_of(MIN_PLACED_RUN) {
            return Err("the two have different layouts, or very short rows");
        }

        // Every use, in the order that gives the program its meaning.
        let place = Region::of(&nest.loops, &nest.output);
        let mut of_part = self.uses(&part, copy, false)?;
        of_part.retain(|it| it.op != copy);
        of_part.iter_mut().for_each(|it| it.region = place.clone());
        let mut moved = Vec::new();
        for Use { op, .. } in &of_part {
            let mut nest = program.nest(*op);
            for view in
                nest.inputs.iter_mut().chain([&mut nest.output]).filter(|view| part.has(view))
            {
                *view = embedding
                    .translate(&nest.loops, view)
                    .ok_or("a kernel runs across its rows")?;
            }
            moved.push((*op, nest));
        }
        let first = of_part[0].op;
        let mut uses = self.uses(&whole, copy, true)?;
        let position = uses.iter().position(|it| it.op == copy).expect("it writes one");
        uses.splice(position..=position, of_part);

        self.prepare_before(&whole, first)?;
        check_order(&uses)?;
        self.removed.insert(*copy);
        self.chain(&uses, moved, [&part, &whole]);
        Ok(())
    }
    // ANCHOR_END: remove

    /// All the versions of a tensor, before and after one.
    fn versions(&self, tensor: Shaped<'c>) -> Result<Versions<'c>, Refusal> {
        let earlier = successors(Some(tensor), |&tensor| Some(maker(tensor)?.destination()));
        let mut all = Vec::from_iter(earlier.take(MAX_SHARERS));
        all.reverse();
        let next = |&tensor: &Shaped<'c>| {
            let mut nests = self.users(tensor).filter_map(Op::view::<NestOp>);
            nests.find(|op| op.destination() == tensor).map(NestOp::tensor)
        };
        all.extend(successors(next(&tensor), next).take(MAX_SHARERS));
        match all.len() {
            MAX_SHARERS.. => Err("too many kernels write the tensor"),
            _ if !is_empty_op(all[0]) => Err("one of the tensors holds other elements already"),
            _ => Ok(Versions(all)),
        }
    }

    /// The reads of each version, and then the write that makes the next. They must stand beside the
    /// copy, though a last version that keeps its type may go anywhere.
    fn uses(
        &self,
        versions: &Versions<'c>,
        copy: NestOp<'c>,
        keeps_type: bool,
    ) -> Result<Vec<Use<'c>>, Refusal> {
        let mut uses = Vec::new();
        for (position, &version) in versions.0.iter().enumerate() {
            let next = versions.0.get(position + 1).copied();
            let mut write = None;
            for user in self.users(version) {
                let is_beside = |op: &NestOp| op.block() == copy.block() && op.lanes().is_none();
                let Some(op) = user.view::<NestOp>().filter(is_beside) else {
                    match next.is_none() && keeps_type {
                        true => continue,
                        false => return Err("another op needs it as it is"),
                    }
                };
                let nest = self.program.nest(op);
                let touch =
                    |view, writes| Use { op, writes, region: Region::of(&nest.loops, view) };
                let reads =
                    nest.inputs.iter().filter(|view| view.source == Source::Tensor(version));
                uses.extend(reads.map(|view| touch(view, false)));
                if op.destination() == version {
                    (Some(op.tensor()) == next)
                        .then_some(())
                        .ok_or("two kernels change one tensor")?;
                    write = Some(touch(&nest.output, true));
                }
            }
            uses.extend(write);
        }
        (uses.len() <= MAX_SHARERS).then_some(uses).ok_or("too many kernels use the tensor")
    }

    fn users(&self, tensor: Shaped<'c>) -> impl Iterator<Item = Op<'c>> {
        tensor.users().into_iter().filter(|user| !self.removed.contains(user))
    }

    /// Has the larger tensor, with its border, there before an op.
    fn prepare_before(&self, whole: &Versions<'c>, op: NestOp<'c>) -> Result<(), Refusal> {
        let is_fill = |&&version: &&Shaped<'c>| {
            maker(version).is_none_or(|op| self.program.nest(op).main_input().is_none())
        };
        let mut early = whole.0.iter().take_while(is_fill);
        early
            .all(|version| self.hoist(**version, *op, true))
            .then_some(())
            .ok_or("its size or its border is known too late")
    }

    /// Moves a value's op in front of another, with the scalar arithmetic that it needs.
    fn hoist(&self, value: Value<'c>, before: Op<'c>, may_be_tensor: bool) -> bool {
        let is_late = |op: &Op<'c>| op.block() == before.block() && !op.is_before(before);
        let Some(op) = value.defining_op().filter(is_late) else { return true };
        let is_arithmetic = op.dialect() == "arith" && op.is_pure() && !value.r#type().is_tensor();
        let can_move = (may_be_tensor || is_arithmetic)
            && op.operands().all(|it| self.hoist(it, before, false));
        if can_move {
            self.program.move_before(op, before);
        }
        can_move
    }

    /// Makes one line of versions from both, in the order in which the nests run.
    fn chain(
        &self,
        uses: &[Use<'c>],
        mut moved: Vec<(NestOp<'c>, Nest<'c>)>,
        [part, whole]: [&Versions<'c>; 2],
    ) {
        let mut ops = Vec::from_iter(uses.iter().map(|it| it.op));
        ops.sort_by(|x, y| y.is_before(**x).cmp(&x.is_before(**y)));
        ops.dedup();
        let last = *whole.0.last().expect("the copy makes one");
        let others =
            Vec::from_iter(self.users(last).filter(|user| !ops.iter().any(|op| **op == *user)));

        let mut latest = whole.0[0];
        for op in ops {
            let translated =
                moved.iter().position(|(other, _)| *other == op).map(|it| moved.swap_remove(it).1);
            let mut nest = translated.unwrap_or_else(|| self.program.nest(op));
            let is_ours = |view: &View<'c>| part.has(view) || whole.has(view);
            let writes = is_ours(&nest.output);
            for view in
                nest.inputs.iter_mut().chain([&mut nest.output]).filter(|view| is_ours(view))
            {
                view.source = Source::Tensor(latest);
            }
            self.program.update_nest(op, &nest);
            if writes {
                self.program.set_type(*op.tensor(), latest.shape());
                self.program.sizes.forget(op.tensor());
                latest = op.tensor();
            }
        }
        for user in others {
            let positions = user.operands().enumerate().filter(|(_, operand)| *operand == *last);
            positions.for_each(|(position, _)| self.program.set_operand(user, position, *latest));
        }
    }
}

impl<'c> Versions<'c> {
    fn has(&self, view: &View<'c>) -> bool {
        view.source.tensor().is_some_and(|tensor| self.0.contains(&tensor))
    }
}

/// In one buffer, a write and another use must run in the order that they are listed in, unless they
/// touch different elements. One nest may not do both, or One-Shot Bufferize would copy the buffer.
fn check_order(uses: &[Use]) -> Result<(), Refusal> {
    for (position, second) in uses.iter().enumerate() {
        for first in uses[..position].iter().filter(|first| first.writes || second.writes) {
            if first.op == second.op {
                return Err("a kernel would read the tensor that it writes");
            } else if second.op.is_before(*first.op) && !first.region.is_apart_from(&second.region)
            {
                return Err("its place is in use until then");
            }
        }
    }
    Ok(())
}
