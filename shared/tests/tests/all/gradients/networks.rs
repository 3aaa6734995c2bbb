//! The programs in `shared/examples/training`.

use std::fs::read_to_string;

use mountain_goat_tensor::{Tensor, TensorType, npy};

use super::{assert_slopes, call, floats, noise};
use crate::support::{Shell, assert_contains, assert_lacks, python, root, targets};

fn program(name: &str) -> String {
    read_to_string(root().join(format!("shared/examples/training/{name}.toy"))).unwrap()
}

fn compile(text: &str, entry: &str, inputs: &[Tensor]) -> mountain_goat_runtime::Function {
    ch14::compile(text, entry, &Vec::from_iter(inputs.iter().map(|it| TensorType::of(it.view()))))
        .unwrap()
}

fn start(name: &str) -> Vec<Tensor> {
    let seed = [Tensor::scalar(1.0_f64)];
    call(&compile(&program(name), "start", &seed), &seed)
}

/// Writes tensors as files, and gives the flags that name them.
fn as_inputs(shell: &Shell, inputs: &[Tensor]) -> String {
    let flag = |(index, input): (usize, &Tensor)| {
        shell.write(&format!("{index}.npy"), npy::write(input.view()));
        format!(" --input {index}.npy")
    };
    inputs.iter().enumerate().map(flag).collect()
}

/// Images, with some axes before a batch of 64, and their labels.
fn digits(leading: &[usize]) -> [Tensor; 2] {
    let (mut dice, shape) = (fastrand::Rng::with_seed(1), [leading, &[64]].concat());
    let images = Tensor::from_fn(&[&shape[..], &[1, 28, 28]].concat(), |_| dice.f32());
    [images.unwrap(), Tensor::from_fn(&shape, |_| dice.i64(0..10)).unwrap()]
}

#[test]
fn lenet_agrees_with_a_backward_pass_written_in_numpy() {
    let (Some(python), shell) = (python(), Shell::new()) else { return };
    let inputs = as_inputs(&shell, &[start("lenet"), digits(&[]).into()].concat());
    shell.write(
        "f.toy",
        program("lenet") + "def slopes(Net p, x, y) { return grad(loss)(p, x, y); }",
    );
    shell.stdout(&format!("ch14 f.toy --entry slopes --output . {inputs}"));
    let script = "import numpy as np
from train_lenet import SHAPES, Tape
names = [f'{layer}.{part}' for layer in SHAPES for part in ('weight', 'bias')]
*weights, images, labels = (np.load(f'{i}.npy') for i in range(12))
expected = Tape(dict(zip(names, weights)), images[:, 0].astype(float)).backward(labels)
for i, name in enumerate(names):
    np.testing.assert_allclose(np.load(f'output_{i}.npy'), expected[name], atol=1e-4 * abs(expected[name]).max())";
    let python =
        format!("PYTHONPATH=shared/examples OPENBLAS_NUM_THREADS=1 '{}' -B", python.display());
    shell.write("check.py", script).stdout(&format!("{python} check.py"));
}

#[test]
fn the_transformer_agrees_with_central_differences() {
    let (state, mut dice) = (start("transformer"), fastrand::Rng::with_seed(1));
    let widen = |weight: &Tensor| Tensor::new(weight.shape(), floats(weight)).unwrap();
    let mut inputs = Vec::from_iter(state[..state.len() / 3].iter().map(widen));
    // Every character is among them, so that each row of the table has a gradient.
    inputs.push(Tensor::from_fn(&[3, 33], |at| (at * 35 % 96) as i64).unwrap());
    inputs[1] = noise(inputs[1].shape(), &mut dice);
    let text = program("transformer") + "def slopes(Net p, x) { return grad(loss)(p, x); }";
    let gradients = call(&compile(&text, "slopes", &inputs), &inputs);
    assert_slopes("the transformer", (&compile(&text, "loss", &inputs), &inputs), &gradients, 12);
}

#[test]
fn a_step_of_lenet_is_all_kernels_and_updates_in_place() {
    let shell = Shell::new();
    let inputs = [start("lenet"), digits(&[2]).into(), vec![Tensor::scalar(0.1_f32)]].concat();
    let command = format!(
        "ch14 shared/examples/training/lenet.toy --entry train {}",
        as_inputs(&shell, &inputs)
    );
    for cpu in ["x86-64-v3", "x86-64-v4", "neoverse-n1"] {
        let outcome = shell.run(&format!("{command} --cpu {cpu} --remarks --emit tiled"));
        assert_lacks(&outcome.stderr, "plain loops");
        assert_lacks(&outcome.stderr, "is copied to the place");
        assert_contains(&outcome.stderr, "updates its tensor<120x256xf32> in place");
        // Each of the five layers has three products, but the images need no gradient.
        assert_eq!(outcome.stdout.matches(" tile <").count(), 14);
        assert_eq!(outcome.stdout.matches("func.func").count(), 1);
    }
    let planned = shell.stdout(&format!("{command} --emit planned"));
    let entry = planned.split("func.func @train(").nth(1).unwrap();
    let body = entry.split("scf.for").nth(1).unwrap().split("\n    }").next().unwrap();
    assert_contains(body, "call @");
    assert_lacks(body, "memref.alloc");
}

/// The rows and the columns leave tiles that are not full, so a last tile repeats a row.
#[test]
fn a_product_that_updates_its_input_does_so_once() {
    let text = "def f(w, x, g) { for i in 0..3 { w = 0.5 * w - transpose(x) @ g; } return w; }";
    for (rows, columns, depth) in [(7, 19, 5), (13, 3, 512), (11, 40, 513), (97, 130, 300)] {
        let mut dice = fastrand::Rng::with_seed(1);
        let inputs = [[rows, columns], [depth, rows], [depth, columns]]
            .map(|shape| noise(&shape, &mut dice));
        let ([w, x, g], types) =
            (inputs.each_ref().map(floats), inputs.each_ref().map(|it| TensorType::of(it.view())));
        for target in targets() {
            let source = mountain_goat_driver::Source::new("f.toy", text).unwrap();
            let result = call(&ch14::compile_for(&source, "f", &types, &target).unwrap(), &inputs);
            for (at, got) in floats(&result[0]).into_iter().enumerate() {
                let sum: f64 = (0..depth)
                    .map(|k| x[k * rows + at / columns] * g[k * columns + at % columns])
                    .sum();
                assert!(
                    (got - (w[at] / 8.0 - 1.75 * sum)).abs() < 1e-10,
                    "{rows} by {columns} by {depth}, at {at}"
                );
            }
        }
    }
}

#[test]
fn a_backward_op_has_the_location_of_its_forward_op() {
    let words = ["../../book/programs/ch14/three.toy", "--entry", "slope"].map(Into::into);
    let stages =
        mountain_goat_driver::explore_command(&ch14::chapter(), words.into()).unwrap().stages;
    let lines_of = |stage: &str, text: &str| {
        let lines = &stages.iter().find(|it| it.name == stage).unwrap().lines;
        Vec::from_iter(
            lines.iter().filter(|line| line.text.contains(text)).map(|line| line.origins[0]),
        )
    };
    let (tanh, product) = (lines_of("nn", "\"tanh\"")[0], lines_of("nn", "nn.matmul")[0]);
    assert_ne!(tanh, product);
    assert_eq!(lines_of("differentiated", "\"sub\""), [tanh]);
    assert_eq!(lines_of("differentiated", "nn.matmul"), [product; 2]);
}
