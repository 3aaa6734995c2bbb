//! One function for each directive that shows something.
//!
//! Each takes the root of the repository and the directive's arguments, and gives the text that
//! replaces the directive.

mod diff;
mod drawing;
mod explorer;
mod ir;
mod listing;
mod markdown;
mod run;

pub use diff::diff;
pub use drawing::{cfg, diagram};
pub use explorer::explorer;
pub use ir::{compare, ir};
pub use listing::listing;
pub use markdown::{benchmark, markdown};
pub use run::run;
