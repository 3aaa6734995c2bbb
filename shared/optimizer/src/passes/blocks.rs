//! Sizes each product's blocks to the cache. A block is some panels over some of the depth, and every
//! tile of rows passes over one block before the next is touched.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Pass, Result};

use super::CREATES;
use crate::cost::{
    BLOCK_SHARE_OF_CACHE, DEPTH_BYTES, KEY_BLOCK, LONG_ROW_BYTES, MANY_TILES, QUERY_BLOCK_BYTES,
    SHORT_TILES, SMALL_FACTOR_BYTES, STREAMED_ROWS, WEIGHTS_SHARE_OF_CACHE, max_unrolled_sums,
};
use crate::plan::{BlocksAttr, Body, Heads, LoopId, NestOp, Packing, Product, Role, bytes_of};
use crate::program::Program;

/// `--choose-blocks`
pub struct ChooseBlocks;

impl Pass for ChooseBlocks {
    const NAME: &str = "choose-blocks";
    const DESCRIPTION: &str = "Choose how each product uses the caches";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for op in program.all::<NestOp>().filter(|op| op.blocks().is_none()) {
                let (nest, body) = (program.nest(op), Body::of(*op));
                if let Some(product) = Product::of(op, &nest, &body) {
                    choose_blocks(program, op, &product, body.can_pause() && !nest.is_update())?;
                    choose_hints(program, op, &product);
                    choose_short_tiles(program, op, &product);
                } else if let Some(heads) = Heads::of(&nest, &body) {
                    choose_attention_blocks(program, op, heads);
                }
            }
            Ok(())
        })
    }
}

fn choose_blocks<'c>(
    program: &'c Program<'c>,
    op: NestOp<'c>,
    product: &Product,
    can_pause: bool,
) -> Result {
    let (factor, bytes, width) = (product.factor(), product.element_bytes(), product.panel_width());
    let share = match op.packing() {
        Some(Packing::CompileTime) => WEIGHTS_SHARE_OF_CACHE,
        _ => BLOCK_SHARE_OF_CACHE,
    };
    let ((outer, terms_per_round), room) = (product.depth(), program.machine.cache as f64 * share);
    let rounds = &product.nest.loops[outer].size;

    let span = factor.strides[outer].estimate() * rounds.estimate() * bytes as f64;
    let is_streamed = product.down == Role::Parallel;
    let is_in_panels = product.factors.come_in_panels(product.nest) && product.panels() == 1;
    let stays = op.packing().is_none()
        && factor.strides[product.factors.column].is(1)
        && (is_streamed
            || is_in_panels
            || product.tiles_down() <= 1.0
            || span <= SMALL_FACTOR_BYTES);
    let has_long_rows = product.panels() > 1 && product.panels() * width * bytes >= LONG_ROW_BYTES;
    let terms = if stays && has_long_rows && span > room {
        STREAMED_ROWS
    } else {
        DEPTH_BYTES / product.sum_bytes
    };

    let most = (terms / terms_per_round).max(1);
    let depth = match rounds.known().map(|all| all as usize) {
        Some(all) if !can_pause || is_streamed => all,
        Some(all) => all.div_ceil(all.div_ceil(most)),
        None => most,
    };
    let panel_bytes = depth as f64 * terms_per_round as f64 * (width * bytes) as f64;
    let panels = ((room / panel_bytes) as usize).min(product.panels()).max(1);
    program.set_attribute(*op, "blocks", BlocksAttr::try_new(op.context(), panels, depth)?);

    let packing = match op.packing() {
        Some(Packing::CompileTime) => "",
        _ if stays && is_in_panels => ", read in place since the factor comes in panels",
        _ if stays => ", read in place since the factor is small or is read once",
        _ => {
            program.set_attribute(*op, "packing", Packing::RunTime);
            ", each packed at run time so that tiles read it from start to end"
        }
    };
    let (columns, terms) = (panels * width, depth * terms_per_round);
    op.remark(format!("works on blocks of {terms} terms by {columns} columns{packing}"));
    Ok(())
}

fn choose_attention_blocks<'c>(program: &'c Program<'c>, op: NestOp<'c>, heads: Heads) {
    let Some((tile, lanes)) = op.tile().zip(op.lanes()) else { return };
    let width = tile.vectors() * lanes as usize;
    let panel_bytes = width * heads.panel_rows(lanes as usize) * bytes_of(heads.op.mean().r#type());
    let (panels, keys) =
        (QUERY_BLOCK_BYTES.div_ceil(panel_bytes), KEY_BLOCK.next_multiple_of(tile.rows()));
    program.set_attribute(*op, "blocks", BlocksAttr::new(op.context(), panels, keys));
    op.remark(format!("works on blocks of {keys} keys by {} queries", panels * width));
}

fn choose_hints<'c>(program: &'c Program<'c>, op: NestOp<'c>, product: &Product) {
    let (nest, machine) = (product.nest, program.machine);
    let bytes = |view| nest.footprint(view) * product.element_bytes() as f64;
    let has_one_tile = nest.loops.rounds(Role::Row).is_some_and(|rows| rows <= product.rows);
    // With more tiles than one, there is time to fetch the next block while they work on this one.
    if op.packing() == Some(Packing::CompileTime)
        && bytes(product.factor()) >= machine.cache as f64 * WEIGHTS_SHARE_OF_CACHE
        && !has_one_tile
    {
        program.set_attribute(*op, "prefetch_panels", ());
    }
    if bytes(&nest.output) > machine.cache as f64 {
        program.set_attribute(*op, "prefetch_result", ());
    }
    if let Some(sums) = max_unrolled_sums(machine.vector_bytes, machine.registers) {
        program.set_attribute(*op, "max_unrolled_sums", sums as i64);
    }
}

/// A language model that writes has one row. With dynamic columns there are too many kinds of tile already.
fn choose_short_tiles<'c>(program: &'c Program<'c>, op: NestOp<'c>, product: &Product) {
    let loops = &product.nest.loops;
    let fewest = |id: LoopId| loops[id].size.evaluate(|number| number as f64, |_| 1.0);
    let fewest_rows: f64 = loops.with(Role::Row).map(fewest).product();
    let heights = SHORT_TILES.into_iter().filter(|&height| height < product.rows);
    let heights = Vec::from_iter(heights.map(|height| height as i64));
    if loops.rounds(Role::Row).is_none()
        && loops.rounds(Role::Column).is_some()
        && fewest_rows < (MANY_TILES * product.rows) as f64
        && !heights.is_empty()
    {
        op.remark(format!("may have few rows, so it also has tiles of the heights {heights:?}"));
        program.set_attribute(*op, "short_tiles", heights);
    }
}
