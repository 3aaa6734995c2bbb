//! The loops around a product's tiles, which keep what the tiles read in the caches.

use super::code::Int;
use super::cursor::{Axis, Cursor, Frame, Pointer};
use super::lanes::Lanes;
use super::pack::pack;
use super::tile::{Progress, Tiler};
use super::{Panels, Product};
use crate::nest::{Nest, Role, size_of};

/// `first..first + count`
type Span<'c> = (Int<'c>, Int<'c>);

pub fn write<'c>(frame: &Frame<'c>, nest: &Nest<'c>, product: &Product) {
    let (code, batch) = (frame.code, frame.axes(nest, Role::Parallel));
    let tiler = Tiler::new(frame, nest, product);
    let batches = frame.int(&nest.count(Role::Parallel));
    let panels = tiler.columns.size.div_ceil(product.panel_width());

    let (thread, threads, whole) = (frame.thread, frame.threads, |count| (code.int(0), count));
    let (batches, panels, tiles) = match product.shared {
        Role::Parallel => (batches.share(thread, threads), whole(panels), whole(tiler.count)),
        // There may turn out to be fewer panels than threads.
        Role::Column if panels.known().is_none() && !threads.is(1) => {
            let across = threads.min(panels.max(1));
            let (column, row) = (thread % across, thread / across);
            let down = (threads - column).div_ceil(across);
            (whole(batches), panels.share(column, across), tiler.count.share(row, down))
        }
        Role::Column => (whole(batches), panels.share(thread, threads), whole(tiler.count)),
        _ => (whole(batches), whole(panels), tiler.count.share(thread, threads)),
    };
    let blocks = Blocks { frame, nest, product, tiler, tiles };
    code.repeat(batches.1, |i| {
        blocks.write(&frame.start(nest).at_point(&batch, batches.0 + i), panels)
    });
}

struct Blocks<'a, 'c> {
    frame: &'a Frame<'c>,
    nest: &'a Nest<'c>,
    product: &'a Product,
    tiler: Tiler<'a, 'c>,
    /// This thread's tiles of rows.
    tiles: Span<'c>,
}

/// Some panels, over some of the depth.
pub struct Block<'c> {
    /// Where the nest's operands are at the block's first column and first term.
    pub at: Cursor<'c>,
    pub depth: Vec<Axis<'c>>,
    pub columns: Int<'c>,
    pub progress: Option<Progress<'c>>,
}

/// Where tiles read a block's panels.
#[derive(Clone)]
pub struct Source<'c> {
    pub first: Pointer<'c>,
    pub panel_stride: usize,
    /// One for each reduction loop.
    pub depth_strides: Vec<Int<'c>>,
    /// Whether a panel has room for whole vectors past the last column.
    pub is_padded: bool,
    /// How far on the next block lies, if it is worth fetching while tiles work on this one.
    pub ahead: Option<Int<'c>>,
}

impl<'c> Blocks<'_, 'c> {
    fn write(&self, at: &Cursor<'c>, (first, panels): Span<'c>) {
        let (code, product, columns) = (self.frame.code, self.product, &self.tiler.columns);
        let depth = self.frame.axes(self.nest, Role::Reduction);
        pieces(panels, Some(product.panels_per_block), |_, (start, count)| {
            let (panel, width) = (first + start, product.panel_width());
            let at = at.moved(columns, panel * width);
            let columns = (columns.size - panel * width).min(count * width);

            pieces(depth[0].size.max(1), product.depth_block, |progress, (start, count)| {
                let block = Block {
                    at: at.moved(&depth[0], start),
                    depth: [&[depth[0].cut(count.min(depth[0].size))], &depth[1..]].concat(),
                    columns,
                    progress,
                };
                let source = self.source(&block, panel);
                code.repeat(self.tiles.1, |tile| self.row_of_tiles(&block, &source, tile));
            });
        });
    }

    /// Packs a block, if it needs that.
    fn source(&self, block: &Block<'c>, panel: Int<'c>) -> Source<'c> {
        let (product, width) = (self.product, self.product.panel_width());
        let in_place = Source {
            first: block.at.0[product.vectors],
            panel_stride: width,
            depth_strides: block.depth.iter().map(|it| it.strides[product.vectors]).collect(),
            is_padded: false,
            ahead: None,
        };
        match product.panels {
            Panels::InPlace => in_place,
            Panels::Constant { stride } => {
                let first = in_place.first.plus(panel * (stride - width));
                let ahead = self.next_block(block, stride);
                Source { first, panel_stride: stride, is_padded: true, ahead, ..in_place }
            }
            Panels::Packed { stride, scratch } => {
                let room = block.at.0[scratch]
                    .plus(self.frame.thread * (product.panels_per_block * stride));
                pack(self.frame, product, block, &self.tiler.columns, room, stride)
            }
        }
    }

    /// From a block of constant panels to the next, if they are too large to stay in the cache.
    fn next_block(&self, block: &Block<'c>, panel_stride: usize) -> Option<Int<'c>> {
        let (code, product) = (self.frame.code, self.product);
        let bytes = self.nest.footprint(product.vectors)
            * size_of(self.nest.operands[product.vectors].element) as f64;
        if bytes < product.cache as f64 / 2.0 || self.tiler.count.known().is_some_and(|it| it < 2) {
            return None;
        }
        let length = block.depth[0].size * block.depth[0].strides[product.vectors];
        let is_last = block.progress.map_or(code.int(1), |it| (it.piece + 1) / it.count);
        Some(length + is_last * ((product.panels_per_block - 1) * panel_stride))
    }

    /// The tiles of some rows, across all the panels of a block. Only the last panel of the whole
    /// product can be narrow.
    fn row_of_tiles(&self, block: &Block<'c>, source: &Source<'c>, tile: Int<'c>) {
        let (code, &Product { lanes, tile: shape, .. }) = (self.frame.code, self.product);
        let width = self.product.panel_width();
        let rows = self.tiler.rows(&block.at, self.tiles.0 + tile);
        // Each of the first tiles fetches one vector of each row of the next block's panels.
        let source = &Source {
            ahead: source.ahead.map(|it| it + tile.min(shape.vectors - 1) * lanes),
            ..source.clone()
        };
        let write =
            |panel, vectors: &[Lanes<'c>]| self.tiler.write(block, &rows, (source, panel), vectors);
        let (full, whole_panels) = (Lanes::full(code, lanes), block.columns / width);
        if self.tiler.columns.size.known().is_none_or(|all| all >= width as i64) {
            code.repeat(whole_panels, |panel| write(panel, &vec![full; shape.vectors]));
        }

        let (rest, known_rest) = (block.columns % width, self.tiler.columns.size % width);
        let mut edges = Vec::new();
        match known_rest.known() {
            Some(0) => {}
            Some(_) => edges.push(Lanes::covering(known_rest, lanes)),
            None => edges.extend((0..shape.vectors).map(|whole| {
                [vec![full; whole], vec![Lanes { count: lanes, active: rest - whole * lanes }]]
                    .concat()
            })),
        }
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
    let Some(most) = most else { return body(None, (size.code().int(0), size)) };
    let count = size.div_ceil(most);
    size.code().repeat(count, |piece| {
        let even = (size % count).is(0).then(|| (piece * (size / count), size / count));
        body(Some(Progress { piece, count }), even.unwrap_or_else(|| size.share(piece, count)));
    });
}
