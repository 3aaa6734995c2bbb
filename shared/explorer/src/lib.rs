//! The stage explorer: one self-contained page that shows a program beside its stages.
//!
//! Fill in an [`Exploration`] and call [`Exploration::to_html`]. Ops that share an [`Origin`] light
//! up together when the reader points at one of them.
//!
//! The fragment of the page's URL holds its view, as in `#stages=source,affine&theme=dark`. The page
//! follows it, and rewrites it as the reader goes, without adding to the history.
//!
//! | setting | meaning |
//! |---|---|
//! | `stages=source,affine,llvm` | the panes to show |
//! | `diff=affine,scf` | show the difference between two stages |
//! | `ignore-names=no`, `changes-only=no` | turn off those options of the diff |
//! | `pin=4` | pin the first op on this line of the source |
//! | `pin=affine,12`, `pin=source,4,2` | pin the first op on this line of a stage, or the second |
//! | `theme=dark`, `theme=light` | the colours; without it, the reader or the system chooses |
//!
//! Whatever names nothing on the page is skipped. A stage whose name is repeated, holds a comma or
//! begins with `@` goes by its position among the panes, from `@0`.
//!
//! A page that embeds the explorer changes its theme with `postMessage({theme: "dark"}, "*")`. It
//! is sent the message `{fragment: "stages=..."}` whenever the explorer rewrites its address.

#![forbid(unsafe_code)]

pub mod highlight;
mod page;

#[cfg(feature = "browser")]
#[doc(hidden)]
pub use mountain_goat_browser as browser;
use serde::{Deserialize, Serialize};

/// A program and what each stage of a pipeline made of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exploration {
    /// The program's file name.
    pub title: String,
    /// The program as it was written. It is empty if the program is not text.
    pub source: String,
    /// The stages, in order.
    pub stages: Vec<Listing>,
}

/// The text of one stage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// The stage's name, as `--emit` takes it.
    pub name: String,
    /// What the stage does, in a line.
    pub summary: String,
    /// The language of the lines.
    pub language: Language,
    /// The text.
    pub lines: Vec<Line>,
}

/// One line of a listing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// The line, without its line break.
    pub text: String,
    /// Where in the source the op on this line came from: nowhere for a line without an op, and
    /// several places for an op that merges others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<Origin>,
}

/// The line and the byte column, both from 1, at which an op's name starts in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Origin(pub usize, pub usize);

/// A language that listings are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    /// MLIR's textual form.
    Mlir,
    /// LLVM IR.
    LlvmIr,
    /// Anything else.
    Text,
}

impl Exploration {
    /// Renders the page.
    pub fn to_html(&self) -> String {
        page::render(self)
    }
}
