//! A language model looks its tokens up in the same large matrix that it multiplies by at the end. If
//! the lookups read the panels, the matrix is stored only once.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dense, Shaped};

use crate::analysis::extent::Extent;
use crate::plan::{LoopId, Product, Role, View};
use crate::program::Program;

/// A matrix that a product has packed whole.
pub struct Table<'c> {
    matrix: Shaped<'c>,
    panels: Shaped<'c>,
    /// The matrix's axis that is the product's columns. The other is its terms.
    column_axis: usize,
    terms: usize,
    width: usize,
}

impl<'c> Table<'c> {
    pub fn of(product: &Product<'_, 'c>, packed: &View<'c>) -> Option<Self> {
        let (factor, loops) = (product.factor(), &product.nest.loops);
        let sizes = factor.source.weights().filter(|&it| Dense::is_resource(it))?.sizes();
        let (&[_, row], (depth, 1)) = (&sizes[..], product.depth()) else { return None };
        let runs_along = |id: LoopId, axis: usize| {
            let (stride, size) = ([row, 1][axis].into(), Extent::from(sizes[axis]));
            factor.strides[id] == stride && loops[id].size == size
        };
        let column_axis = (0..2).find(|&axis| {
            runs_along(product.factors.column, axis) && runs_along(depth, 1 - axis)
        })?;
        (loops.rounds(Role::Parallel) == Some(1)).then_some(Self {
            matrix: factor.source.tensor()?,
            panels: packed.source.tensor()?,
            column_axis,
            terms: sizes[1 - column_axis],
            width: product.panel_width(),
        })
    }

    /// Does nothing while any other op needs the matrix as it is.
    pub fn redirect_lookups(&self, program: &'c Program<'c>) {
        let lookups = self.matrix.users();
        if lookups.iter().any(|op| op.name() != "tensor.extract") {
            return;
        }
        for op in lookups {
            let b = program.before(op);
            let [column, term] =
                [self.column_axis, 1 - self.column_axis].map(|it| op.operand(1 + it));
            let [panel, lane] = ["arith.divui", "arith.remui"]
                .map(|name| b.binary(name, column, b.index(self.width)));
            let next = |outer, size: usize, inner| {
                b.binary("arith.addi", b.binary("arith.muli", outer, b.index(size)), inner)
            };
            let place = next(next(panel, self.terms, term), self.width, lane);
            let new =
                b.op("tensor.extract").operands([*self.panels, place]).value(op.result(0).r#type());
            program.replace_uses(op.result(0), new);
            op.remark("reads its table from the panels of a product, so that it is stored once");
        }
    }
}
