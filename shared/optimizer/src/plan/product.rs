//! Seeing a kernel as a matrix product.
//!
//! Whatever its loops, a product has one factor that is read a number at a time and one that is read
//! a vector at a time. The second is cut into *panels*, each as wide as a tile.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{ShapedType, Size, Type, Value};

use super::{Body, InputId, LoopId, Loops, Nest, NestOp, PerLoop, Role, View, bytes_of};
use crate::analysis::extent::Extent;
use crate::cost::{
    MAX_PANEL_COLUMNS, MAX_UNBROKEN_DEPTH, MAX_WINDOW, MIN_SCALED_GROUP, MIN_STREAMED_ELEMENTS,
};

/// The inputs that a product multiplies, and the loop that its vectors run along.
#[derive(Clone, Copy)]
pub struct Factors {
    pub scalars: InputId,
    pub vectors: InputId,
    pub column: LoopId,
}

impl Factors {
    // ANCHOR: candidates
    /// Each way to run some loops as a product of two inputs. It takes a loop that does not move
    /// one of them, since a number from that one can then serve a whole vector of the other.
    pub fn candidates(
        loops: &Loops,
        [x, y]: [InputId; 2],
        moves: impl Fn(InputId, LoopId) -> bool,
    ) -> Vec<Self> {
        let ways =
            |column| [(x, y), (y, x)].map(|(scalars, vectors)| Self { scalars, vectors, column });
        let can_run = |&Self { scalars, vectors, column }: &Self| {
            loops.counts(column)
                && !moves(scalars, column)
                && loops.with(Role::Window).all(|window| !moves(vectors, window))
        };
        loops.with(Role::Parallel).flat_map(ways).filter(can_run).collect()
    }
    // ANCHOR_END: candidates

    /// Whether tiles can sum over some loops and pool over others, and give elements of a type.
    pub fn suit(loops: &Loops, can_pause: bool, result: ShapedType) -> bool {
        let is_within =
            |role, most| loops.rounds(role).is_some_and(|rounds| (1..=most).contains(&rounds));
        let depth_loops = loops.with(Role::Reduction).filter(|&id| loops.counts(id)).count();
        loops.estimate(Role::Reduction) > 1.0
            && (depth_loops == 1 || loops.rounds(Role::Reduction).is_some())
            && (can_pause || is_within(Role::Reduction, MAX_UNBROKEN_DEPTH))
            && is_within(Role::Window, MAX_WINDOW)
            && result.element_size().is_some()
    }

    /// Those that the roles of a nest's loops imply, if it has a column.
    pub fn of(nest: &Nest, body: &Body) -> Option<Self> {
        let (column, [x, y]) = (nest.loops.with(Role::Column).next()?, body.multiplied_inputs()?);
        let fits = |factors: &Self| {
            let mut down = nest.loops.with(Role::Row).chain(nest.loops.with(Role::Window));
            nest.inputs[factors.scalars].strides[column].is(0)
                && nest.inputs[factors.vectors].source.tensor().is_some()
                && factors.can_widen(nest, body)
                && down.all(|id| !nest.moves(&nest.inputs[factors.vectors], id))
        };
        [(x, y), (y, x)]
            .into_iter()
            .map(|(scalars, vectors)| Self { scalars, vectors, column })
            .find(fits)
    }

    /// Whether the program has cut a large factor into panels itself. Each round of the parallel loops
    /// then has one, which lies in one piece, and all are multiplied with the same numbers.
    pub fn come_in_panels(self, nest: &Nest) -> bool {
        let (loops, factor) = (&nest.loops, &nest.inputs[self.vectors]);
        let is_next = |term: LoopId| factor.strides[term] == loops[self.column].size;
        let picks_panel =
            |id| nest.moves(factor, id) && !nest.moves(&nest.inputs[self.scalars], id);
        let mut across = loops.with(Role::Parallel).filter(|&id| loops.counts(id)).peekable();
        across.peek().is_some()
            && across.all(picks_panel)
            && factor.strides[self.column].is(1)
            && loops.with(Role::Reduction).next_back().is_some_and(is_next)
            && loops.rounds(Role::Column).is_some_and(|columns| columns <= MAX_PANEL_COLUMNS)
            && loops.rounds(Role::Reduction).is_some()
            && !loops.has(Role::Window)
            && nest.footprint(factor) >= MIN_STREAMED_ELEMENTS
    }

    /// The value that is multiplied a vector at a time, unless the other is not just an input.
    pub fn vector_value<'c>(self, body: &Body<'c>) -> Option<Value<'c>> {
        let (_, [x, y]) = body.summed_product()?;
        [(x, y), (y, x)]
            .into_iter()
            .find(|&(number, _)| number == body.elements[self.scalars])
            .map(|(_, vector)| vector)
    }

    /// Whether one row of a panel, once it is widened, serves all the rows of a tile.
    pub fn can_widen(self, nest: &Nest, body: &Body) -> bool {
        let follows = |input: InputId| {
            let moves = |input, id| nest.moves(&nest.inputs[input], id);
            input != self.scalars
                && nest.loops.indices().all(|id| !moves(input, id) || moves(self.vectors, id))
        };
        self.vector_value(body).is_some_and(|value| body.inputs_for(value).into_iter().all(follows))
    }
}

