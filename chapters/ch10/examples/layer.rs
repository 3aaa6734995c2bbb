//! One function, called directly and as native code.

use ch10::Tensor;

fn layer(x: &Tensor, weights: &Tensor) -> Tensor {
    (x.matmul(weights) + 1).relu()
}

/// Prints `[[2, 0]]`.
pub fn main() -> ch10::Result {
    let x = Tensor::new([1, 2], [1.0_f32, -2.0]);
    let weights = Tensor::new([2, 2], [3.0_f32, 0.0, 1.0, 4.0]);
    let compiled = ch10::compile(layer, [x.spec().dynamic(0), weights.spec()])?;
    let result = compiled.call([&x, &weights]);
    assert_eq!(result.to_vec::<f32>()?, layer(&x, &weights).to_vec::<f32>()?);
    println!("{result}");
    Ok(())
}
