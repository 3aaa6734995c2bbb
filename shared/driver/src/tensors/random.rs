//! Arguments that are made up.

use std::ops::Range;

use mountain_goat_bridge::{Result, Size};
use mountain_goat_runtime::{ElementType, Parameter, Tensor};

use crate::output;

/// The size that `--random-inputs` gives to a `?`.
const RANDOM_SIZE: usize = 8;

/// What `--random-inputs` makes. Floats are uniform in [-1, 1), and integers in the range that
/// `integers` gives for the index of their parameter.
pub fn random_inputs(
    parameters: &[Parameter],
    seed: u64,
    integers: impl Fn(usize) -> Range<i64>,
) -> Result<Vec<Tensor>> {
    if parameters.iter().any(|it| it.sizes.contains(&Size::Dynamic)) {
        output::note(&format!("each ? of the random inputs is {RANDOM_SIZE}"));
    }
    let mut random = fastrand::Rng::with_seed(seed);
    let tensor = |(index, parameter): (usize, &Parameter)| {
        let range = integers(index);
        let shape: Vec<_> =
            parameter.sizes.iter().map(|size| size.known().unwrap_or(RANDOM_SIZE)).collect();
        match parameter.element {
            ElementType::F32 => Tensor::from_fn(&shape, |_| 2.0 * random.f32() - 1.0),
            ElementType::F64 => Tensor::from_fn(&shape, |_| 2.0 * random.f64() - 1.0),
            ElementType::I32 => Tensor::from_fn(&shape, |_| random.i64(range.clone()) as i32),
            ElementType::I64 => Tensor::from_fn(&shape, |_| random.i64(range.clone())),
            ElementType::U8 => Tensor::from_fn(&shape, |_| random.i64(range.clone()) as u8),
            ElementType::Bool => Tensor::from_fn(&shape, |_| random.bool()),
        }
    };
    parameters.iter().enumerate().map(tensor).collect()
}
