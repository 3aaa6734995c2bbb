//! A function of a size that is not known yet.

use ch10::Tensor;

// ANCHOR: solution
/// A matrix, less the mean of each column.
pub fn center(x: &Tensor) -> Tensor {
    let rows = x.clamp(1, 1).sum(0);
    x - x.sum(0) / rows
}
// ANCHOR_END: solution
