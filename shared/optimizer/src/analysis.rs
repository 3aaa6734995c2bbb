//! What the passes ask about a program. None of this decides anything.

pub mod arrays;
pub mod control;
pub mod convolution;
pub mod extent;
pub mod regions;
pub mod sizes;
pub mod structured;
pub mod tensor_ops;
pub mod updates;
