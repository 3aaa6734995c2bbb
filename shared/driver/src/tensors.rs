//! Tensors on the command line: where inputs come from, and where results go.

mod convert;
mod input;
mod interface;
mod literal;
pub mod npy;
mod number;
mod random;
mod results;
mod shape;
mod table;

pub(crate) use input::inputs;
pub(crate) use interface::Interface;
pub use interface::Signs;
pub use random::random_inputs;
pub(crate) use results::{deliver, result_paths};
