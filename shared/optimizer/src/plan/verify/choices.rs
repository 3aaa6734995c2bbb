//! Whether code can be emitted for what has been chosen for a nest.

use std::ops::RangeInclusive;

use mountain_goat_bridge::{Result, bail, ensure};

use crate::plan::{
    BlocksAttr, Body, Factors, Heads, Nest, NestOp, Packing, Product, Role, ThreadsAttr, TileAttr,
    VerifyBlocksAttr, VerifyThreadsAttr, VerifyTileAttr,
};

impl VerifyTileAttr<'_> for TileAttr<'_> {
    fn verify(rows: usize, vectors: usize) -> Result {
        within("a tile has", 1..=32, "rows", rows)?;
        within("a tile has", 1..=16, "vectors", vectors)
    }
}

impl VerifyBlocksAttr<'_> for BlocksAttr<'_> {
    fn verify(panels: usize, depth: usize) -> Result {
        within("a block has", 1..=1 << 24, "panels", panels)?;
        within("a block covers", 1..=1 << 24, "rounds", depth)
    }
}

impl VerifyThreadsAttr<'_> for ThreadsAttr<'_> {
    fn verify(count: usize, split: Role, _threshold: usize) -> Result {
        ensure!(
            split.moves_result() && !matches!(split, Role::Patch | Role::Feature),
            "threads cannot split a {split} loop"
        );
        within("a kernel runs on", 1..=1024, "threads", count)
    }
}

fn within(subject: &str, range: RangeInclusive<usize>, unit: &str, number: usize) -> Result {
    let (least, most) = (range.start(), range.end());
    ensure!(range.contains(&number), "{subject} {least} to {most} {unit}, not {number}");
    Ok(())
}

pub fn verify<'c>(op: NestOp, nest: &Nest<'c>, body: &Body<'c>) -> Result {
    let loops = &nest.loops;
    ensure!(
        loops.iter().is_sorted_by_key(|r#loop| r#loop.role.bits()),
        "needs its loops in the order parallel, row, column, patch, query, feature, key, window, reduction, lookup"
    );
    if let Some(lanes) = op.lanes() {
        let is_fit = (1..=256).contains(&lanes) && lanes.count_ones() == 1;
        ensure!(is_fit, "needs a power of two up to 256 as its lanes, not {lanes}");
    }
    if let Some(vectors) = op.interleave() {
        within("a body is computed for", 1..=16, "vectors at once", vectors as usize)?;
    }
    if body.attention.is_some() {
        return verify_attention(op, nest, body);
    } else if loops.has(Role::Column) {
        return verify_product(op, nest, body);
    }
    let has_parts = loops.has(Role::Row) || body.pooling.is_some();
    let has_choices = op.tile().is_some()
        && (nest.sliding_window().is_none() || body.transform.is_some())
        || op.packing().is_some()
        || op.blocks().is_some();
    ensure!(
        !has_parts && !has_choices,
        "has no column loop, so it is no product, and takes no rows, pooling, tile, packing or blocks"
    );
    let can_split = |threads: ThreadsAttr| loops.with(threads.split()).next().is_some();
    ensure!(op.threads().is_none_or(can_split), "has no loop for its threads to split");
    Ok(())
}

fn verify_attention<'c>(op: NestOp, nest: &Nest<'c>, body: &Body<'c>) -> Result {
    let has_others = [Role::Row, Role::Column].iter().any(|&role| nest.loops.has(role))
        || op.packing().is_some();
    let Some(heads) = Heads::of(nest, body).filter(|_| !has_others) else {
        bail!(
            "needs scores from queries and keys of a static width, and values along its result's innermost axis"
        );
    };
    let Some(blocks) = op.blocks() else { return Ok(()) };
    let Some((tile, lanes)) = op.tile().zip(op.lanes()) else {
        bail!("needs lanes and a tile, before blocks")
    };
    let rows = heads
        .panel_rows(lanes as usize)
        .saturating_mul(blocks.panels())
        .saturating_add(blocks.depth());
    within(
        "a block of attention takes",
        1..=1 << 17,
        "elements of the stack",
        rows.saturating_mul(tile.vectors() * lanes as usize),
    )
}

fn verify_product(op: NestOp, nest: &Nest, body: &Body) -> Result {
    let loops = &nest.loops;
    let Some(Factors { column, .. }) = Factors::of(nest, body) else {
        bail!(
            "has a column loop, so it must sum the products of an input that the column does not move and a tensor that no row moves"
        );
    };
    ensure!(
        loops.with(Role::Column).count() == 1 && nest.output.strides[column].is(1),
        "needs one column loop, which goes along its result's innermost axis"
    );
    ensure!(
        Factors::suit(loops, body.can_pause(), nest.destination().shape())
            && loops.with(Role::Reduction).skip(1).all(|id| loops[id].size.known().is_some()),
        "cannot be a product with the loops {loops}"
    );
    let Some(product) = Product::of(op, nest, body) else {
        ensure!(
            op.packing().is_none() && op.blocks().is_none(),
            "needs lanes and a tile, before packing or blocks"
        );
        return Ok(());
    };

    for height in op.short_tiles().unwrap_or_default() {
        within("a short tile has", 1..=product.rows, "rows", height as usize)?;
    }
    ensure!(
        op.streams().is_none()
            || loops.rounds(Role::Row) == Some(1)
                && !loops.has(Role::Window)
                && op.packing().is_none(),
        "reads streams, so it takes no rows, pooling or packing"
    );
    let factor = product.factor();
    match op.packing() {
        Some(Packing::CompileTime) => {
            let r#type = factor.source.tensor().map(|tensor| tensor.shape());
            let is_packed = product.packed() == r#type.zip(Some(factor.strides.clone()));
            ensure!(
                is_packed && factor.offset.is(0),
                "has a factor that was not packed for panels of {} columns; change a tile before the stage `packed`",
                product.panel_width()
            );
        }
        None if op.blocks().is_some() => {
            ensure!(
                factor.strides[column].is(1),
                "needs packing, since its factor's columns are not neighbours"
            );
        }
        _ => {}
    }
    let is_cut =
        |blocks: BlocksAttr| loops[product.depth().0].size.estimate() > blocks.depth() as f64;
    ensure!(
        body.can_pause() && !nest.is_update() || !op.blocks().is_some_and(is_cut),
        "needs blocks of its whole depth, since a sum that is half done cannot wait in its result"
    );
    Ok(())
}
