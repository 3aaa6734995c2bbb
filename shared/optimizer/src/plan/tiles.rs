//! Sizes a product's tiles to the registers, and its blocks to the cache.

use super::panels::Factors;
use crate::kernel::{Panels, Product, Tile};
use crate::machine::Machine;
use crate::nest::{Nest, Role, size_of};

/// Rows at unrelated addresses each take a general register.
const MAX_LOOSE_ROWS: usize = 8;
/// A tile sums about this many bytes of each row at a time, which then stay in the nearest cache.
const DEPTH_BYTES: usize = 2048;
/// A factor that is no larger stays in the nearest cache, however it is laid out.
const SMALL_FACTOR_BYTES: f64 = 32_768.0;
/// A large factor that is read only once is read along this many of its rows at a time. The CPU
/// fetches ahead along a few rows, but not down a panel.
const STREAMED_ROWS: usize = 8;
/// Shorter rows lie close enough together for the CPU to follow a panel down them.
const LONG_ROW_BYTES: usize = 512;

/// A product with its tile. [`choose_blocks`] fills in the rest.
pub fn choose(nest: &Nest, Factors { scalars, vectors, .. }: Factors, machine: Machine) -> Product {
    let columns = nest.count(Role::Column).estimate() as usize;
    let lanes = machine.vector_bytes / size_of(nest.operands[vectors].element);
    let lanes = lanes.min(columns.next_power_of_two());
    let mut merged = nest.clone();
    merged.merge_loops();
    Product {
        scalars,
        vectors,
        lanes,
        tile: best_tile(&merged, columns.div_ceil(lanes), machine.registers),
        panels: Panels::InPlace,
        depth_block: None,
        panels_per_block: 1,
        shared: Role::Row,
        cache: machine.cache,
    }
}

// ANCHOR: tile
/// Tries every tile whose sums fit in the registers beside one row of a panel and one number.
fn best_tile(nest: &Nest, vectors: usize, registers: usize) -> Tile {
    let window = nest.count(Role::Window).factor as usize;
    let fits = |tile: &Tile| (tile.rows * window + 1) * tile.vectors < registers;
    let cost = |tile: &Tile| {
        let step = |vectors| cycles(tile.rows * window, vectors);
        let across =
            (vectors / tile.vectors) as f64 * step(tile.vectors) + step(vectors % tile.vectors);
        tiles_down(nest, tile) * across
    };
    candidates(nest)
        .filter(fits)
        .min_by(|x, y| cost(x).total_cmp(&cost(y)))
        .unwrap_or(Tile { rows: 1, vectors: 1 })
}

/// The time for one step of a tile's sums, on a core that starts two multiply-adds and two loads
/// in a cycle, and takes four cycles for a multiply-add. Loads also count a little for themselves.
fn cycles(rows: usize, vectors: usize) -> f64 {
    let (rows, vectors) = (rows as f64, vectors as f64);
    let busiest = (rows * vectors / 2.0).max((rows + vectors) / 2.0).max(4.0);
    if vectors == 0.0 { 0.0 } else { busiest + 0.1 * (rows + 2.0 * vectors) }
}
// ANCHOR_END: tile

/// How many tiles it takes to cover the rows.
fn tiles_down(nest: &Nest, tile: &Tile) -> f64 {
    (nest.count(Role::Row).estimate() / tile.rows as f64).ceil()
}

fn candidates(nest: &Nest) -> impl Iterator<Item = Tile> {
    let inner = nest.loops_with(Role::Row).last().and_then(|it| nest.loops[it].size.known());
    let is_even = move |rows: usize| inner.is_some_and(|size| size % rows as i64 == 0);
    // With a dynamic width, every narrower tile is compiled too.
    let widest = if nest.count(Role::Column).known().is_some() { 8 } else { 4 };
    let heights = (1..=16).rev().filter(move |&rows| rows <= MAX_LOOSE_ROWS || is_even(rows));
    heights.flat_map(move |rows| (1..=widest).map(move |vectors| Tile { rows, vectors }))
}

/// A block of panels takes half the second-level cache, and every tile of rows passes over it.
pub fn choose_blocks(nest: &Nest, product: &mut Product, machine: Machine) {
    let b = &nest.operands[product.vectors];
    let (size, width) = (size_of(b.element), product.panel_width());
    let loops: Vec<_> = nest.loops_with(Role::Reduction).map(|it| &nest.loops[it].size).collect();
    let inner: usize = loops[1..].iter().map(|it| it.factor as usize).product();
    let tiles = tiles_down(nest, &product.tile);
    let panels = (nest.count(Role::Column).estimate() as usize).div_ceil(width);

    let column = nest.loops_with(Role::Column).next().expect("a product has columns");
    let span =
        b.strides[nest.loops.len() - loops.len()].estimate() * loops[0].estimate() * size as f64;
    let can_stay = b.strides[column].is(1) && (tiles <= 1.0 || span <= SMALL_FACTOR_BYTES);
    let stays = product.panels == Panels::InPlace && can_stay;
    let has_long_rows = panels > 1 && panels * width * size >= LONG_ROW_BYTES;
    let is_streamed = stays && has_long_rows && span > machine.cache as f64 / 2.0;

    let can_pause = nest.pooling.is_none() && nest.output().element == b.element;
    let terms = if is_streamed { STREAMED_ROWS } else { DEPTH_BYTES / size };
    let most = (terms / inner).max(1);
    let outer = match loops[0].known().map(|it| it as usize) {
        Some(all) if all <= most || !can_pause => all,
        Some(all) => *product.depth_block.insert(all.div_ceil(all.div_ceil(most))),
        None => *product.depth_block.insert(most),
    };
    product.panels_per_block =
        (machine.cache / 2 / (outer * inner * width * size)).clamp(1, panels);
    if product.panels == Panels::InPlace && !stays {
        // A transposed block is written a whole square at a time, which may pass the panel's end.
        product.panels =
            Panels::Packed { stride: (outer * inner + product.lanes) * width, scratch: 0 };
    }
    product.shared = best_to_share(nest, product, machine.threads as f64);
}

/// The loops that threads can divide most evenly.
fn best_to_share(nest: &Nest, product: &Product, threads: f64) -> Role {
    let balance = |count: f64| count / ((count / threads).ceil() * threads);
    let columns = nest.count(Role::Column).estimate() / product.panel_width() as f64;
    // Threads that share rows must each pack every panel, so that choice comes last.
    let row_bias = if matches!(product.panels, Panels::Packed { .. }) { 0.9 } else { 0.98 };
    let ways = [
        (Role::Row, balance(tiles_down(nest, &product.tile)) * row_bias),
        (Role::Column, balance(columns)),
        (Role::Parallel, balance(nest.count(Role::Parallel).estimate())),
    ];
    ways.into_iter().max_by(|x, y| x.1.total_cmp(&y.1)).map_or(Role::Row, |it| it.0)
}
