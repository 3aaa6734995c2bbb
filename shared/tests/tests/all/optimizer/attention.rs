//! Attention as front ends other than ONNX spell it, against a softmax in Rust.

use mountain_goat_driver::Source;
use mountain_goat_runtime::{Function, Target, Tensor, TensorType};

use crate::support::{Shell, assert_contains};

const QUERIES: usize = 37;
const KEYS: usize = 150;
const WIDTH: usize = 12;

const TOY: &str = "def f(q<1, 37, 12>, k<1, 12, 150>, v<1, 150, 12>) {
  var scores = q @ k;
  var e = exp(scores - max(scores, -1));
  return e / sum(e, -1) @ v;
}";

const TOSA: &str = r#"
!rows = tensor<1x37x12xf32>
!keys = tensor<1x12x150xf32>
!values = tensor<1x150x12xf32>
!scores = tensor<1x37x150xf32>
!column = tensor<1x37x1xf32>
!zero = tensor<1xf32>
func.func @f(%q: !rows, %k: !keys, %v: !values) -> !rows {
  %zero = "tosa.const"() <{values = dense<0.0> : !zero}> : () -> !zero
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scores = tosa.matmul %q, %k, %zero, %zero : (!rows, !keys, !zero, !zero) -> !scores
  %top = tosa.reduce_max %scores {axis = 2 : i32} : (!scores) -> !column
  %lowered = tosa.sub %scores, %top : (!scores, !column) -> !scores
  %e = tosa.exp %lowered : (!scores) -> !scores
  %total = tosa.reduce_sum %e {axis = 2 : i32} : (!scores) -> !column
  %factor = tosa.reciprocal %total : (!column) -> !column
  %weights = tosa.mul %e, %factor, %shift : (!scores, !column, tensor<1xi8>) -> !scores
  %mean = tosa.matmul %weights, %v, %zero, %zero : (!scores, !values, !zero, !zero) -> !rows
  return %mean : !rows
}"#;

const SHAPES: [[usize; 3]; 3] = [[1, QUERIES, WIDTH], [1, WIDTH, KEYS], [1, KEYS, WIDTH]];

fn number(i: usize) -> f64 {
    (i * i % 61) as f64 / 32.0 - 1.0
}

fn mean(query: usize, feature: usize) -> f64 {
    let score = |key| (0..WIDTH).map(move |i| number(query * WIDTH + i) * number(i * KEYS + key));
    let weight = |key| score(key).sum::<f64>().exp();
    let sum: f64 = (0..KEYS).map(|key| weight(key) * number(key * WIDTH + feature)).sum();
    sum / (0..KEYS).map(weight).sum::<f64>()
}

fn check(function: &Function, inputs: &[Tensor; 3], tolerance: f64) {
    let results = function.call(&inputs.each_ref().map(Tensor::view)).unwrap();
    assert_eq!(results[0].shape(), SHAPES[0]);
    for (i, got) in results[0].numbers().enumerate() {
        assert!((got.as_f64() - mean(i / WIDTH, i % WIDTH)).abs() <= tolerance, "element {i}");
    }
}

#[test]
fn each_becomes_one_kernel() {
    let shell = Shell::new();
    for (chapter, file, text) in [("ch12", "f.toy", TOY), ("ch10", "f.mlir", TOSA)] {
        shell.write(file, text);
        let ir = shell.stdout(&format!("{chapter} {file} --entry f --emit rewritten"));
        assert_eq!(ir.matches("plan.kernel").count(), 1, "{ir}");
        assert_contains(&ir, "plan.attend");
    }
}

#[test]
fn toy_gives_the_means() {
    let inputs = SHAPES.map(|shape| Tensor::from_fn(&shape, number).unwrap());
    let types = inputs.each_ref().map(|it| TensorType::of(it.view()));
    check(&ch12::compile(TOY, "f", &types).unwrap(), &inputs, 1e-14);
}

#[test]
fn tosa_gives_the_means() {
    let inputs = SHAPES.map(|shape| Tensor::from_fn(&shape, |i| number(i) as f32).unwrap());
    let source = Source::new("f.mlir", TOSA).unwrap();
    check(&ch10::chapter().compile(&source, "f", &Target::default()).unwrap(), &inputs, 2e-6);
}
