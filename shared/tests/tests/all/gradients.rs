//! Chapter 14.

mod examples;
mod language;
mod models;
mod networks;
mod ops;
mod random;

use mountain_goat_runtime::Function;
use mountain_goat_tensor::Tensor;

use crate::support::Shell;

/// What a program prints, on one line.
#[track_caller]
fn output(program: &str) -> String {
    let printed = Shell::new().write("f.toy", program).stdout("ch14 f.toy");
    Vec::from_iter(printed.split_whitespace()).join(" ")
}

fn call(function: &Function, inputs: &[Tensor]) -> Vec<Tensor> {
    function.call(&Vec::from_iter(inputs.iter().map(Tensor::view))).unwrap()
}

fn floats(tensor: &Tensor) -> Vec<f64> {
    tensor.numbers().map(|number| number.as_f64()).collect()
}

/// Numbers between -1 and 1.
fn noise(shape: &[usize], dice: &mut fastrand::Rng) -> Tensor {
    Tensor::from_fn(shape, |_| 2.0 * dice.f64() - 1.0).unwrap()
}

/// The gradients are those of the sum of a function's first result, by its first inputs, which hold `f64`.
/// Of each, up to so many elements are compared with central differences.
#[track_caller]
fn assert_slopes(
    what: &str,
    (function, inputs): (&Function, &[Tensor]),
    gradients: &[Tensor],
    most: usize,
) {
    const STEPS: [f64; 4] = [1e-6, 1e-7, 1e-8, 1e-5];
    for (input, gradient) in gradients.iter().enumerate() {
        assert_eq!(gradient.shape(), inputs[input].shape(), "{what}");
        let (elements, claimed) = (floats(&inputs[input]), floats(gradient));
        let scale = claimed.iter().fold(1.0, |most: f64, slope| most.max(slope.abs()));
        for element in (0..elements.len()).step_by(elements.len().div_ceil(most).max(1) | 1) {
            let value = |step: f64| {
                let (mut moved, mut elements) = (inputs.to_vec(), elements.clone());
                elements[element] += step;
                moved[input] = Tensor::new(gradient.shape(), elements).unwrap();
                floats(&call(function, &moved)[0]).iter().sum::<f64>()
            };
            // A long step may pass a kink or a tight bend, and a short one drowns in rounding.
            let measured =
                STEPS.into_iter().map(|step| (value(step) - value(-step)) / (2.0 * step));
            assert!(
                measured.clone().any(|slope| (slope - claimed[element]).abs() <= 1e-6 * scale),
                "element {element} of input {input} has the slopes {:?}, and not {}, in {what}",
                Vec::from_iter(measured),
                claimed[element]
            );
        }
    }
}
