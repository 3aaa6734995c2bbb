//! Sizes each nest's vectors to the CPU, and each product's tile to its registers. A choice that is
//! there already, from a schedule or an editor, stays.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Pass, Result};

use super::CREATES;
use crate::cost::{
    MAX_DYNAMIC_TILE_VECTORS, MAX_LOOSE_ROWS, MAX_TILE_ROWS, MAX_TILE_VECTORS, cycles,
};
use crate::plan::{Body, Loops, NestOp, Role, TileAttr, bytes_of};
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
    let (loops, body, machine) = (program.nest(op).loops, Body::of(*op), program.machine);
    let columns = loops.with(Role::Column).next().map(|id| loops[id].size.estimate() as usize);
    let lanes = op.lanes().map_or_else(
        || match columns.zip(body.reduction) {
            Some((columns, sum)) => (machine.vector_bytes / bytes_of(sum.total.r#type()))
                .min(columns.next_power_of_two()),
            None => machine.vector_bytes / body.widest_element(),
        },
        |lanes| lanes as usize,
    );
    program.set_attribute(*op, "lanes", lanes as i64);

    let Some(columns) = columns else { return };
    let (Tile { rows, vectors }, reason) = match op.tile() {
        Some(tile) => {
            (Tile { rows: tile.rows(), vectors: tile.vectors() }, "as it was told".into())
        }
        None => (
            best_tile(&loops, columns.div_ceil(lanes), machine.registers),
            format!("the quickest that fits in {} registers", machine.registers),
        ),
    };
    program.set_attribute(*op, "tile", TileAttr::new(op.context(), rows, vectors));
    op.remark(format!(
        "is a matrix product, in tiles of {rows} by {vectors} vectors of {lanes} lanes, {reason}"
    ));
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

fn candidates(loops: &Loops) -> impl Iterator<Item = Tile> {
    let inner = loops.with(Role::Row).next_back().and_then(|id| loops[id].size.known());
    let is_even = move |rows: usize| inner.is_some_and(|size| size % rows as i64 == 0);
    let is_static = loops.rounds(Role::Column).is_some();
    let widest = if is_static { MAX_TILE_VECTORS } else { MAX_DYNAMIC_TILE_VECTORS };
    let heights =
        (1..=MAX_TILE_ROWS).rev().filter(move |&rows| rows <= MAX_LOOSE_ROWS || is_even(rows));
    heights.flat_map(move |rows| (1..=widest).map(move |vectors| Tile { rows, vectors }))
}
