//! Seeing a nest as a batch of matrix products, whatever its loops. For a convolution the rows are
//! the places in the image, the columns are the filters, and the terms are a filter's weights.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Type, Value};
use mountain_goat_optimizer::back_end::{LoopId, Multiplier, Role, Task};

use super::work::{Point, Work, result_loops, sum_type};
use crate::grid::{self, Guard, Int};
use crate::rung::Rung;

pub struct Product<'c> {
    pub task: &'c Task<'c>,
    multiplier: Multiplier,
    /// The loops that move both factors, or neither.
    batch: Vec<LoopId>,
    /// The left factor, and the right one.
    pub sides: [Side<'c>; 2],
    pub terms: Vec<LoopId>,
}

pub struct Side<'c> {
    /// The factor, as a value of the body.
    pub value: Value<'c>,
    /// The loops that move only this factor: the rows for the left one, the columns for the right.
    pub loops: Vec<LoopId>,
}

/// Where a workgroup's square of the result begins.
pub struct Corner<'c> {
    /// A point in the right matrix of the batch.
    pub start: Point<'c>,
    /// The first row, and the first column.
    pub first: [Int<'c>; 2],
}

impl<'c> Product<'c> {
    pub fn of(task: &'c Task<'c>) -> Option<Self> {
        let (Task { nest, body, .. }, loops) = (task, result_loops(task));
        let (multiplier, mut values) = body.summed_product()?;
        let moves = |value, id| {
            body.inputs_for(value).into_iter().any(|input| nest.moves(&nest.inputs[input], id))
        };
        let (own, batch): (Vec<_>, Vec<_>) =
            loops.iter().partition(|&&id| moves(values[0], id) != moves(values[1], id));
        // Neighbours in a row are to be neighbours in memory.
        if moves(values[0], *own.last()?) {
            values.reverse();
        }
        let side = |value| Side {
            value,
            loops: own.iter().copied().filter(|&id| moves(value, id)).collect(),
        };
        let (sides, terms) = (values.map(side), Vec::from_iter(nest.loops.with(Role::Reduction)));
        let is_whole =
            !sides[0].loops.is_empty() && !terms.is_empty() && !values[0].r#type().is_index();
        (is_whole && nest.loops.rounds(Role::Reduction) != Some(0)).then_some(Self {
            task,
            multiplier,
            batch,
            sides,
            terms,
        })
    }

    /// The number of matrices, rows, columns and terms, or guesses at them.
    pub fn estimates(&self) -> [f64; 4] {
        let size = |&id: &LoopId| self.task.nest.loops[id].size.estimate();
        [&self.batch, &self.sides[0].loops, &self.sides[1].loops, &self.terms]
            .map(|loops| loops.iter().map(size).product())
    }

    /// The number of terms behind one element of the result, or a guess at it.
    pub fn all_terms(&self) -> f64 {
        self.task.nest.loops.estimate(Role::Window) * self.task.nest.loops.estimate(Role::Reduction)
    }

    pub fn sum_type(&self) -> Type<'c> {
        sum_type(self.sides[0].value.r#type())
    }

    /// Both factors as tensor cores would take them: before they are widened, if both are from `f16`.
    pub fn core_values(&self) -> [Value<'c>; 2] {
        let values = self.sides.each_ref().map(|side| side.value);
        let narrow = |value: Value<'c>| {
            let widening = value.defining_op().filter(|op| op.name() == "arith.extf")?;
            Some(widening.operand(0)).filter(|narrow| narrow.r#type().is_f16())
        };
        if let [Some(left), Some(right)] = values.map(narrow) { [left, right] } else { values }
    }

    /// The type of those, if tensor cores can sum their products.
    pub fn core_element(&self) -> Option<Type<'c>> {
        self.sum_type().is_f32().then(|| self.core_values()[0].r#type())
    }

    /// `sum + x * y`
    pub fn multiply_add(
        &self,
        work: &Work<'c>,
        factors: [Value<'c>; 2],
        sum: Value<'c>,
    ) -> Value<'c> {
        self.multiplier.multiply_add(&work.code.b(), factors, sum)
    }

    /// The number of rows, and of columns.
    pub fn lengths(&self, work: &Work<'c>) -> [Int<'c>; 2] {
        self.sides.each_ref().map(|side| work.count(&side.loops))
    }

    /// The number of squares that cover the result.
    pub fn squares(&self, work: &Work<'c>, side: usize) -> Int<'c> {
        let [down, across] = self.lengths(work).map(|length| length.div_ceil(side));
        work.count(&self.batch) * down * across
    }

    pub fn corner(&self, work: &Work<'c>, square: Int<'c>, side: usize) -> Corner<'c> {
        let [down, across] = self.lengths(work).map(|length| length.div_ceil(side));
        let start = work.moved(&work.origin(), &self.batch, square / across / down);
        Corner { start, first: [square / across % down * side, square % across * side] }
    }

    /// The point of a row and a column in some square, and whether the result has that.
    pub fn cell(
        &self,
        work: &Work<'c>,
        start: &Point<'c>,
        at: [Int<'c>; 2],
        side: usize,
    ) -> (Guard<'c>, Point<'c>) {
        let ([rows, columns], [left, right]) = (self.lengths(work), &self.sides);
        let point = work.moved(&work.moved(start, &left.loops, at[0]), &right.loops, at[1]);
        (Guard::inside(at[0], rows, side) & Guard::inside(at[1], columns, side), point)
    }
}

// ANCHOR: untiled
/// A thread for each element. The two rungs differ only in which element a thread's neighbour has.
pub fn write_untiled<'c>(work: &'c Work<'c>, product: &Product<'c>, rung: Rung) {
    let [rows, columns] = product.sides.each_ref().map(|side| &side.loops[..]);
    let order = match rung {
        Rung::Naive => [&product.batch, columns, rows].concat(),
        _ => [&product.batch, rows, columns].concat(),
    };
    grid::for_each(&rung.name(), work.outputs(), |number| {
        work.finish_one(Guard::ALWAYS, &work.moved(&work.origin(), &order, number), |point| {
            let zero = vec![work.code.b().zero(product.sum_type())];
            let mut sum = work.code.fold(work.terms(), zero, |term, sum| {
                let point = work.point_of_term(point, term);
                let factor = |side: &Side<'c>| {
                    work.evaluate(side.value, None, |input| work.read(input, &point))
                };
                let factors = product.sides.each_ref().map(|side| work.widened(factor(side)));
                vec![product.multiply_add(work, factors, sum[0])]
            });
            sum.pop()
        });
    });
}
// ANCHOR_END: untiled
