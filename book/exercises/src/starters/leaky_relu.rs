//! A function that can be traced.

use ch10::Tensor;

/// Each element if it is positive, and otherwise a tenth of it.
pub fn leaky_relu(x: &Tensor) -> Tensor {
    // TODO: give the same results without looking at the elements.
    let elements = x.to_vec::<f32>().unwrap_or_default();
    let leak = |it: f32| if it > 0.0 { it } else { it / 10.0 };
    let shape: Vec<_> = x.spec().sizes.iter().filter_map(|it| it.known()).collect();
    Tensor::new(shape, Vec::from_iter(elements.into_iter().map(leak)))
}
