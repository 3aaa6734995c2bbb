//! From the elements of a file to those that an argument needs.

use mountain_goat_tensor::{DType, Number, Result, Tensor, bail, ensure};

/// Floats become floats, and integers integers, as long as each is in range. Whether a pixel of
/// 255 means 255.0 or 1.0 is not for the driver to guess. An error completes a sentence about the
/// file.
pub fn convert(tensor: &Tensor, to: DType) -> Result<Tensor> {
    let (view, from) = (tensor.view(), tensor.dtype());
    let is_alike = from.kind() == to.kind() || from.is_integer() && to.is_integer();
    ensure!(is_alike, "holds {from}; convert it to {to} yourself");
    let is_misfit = |number: Number| number.checked_to(to).is_none();
    if let Some(position) = tensor.numbers().position(is_misfit) {
        bail!("holds {from}, and element {position} is out of range for {to}");
    }
    Tensor::from_numbers(to, tensor.shape(), |offset| view.number(offset))
        .or_else(|error| bail!("cannot be held: {error}"))
}
