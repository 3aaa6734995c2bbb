//! Sizes each nest's vectors to the CPU, and each product's tile to its registers. A choice that is
//! there already, from a schedule or an editor, stays.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Pass, Result};

use super::CREATES;
use super::math::is_approximated;
use crate::cost::{
    INTERLEAVED_VECTORS, MAX_DYNAMIC_TILE_VECTORS, MAX_LOOSE_ROWS, MAX_TILE_ROWS, MAX_TILE_VECTORS,
    MAX_WINDOW_PLACES, STREAMS, cycles,
};
use crate::plan::{Body, Factors, Loops, Nest, NestOp, Role, TileAttr, bytes_of};
use crate::program::Program;

/// `--choose-tiles`
pub struct ChooseTiles;

impl Pass for ChooseTiles {
    const NAME: &str = "choose-tiles";
    const DESCRIPTION: &str = "Choose the width of vectors, and the tile of each product";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            program.all::<NestOp>().for_each(|op| choose(program, op));
            Ok(())
        })
    }
}

fn choose<'c>(program: &'c Program<'c>, op: NestOp<'c>) {
    let (nest, body, machine) = (program.nest(op), Body::of(*op), program.machine);
    let loops = &nest.loops;
    // In attention, the vectors run along the queries.
    let columns = loops
        .with(Role::Column)
        .chain(loops.with(Role::Query))
        .next()
        .map(|id| loops[id].size.estimate() as usize);
    let lanes = op.lanes().map_or_else(
        || match columns.zip(body.reduction) {
            Some((columns, sum)) => (machine.vector_bytes / bytes_of(sum.total.r#type()))
                .min(columns.next_power_of_two()),
            None => machine.vector_bytes / body.widest_element(),
        },
        |lanes| lanes as usize,
    );
    program.set_attribute(*op, "lanes", lanes as i64);

    if op.interleave().is_none() && body.ops.iter().any(|&op| is_approximated(op)) {
        program.set_attribute(*op, "interleave", INTERLEAVED_VECTORS as i64);
    }

    let Some(columns) = columns else { return choose_window_tile(program, op, &nest) };
    let is_in_panels =
        Factors::of(&nest, &body).is_some_and(|factors| factors.come_in_panels(&nest));
    if is_in_panels && loops.rounds(Role::Row) == Some(1) && op.tile().is_none() {
        return choose_streams(program, op, columns.div_ceil(lanes));
    }
    let (Tile { rows, vectors }, reason) = match op.tile() {
        Some(tile) => {
            (Tile { rows: tile.rows(), vectors: tile.vectors() }, "as it was told".into())
        }
        None => (
            match body.attention {
                Some(_) => best_attention_tile(columns.div_ceil(lanes), machine.registers),
                None => {
                    // Integers, and weights that are widened, need a register on their way.
                    let spare = usize::from(body.multiplied_floats().is_none());
                    best_tile(loops, columns.div_ceil(lanes), machine.registers - spare)
                }
            },
            format!("the quickest that fits in {} registers", machine.registers),
        ),
    };
    program.set_attribute(*op, "tile", TileAttr::new(op.context(), rows, vectors));
    let kind = if body.attention.is_some() { "two matrix products" } else { "a matrix product" };
    op.remark(format!(
        "is {kind}, in tiles of {rows} by {vectors} vectors of {lanes} lanes, {reason}"
    ));
}

// ANCHOR: streams
/// With one row, no weight is used twice, so the tile is chosen for the memory's sake.
fn choose_streams<'c>(program: &'c Program<'c>, op: NestOp<'c>, vectors_across: usize) {
    let vectors = vectors_across.min(MAX_TILE_VECTORS);
    let streams = (program.machine.registers / 2 / vectors).clamp(1, STREAMS);
    program.set_attribute(*op, "tile", TileAttr::new(op.context(), streams, vectors));
    program.set_attribute(*op, "streams", ());
    op.remark(format!("has one row and waits for memory, so it reads {streams} panels at once"));
}
// ANCHOR_END: streams

/// For a depthwise convolution or a pooling: places that lie side by side share most of their loads.
fn choose_window_tile<'c>(program: &'c Program<'c>, op: NestOp<'c>, nest: &Nest) {
    let Some((across, width)) = nest
        .sliding_window()
        .filter(|_| op.tile().is_none() && op.is_alone() && Body::of(*op).transform.is_none())
    else {
        return;
    };
    // Beside the sums, there is a register for each weight and one for an element.
    let most = program.machine.registers.saturating_sub(width + 1).clamp(1, MAX_WINDOW_PLACES);
    let places = nest.loops[across].size.estimate().max(1.0) as usize;
    let rows = places.div_ceil(places.div_ceil(most));
    program.set_attribute(*op, "tile", TileAttr::new(op.context(), rows, 1));
    op.remark(format!("slides its window over {rows} places at a time, which share their loads"));
}

struct Tile {
    rows: usize,
    vectors: usize,
}

// ANCHOR: tile
/// Tries every tile whose sums fit in the registers beside one row of a panel and one number.
fn best_tile(loops: &Loops, vectors_across: usize, registers: usize) -> Tile {
    let window = loops.estimate(Role::Window) as usize;
    let fits = |tile: &Tile| (tile.rows * window + 1) * tile.vectors < registers;
    let cost = |tile: &Tile| {
        let step = |vectors| cycles(tile.rows * window, vectors);
        let (whole, edge) = (vectors_across / tile.vectors, vectors_across % tile.vectors);
        let tiles_down = (loops.estimate(Role::Row) / tile.rows as f64).ceil();
        tiles_down * (whole as f64 * step(tile.vectors) + step(edge))
    };
    let best = candidates(loops).filter(fits).min_by(|x, y| cost(x).total_cmp(&cost(y)));
    best.unwrap_or(Tile { rows: 1, vectors: 1 })
}
// ANCHOR_END: tile

/// Every panel is whole there, so a wide one may waste more lanes.
fn best_attention_tile(vectors_across: usize, registers: usize) -> Tile {
    let tallest = |vectors: usize| Tile {
        rows: ((registers - 1) / vectors).saturating_sub(1).clamp(1, MAX_LOOSE_ROWS),
        vectors,
    };
    let cost = |tile: &Tile| {
        vectors_across.div_ceil(tile.vectors) as f64 * cycles(tile.rows, tile.vectors)
            / tile.rows as f64
    };
    (1..=MAX_DYNAMIC_TILE_VECTORS)
        .map(tallest)
        .min_by(|x, y| cost(x).total_cmp(&cost(y)))
        .expect("there are some")
}

fn candidates(loops: &Loops) -> impl Iterator<Item = Tile> {
    let inner = loops.with(Role::Row).next_back().and_then(|id| loops[id].size.known());
    let is_even = move |rows: usize| inner.is_some_and(|size| size % rows as i64 == 0);
    let is_static = loops.rounds(Role::Column).is_some();
    let widest = if is_static { MAX_TILE_VECTORS } else { MAX_DYNAMIC_TILE_VECTORS };
    let heights =
        (1..=MAX_TILE_ROWS).rev().filter(move |&rows| rows <= MAX_LOOSE_ROWS || is_even(rows));
    heights.flat_map(move |rows| (1..=widest).map(move |vectors| Tile { rows, vectors }))
}
