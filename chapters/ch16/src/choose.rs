//! Chooses how each kernel is spread over threads. None of these numbers has been tuned on a GPU.

use clap::ValueEnum;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Error, Op, Pass, PassOption, Result, Trait, bail};
use mountain_goat_optimizer::back_end::{
    LoopId, Multiplier, Program, Role, Signature, Task, bytes_of, kernels,
};

use crate::grid::THREADS;
use crate::kernels::{MAX_PRODUCT_TERMS, Product};
use crate::mapping::{CORE_DEPTH_BYTES, MAX_SHARE, MAX_TILE_BYTES, Mapping, Team, Tile};
use crate::rung::Rung;

/// A large GPU has about this many cores, and each wants a workgroup.
const ENOUGH_GROUPS: f64 = 128.0;
/// With this many threads at work, a kernel needs no more.
const ENOUGH_THREADS: f64 = 65_536.0;
/// NVIDIA's subgroup. So many neighbours should read neighbouring elements.
const SUBGROUP: usize = 32;
/// A thread adds up at least this many terms before its team's tree is worth its barriers.
const LEAST_SHARE: f64 = 8.0;
/// Where threads are few, a sum is split as soon as each would take more terms than this.
const SHORT_SHARE: usize = 64;
/// With fewer rows, columns or terms, most of a tile would be empty.
const SHORTEST_SIDE: f64 = 8.0;

/// `--choose-mappings`
pub struct ChooseMappings;

impl Pass for ChooseMappings {
    const NAME: &str = "choose-mappings";
    const DESCRIPTION: &str = "Choose how each kernel is spread over workgroups and threads";
    const CREATES: &[Dialect] = &[];
    const OPTIONS: &[PassOption] = &[
        PassOption::new("rung", "best", "How to run every matrix product"),
        PassOption::new("tile", "0", "Unless this is 0, the side of every tile that can have it"),
        PassOption::new("tensor-cores", "false", "Whether the target has tensor cores"),
        PassOption::new("tf32", "false", "Whether they may multiply f32"),
    ];

    fn run(module: &mut Editor) -> Result {
        let rung = Some(module.option::<String>("rung")?).filter(|name| name != "best");
        let rung = rung.map(|name| Rung::from_str(&name, false).map_err(Error::new)).transpose()?;
        let (has_cores, tf32) = (module.option("tensor-cores")?, module.option("tf32")?);
        let wishes = Wishes { rung, side: module.option("tile")?, has_cores, tf32 };
        Program::edit(module, |program| {
            program.ops.iter().copied().try_for_each(check_is_parallel)?;
            for op in kernels(program)?.into_iter().filter(|&op| !Mapping::is_on(op)) {
                let mapping =
                    wishes.choose(&Signature::of(op)?).map_err(|error| op.error(error.message))?;
                op.remark(describe(mapping));
                mapping.write(program, op);
            }
            Ok(())
        })
    }
}

struct Wishes {
    rung: Option<Rung>,
    side: usize,
    has_cores: bool,
    tf32: bool,
}

impl Wishes {
    // ANCHOR: choose
    fn choose(&self, kernel: &Signature) -> Result<Mapping> {
        let [task] = &kernel.tasks[..] else { return Ok(teams_for_rows(&kernel.tasks)) };
        check_is_plain(task)?;
        if let Some(product) = Product::of(task) {
            let [_, sides @ ..] = product.estimates();
            let is_thin = sides.iter().any(|&side| side < SHORTEST_SIDE);
            if product.all_terms() > MAX_PRODUCT_TERMS as f64 {
                task.op.remark("gets no tiles: its sums are too long for one thread");
            } else if is_thin && self.rung.is_none() && self.side == 0 {
                task.op.remark("gets no tiles: it has too few rows, columns or terms");
            } else {
                let rung = self.rung_for(&product)?;
                return Ok(Mapping::Product { rung, tile: tile_for(&product, rung, self.side) });
            }
        }
        Ok(if task.nest.loops.has(Role::Reduction) { teams_for(task) } else { Mapping::Elements })
    }
    // ANCHOR_END: choose

    fn rung_for(&self, product: &Product) -> Result<Rung> {
        let element = product.core_element().filter(|_| self.has_cores);
        Ok(match (self.rung, element) {
            (Some(rung), _) if rung < Rung::TensorCores => rung,
            (_, Some(element)) if element.is_f16() || self.tf32 => Rung::TensorCores,
            (Some(_), Some(_)) => {
                bail!("multiplies f32, and tensor cores drop 13 bits of that; allow it with --tf32")
            }
            _ => Rung::Vectors,
        })
    }
}

