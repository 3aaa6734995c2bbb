//! Chapter 16. The random programs of `oracle`, `optimizer`, `toy` and `onnx` run on the GPU too, in
//! tests that have `gpu` in their names.

mod code;
mod command_line;
mod errors;
mod host;
mod products;
mod reductions;
mod simulated;

use mountain_goat_tensor::{DType, Number, Tensor};

/// Small whole numbers, whose sums and products are exact in any order and in any type.
fn whole_numbers(shape: &[usize], dtype: DType, seed: u64) -> Tensor {
    let mut random = fastrand::Rng::with_seed(seed);
    let count = shape.iter().product();
    let numbers = Vec::from_iter((0..count).map(|_| f64::from(random.i8(-3..=3))));
    tensor(shape, dtype, &numbers)
}

fn tensor(shape: &[usize], dtype: DType, numbers: &[f64]) -> Tensor {
    Tensor::from_numbers(dtype, shape, |place| Number::Float(numbers[place])).unwrap()
}

fn numbers(tensor: &Tensor) -> Vec<f64> {
    tensor.numbers().map(|number| number.as_f64()).collect()
}
