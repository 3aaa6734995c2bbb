//! Writing TOSA, and making upstream's lowering of it safe.

mod checks;
mod emit;
mod mend;
mod program;
mod ranges;
mod rules;

pub use checks::AddTosaChecks;
pub use emit::emit;
pub use mend::MendLowering;
pub use program::CheckProgram;
