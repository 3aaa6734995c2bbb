//! How a kernel is spread over threads. One pass chooses that and writes it on the op, and the next obeys.

use clap::ValueEnum;
use mountain_goat_bridge::{Editor, Op, Result, bail, ensure};
use mountain_goat_optimizer::back_end::{Role, Signature, bytes_of};

use crate::grid::THREADS;
use crate::kernels::Product;
use crate::rung::Rung;

const MAPPING: &str = "grid.mapping";
const TEAM: &str = "grid.team";
const ROUNDS: &str = "grid.rounds";
const TILE: &str = "grid.tile";

/// The most terms that a thread may be asked to add up before its sum is split.
pub const MAX_SHARE: usize = 8192;
/// A factor's tile is at most this large, so that both fit the 16 KiB that every Vulkan device has.
pub const MAX_TILE_BYTES: usize = 4096;
/// The length of a row in a tile of the left factor, for tensor cores.
pub const CORE_DEPTH_BYTES: usize = 64;

// ANCHOR: mapping
#[derive(Clone, Copy)]
pub enum Mapping {
    /// A thread for each element of the result.
    Elements,
    /// A team for each element, or each row. Terms that would take it more than `rounds` are split.
    Teams { team: Team, rounds: usize },
    /// A matrix product. The lowest two rungs have no use for the tile.
    Product { rung: Rung, tile: Tile },
}
// ANCHOR_END: mapping

/// Some threads of a workgroup, which reduce together.
#[derive(Clone, Copy)]
pub struct Team {
    pub size: usize,
    /// Whether neighbouring threads are in neighbouring teams, and not in the same one.
    pub is_interleaved: bool,
}

/// A workgroup computes a square of the result, and takes so many terms of each sum at a time.
#[derive(Clone, Copy)]
pub struct Tile {
    pub side: usize,
    pub depth: usize,
}

impl Mapping {
    pub fn is_on(op: Op) -> bool {
        op.attribute::<String>(MAPPING).is_some()
    }

    pub fn write<'c>(self, module: &'c Editor, op: Op<'c>) {
        let name = match self {
            Self::Elements => "elements".into(),
            Self::Teams { team, rounds } => {
                module.set_attribute(op, TEAM, team.size as i64);
                module.set_attribute(op, ROUNDS, rounds as i64);
                if team.is_interleaved { "interleaved-teams" } else { "teams" }.into()
            }
            Self::Product { rung, tile } => {
                if rung >= Rung::Shared {
                    module.set_attribute(op, TILE, vec![tile.side as i64, tile.depth as i64]);
                }
                rung.name()
            }
        };
        module.set_attribute(op, MAPPING, name);
    }

    /// Refuses one that cannot be obeyed, since a reader may have edited it.
    pub fn read(op: Op, kernel: &Signature) -> Result<Self> {
        let number = |name| op.attribute::<i64>(name).unwrap_or(0) as usize;
        let Some(name) = op.attribute::<String>(MAPPING) else {
            bail!("needs `choose-mappings` to run first");
        };
        let mapping = match (&*name, Rung::from_str(&name, false)) {
            ("elements", _) => Self::Elements,
            ("teams" | "interleaved-teams", _) => {
                let team = Team { size: number(TEAM), is_interleaved: name != "teams" };
                Self::Teams { team, rounds: number(ROUNDS) }
            }
            (_, Ok(rung)) => match op.attribute::<Vec<i64>>(TILE).as_deref() {
                Some(&[side, depth]) => Self::Product {
                    rung,
                    tile: Tile { side: side as usize, depth: depth as usize },
                },
                _ => Self::Product { rung, tile: Tile { side: 0, depth: 0 } },
            },
            _ => bail!("has `{MAPPING} = \"{name}\"`, which is no mapping"),
        };
        mapping.check(kernel).map(|()| mapping)
    }

    fn check(self, kernel: &Signature) -> Result {
        match (self, &kernel.tasks[..]) {
            (Self::Teams { team, rounds }, tasks) => {
                ensure!(
                    team.size.is_power_of_two()
                        && team.size <= THREADS
                        && (1..=MAX_SHARE).contains(&rounds),
                    "needs a power of two up to {THREADS} as `{TEAM}`, and up to {MAX_SHARE} `{ROUNDS}`"
                );
                let suits = match tasks {
                    [task] => task.body.reduction.is_some(),
                    _ => tasks.iter().all(|task| task.nest.loops.len() == 2),
                };
                ensure!(suits, "cannot have teams: they take a reduction, or rows of one loop");
            }
            (Self::Elements, [task]) => {
                ensure!(
                    !task.nest.loops.has(Role::Reduction),
                    "has a reduction, which takes teams"
                );
            }
            (Self::Product { rung, tile }, [task]) => match Product::of(task) {
                Some(product) => tile.check(rung, &product)?,
                None => bail!("cannot run as a matrix product"),
            },
            _ => bail!("is a chain of rows, which takes teams"),
        }
        Ok(())
    }
}

impl Tile {
    fn check(self, rung: Rung, product: &Product) -> Result {
        let Self { side, depth } = self;
        if rung == Rung::TensorCores {
            let fits = |element| {
                [64, 128].contains(&side) && depth == CORE_DEPTH_BYTES / bytes_of(element)
            };
            ensure!(
                product.core_element().is_some_and(fits),
                "needs factors of f16 or f32 for tensor cores, and a `{TILE}` of 64 or 128 by {CORE_DEPTH_BYTES} bytes"
            );
        } else if rung >= Rung::Shared {
            let most = MAX_TILE_BYTES / bytes_of(product.sum_type()).max(4);
            ensure!(
                [16, 32, 64, 128].contains(&side)
                    && depth.is_power_of_two()
                    && (THREADS..=most).contains(&depth.saturating_mul(side)),
                "needs a `{TILE}` of two powers of two, with a side from 16 to 128, and {THREADS} to {most} elements"
            );
        }
        Ok(())
    }
}
