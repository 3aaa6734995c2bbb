//! Upstream's interfaces as Rust traits, and interfaces of a dialect's own.
//!
//! An op whose ODS has `DeclareOpInterfaceMethods<X>` implements the trait that stands for `X`. MLIR
//! trusts the answers: a wrong one miscompiles. After a panic, MLIR gets the most cautious answer.

mod control_flow;
mod effects;
mod inference;
mod inlining;
mod memory;
mod own;

pub use control_flow::{RegionBranch, RegionTerminator, Successor};
pub use effects::{Effect, EffectKind, MemoryEffects, Speculatable};
pub use inference::{Adaptor, InferIntRanges, InferTypes};
pub use inlining::{Cast, Inline};
pub use memory::{Access, PromotableAccess, PromotableAllocation};
pub use own::{Interface, Models};

/// What the generated glue calls. Each is safe only with the arguments that the glue gives it.
pub mod glue {
    pub use super::control_flow::glue::*;
    pub use super::effects::glue::*;
    pub use super::inference::glue::*;
    pub use super::inlining::glue::*;
    pub use super::memory::glue::*;
}
