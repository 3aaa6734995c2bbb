//! The files that the reader edits. `TODO` marks the place in each.

pub mod angle;
pub mod center;
pub mod convert_calls;
pub mod count_branches;
mod declare_clamp;
pub mod diagonal;
pub mod difference;
pub mod distances;
pub mod euclid;
pub mod finish_pipeline;
mod fold_flip;
pub mod fuse_loops;
pub mod in_place;
pub mod known_condition;
pub mod leaky_relu;
pub mod log_of_softmax;
pub mod low_zeros;
pub mod lower_clamp;
pub mod merge_exps;
pub mod read_descriptor;
pub mod repeat;
pub mod reverse;
pub mod round;
pub mod running_sum;
pub mod shrink;
pub mod two_buffers;