/// A nest that is a product, and has its tile.
pub struct Product<'a, 'c> {
    pub nest: &'a Nest<'c>,
    pub factors: Factors,
    pub lanes: usize,
    /// The bytes in a number that is summed.
    pub sum_bytes: usize,
    /// The tile's height, and its width in vectors.
    pub rows: usize,
    pub vectors: usize,
    /// The loops that a tile's rows are rounds of. If they are the parallel ones, each row has its own panel.
    pub down: Role,
}

impl<'a, 'c> Product<'a, 'c> {
    pub fn of(op: NestOp, nest: &'a Nest<'c>, body: &Body) -> Option<Self> {
        let (factors, tile, lanes) = (Factors::of(nest, body)?, op.tile()?, op.lanes()? as usize);
        let sum_bytes = bytes_of(body.reduction?.total.r#type());
        let down = if op.streams().is_some() { Role::Parallel } else { Role::Row };
        Some(Self {
            nest,
            factors,
            lanes,
            sum_bytes,
            rows: tile.rows(),
            vectors: tile.vectors(),
            down,
        })
    }

    /// The factor that is cut into panels.
    pub fn factor(&self) -> &'a View<'c> {
        &self.nest.inputs[self.factors.vectors]
    }

    /// The two factors of the vectors, if they are weights times a scale that a long enough group of them shares.
    pub fn scaled_groups(&self, body: &Body<'c>) -> Option<[Value<'c>; 2]> {
        let (nest, mut depth) = (self.nest, self.nest.loops.with(Role::Reduction));
        let (_groups, terms) = (depth.next()?, depth.next_back()?);
        let times = self
            .factors
            .vector_value(body)?
            .defining_op()
            .filter(|op| op.name() == "arith.mulf")?;
        let is_shared = |value| {
            body.inputs_for(value).into_iter().all(|input| !nest.moves(&nest.inputs[input], terms))
        };
        let (x, y) = (times.operand(0), times.operand(1));
        let found = [[x, y], [y, x]].into_iter().find(|&[_, scale]| is_shared(scale));
        found.filter(|_| nest.loops[terms].size.estimate() >= MIN_SCALED_GROUP)
    }

    pub fn element(&self) -> Type<'c> {
        self.factor().source.tensor().expect("`Factors::of` has checked").shape().element()
    }

    pub fn element_bytes(&self) -> usize {
        bytes_of(self.element())
    }

    pub fn panel_width(&self) -> usize {
        self.vectors * self.lanes
    }

    /// The number of panels, or a guess at it.
    pub fn panels(&self) -> usize {
        (self.nest.loops.estimate(Role::Column) as usize).div_ceil(self.panel_width())
    }

    /// The number of tiles that cover the rows, or a guess at it.
    pub fn tiles_down(&self) -> f64 {
        (self.nest.loops.estimate(self.down) / self.rows as f64).ceil()
    }

    /// The first reduction loop, which blocks may cut, and the terms in each of its rounds.
    pub fn depth(&self) -> (LoopId, usize) {
        let loops = &self.nest.loops;
        let mut depth = loops.with(Role::Reduction);
        let outer = depth.next().expect("a product reduces");
        (outer, depth.map(|id| loops[id].size.estimate() as usize).product())
    }

    /// How the factor lies once it is packed at compile time: as `[panel][term][column]`, with the
    /// panels of one batch after those of another. Its view has the strides within a first panel.
    pub fn packed(&self) -> Option<(ShapedType<'c>, PerLoop<Extent>)> {
        let (loops, width) = (&self.nest.loops, self.panel_width());
        let (terms, batches) = (loops.rounds(Role::Reduction)?, loops.rounds(Role::Parallel)?);
        let panels = loops.rounds(Role::Column)?.div_ceil(width);
        let mut strides = PerLoop::from_vec(vec![Extent::ZERO; loops.len()]);
        strides[self.factors.column] = Extent::ONE;
        let batch_stride = panels.checked_mul(terms)?.checked_mul(width)?;
        for (role, innermost) in [(Role::Reduction, width), (Role::Parallel, batch_stride)] {
            let mut next = Extent::from(innermost);
            for id in loops.with(role).rev() {
                strides[id] = next.clone();
                next = &next * &loops[id].size;
            }
        }
        let count = Size::Static(batches.checked_mul(batch_stride)?);
        Some((ShapedType::tensor(&[count], self.element()), strides))
    }
}