/// The largest tile that leaves no core idle, and whose sums fit a thread's registers.
fn tile_for(product: &Product, rung: Rung, wanted: usize) -> Tile {
    let ([batch, rows, columns, _], bytes) =
        (product.estimates(), bytes_of(product.sum_type()).max(4));
    let sides: &[usize] = match rung {
        Rung::TensorCores => &[128, 64],
        Rung::Registers | Rung::Vectors if bytes == 4 && product.task.body.pooling.is_none() => {
            &[128, 64, 32]
        }
        Rung::Registers | Rung::Vectors => &[64, 32],
        _ => return Tile { side: 16, depth: 16 },
    };
    let suits = |side: usize| {
        let tiles = |length: f64| (length / side as f64).ceil();
        rows.min(columns) > side as f64 / 2.0
            && batch * tiles(rows) * tiles(columns) >= ENOUGH_GROUPS
    };
    let side = sides.iter().find(|&&side| if wanted > 0 { side <= wanted } else { suits(side) });
    let side = *side.unwrap_or(&sides[sides.len() - 1]);
    match product.core_element().filter(|_| rung == Rung::TensorCores) {
        Some(element) => Tile { side, depth: CORE_DEPTH_BYTES / bytes_of(element) },
        None => Tile { side, depth: MAX_TILE_BYTES / bytes / side },
    }
}

/// Neighbouring threads should read neighbouring elements of the largest input. If those are terms of
/// one sum, the neighbours are one team, and otherwise they are not.
fn teams_for(Task { nest, .. }: &Task) -> Mapping {
    let moving = nest.loops.iter().filter(|it| it.role.moves_result());
    let (outputs, terms) = (
        moving.map(|it| it.size.estimate()).product::<f64>(),
        nest.loops.estimate(Role::Reduction),
    );
    let runs_along_terms = nest.main_input().is_none_or(|main| {
        let stride = |&id: &LoopId| nest.inputs[main].strides[id].estimate();
        let moving = nest.loops.indices().filter(|&id| nest.moves(&nest.inputs[main], id));
        let closest = moving.min_by(|x, y| stride(x).total_cmp(&stride(y)));
        closest.is_none_or(|id| nest.loops[id].role == Role::Reduction)
    });
    let size = match runs_along_terms {
        _ if terms <= SUBGROUP as f64 => 1,
        true => team_size(terms),
        false => {
            team_size(terms).min(THREADS / (outputs as usize).next_power_of_two().min(SUBGROUP))
        }
    };
    let rounds = if outputs * (size as f64) < ENOUGH_THREADS { SHORT_SHARE } else { MAX_SHARE };
    Mapping::Teams { team: Team { size, is_interleaved: !runs_along_terms }, rounds }
}

fn teams_for_rows(tasks: &[Task]) -> Mapping {
    let lengths = tasks.iter().filter_map(|task| Some(task.nest.loops.last()?.size.estimate()));
    let longest = lengths.fold(1.0, f64::max);
    // A dynamic row may be far longer than the guess, and the limit on that grows with the team.
    let is_known =
        tasks.iter().all(|task| task.nest.loops.last().is_some_and(|it| it.size.known().is_some()));
    let size = if is_known {
        team_size(longest).max(SUBGROUP.min(longest as usize).next_power_of_two())
    } else {
        THREADS
    };
    Mapping::Teams { team: Team { size, is_interleaved: false }, rounds: MAX_SHARE }
}

fn team_size(terms: f64) -> usize {
    ((terms / LEAST_SHARE).min(THREADS as f64) as usize).next_power_of_two()
}

fn describe(mapping: Mapping) -> String {
    match mapping {
        Mapping::Elements => "runs on a thread for each element".into(),
        Mapping::Teams { team: Team { size: 1, .. }, .. } => {
            "reduces on a thread for each element".into()
        }
        Mapping::Teams { team: Team { size, is_interleaved }, .. } => {
            let order =
                if is_interleaved { "interleaved with other teams" } else { "side by side" };
            format!("reduces on teams of {size} threads, {order}")
        }
        Mapping::Product { rung, .. } if rung < Rung::Shared => {
            format!("is a product, on the rung `{}`", rung.name())
        }
        Mapping::Product { rung, tile: Tile { side, depth } } => {
            format!(
                "is a product, on the rung `{}`, in tiles of {side} by {side} and {depth} terms",
                rung.name()
            )
        }
    }
}

/// A file can have the kernels that only the optimizer's passes for a CPU make.
fn check_is_plain(Task { body, .. }: &Task) -> Result {
    let has_pairs = body.summed_product().is_some_and(|(kind, _)| kind == Multiplier::Pairs);
    if body.transform.is_some() || body.attention.is_some() || has_pairs {
        bail!("has no GPU kernel: it has been rewritten for a CPU; start from the stage `formed`");
    }
    Ok(())
}

/// A loop that stores elements and launches nothing would do all its work on the host, and wait for the
/// device at each element.
fn check_is_parallel(op: Op) -> Result {
    let launches = |r#loop: Op| r#loop.descendants().iter().any(|inner| inner.dialect() == "plan");
    if op.name() == "tensor.insert"
        && op.outwards().find(|it| it.has(Trait::LoopLike)).is_some_and(|it| !launches(it))
    {
        let message = "this has no GPU kernel: it writes one element after another, as a scatter or a sort does";
        return Err(Error::new(message).at(op.location()));
    }
    Ok(())
}
