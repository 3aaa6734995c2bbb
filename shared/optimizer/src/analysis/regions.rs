//! Which elements of a tensor a view touches.

use crate::analysis::extent::Extent;
use crate::plan::{LoopId, Loops, View};

/// `offset + i * stride + ...`, for each `i` below its loop's size.
#[derive(Clone)]
pub struct Region {
    offset: Extent,
    loops: Vec<Run>,
}

#[derive(Clone)]
struct Run {
    size: Extent,
    stride: Extent,
}

impl Region {
    pub fn of(loops: &Loops, view: &View) -> Self {
        let run =
            |id: LoopId| Run { size: loops[id].size.clone(), stride: view.strides[id].clone() };
        let moving = loops.indices().filter(|&id| !view.strides[id].is(0));
        Self { offset: view.offset.clone(), loops: moving.map(run).collect() }
    }

    /// Whether two surely have no element in common. If the tensor is cut into rows as long as some
    /// stride, they then lie in different columns.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        let strides = self.loops.iter().chain(&other.loops).filter_map(|run| run.stride.known());
        strides.filter(|&stride| stride > 1).chain([i64::MAX]).any(|row| {
            let both = self.columns(row).zip(other.columns(row));
            both.is_some_and(|(x, y)| x.end <= y.start || y.end <= x.start)
        })
    }

    /// The columns that it touches in rows of some length, if they are one stretch.
    fn columns(&self, row: i64) -> Option<std::ops::Range<i64>> {
        let (_, first) = self.offset.div_rem(row)?;
        let mut last = first;
        for Run { size, stride } in &self.loops {
            match stride.div_rem(row)? {
                (_, 0) => {}
                (_, step) => last = last.checked_add(step.checked_mul(size.known()? - 1)?)?,
            }
        }
        (last < row).then(|| first..last + 1)
    }
}
