//! The dialect of the appendix "Your own dialect in Rust": a small use of each feature of the bridge.
//! `programs/` has a test of each.

#![forbid(unsafe_code)]

mod calls;
mod cost;
mod loops;
mod lower;
mod memory;
mod parity;
mod rewrites;
mod values;

use mountain_goat_bridge::Registry;

pub use cost::ReportCost;
pub use lower::LowerPoly;
pub use parity::{Parity, ParityAnalysis};

mountain_goat_bridge::include_dialect!("poly");

// ANCHOR: registry
/// The dialect, its passes, and a cost for `arith.muli`.
pub fn registry() -> Registry {
    Registry::new()
        .dialect(DIALECT)
        .interface::<AnyCost, cost::Multiply>()
        .pass::<ReportCost>()
        .pass::<rewrites::Simplify>()
        .pass::<parity::HalveExactly>()
        .pass::<LowerPoly>()
}
// ANCHOR_END: registry
