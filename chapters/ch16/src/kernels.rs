//! The code of each kind of kernel. Nothing here makes a choice that a [`Mapping`] holds.

mod factor;
mod product;
mod rows;
mod teams;
mod tensor_cores;
mod tiles;
mod work;

use mountain_goat_bridge::Result;

use crate::grid::{self, Guard, MAX_COUNT};
use crate::mapping::{MAX_SHARE, Mapping, Team, Tile};
use crate::rung::Rung;
pub use product::Product;
pub use work::Work;

/// A thread of a product makes a round for each term. With more, teams take over.
pub const MAX_PRODUCT_TERMS: usize = 1 << 15;

/// Writes the launches that do some work, where its `code` stands on the host.
pub fn write<'c>(works: &'c [Work<'c>], mapping: Mapping) -> Result {
    for work in works {
        grid::limit(work.outputs(), MAX_COUNT, "elements in its result")?;
        grid::limit(work.terms(), MAX_COUNT, "terms in a reduction")?;
    }
    match (mapping, works) {
        (Mapping::Teams { team, .. }, [_, _, ..]) => rows::write(works, team),
        (Mapping::Teams { team, rounds }, _) => {
            let work = &works[0];
            unless_long(work, team.size * rounds, (team, rounds), || teams::write(work, team))
        }
        (Mapping::Product { rung, tile }, _) => {
            let (work, team) = (&works[0], Team { size: 32, is_interleaved: false });
            unless_long(work, MAX_PRODUCT_TERMS, (team, MAX_SHARE), || product(work, rung, tile))
        }
        (Mapping::Elements, _) => elements(&works[0]),
    }
}

// ANCHOR: elements
/// `result[n] = body(inputs[n])`, with a thread for each `n`.
fn elements<'c>(work: &'c Work<'c>) -> Result {
    grid::for_each("elements", work.outputs(), |number| {
        let point = work.point_of_output(number);
        work.finish_one(Guard::ALWAYS, &point, |point| work.only_term(point));
    });
    Ok(())
}
// ANCHOR_END: elements

fn product<'c>(work: &'c Work<'c>, rung: Rung, tile: Tile) -> Result {
    let product = Product::of(work.task).expect("the mapping has been checked");
    grid::limit(
        work.windows() * work.terms(),
        MAX_PRODUCT_TERMS,
        "terms in the sums that it pools",
    )?;
    match rung {
        Rung::Naive | Rung::Coalesced => product::write_untiled(work, &product, rung),
        Rung::TensorCores => tensor_cores::write(work, &product, tile),
        _ => tiles::write(work, &product, tile, rung == Rung::Vectors),
    }
    Ok(())
}

/// Splits a reduction of more than so many terms. If their number is dynamic, the host decides.
fn unless_long<'c>(
    work: &'c Work<'c>,
    most: usize,
    (team, rounds): (Team, usize),
    whole: impl Fn() -> Result,
) -> Result {
    if work.task.body.pooling.is_some() {
        return whole();
    }
    let (terms, mut outcome) = (work.terms(), Ok(()));
    work.code.if_equal(terms.min(most), terms, |is_short| {
        let written = if is_short { whole() } else { teams::write_split(work, team, rounds) };
        outcome = outcome.clone().and(written);
    });
    outcome
}
