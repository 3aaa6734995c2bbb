//! Arguments that are made up.

use std::ops::Range;

use mountain_goat_bridge::{Result, Size};
use mountain_goat_tensor::{DType, Number, Tensor, TensorType};

use crate::output;

/// The size that `--random-inputs` gives to a `?`.
const RANDOM_SIZE: usize = 8;

/// What `--random-inputs` makes. Floats are uniform in [-1, 1), and integers in the range that
/// `integers` gives for the index of their parameter.
pub fn random_arguments(
    parameters: &[TensorType],
    seed: u64,
    integers: impl Fn(usize) -> Range<i64>,
) -> Result<Vec<Tensor>> {
    if parameters.iter().any(|it| it.sizes.contains(&Size::Dynamic)) {
        output::note(&format!("each ? of the random inputs is {RANDOM_SIZE}"));
    }
    let mut random = fastrand::Rng::with_seed(seed);
    let tensor = |(index, parameter): (usize, &TensorType)| {
        let range = integers(index);
        let shape: Vec<_> =
            parameter.sizes.iter().map(|size| size.known().unwrap_or(RANDOM_SIZE)).collect();
        Tensor::from_numbers(parameter.dtype, &shape, |_| match parameter.dtype {
            DType::Bool => Number::of(random.bool()),
            DType::F64 => Number::of(2.0 * random.f64() - 1.0),
            float if float.is_float() => Number::of(2.0 * random.f32() - 1.0),
            _ => Number::of(random.i64(range.clone())),
        })
    };
    parameters.iter().enumerate().map(tensor).collect()
}
