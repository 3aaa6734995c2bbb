//! Tensors on the command line: where inputs come from, and where results go.

mod convert;
mod input;
mod literal;
mod named;
mod number;
mod port;
mod random;
mod results;
mod shape;
mod table;

pub(crate) use input::{inputs, inputs_as_given};
pub(crate) use named::possible_files;
pub use random::random_arguments;
pub(crate) use results::{deliver, result_paths};

#[doc(hidden)]
pub use crate::legacy::{npy, random_inputs};
