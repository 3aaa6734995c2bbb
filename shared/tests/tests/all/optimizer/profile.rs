//! `--profile`. Times vary, so these look at what is counted, and at what is named.

use mountain_goat_runtime::{Target, Tensor, profile};

use super::compile;
use crate::support::{Shell, assert_contains};

#[test]
fn each_kernel_of_a_model_has_a_share_a_rate_and_its_ops() {
    let (shell, command) = (
        Shell::new(),
        "ch09 shared/examples/onnx/lenet.onnx --input shared/examples/lenet/digit.npy",
    );
    let outcome = shell.run(&format!("{command} --profile"));
    assert_eq!(outcome.stdout, shell.stdout(command));
    let rows = Vec::from_iter(outcome.stderr.lines().skip(1));
    let share = |row: &&str| row.split('%').next().unwrap().trim().parse::<f64>().unwrap();
    let (whole, parts) = rows.split_last().unwrap();
    assert!(
        share(whole) == 100.0 && (parts.iter().map(share).sum::<f64>() - 100.0).abs() < 1.0,
        "{rows:#?}"
    );
    assert_eq!(parts.iter().filter(|row| row.contains("GFLOP/s  product")).count(), 5, "{rows:#?}");
    ["conv1", "pool2", "fc3"].iter().for_each(|name| assert_contains(&outcome.stderr, name));

    assert_contains(
        &shell.run("ch12 shared/examples/toy/power.toy --profile").stderr,
        "times: power.toy:",
    );
    assert_eq!(shell.run(&format!("{command} --profile --emit llvm")).status, 2);
}

#[test]
fn work_is_counted_for_the_sizes_of_the_call() {
    let program = "!t = tensor<?x?xf32>
        func.func @f(%x: !t, %y: !t, %z: !t) -> (!t, !t) {
          %product = linalg.matmul ins(%x, %y : !t, !t) outs(%z : !t) -> !t
          %square = linalg.square ins(%x : !t) outs(%x : !t) -> !t
          return %product, %square : !t, !t
        }";
    let function = compile(program, &Target::default().with_timers(true));
    let inputs =
        [[3, 5], [5, 7], [3, 7]].map(|shape| Tensor::from_fn(&shape, |_| 1.0_f32).unwrap());
    let call = || function.call(&inputs.each_ref().map(Tensor::view)).unwrap();
    let (_, kernels) = profile(|| [call(), call()]);
    let counted =
        Vec::from_iter(kernels.iter().map(|it| (&*it.sources, it.runs, it.operations, it.bytes)));
    let (product, square) = (2.0 * 3.0 * 5.0 * 7.0, 4.0 * (15.0 + 15.0));
    assert_eq!(
        counted,
        [
            ("test.mlir:3:22", 2, 2.0 * product, 2.0 * 4.0 * (15.0 + 35.0 + 21.0 + 21.0)),
            ("test.mlir:4:21", 2, 0.0, 2.0 * square)
        ]
    );
}
