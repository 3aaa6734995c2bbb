//! `ch14 MODEL.onnx --grad`

use std::fs;

use mountain_goat_tensor::{DType, Tensor, npy};

use super::{call, floats};
use crate::onnx::shell_with;
use crate::support::{Shell, assert_contains, corpus};

#[test]
fn each_input_of_floats_gets_a_gradient() {
    let graph =
        "(float[n] x, int64[2] i, float16[2] h, float[1] unused) => (float[2] y, float[n] z) {
        picked = Gather(x, i)  wide = Cast<to = 1>(h)  y = Mul(picked, wide)  z = Neg(x) }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    for flags in ["", "--dynamic"] {
        let inputs = "--input i=2,2 --input x=1,2,3 --input h=4,5 --input unused=[1]";
        assert_eq!(
            shell.stdout(&format!("ch14 m.onnx --grad {inputs} {flags}")),
            "[0, 0, 9]\n[3, 3]\n[0]\n"
        );
    }
    assert_contains(
        &shell.stdout("ch14 m.onnx --grad --dim n=3 --emit shared -o m.so && cat m.h"),
        "main",
    );
}

/// The importer makes these of several ops, whose kinks and overflows must not show.
#[test]
fn formulas_have_the_slopes_of_their_operators() {
    for (node, expected) in [
        ("Sigmoid(x)", "[0, 0.25, 0]"),
        ("Softplus(x)", "[0, 0.5, 1]"),
        ("Elu(x)", "[0, 1, 1]"),
        ("Celu(x)", "[0, 1, 1]"),
        ("Asinh(x)", "[0.001, 1, 0.001]"),
        ("Sign(x)", "[0, 0, 0]"),
        ("LogSoftmax(x)", "[1, 1, -2]"),
        ("ReduceLogSumExp(x)", "[0, 0, 1]"),
    ] {
        let graph = format!("(float[3] x) => (float[] y) {{ y = {node} }}");
        let Some(shell) = shell_with(&[("m", &graph)]) else { return };
        let printed = shell.stdout("ch14 m.onnx --grad --input=-1000,0,1000");
        let numbers = |text: &str| {
            serde_json::from_str::<Vec<f64>>(text).unwrap_or_else(|_| panic!("{node}: {text}"))
        };
        let is_near = |(x, y): (f64, f64)| (x - y).abs() < 1e-6;
        assert!(
            numbers(&printed).into_iter().zip(numbers(expected)).all(is_near),
            "{node}: {printed}"
        );
    }
}

#[test]
fn a_model_without_a_gradient_is_refused() {
    let Some(shell) = shell_with(&[
        ("place", "(float[3] x) => (int64[1] y) { y = ArgMax(x) }"),
        ("scaled", "(float[2] x, float[1] s) => (float[] y) { y = Resize(x, , s) }"),
        ("whole", "(int64[3] x) => (float[3] y) { y = Cast<to = 1>(x) }"),
        ("coarse", "(float[3] x) => (float[3] y) { i = Cast<to = 6>(x)  y = Cast<to = 1>(i) }"),
    ]) else {
        return;
    };
    shell.fails("ch14 place.onnx --grad --input 1,2,3", "the first output does not hold floats");
    shell.fails("ch14 whole.onnx --grad --input 1,2,3", "no input holds floats");
    assert_contains(
        &shell.fails("ch14 coarse.onnx --grad --input 1,2,3", "were integers").stderr,
        "y = Cast",
    );
    shell.fails(
        "ch14 scaled.onnx --grad --input 1,2 --input [2]",
        "takes an input of floats as a constant",
    );
    shell.fails("ch14 coarse.onnx", "give --grad");
    shell.fails("ch14 shared/examples/training/line.toy --grad", "--grad is for an ONNX model");
}

/// They compute in `f32`, and have kinks, so this takes one long step along the gradient.
#[test]
fn exported_networks_rise_along_their_gradients() {
    let Some(folder) = corpus("exported") else { return };
    let mut models = Vec::from_iter(
        fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).filter(|it| it.is_dir()),
    );
    models.sort();
    let mut checked = 0;
    for model in models.iter().step_by(3) {
        let (shell, read) =
            (Shell::new(), |path| fs::read(path).ok().map(|it| npy::read(&it).unwrap()));
        let inputs =
            Vec::from_iter((0..).map_while(|index| read(model.join(format!("input_{index}.npy")))));
        let Some(moving) = inputs.iter().position(|input| input.dtype() == DType::F32) else {
            continue;
        };
        let flags: String = (0..inputs.len())
            .map(|it| format!(" --input '{}/input_{it}.npy'", model.display()))
            .collect();
        let outcome =
            shell.run(&format!("ch14 '{}/model.onnx' --grad --output . {flags}", model.display()));
        assert_eq!(outcome.status, 0, "{model:?}: {outcome:?}");

        let (x, gradient) =
            (floats(&inputs[moving]), floats(&read(shell.path("output_0.npy")).unwrap()));
        let (length, step) = (gradient.iter().map(|it| it * it).sum::<f64>().sqrt(), 0.02);
        let forward =
            ch09::compile(model.join("model.onnx"), &inputs, &Default::default()).unwrap();
        let value = |step: f64| {
            let mut moved = inputs.clone();
            let element = |at: usize| (x[at] + step * gradient[at] / length.max(1e-30)) as f32;
            moved[moving] = Tensor::from_fn(inputs[moving].shape(), element).unwrap();
            floats(&call(&forward, &moved)[0])
        };
        let (above, below) = (value(step), value(-step));
        let slope = above.iter().zip(below).map(|(x, y)| x - y).sum::<f64>() / (2.0 * step);
        let rounding = 1e-6 * above.iter().map(|it| it * it).sum::<f64>().sqrt() / step;
        assert!(
            (slope - length).abs() <= 0.05 * length + rounding,
            "{model:?} rises by {slope}, and not {length}"
        );
        checked += usize::from(length > 10.0 * rounding);
    }
    assert!(checked >= 8, "{checked}");
}
