//! The loops and strides of a `plan.nest`, as Rust values.

use mountain_goat_bridge::Shaped;

use super::{
    Access, Body, InputId, Kernel, LoopId, Loops, Multiplier, NestOp, PerInput, PerLoop, Role,
    RowsOp, Source, Subscript,
};
use crate::analysis::extent::Extent;
use crate::cost::MAX_WINDOW_WIDTH;

#[derive(Clone)]
pub struct Nest<'c> {
    pub loops: Loops,
    pub inputs: PerInput<View<'c>>,
    pub output: View<'c>,
}

/// The element at `[i, j]` is the source's element number `offset + i * strides[0] + j * strides[1]`.
#[derive(Clone, PartialEq)]
pub struct View<'c> {
    pub source: Source<'c>,
    pub offset: Extent,
    pub strides: PerLoop<Extent>,
}

impl<'c> Nest<'c> {
    pub fn destination(&self) -> Shaped<'c> {
        self.output.source.tensor().expect("a nest writes a tensor")
    }

    /// The inputs, and then the output.
    pub fn views(&self) -> impl Iterator<Item = &View<'c>> {
        self.inputs.iter().chain([&self.output])
    }

    /// Whether a view moves with a loop.
    pub fn moves(&self, view: &View, id: LoopId) -> bool {
        !view.strides[id].is(0) && self.loops.counts(id)
    }

    /// A guess at the number of times that the nest comes to another element of a view.
    pub fn footprint(&self, view: &View) -> f64 {
        let moving = self.loops.indices().filter(|&id| self.moves(view, id));
        moving.map(|id| self.loops[id].size.estimate()).product()
    }

    /// What sort of work it is, in a word.
    pub fn kind(&self, body: &Body) -> &'static str {
        match body.reduction {
            _ if self.loops.has(Role::Column) => "product",
            _ if body.attention.is_some() => "attention",
            _ if body.transform.is_some() => "transform",
            _ if body.lookup.is_some() => "lookup",
            Some(_) => "reduction",
            None => "elementwise",
        }
    }

    /// The number of products that it sums.
    pub fn multiply_adds(&self, body: &Body) -> Extent {
        let points_without = |role| {
            Extent::product(
                self.loops.iter().filter(|r#loop| r#loop.role != role).map(|r#loop| &r#loop.size),
            )
        };
        match body.summed_product() {
            _ if body.attention.is_some() => {
                &points_without(Role::Feature) + &points_without(Role::Reduction)
            }
            Some((Multiplier::Pairs, _)) => &points_without(Role::Key) * &Extent::number(2),
            Some(_) => points_without(Role::Key),
            None => Extent::ZERO,
        }
    }

    /// Whether it has none of the loops of a product, a transform, attention or a lookup.
    pub fn is_plain(&self) -> bool {
        self.loops.iter().all(|r#loop| matches!(r#loop.role, Role::Parallel | Role::Reduction))
    }

    /// The input that it reads the most memory of.
    pub fn main_input(&self) -> Option<InputId> {
        let tensors = self.inputs.indices().filter(|&id| self.inputs[id].source.tensor().is_some());
        let footprint = |&id: &InputId| self.footprint(&self.inputs[id]);
        tensors.rev().max_by(|x, y| footprint(x).total_cmp(&footprint(y)))
    }

    /// If its last reduction loop is a short window that its last parallel loop but one slides along
    /// the main input: that parallel loop, and the window's width.
    pub fn sliding_window(&self) -> Option<(LoopId, usize)> {
        let (loops, input) = (&self.loops, &self.inputs[self.main_input()?]);
        let (across, taps) =
            (loops.with(Role::Parallel).nth_back(1)?, loops.with(Role::Reduction).next_back()?);
        let width =
            usize::try_from(loops[taps].size.known()?).ok().filter(|&it| it <= MAX_WINDOW_WIDTH)?;
        let (slide, tap) = (input.strides[across].known()?, input.strides[taps].known()?);
        (1..width as i64).contains(&slide.checked_div(tap)?).then_some((across, width))
    }

    /// Whether it reads each element of a view only to compute the one in the same place of its result.
    /// A deep product does not: it keeps sums that are half done in its result.
    pub fn reads_where_it_writes(&self, view: &View) -> bool {
        let is_shallow_product = self.loops.has(Role::Column) && self.loops.is_shallow();
        (&view.offset, &view.strides) == (&self.output.offset, &self.output.strides)
            && (self.is_plain() || is_shallow_product)
    }

    /// Whether it writes over one of its inputs, as `w - rate * (x @ g)` does in a loop.
    pub fn is_update(&self) -> bool {
        let is_overwritten =
            |view: &View<'c>| view.source == self.output.source && self.reads_where_it_writes(view);
        self.inputs.iter().any(is_overwritten)
    }

    /// Whether it writes its destination from the first element on, with no gaps.
    pub fn writes_in_order(&self) -> bool {
        let mut next = Extent::ONE;
        let follows = |id: LoopId| {
            let holds = self.output.strides[id] == next;
            next = &next * &self.loops[id].size;
            holds
        };
        self.output.offset.is(0) && self.loops.with(Role::Parallel).rev().all(follows)
    }

    /// Sorts the loops by role, and then so that the strides of a role's `guide` get shorter. Loops
    /// of one round go, but for those that attention needs.
    pub fn sort_loops(&mut self, guide: impl for<'a> Fn(&'a Self, Role) -> &'a View<'c>) {
        let role = |id: LoopId| self.loops[id].role;
        let stride = |id: LoopId| guide(self, role(id)).strides[id].estimate();
        let stays = |&id: &LoopId| {
            self.loops.counts(id) || matches!(role(id), Role::Query | Role::Feature | Role::Key)
        };
        let mut order: Vec<_> = self.loops.indices().filter(stays).collect();
        order.sort_by(|&x, &y| {
            role(x).bits().cmp(&role(y).bits()).then(stride(y).total_cmp(&stride(x)))
        });
        self.keep_loops(&order);
    }

    /// Makes one loop of two wherever, in every view, the outer starts where the inner ended.
    pub fn merge_loops(&mut self) {
        for inner in self.loops.indices().skip(1).rev() {
            let (outer, size) = (inner - 1, &self.loops[inner].size);
            let follows = |view: &View| view.strides[outer] == &view.strides[inner] * size;
            if self.loops[outer].role == self.loops[inner].role && self.views().all(follows) {
                self.loops[inner].size = &self.loops[outer].size * size;
                self.keep_loops(&Vec::from_iter(self.loops.indices().filter(|&id| id != outer)));
            }
        }
    }

    fn keep_loops(&mut self, order: &[LoopId]) {
        self.loops = order.iter().map(|&id| self.loops[id].clone()).collect();
        for view in self.inputs.iter_mut().chain([&mut self.output]) {
            view.strides = order.iter().map(|&id| view.strides[id].clone()).collect();
        }
    }
}

