//! Writing TOSA, and making upstream's lowering of it safe and right.

mod checks;
mod emit;
mod folds;
mod halves;
mod lower;
mod mend;
mod ops;
mod program;
mod ranges;
mod rules;
mod sizes;
mod types;
mod views;

pub use checks::AddTosaChecks;
pub use emit::emit;
pub use folds::BlockFolds;
pub use halves::WidenHalves;
pub use lower::LowerExceptions;
pub use mend::MendLowering;
pub use program::CheckProgram;
pub use views::CopyViews;
