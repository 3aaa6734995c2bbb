//! A function that can be traced.

use ch10::Tensor;

// ANCHOR: solution
/// Each element if it is positive, and otherwise a tenth of it.
pub fn leaky_relu(x: &Tensor) -> Tensor {
    x.relu() - (-x).relu() / 10
}
// ANCHOR_END: solution
