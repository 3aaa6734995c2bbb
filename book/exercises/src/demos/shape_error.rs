//! Chapter 10: an error that names a line of Rust.

use ch10::{ElementType, Spec, Tensor, trace};

use crate::Verdict;

// ANCHOR: function
fn two_layers(x: &Tensor, weights: &Tensor) -> Tensor {
    let hidden = x.matmul(weights).relu();
    hidden.matmul(weights).softmax(1)
}
// ANCHOR_END: function

pub fn run() -> Verdict {
    let matrix = |shape: [usize; 2]| Spec::new(ElementType::F32, shape);
    let traced = trace(two_layers, [matrix([1, 3]).dynamic(0), matrix([3, 4])]);
    traced.map(drop).map_err(|error| error.to_string())
}
