//! A kernel's loops.

use std::fmt::{self, Display};
use std::ops::{Deref, DerefMut};

use index_vec::IndexVec;

use super::Role;
use crate::analysis::extent::Extent;
use crate::cost::MAX_UPDATING_DEPTH;

index_vec::define_index_type! {
    /// One of a kernel's loops: the `2` of `d2`.
    pub struct LoopId = u32;
}

impl LoopId {
    pub const FIRST: Self = Self::from_raw_unchecked(0);
}

pub type PerLoop<T> = IndexVec<LoopId, T>;

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub role: Role,
    pub size: Extent,
}

/// From the outermost to the innermost.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loops(PerLoop<Loop>);

impl Loops {
    /// A parallel loop for each size.
    pub fn over(sizes: &[Extent]) -> Self {
        sizes.iter().map(|size| Loop { role: Role::Parallel, size: size.clone() }).collect()
    }

    pub fn with(&self, role: Role) -> impl DoubleEndedIterator<Item = LoopId> {
        self.indices().filter(move |&id| self[id].role == role)
    }

    pub fn has(&self, role: Role) -> bool {
        self.with(role).next().is_some()
    }

    /// Adds a loop inside the others.
    pub fn add(&mut self, role: Role, size: impl Into<Extent>) -> LoopId {
        self.push(Loop { role, size: size.into() })
    }

    /// Whether a loop may make more than one round, or none.
    pub fn counts(&self, id: LoopId) -> bool {
        !self[id].size.is(1)
    }

    /// Whether a product with these loops can take each sum in one go, with no loss of speed.
    pub fn is_shallow(&self) -> bool {
        self.rounds(Role::Reduction).is_some_and(|terms| terms <= MAX_UPDATING_DEPTH)
    }

    /// The number of rounds that the loops of a role make together, if it is known.
    pub fn rounds(&self, role: Role) -> Option<usize> {
        let size = |id: LoopId| usize::try_from(self[id].size.known()?).ok();
        self.with(role).try_fold(1, |rounds: usize, id| rounds.checked_mul(size(id)?))
    }

    /// The number of rounds that all the loops make together, if it is known.
    pub fn points(&self) -> Option<usize> {
        Role::ALL
            .iter()
            .filter(|&&role| role != Role::Lookup)
            .try_fold(1, |points: usize, &role| points.checked_mul(self.rounds(role)?))
    }

    /// The number of rounds of a role's loops, or a guess at it.
    pub fn estimate(&self, role: Role) -> f64 {
        self.with(role).map(|id| self[id].size.estimate()).product()
    }
}

impl Role {
    /// Whether loops of this role go from one element of the result to another.
    pub fn moves_result(self) -> bool {
        !matches!(self, Self::Key | Self::Window | Self::Reduction | Self::Lookup)
    }
}

impl FromIterator<Loop> for Loops {
    fn from_iter<T: IntoIterator<Item = Loop>>(loops: T) -> Self {
        Self(loops.into_iter().collect())
    }
}

impl Deref for Loops {
    type Target = PerLoop<Loop>;

    fn deref(&self) -> &PerLoop<Loop> {
        &self.0
    }
}

impl DerefMut for Loops {
    fn deref_mut(&mut self) -> &mut PerLoop<Loop> {
        &mut self.0
    }
}

/// `[row 4, column 16, reduction ?]`, without the loops of one round.
impl Display for Loops {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let loops: Vec<_> = self
            .iter()
            .filter(|r#loop| !r#loop.size.is(1))
            .map(|Loop { role, size }| format!("{role} {size}"))
            .collect();
        write!(f, "[{}]", loops.join(", "))
    }
}
