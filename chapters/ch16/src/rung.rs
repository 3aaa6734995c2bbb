//! The rungs of the ladder of matrix products.

use clap::ValueEnum;

/// A way to run a matrix product. Each is meant to be quicker than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
#[non_exhaustive]
pub enum Rung {
    /// a thread for each element, with neighbours in a column
    Naive,
    /// the same, with neighbours in a row
    Coalesced,
    /// tiles of the factors in shared memory
    Shared,
    /// a square of sums in each thread's registers
    Registers,
    /// four elements in each load
    Vectors,
    /// a small product in each instruction; CUDA only
    TensorCores,
}

impl Rung {
    /// Its word after `--rung`.
    pub fn name(self) -> String {
        self.to_possible_value().expect("none is skipped").get_name().to_owned()
    }
}
