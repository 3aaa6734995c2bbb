//! Chapter 11: a Bril dialect, with custom types, control flow and a round trip.
//!
//! ```
//! let program = ch11::syntax::Program::parse("two.bril", "@main { x: int = const 2; print x; }")?;
//! let context = ch11::registry().context();
//! let module = ch11::import(&context, &program)?;
//! assert!(mountain_goat_bridge::print(&module).contains("bril.const 2 : i64"));
//! assert_eq!(ch11::export(&module)?.functions[0].code.len(), 3);
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

pub mod bril;
mod entry;
mod export;
mod front;
mod import;
mod lower;
mod profile;
mod ssa;
pub mod syntax;
mod undefined;

use mountain_goat_bridge::Registry;
use mountain_goat_driver::{Chapter, Stage};
use mountain_goat_runtime::process::Support;

pub use entry::RenameMainFunction;
pub use export::export;
pub use front::{FRONT_END, read};
pub use import::import;
pub use lower::{ConvertBrilToStd, conversion, swap_functions};
pub use profile::{Counted, INSTRUCTIONS, PROFILE};
pub use undefined::{CheckUndefined, UNASSIGNED_NAME};

// ANCHOR: chapter
/// From Bril to LLVM IR.
pub const STAGES: &[Stage] = &[
    Stage::new("bril", "the program in SSA form", "check-bril-program"),
    Stage::new("checked", "with a check wherever a value may be undefined", "check-undefined"),
    Stage::new("entry", "with a `main` that parses the arguments", "rename-main-function"),
    Stage::new("std", "upstream's dialects", "convert-bril-to-std"),
    Stage::new("llvm", "the LLVM dialect", "convert-to-llvm, reconcile-unrealized-casts"),
    Stage::llvm_ir("llvm-ir", "LLVM IR, before LLVM optimizes it"),
];

/// Upstream's, and the `bril` dialect with its passes.
pub fn registry() -> Registry {
    Registry::new()
        .dialect(bril::DIALECT)
        .pass::<bril::CheckProgram>()
        .pass::<CheckUndefined>()
        .pass::<RenameMainFunction>()
        .pass::<ConvertBrilToStd>()
}

/// The compiler for Bril.
pub fn chapter() -> Chapter {
    Chapter::new("ch11", "Compile a Bril program and run it", registry(), STAGES.to_vec())
        .reading(FRONT_END)
        .exporting("json", "Bril JSON, in get and set form", |it| Ok(export(it)?.to_json()))
        .standing_alone(SUPPORT)
        .failing_with(2)
}
// ANCHOR_END: chapter

/// `support/bril.c`, which compiled programs call.
pub const SUPPORT: Support = Support {
    object: include_bytes!(concat!(env!("OUT_DIR"), "/support.o")),
    library: include_bytes!(concat!(env!("OUT_DIR"), "/support.so")),
};
