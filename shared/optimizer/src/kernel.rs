//! Kernels: functions of loops and vector ops, over flat buffers.

mod code;
mod cursor;
mod lanes;
mod pack;
mod product;
mod sweep;
mod tile;

use mountain_goat_bridge::{Buffer, Builder, Location, Value};

use crate::body::Step;
use crate::extent::{Extent, Symbol};
use crate::machine::Machine;
use crate::nest::{Nest, Role, position_or_push};
use crate::view::Storage;
use code::{Code, Int};
use cursor::Frame;

// ANCHOR: kernel
#[derive(Clone, Debug)]
pub enum Kernel<'c> {
    /// Elementwise work, a reduction or a copy.
    Sweep(Nest<'c>),
    /// Sweeps that share their first loop. The outputs of the `private` ones hold a row at a time.
    Rows { nests: Vec<Nest<'c>>, private: Vec<usize> },
    /// A matrix product or a convolution.
    Product(Nest<'c>, Product),
}
// ANCHOR_END: kernel

/// How a product runs.
#[derive(Clone, Debug)]
pub struct Product {
    /// The operand that is read a number at a time.
    pub scalars: usize,
    /// The operand that is read a vector at a time.
    pub vectors: usize,
    pub lanes: usize,
    pub tile: Tile,
    pub panels: Panels,
    /// The most rounds of the first reduction loop that a tile makes in one go, unless it makes all.
    pub depth_block: Option<usize>,
    pub panels_per_block: usize,
    /// The loops that threads divide among themselves.
    pub shared: Role,
    /// What is larger than this many bytes is worth fetching ahead of its use.
    pub cache: usize,
}

/// The part of the output whose sums are in registers at once.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub rows: usize,
    pub vectors: usize,
}

/// Where tiles find the factor that they read a vector at a time. `stride` leads from one panel to
/// the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Panels {
    InPlace,
    /// Packed at compile time.
    Constant {
        stride: usize,
    },
    /// Packed a block at a time, into the operand `scratch`.
    Packed {
        stride: usize,
        scratch: usize,
    },
}

impl Product {
    pub fn panel_width(&self) -> usize {
        self.tile.vectors * self.lanes
    }
}

/// How many rows apart the threads' private rows are, so that no two share a cache line.
pub fn row_spacing(length: &Extent) -> usize {
    if length.estimate() < 64.0 { 64 } else { 1 }
}

impl<'c> Kernel<'c> {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Sweep(_) => "mg.sweep",
            Self::Rows { .. } => "mg.rows",
            Self::Product(..) => "mg.product",
        }
    }

    pub fn nests(&self) -> &[Nest<'c>] {
        match self {
            Self::Sweep(nest) | Self::Product(nest, _) => std::slice::from_ref(nest),
            Self::Rows { nests, .. } => nests,
        }
    }

    /// Where the ops that it does the work of came from.
    pub fn location(&self, b: &Builder<'c>) -> Location<'c> {
        let work = self.nests().iter().flat_map(|it| &it.origins.work);
        b.fused_location(&work.copied().collect::<Vec<_>>())
    }

    /// A call of it also stands for the ops that say what it reads.
    pub fn call_location(&self, b: &Builder<'c>) -> Location<'c> {
        let operands = self.nests().iter().flat_map(|it| &it.origins.operands).copied();
        b.fused_location(&[self.location(b)].into_iter().chain(operands).collect::<Vec<_>>())
    }

    /// Each location that an op in its function can have: its own, and then those of its steps.
    pub fn inner_locations(&self, b: &Builder<'c>) -> Vec<Location<'c>> {
        let steps = self.nests().iter().flat_map(|it| it.body.steps());
        let applied = steps.filter_map(|step| match step {
            Step::Apply(operation) => Some(operation.origin.0),
            _ => None,
        });
        [self.location(b)].into_iter().chain(applied).collect()
    }

    /// The memory that it uses.
    pub fn storages(&self) -> Vec<Storage<'c>> {
        let mut all = Vec::new();
        for view in self
            .nests()
            .iter()
            .flat_map(|it| &it.operands)
            .filter(|it| it.storage != Storage::Counter)
        {
            position_or_push(&mut all, view.storage);
        }
        all
    }

    /// The sizes that it needs to be told.
    pub fn symbols(&self) -> Vec<Symbol> {
        let mut all = Vec::new();
        for nest in self.nests() {
            let views = nest.operands.iter().flat_map(|it| it.strides.iter().chain([&it.offset]));
            all.extend(
                nest.loops.iter().map(|it| &it.size).chain(views).flat_map(|it| &it.symbols),
            );
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The same kernel over buffers that are numbered as [`storages`](Self::storages) lists them.
    /// Two that are equal then can share one function.
    pub fn renumbered(mut self) -> Self {
        let storages = self.storages();
        let nests = match &mut self {
            Self::Sweep(nest) | Self::Product(nest, _) => std::slice::from_mut(nest),
            Self::Rows { nests, .. } => nests,
        };
        for view in nests.iter_mut().flat_map(|it| &mut it.operands) {
            let position = storages.iter().position(|&it| it == view.storage);
            view.storage = position.map_or(view.storage, Storage::Buffer);
        }
        self
    }

    /// The number of points in its first nest, and the number from which threads pay. Starting them
    /// takes about a microsecond, and each must then fetch its data from another core.
    pub fn work(&self) -> (Extent, i64) {
        let nest = &self.nests()[0];
        let threshold = match self {
            Self::Product(..) if nest.count(Role::Row).is(1) => 1 << 17,
            Self::Product(..) => 1 << 20,
            _ if nest.count(Role::Parallel).is(1) => i64::MAX,
            Self::Rows { .. } => 1 << 14,
            Self::Sweep(_) => 1 << 16,
        };
        (Extent::product(nest.loops.iter().map(|it| &it.size)), threshold)
    }

    /// Writes the body of a [renumbered](Self::renumbered) kernel. `team` is the number of this
    /// thread, and the number of threads.
    pub fn write(
        &self,
        b: &Builder<'c>,
        machine: Machine,
        buffers: &[Value<'c>],
        sizes: &[Value<'c>],
        team: Option<[Value<'c>; 2]>,
    ) {
        let place = std::cell::Cell::new(*b);
        let code = Code::new(&place);
        let [thread, threads] =
            team.map_or([code.int(0), code.int(1)], |it| it.map(|it| Int::of(code, it)));
        let frame = Frame {
            code,
            entry: *b,
            machine,
            buffers: buffers.iter().copied().map(Buffer::new).collect(),
            sizes: self
                .symbols()
                .into_iter()
                .zip(sizes.iter().map(|&it| Int::of(code, it)))
                .collect(),
            thread,
            threads,
        };
        match self {
            Self::Sweep(nest) => sweep::alone(&frame, nest),
            Self::Rows { nests, private } => sweep::by_rows(&frame, nests, private),
            Self::Product(nest, product) => product::write(&frame, nest, product),
        }
    }
}
