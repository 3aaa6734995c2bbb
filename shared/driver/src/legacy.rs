//! What version 0.1 had for its six element types.

use std::ops::Range;

use mountain_goat_bridge::Result;
use mountain_goat_runtime::{Parameter, Tensor, TensorType};

use crate::Request;
use crate::tensors::random_arguments;

/// [`mountain_goat_tensor::npy`], for the six types.
pub mod npy {
    pub use mountain_goat_tensor::npy::{MAGIC, write};
    use mountain_goat_tensor::{DType, Result, Tensor, ensure, npy};

    /// Reads the contents of a file, with its own element type.
    pub fn read(bytes: &[u8]) -> Result<Tensor> {
        let tensor = npy::read(bytes)?;
        let (dtype, nearest) = (tensor.dtype(), DType::from(tensor.element_type()));
        ensure!(dtype == nearest, "the file holds {dtype}; use `mountain_goat_tensor::npy::read`");
        Ok(tensor)
    }
}

/// [`random_arguments`].
pub fn random_inputs(
    parameters: &[Parameter],
    seed: u64,
    integers: impl Fn(usize) -> Range<i64>,
) -> Result<Vec<Tensor>> {
    random_arguments(&exact(parameters), seed, integers)
}

impl Request<'_> {
    /// [`given_arguments`](Self::given_arguments).
    #[doc(hidden)]
    pub fn given_inputs(&self, arguments: Vec<Parameter>) -> Result<Option<Vec<Tensor>>> {
        self.given_arguments(exact(&arguments), Vec::new())
    }
}

fn exact(parameters: &[Parameter]) -> Vec<TensorType> {
    parameters.iter().map(TensorType::from).collect()
}
