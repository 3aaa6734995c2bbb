//! What can be found out about a whole function or module.

mod data_flow;
mod dominance;

pub use data_flow::{Facts, ForwardAnalysis, Lattice};
pub use dominance::Dominance;
