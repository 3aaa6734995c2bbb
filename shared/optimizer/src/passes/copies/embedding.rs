//! Where a copy puts each element of its source.

use crate::analysis::extent::Extent;
use crate::plan::{Loops, Nest, View};

/// The source is blocks of blocks of elements, and each level has another stride in the target.
pub struct Embedding {
    offset: Extent,
    /// From the outermost to the innermost, which is single elements.
    levels: Vec<Level>,
}

struct Level {
    /// In the source. It is the size of one block.
    stride: i64,
    target_stride: Extent,
}

impl Embedding {
    /// Of a copy that reads all of so many elements once.
    pub fn of(copy: &Nest, elements: &Extent) -> Option<Self> {
        let mut copy = copy.clone();
        copy.sort_loops(|copy, _| &copy.inputs[0]);
        copy.merge_loops();
        let (source, mut levels, mut covered) = (&copy.inputs[0], Vec::new(), Extent::ONE);
        for id in copy.loops.indices().rev() {
            let stride =
                covered.known().filter(|&stride| stride > 0 && source.strides[id].is(stride))?;
            levels.insert(0, Level { stride, target_stride: copy.output.strides[id].clone() });
            covered = &covered * &copy.loops[id].size;
        }
        (source.offset.is(0) && covered == *elements)
            .then_some(Self { offset: copy.output.offset, levels })
    }

    /// Whether neighbours stay neighbours, in runs of at least some length.
    pub fn keeps_runs_of(&self, length: f64) -> bool {
        match &self.levels[..] {
            [] => false,
            [only] => only.target_stride.is(1),
            [.., runs, last] => last.target_stride.is(1) && runs.stride as f64 >= length,
        }
    }

    /// The same elements in the target. There is no such view if a loop runs from one block into the next.
    pub fn translate<'c>(&self, loops: &Loops, view: &View<'c>) -> Option<View<'c>> {
        let (offset, mut furthest) = self.locate(&view.offset)?;
        let mut strides = view.strides.clone();
        for (id, stride) in strides.iter_mut_enumerated() {
            let steps;
            (*stride, steps) = self.locate(stride)?;
            for (furthest, step) in furthest.iter_mut().zip(steps).filter(|(_, step)| *step != 0) {
                *furthest = furthest.checked_add(step.checked_mul(loops[id].size.known()? - 1)?)?;
            }
        }
        let stays_inside =
            |(pair, furthest): (&[Level], i64)| furthest < pair[0].stride / pair[1].stride;
        let holds = self.levels.windows(2).zip(furthest).all(stays_inside);
        holds.then(|| View { source: view.source, offset: &self.offset + &offset, strides })
    }

    /// A distance in the source as one in the target, and as so many steps at each level but the first.
    fn locate(&self, distance: &Extent) -> Option<(Extent, Vec<i64>)> {
        let (outermost, inner) = self.levels.split_first()?;
        let (blocks, mut rest) = distance.div_rem(outermost.stride)?;
        let (mut moved, mut steps) = (&blocks * &outermost.target_stride, Vec::new());
        for Level { stride, target_stride } in inner {
            steps.push(rest / stride);
            moved = &moved + &(target_stride * &Extent::number(rest / stride));
            rest %= stride;
        }
        Some((moved, steps))
    }
}
