//! What every chapter's binary shares. A chapter describes itself as data, and [`main`] does the
//! rest: flags, input, output and diagnostics.
//!
//! ```
//! use mountain_goat_bridge::Registry;
//! use mountain_goat_driver::{Chapter, Source, Stage};
//!
//! let stages = vec![
//!     Stage::new("parsed", "the program as MLIR reads it", ""),
//!     Stage::new("tidy", "without unused ops", "canonicalize"),
//! ];
//! let chapter = Chapter::new("tidy", "Tidies MLIR", Registry::new(), stages);
//!
//! let text = "func.func @f() { %unused = arith.constant 1 : i32 return }";
//! let context = chapter.context();
//! let mut compilation = chapter.start(&context, &Source::new("f.mlir", text)?)?;
//! assert!(compilation.text()?.contains("arith.constant"));
//! compilation.advance_to("tidy")?;
//! assert!(!compilation.text()?.contains("arith.constant"));
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

mod back_end;
mod call;
mod chapter;
mod command;
mod diagnostic;
mod entry;
mod explore;
mod flags;
mod front_end;
mod legacy;
mod main_function;
mod opt;
pub mod output;
mod pipeline;
mod profile;
mod progress;
mod signpost;
mod source;
pub mod tensors;
mod timing;

pub use back_end::{BackEnd, Loaded, Machine};
pub use chapter::Chapter;
pub use command::{main, main_with};
pub use diagnostic::render;
pub use entry::{add_c_wrapper, check_calls, choose_entry, donate};
pub use explore::explore;
pub use front_end::{FrontEnd, Imported, Program, Request, TensorFormat};
pub use mountain_goat_bridge::{Pipeline, Stage};
pub use pipeline::Compilation;
pub use profile::report as report_profile;
pub use source::{MAX_FILE_SIZE, Source, map_bytes, read_bytes};

// For the tests.
#[doc(hidden)]
pub use {explore::explore_command, source::MAX_NESTING};
