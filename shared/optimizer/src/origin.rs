//! Which ops of the source a kernel stands for. Kernels that differ only in their locations share
//! a function.

use std::collections::HashMap;
use std::fmt::{self, Debug};

use mountain_goat_bridge::{Editor, Location, Op};

/// A location that takes no part in telling steps or kernels apart.
#[derive(Clone, Copy)]
pub struct Origin<'c>(pub Location<'c>);

/// The ops behind a nest.
#[derive(Clone, Default)]
pub struct Origins<'c> {
    /// Those whose work it does.
    pub work: Vec<Location<'c>>,
    /// Those that only say what it reads: weights, and the likes of a transpose.
    pub operands: Vec<Location<'c>>,
}

/// Ops that are written once, at the locations of their first use, and serve later uses too.
pub struct Shared<'c> {
    ops: Vec<Op<'c>>,
    first: Vec<Location<'c>>,
    /// For the address of each of those locations, its counterpart in every use.
    counterparts: HashMap<usize, Vec<Location<'c>>>,
}

impl Origins<'_> {
    pub fn and(&self, other: &Self) -> Self {
        Self {
            work: [&self.work[..], &other.work].concat(),
            operands: [&self.operands[..], &other.operands].concat(),
        }
    }
}

impl<'c> Shared<'c> {
    pub fn new(ops: Vec<Op<'c>>, first: Vec<Location<'c>>) -> Self {
        Self { ops, first, counterparts: HashMap::new() }
    }

    /// Notes a use, whose locations are in the same order as the first's.
    pub fn add_use(&mut self, locations: &[Location<'c>]) {
        for (&first, &this) in self.first.iter().zip(locations) {
            self.counterparts.entry(address(first)).or_default().push(this);
        }
    }

    /// Gives the ops, and all inside them, the locations of every use.
    pub fn relocate(self, module: &'c Editor) {
        let b = module.append();
        let fuse = |(first, all): (_, Vec<_>)| (first, b.fused_location(&all));
        let fused: HashMap<_, _> = self.counterparts.into_iter().map(fuse).collect();
        for op in self.ops.into_iter().flat_map(|op| [vec![op], op.descendants()].concat()) {
            if let Some(&location) = fused.get(&address(op.location())) {
                module.set_location(op, location);
            }
        }
    }
}

fn address(location: Location) -> usize {
    location.to_raw().ptr.addr()
}

impl PartialEq for Origin<'_> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Debug for Origin<'_> {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

/// Nests share a function only if they do the work of equally many ops.
impl Debug for Origins<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.work.len().fmt(f)
    }
}
