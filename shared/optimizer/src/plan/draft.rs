//! Turns a `linalg.generic` into a nest, and joins it to the reduction that it reads.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{IndexingMap, Shaped};

use super::{Planner, State};
use crate::body::Step;
use crate::extent::Extent;
use crate::generic::{Generic, loops_as_read};
use crate::nest::{Fold, Loop, Nest, Role};
use crate::view::{Array, Storage, View};

/// A nest whose output has no place yet.
#[derive(Clone)]
pub struct Draft<'c> {
    pub nest: Nest<'c>,
    pub result: Shaped<'c>,
    pub sizes: Vec<Extent>,
    /// From the loops to the output's axes.
    pub written: IndexingMap,
}

impl<'c> Planner<'c> {
    // ANCHOR: generic
    pub(super) fn generic(
        &mut self,
        result: Shaped<'c>,
        generic: &Generic<'c>,
    ) -> Option<State<'c>> {
        let draft = match self.joined(result, generic) {
            Some(joined) => joined,
            None => self.draft(result, generic, None)?,
        };
        let draft = Draft { nest: draft.nest.tidied(), ..draft };
        Some(match draft.as_view() {
            Some(array) => {
                self.note_view();
                State::Planned(array)
            }
            None if draft.nest.reduction.is_some() && result.users().len() == 1 => {
                State::Waiting(Box::new(draft))
            }
            None => State::Planned(self.launch(draft)),
        })
    }
    // ANCHOR_END: generic

    /// One nest for an op and the waiting reduction that it reads, if that is worth having.
    fn joined(&mut self, result: Shaped<'c>, generic: &Generic<'c>) -> Option<Draft<'c>> {
        let (index, tensor, first) =
            generic.inputs.iter().enumerate().find_map(|(index, input)| {
                match self.tensors.get(&input.tensor?.id())? {
                    State::Waiting(first) => Some((index, input.tensor?, Draft::clone(first))),
                    _ => None,
                }
            })?;
        let second = self.draft(result, generic, Some((tensor, &first)))?;
        let read = &generic.inputs[index].map;
        let loops = loops_as_read(&first.written, read);
        let joined = Draft {
            nest: second.nest.after(index, &first.nest, &loops)?.tidied(),
            written: second.written.after(&IndexingMap::select(loops.loops, 0..read.loops)),
            ..second.clone()
        };
        let was_product = first.product().is_some();
        let keeps_its_kernel = was_product == joined.product().is_some();
        let may_pool = was_product && !generic.is_contraction();
        let fits = first.nest.pooling.is_none() && (generic.combiner.is_none() || may_pool);
        (fits && keeps_its_kernel && reads_each_once(read, &second.nest.loops)).then_some(joined)
    }

    /// An op's nest. The input that is `waiting` gets a stand-in, so that it need not be launched.
    fn draft(
        &mut self,
        result: Shaped<'c>,
        generic: &Generic<'c>,
        waiting: Option<(Shaped<'c>, &Draft<'c>)>,
    ) -> Option<Draft<'c>> {
        let index = self.module.before(self.at).index_type();
        let mut array = |tensor: Option<Shaped<'c>>| match (tensor, waiting) {
            (None, _) => Array::row_major(Storage::Counter, index, vec![Extent::ONE]),
            (Some(it), Some((tensor, first))) if it == tensor => {
                Array::dense(Storage::Counter, it.shape().element(), first.sizes.clone(), &[])
            }
            (Some(it), _) => self.array(it),
        };
        let (destination, written) = generic.output.clone();
        let mut operands = Vec::new();
        for input in &generic.inputs {
            operands.push(array(input.tensor).view.through(&input.map)?);
        }
        operands.push(array(Some(destination)).view.through(&written)?);

        let mut loops = Vec::new();
        for r#loop in 0..generic.loops() {
            let bounds =
                generic.bounds(r#loop).map(|(it, axis)| array(Some(it)).sizes[axis].clone());
            let size = bounds.min_by_key(|size| size.symbols.len())?;
            let role = if written.uses(r#loop) { Role::Parallel } else { Role::Reduction };
            loops.push(Loop { size, role });
        }
        let size = |r#loop: Option<usize>| r#loop.map_or(Extent::ONE, |it| loops[it].size.clone());
        let sizes = written.subscripts.iter().map(|it| size(it.as_loop())).collect();

        let mut body = generic.body.clone();
        let (r#type, term) = (result.shape().element(), generic.term);
        let start = body.push(Step::Input(generic.inputs.len()));
        let reduction = generic.combiner.map(|combiner| Fold { combiner, r#type, start, term });
        let last = if reduction.is_some() { body.push(Step::Reduced) } else { term };
        let origins = self.origins.clone();
        let nest = Nest { loops, operands, body, reduction, result: last, pooling: None, origins };
        Some(Draft { nest, result, sizes, written })
    }
}

impl<'c> Draft<'c> {
    /// Drops the parallel loops that no axis of the output follows. Each makes one round.
    pub fn without_idle_loops(mut self) -> Self {
        let is_busy =
            |&it: &usize| self.written.uses(it) || self.nest.loops[it].role != Role::Parallel;
        let kept: Vec<_> = (0..self.nest.loops.len()).filter(is_busy).collect();
        let renumbered =
            (0..self.nest.loops.len()).map(|old| kept.iter().position(|&it| it == old));
        self.written = self.written.after(&IndexingMap::select(kept.len(), renumbered));
        self.nest.reorder(&kept);
        self
    }

    /// If the nest only copies, where its result's elements are already.
    fn as_view(&self) -> Option<Array<'c>> {
        let (nest, sizes) = (&self.nest, self.sizes.clone());
        match nest.body.steps() {
            &[Step::Constant(number, element)] => Some(Array::splat(number, element, sizes)),
            [Step::Input(_)] => {
                let axes = (0..nest.loops.len()).map(|it| self.written.axis_of(it));
                let view: View =
                    nest.operands[0].through(&IndexingMap::select(sizes.len(), axes))?;
                Some(Array { sizes, view })
            }
            _ => None,
        }
    }
}

/// Whether loops reach no element twice through a map: each moves one subscript, and by more than
/// the faster ones in that subscript span.
fn reads_each_once(map: &IndexingMap, loops: &[Loop]) -> bool {
    let has_rounds = |&it: &usize| !loops[it].size.is(1);
    let apart = |steps: &[i64], this: usize| {
        let is_faster =
            |&it: &usize| it != this && steps[it] != 0 && steps[it].abs() <= steps[this].abs();
        let faster = (0..loops.len()).filter(has_rounds).filter(is_faster);
        let span: Option<i64> =
            faster.map(|it| Some(steps[it].abs() * (loops[it].size.known()? - 1))).sum();
        span.is_some_and(|span| span < steps[this].abs())
    };
    (0..loops.len())
        .filter(has_rounds)
        .all(|it| map.subscripts.iter().any(|axis| apart(&axis.steps, it)))
}
