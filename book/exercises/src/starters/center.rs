//! A function of a size that is not known yet.

use ch10::Tensor;

/// A matrix, less the mean of each column.
pub fn center(x: &Tensor) -> Tensor {
    // TODO: make this right for any number of rows.
    let rows = x.spec().sizes[0].known().unwrap_or(1);
    x - x.sum(0) / rows as f64
}
