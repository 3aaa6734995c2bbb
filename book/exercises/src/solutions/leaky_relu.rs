//! A function that can be traced.

use ch10::Tensor;

// ANCHOR: solution
/// Each element if it is positive, and otherwise a tenth of it.
pub fn leaky_relu(x: &Tensor) -> Tensor {
    x.less(0).select(x / 10, x)
}
// ANCHOR_END: solution
