//! The loops around a product's tiles, which keep what the tiles read in the caches.

use super::code::{Int, Span};
use super::cursor::{Base, Cursor, Frame, Pointer};
use super::lanes::Lanes;
use super::pack::pack;
use super::panels::{Ahead, Block, Panels, Progress};
use super::tile::Tiler;
use crate::plan::{BlocksAttr, Packing, Product, Role};
use crate::signature::Task;

/// Threads divide the loops of the role `split`. `scratch` has room for a packed block for each.
pub fn write<'c>(
    frame: &Frame<'c>,
    task: &Task<'c>,
    start: &Cursor<'c>,
    (split, scratch): (Role, Option<Base<'c>>),
) {
    let (product, sizes) = task.product().zip(task.op.blocks()).expect("`launch` has checked");
    let tiler = Tiler::new(frame, task, &product);
    let batch =
        if product.down == Role::Row { frame.axes(&task.nest, Role::Parallel) } else { Vec::new() };
    let (batches, panels, tiles) =
        (frame.rounds(&batch), tiler.columns.size.div_ceil(product.panel_width()), tiler.count);

    let (thread, threads) = (frame.thread, frame.threads);
    let (batches, panels, tiles) = match split {
        Role::Parallel if product.down == Role::Row => {
            (batches.share(thread, threads), panels.all(), tiles.all())
        }
        // There may turn out to be fewer panels than threads.
        Role::Column if panels.known().is_none() && !threads.is(1) => {
            let across = threads.min(panels.max(1));
            let (column, row) = (thread % across, thread / across);
            let down = (threads - column).div_ceil(across);
            (batches.all(), panels.share(column, across), tiles.share(row, down))
        }
        Role::Column => (batches.all(), panels.share(thread, threads), tiles.all()),
        _ => (batches.all(), panels.all(), tiles.share(thread, threads)),
    };
    let blocks = Blocks { frame, task, product: &product, sizes, scratch, tiler, tiles };
    frame.code.repeat(batches.count, |i| {
        blocks.write(&start.at_point(&batch, batches.first + i), panels)
    });
}

/// The elements that a panel takes when it is packed at run time. A transposed block is written a
/// whole square at a time, which may pass the panel's end.
pub fn packed_panel_size(product: &Product, blocks: BlocksAttr) -> usize {
    let (_, terms_per_round) = product.depth();
    blocks
        .depth()
        .saturating_mul(terms_per_round)
        .saturating_add(product.lanes)
        .saturating_mul(product.panel_width())
}

struct Blocks<'a, 'c> {
    frame: &'a Frame<'c>,
    task: &'a Task<'c>,
    product: &'a Product<'a, 'c>,
    sizes: BlocksAttr<'c>,
    scratch: Option<Base<'c>>,
    tiler: Tiler<'a, 'c>,
    /// This thread's tiles of rows.
    tiles: Span<'c>,
}

