//! Control-flow graphs, drawn from printed IR.
//!
//! [`graph`] reads the blocks and branches, [`rows`] sorts the blocks into rows, [`layout`] places
//! them and routes the edges, [`channel`] untangles the edges between two rows, and [`svg`] draws.

mod channel;
mod graph;
mod layout;
mod rows;
mod svg;
#[cfg(test)]
mod tests;

pub use graph::Graph;
pub use svg::draw;
