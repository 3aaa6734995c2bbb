//! The innermost part of a product: a few rows by a few vectors, summed in registers.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Op, Value};

use super::Product;
use super::code::Int;
use super::cursor::{Axis, Cursor, Frame, Pointer};
use super::lanes::Lanes;
use super::product::{Block, Source};
use crate::body::Step;
use crate::machine::Machine;
use crate::nest::{Fold, Nest, Role, size_of};

/// Which piece of the depth a block covers, out of how many.
#[derive(Clone, Copy)]
pub struct Progress<'c> {
    pub piece: Int<'c>,
    pub count: Int<'c>,
}

/// Writes a product's tiles.
pub struct Tiler<'a, 'c> {
    frame: &'a Frame<'c>,
    nest: &'a Nest<'c>,
    product: &'a Product,
    sum: Fold<'c>,
    rows: Vec<Axis<'c>>,
    window: Vec<Axis<'c>>,
    pub columns: Axis<'c>,
    /// The number of tiles that cover the rows.
    pub count: Int<'c>,
}

/// One vector of a tile.
struct Cell<'c> {
    at: Cursor<'c>,
    lanes: Lanes<'c>,
    sum: Value<'c>,
}

impl<'a, 'c> Tiler<'a, 'c> {
    pub fn new(frame: &'a Frame<'c>, nest: &'a Nest<'c>, product: &'a Product) -> Self {
        Self {
            frame,
            nest,
            product,
            sum: nest.reduction.expect("a product reduces"),
            rows: frame.axes(nest, Role::Row),
            window: frame.axes(nest, Role::Window),
            columns: frame.axes(nest, Role::Column).remove(0),
            count: frame.int(&nest.count(Role::Row)).div_ceil(product.tile.rows),
        }
    }