impl<'c> Blocks<'_, 'c> {
    fn write(&self, at: &Cursor<'c>, panels: Span<'c>) {
        let (code, width, columns) =
            (self.frame.code, self.product.panel_width(), &self.tiler.columns);
        let depth = self.frame.axes(&self.task.nest, Role::Reduction);
        let (outer, inner) = depth.split_first().expect("a product has depth");
        let is_cut = outer.size.known().is_none_or(|all| all as usize > self.sizes.depth());
        pieces(panels.count, Some(self.sizes.panels()), |_, across| {
            let panel = panels.first + across.first;
            let at = at.moved(columns, panel * width);
            let columns = (columns.size - panel * width).min(across.count * width);

            pieces(outer.size.max(1), is_cut.then_some(self.sizes.depth()), |progress, down| {
                let depth = [&[outer.cut(down.count.min(outer.size))], inner].concat();
                let block = Block { at: at.moved(outer, down.first), depth, columns, progress };
                let panels = self.panels(&block, Span { first: panel, ..across });
                let heights = self.task.op.short_tiles().unwrap_or_default();
                code.repeat(self.tiles.count, |tile| {
                    let write = |height| self.row_of_tiles(&block, &panels, tile, height);
                    self.tiler.with_height(self.tiles.first + tile, &heights, &write);
                });
            });
        });
    }

    /// Packs a block, if it needs that.
    fn panels(&self, block: &Block<'c>, across: Span<'c>) -> Panels<'c> {
        let (product, factor, width) =
            (self.product, self.product.factors.vectors, self.product.panel_width());
        let in_place = Panels {
            first: block.at.inputs[factor],
            stride: width,
            depth_strides: block.depth.iter().map(|axis| axis.strides.inputs[factor]).collect(),
            is_padded: false,
            ahead: None,
        };
        match (self.task.op.packing(), self.scratch) {
            (Some(Packing::CompileTime), _) => {
                let stride = product.nest.loops.estimate(Role::Reduction) as usize * width;
                let first = in_place.first.plus(across.first * (stride - width));
                let ahead = self
                    .task
                    .op
                    .prefetch_panels()
                    .map(|_| self.next_block(block, across.count, stride));
                Panels { first, stride, is_padded: true, ahead, ..in_place }
            }
            (_, Some(base)) => {
                let size = packed_panel_size(product, self.sizes);
                let room = Pointer { base, offset: self.frame.thread * self.sizes.panels() * size };
                pack(self.frame, (product, &self.tiler.columns), block, (room, size))
            }
            _ => in_place,
        }
    }

    /// The block of constant panels that comes after this one. Every tile fetches an equal part of
    /// it, since memory could not keep up with one that fetched it all.
    fn next_block(&self, block: &Block<'c>, panels: Int<'c>, panel_stride: usize) -> Ahead<'c> {
        let (code, outer) = (self.frame.code, &block.depth[0]);
        let length = outer.size * outer.strides.inputs[self.product.factors.vectors];
        let is_last =
            block.progress.map_or(code.int(1), |Progress { piece, count }| (piece + 1) / count);
        let width = code.int(self.product.panel_width() as i64);
        Ahead {
            distance: length + is_last * ((panels - 1) * panel_stride),
            step: width.div_ceil(self.tiles.count.max(1)),
        }
    }

    /// The tiles of some rows, across all the panels of a block. Only the last panel of the whole
    /// product can be narrow.
    fn row_of_tiles(&self, block: &Block<'c>, panels: &Panels<'c>, tile: Int<'c>, height: usize) {
        let (code, &Product { lanes, vectors, .. }) = (self.frame.code, self.product);
        let (width, rows) = (
            self.product.panel_width(),
            self.tiler.rows(&block.at, self.tiles.first + tile, height),
        );
        let ahead = panels.ahead.map(|Ahead { distance, step }| {
            let distance = distance + tile * step * self.frame.rounds(&block.depth);
            // A lone tile would only disturb the CPU's own fetching.
            let is_wanted = (self.tiles.count / 2).min(1);
            Ahead { distance: distance * is_wanted, step: step * is_wanted }
        });
        let panels = &Panels { ahead, ..panels.clone() };
        let write =
            |panel, vectors: &[Lanes<'c>]| self.tiler.write(block, &rows, (panels, panel), vectors);
        let (full, whole_panels) = (Lanes::full(code, lanes), block.columns / width);
        if self.tiler.columns.size.known().is_none_or(|all| all >= width as i64) {
            code.repeat(whole_panels, |panel| write(panel, &vec![full; vectors]));
        }

        let (rest, known_rest) = (block.columns % width, self.tiler.columns.size % width);
        let edge = |whole| {
            [vec![full; whole], vec![Lanes { count: lanes, active: rest - whole * lanes }]].concat()
        };
        let edges = match known_rest.known() {
            Some(0) => Vec::new(),
            Some(_) => vec![Lanes::covering(known_rest, lanes)],
            None => (0..vectors).map(edge).collect(),
        };
        for edge in edges {
            code.if_equal(rest.div_ceil(lanes), code.int(edge.len() as i64), |is_this_wide| {
                if is_this_wide {
                    write(whole_panels, &edge);
                }
            });
        }
    }
}

/// Cuts `0..size` into the fewest pieces of about equal size that are no longer than `most`.
fn pieces<'c>(
    size: Int<'c>,
    most: Option<usize>,
    body: impl FnOnce(Option<Progress<'c>>, Span<'c>),
) {
    let Some(most) = most else { return body(None, size.all()) };
    let count = size.div_ceil(most);
    size.code().repeat(count, |piece| {
        let even = (size % count)
            .is(0)
            .then(|| Span { first: piece * (size / count), count: size / count });
        body(Some(Progress { piece, count }), even.unwrap_or_else(|| size.share(piece, count)));
    });
}
