//! Safe Rust traits for what MLIR's C API lacks. The bridge knows no dialect of its own.
//!
//! | to | use |
//! |---|---|
//! | define a dialect | an ODS file, `mountain_goat_build::dialect` and [`include_dialect!`] |
//! | give its ops behaviour | [`Verify`], [`Fold`], [`Canonicalize`], [`MaterializeConstant`] |
//! | make IR | [`Builder`] |
//! | change IR | [`Pass`], [`Editor`], [`Conversion`] |
//! | join One-Shot Bufferize | [`Bufferizable`] |
//! | put it together | [`Registry`], [`parse`], [`run_passes`], [`Opt`] |
//!
//! ```
//! use mountain_goat_bridge::{Registry, parse, print, run_passes};
//!
//! let context = Registry::new().context();
//! let text = "func.func @twelve() -> i32 {
//!     %six = arith.constant 6 : i32
//!     %sum = arith.addi %six, %six : i32
//!     return %sum : i32
//! }";
//! let mut module = parse(&context, "twelve.mlir", text)?;
//! run_passes(&mut module, "canonicalize")?;
//! assert!(print(&module).contains("arith.constant 12 : i32"));
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```
//!
//! # Ownership
//!
//! [`Op`] and [`Value`] are handles to IR that something else owns. A callback gets them with a
//! lifetime that ends with the call, and cannot erase ops itself: it returns the values that
//! replace an op, and the bridge erases the op afterwards. So no handle outlives its op.
//!
//! The types cannot tell one module from another, so a handle that strays into another is a panic.
//! They cannot tell contexts apart either, and that is not checked: as in melior, a type, an
//! attribute or a location must stay in the context that made it. Nor may a callback erase or move
//! ops through melior's own types.
//!
//! MLIR may run callbacks on several threads. One that panics becomes an error at its op.

mod analysis;
mod bufferize;
mod builder;
mod callback;
mod conversion;
mod definition;
mod diagnostics;
mod dialect;
mod editor;
mod error;
mod ffi;
mod hooks;
mod interfaces;
mod ir;
mod label;
mod module;
mod opt;
mod pass;
mod patterns;
mod registry;
mod rewrite;
mod schedule;
mod stage;
mod trace;
mod view;
mod wire;

pub use melior;
pub use melior::Context;
pub use melior::ir::{Attribute, Location, Module, Type};
pub use mountain_goat_tensor::{DType, bail, ensure};

pub use analysis::{Dominance, Facts, ForwardAnalysis, Lattice};
pub use bufferize::Bufferizable;
pub use builder::{Block, Builder, Index, Indexed, Launched, NewOp};
pub use callback::is_in_callback;
pub use conversion::{Conversion, Legality};
pub use diagnostics::{capture, capture_remarks};
pub use dialect::{Dialect, upstream};
pub use editor::Editor;
pub use error::{Error, Note, Place, Result, name_of};
pub use hooks::{
    Canonicalize, Fold, Folded, MaterializeConstant, Verify, VerifyRegions, VerifySymbolUses,
};
pub use interfaces::{
    Access, Cast, Effect, EffectKind, InferIntRanges, InferTypes, Inline, Interface, MemoryEffects,
    PromotableAccess, PromotableAllocation, RegionBranch, RegionTerminator, Speculatable,
    Successor,
};
pub use ir::{
    Affine, AffineOperator, AttributeValue, Blob, Buffer, Dense, Function, IndexingMap, Op, Region,
    Shaped, ShapedType, Size, Subscript, Symbol, Trait, Value, ValueExt, context_of,
    unranked_tensor,
};
pub use label::split_label;
pub use module::{duplicate, parse, print, print_lines, verify};
pub use opt::{Opt, serve_language};
pub use pass::{Pass, PassOption, Statistic, run_passes, run_passes_with_remarks, statistic};
pub use patterns::{Matched, PatternGroup, Patterns, Pdll};
pub use registry::Registry;
pub use schedule::apply_schedule;
pub use stage::{Pipeline, Stage, StageKind};
pub use view::View;

/// The traits that put methods on types and values, for importing with `*`.
pub mod prelude {
    pub use melior::ir::{AttributeLike as _, TypeLike as _, ValueLike as _};

    pub use crate::{ValueExt as _, View as _};
}

/// What the code that the bridge's macros write refers to.
#[doc(hidden)]
pub mod __private {
    pub use mlir_sys as sys;

    pub use crate::definition::{HasContext, enum_attribute, enum_bits, make};
    pub use crate::ffi::Rewrite;
    pub use crate::hooks::glue::*;
    pub use crate::interfaces::glue::*;
    pub use crate::interfaces::{Adaptor, Models};
    pub use crate::ir::context_of;
    pub use crate::wire::{Call, Put, Take, call};
}