    /// Where each row of a tile begins, and after each the rest of its pooling window. The last tile
    /// repeats the last row as often as it must, and so needs no code of its own.
    pub fn rows(&self, at: &Cursor<'c>, tile: Int<'c>) -> Vec<Cursor<'c>> {
        let (code, height) = (self.frame.code, self.product.tile.rows);
        let rows: Vec<_> = match self.rows.last().filter(|it| (it.size % height).is(0)) {
            Some(inner) => {
                let first = at.at_point(&self.rows, tile * height);
                (0..height).map(|row| first.moved(inner, row)).collect()
            }
            None => {
                let last = self.frame.int(&self.nest.count(Role::Row)) - 1;
                (0..height)
                    .map(|row| at.at_point(&self.rows, (tile * height + row).min(last)))
                    .collect()
            }
        };
        let window = 0..self.nest.count(Role::Window).factor;
        rows.iter()
            .flat_map(|row| window.clone().map(|it| row.at_point(&self.window, code.int(it))))
            .collect()
    }

    pub fn write(
        &self,
        block: &Block<'c>,
        rows: &[Cursor<'c>],
        (source, panel): (&Source<'c>, Int<'c>),
        vectors: &[Lanes<'c>],
    ) {
        let (code, lanes) = (self.frame.code, self.product.lanes);
        let first_column = panel * self.product.panel_width();
        let places = || {
            let cells =
                rows.iter().flat_map(|row| vectors.iter().enumerate().map(move |it| (row, it)));
            cells.map(|(row, (i, &vector))| {
                (row.moved(&self.columns, first_column + i * lanes), vector)
            })
        };
        let output = self.nest.operands.len() - 1;
        if self.nest.footprint(output) * size_of(self.sum.r#type) as f64 > self.product.cache as f64
        {
            places().for_each(|(at, _)| prefetch(at.output(), true, 3));
        }

        let whole = vec![Lanes::full(code, lanes); vectors.len()];
        let loaded = if source.is_padded { &whole } else { vectors };
        let sums = self.multiply(block, rows, (source, panel), loaded);
        self.keep_in_registers(&sums);
        let mut cells: Vec<_> =
            places().zip(sums).map(|((at, lanes), sum)| Cell { at, lanes, sum }).collect();

        let Some(Progress { piece, count }) = block.progress else {
            self.add_start(&mut cells);
            return self.finish(&cells);
        };
        // The sums so far wait in the output. A repeated row is read twice before it is written.
        let sums = code.fold(piece.min(1), cells.iter().map(|it| it.sum).collect(), |_, sums| {
            let earlier = |cell: &Cell<'c>| cell.lanes.load(cell.at.output(), code.int(1));
            cells.iter().zip(sums).map(|(cell, sum)| code.b().addf(earlier(cell), sum)).collect()
        });
        cells.iter_mut().zip(sums).for_each(|(cell, sum)| cell.sum = sum);
        let is_plain =
            self.nest.starts_at_zero() && self.nest.body.steps()[self.nest.result] == Step::Reduced;
        if is_plain {
            return self.finish(&cells);
        }
        code.if_equal(piece + 1, count, |is_last| {
            if is_last {
                let mut cells: Vec<_> =
                    cells.iter().map(|it| Cell { at: it.at.clone(), ..*it }).collect();
                self.add_start(&mut cells);
                self.finish(&cells);
            } else {
                cells.iter().for_each(|cell| cell.lanes.store(cell.sum, cell.at.output()));
            }
        });
    }

    // ANCHOR: multiply
    /// The micro-kernel. Each step loads a row of the panel and one number for each row of the tile,
    /// and multiplies each with each.
    fn multiply(
        &self,
        block: &Block<'c>,
        rows: &[Cursor<'c>],
        (source, panel): (&Source<'c>, Int<'c>),
        vectors: &[Lanes<'c>],
    ) -> Vec<Value<'c>> {
        let (code, &Product { scalars, lanes, .. }) = (self.frame.code, self.product);
        let panel = source.first.plus(panel * source.panel_stride);
        let start = Cursor(rows.iter().map(|row| row.0[scalars]).chain([panel]).collect());
        let axis = |(axis, &stride): (&Axis<'c>, _)| Axis {
            size: axis.size,
            strides: [vec![axis.strides[scalars]; rows.len()], vec![stride]].concat(),
        };
        let depth: Vec<_> = block.depth.iter().zip(&source.depth_strides).map(axis).collect();

        let zero = code.b().broadcast(code.b().zero(self.sum.r#type), lanes);
        self.frame.fold(&depth, &start, vec![zero; rows.len() * vectors.len()], &|at, mut sums| {
            let (panel, rows) = at.0.split_last().expect("the panel comes last");
            if let Some(ahead) = source.ahead {
                prefetch(panel.plus(ahead), false, 2);
            }
            let load =
                |(i, vector): (usize, &Lanes<'c>)| vector.load(panel.plus(i * lanes), code.int(1));
            let ys: Vec<_> = vectors.iter().enumerate().map(load).collect();
            for (&row, sums) in rows.iter().zip(sums.chunks_mut(ys.len())) {
                let x = vectors[0].load(row, code.int(0));
                sums.iter_mut().zip(&ys).for_each(|(sum, &y)| *sum = code.b().fma(x, y, *sum));
            }
            sums
        })
    }
    // ANCHOR_END: multiply

    /// Unrolled, the micro-kernel needs a second register for many of its sums, and LLVM would keep
    /// some of a large tile's on the stack. AVX-512 is spared, as its FMA broadcasts from memory.
    fn keep_in_registers(&self, sums: &[Value<'c>]) {
        let Machine { vector_bytes, registers, .. } = self.frame.machine;
        if vector_bytes >= 64 || 2 * sums.len() < registers {
            return;
        }
        // A sum of one term has no loop.
        let is_loop = |op: &Op| op.name() == "scf.for";
        if let Some(outermost) = sums[0].defining_op().filter(is_loop) {
            let innermost = outermost.descendants().into_iter().rfind(is_loop);
            self.frame.code.b().keep_rolled(innermost.unwrap_or(outermost));
        }
    }

    /// Adds what the op's destination held, such as a bias.
    fn add_start(&self, cells: &mut [Cell<'c>]) {
        for Cell { at, lanes, sum } in cells.iter_mut().filter(|_| !self.nest.starts_at_zero()) {
            let start = lanes.compute(self.nest, self.sum.start, (at, &self.columns), None);
            *sum = self.frame.code.b().addf(start, *sum);
        }
    }

    /// Does the work of the ops that were fused in, while the sums are still in registers.
    fn finish(&self, cells: &[Cell<'c>]) {
        let (b, nest) = (self.frame.code.b(), self.nest);
        let compute = |step, cell: &Cell<'c>| {
            cell.lanes.compute(nest, step, (&cell.at, &self.columns), Some(cell.sum))
        };
        let window = nest.count(Role::Window).factor as usize;
        let width = cells.len() / (self.product.tile.rows * window);
        for row in cells.chunks(window * width) {
            for (column, first) in row[..width].iter().enumerate() {
                let result = match nest.pooling {
                    None => compute(nest.result, first),
                    Some(pooling) => {
                        let results =
                            row[column..].iter().step_by(width).map(|it| compute(nest.result, it));
                        results.fold(compute(pooling.start, first), |x, y| {
                            pooling.combiner.apply(&b, x, y)
                        })
                    }
                };
                first.lanes.store(result, first.at.output());
            }
        }
    }
}

/// `memref.prefetch`. A locality of 3 asks for the nearest cache, and 2 for the next.
fn prefetch(Pointer { buffer, offset }: Pointer, to_write: bool, locality: i64) {
    let (b, Some(buffer)) = (offset.code().b(), buffer) else { return };
    b.op("memref.prefetch")
        .operands([*buffer, offset.value()])
        .attribute("isWrite", to_write)
        .attribute("localityHint", b.integer_attribute(b.integer_type(32), locality))
        .attribute("isDataCache", true)
        .insert();
}