impl<'c> View<'c> {
    pub fn new(source: Source<'c>, Subscript { offset, steps }: Subscript) -> Self {
        Self { source, offset, strides: steps }
    }

    fn address(&self) -> Subscript {
        Subscript { offset: self.offset.clone(), steps: self.strides.clone() }
    }
}

/// A nest is written as a kernel whose tensors each have one subscript.
impl<'c> From<&Nest<'c>> for Kernel<'c> {
    fn from(nest: &Nest<'c>) -> Self {
        let access = |view: &View<'c>| match view.source {
            Source::Scalar(number) => Access::scalar(number),
            source => Access { source, subscripts: vec![view.address()] },
        };
        Self {
            loops: nest.loops.clone(),
            inputs: nest.inputs.iter().map(access).collect(),
            destination: nest.destination(),
            written: vec![nest.output.address()],
        }
    }
}

impl<'c> From<Kernel<'c>> for Nest<'c> {
    fn from(Kernel { loops, inputs, destination, written }: Kernel<'c>) -> Self {
        let view = |Access { source, mut subscripts }: Access<'c>| {
            let nowhere = || Subscript::fixed(loops.len(), Extent::ZERO);
            View::new(source, subscripts.pop().unwrap_or_else(nowhere))
        };
        let output = view(Access { source: Source::Tensor(destination), subscripts: written });
        Self { inputs: inputs.into_iter().map(view).collect(), output, loops }
    }
}

impl NestOp<'_> {
    /// Whether it is a kernel by itself, and not a part of a `plan.rows`.
    pub(crate) fn is_alone(self) -> bool {
        self.parent().and_then(|parent| parent.view::<RowsOp>()).is_none()
    }
}
