//! How inputs, flags and a graph's signature meet.

use std::collections::BTreeSet;
use std::fs;

use mountain_goat_driver::tensors::npy;
use mountain_goat_runtime::{Function, Tensor};

use super::shell_with;
use crate::support::assert_contains;

const ADD: &str = "(float[n, 2] x, float[n, 2] z) => (float[n, 2] y) { y = Add(x, z) }";
const RESHAPE: &str = "(float[4] x, int64[2] shape) => (float[a, b] y) { y = Reshape(x, shape) }";
/// A `TensorProto` of the shape [1, 2], whose raw data is the floats 1 and 2.
const PAIR: [u8; 16] = [8, 1, 8, 2, 16, 1, 74, 8, 0, 0, 128, 63, 0, 0, 0, 64];

#[test]
fn a_symbolic_dimension_takes_its_size_from_an_input_or_a_flag() {
    let unnamed = "(float[?] x) => (float[?] y) { y = Neg(x) }";
    let Some(shell) = shell_with(&[("m", ADD), ("unnamed", unnamed)]) else { return };
    assert_eq!(shell.stdout("ch09 m.onnx --input [[1,2]] --input [[3,4]]"), "[[4, 6]]\n");
    assert_contains(&shell.stdout("ch09 m.onnx --dim n=5 --emit nn"), "tensor<5x2xf32>");
    assert_contains(&shell.stdout("ch09 unnamed.onnx --dim x.0=5 --emit nn"), "tensor<5xf32>");
    shell.stdout("ch09 m.onnx --dim n=0 --random-inputs");

    shell.fails("ch09 m.onnx --emit nn", "--dim n=N");
    shell.fails("ch09 m.onnx --random-inputs", "--dim n=N");
    shell.fails("ch09 m.onnx --dim m=5 --emit nn", "no input has a symbolic dimension named `m`");
    shell.fails("ch09 m.onnx --input [[1,2]] --input [[1,2],[3,4]]", "which is 1 elsewhere");
    shell.fails("ch09 m.onnx --dim n=2 --input [[1,2]] --input [[3,4]]", "2x2");
    shell.fails("ch09 m.onnx --dim n=99999999999 --random-inputs", "not enough memory");
    for flag in ["n", "n=-1", "n=two"] {
        assert_eq!(shell.run(&format!("ch09 m.onnx --dim {flag}")).status, 2);
    }
}

#[test]
fn a_library_is_specialized_on_an_input_that_decides_a_shape() {
    let Some(shell) = shell_with(&[("m", RESHAPE)]) else { return };
    shell.fails("ch09 m.onnx --emit nn", "needs the value of the input `shape` at compile time");
    shell.stdout("ch09 m.onnx --input 0,0,0,0 --input 2,-1 --emit shared -o m.so");
    assert_contains(&shell.read("m.h"), "_mlir_ciface_main");

    let function = Function::load(shell.path("m.so"), "main").unwrap();
    let x = Tensor::from_fn(&[4], |i| i as f32).unwrap();
    let call = |shape: [i64; 2]| {
        function.call(&[x.view(), Tensor::new(&[2], shape.to_vec()).unwrap().view()])
    };
    assert_eq!(call([2, -1]).unwrap(), [Tensor::from_fn(&[2, 2], |i| i as f32).unwrap()]);
    assert_contains(&call([4, 1]).unwrap_err().message, "another value of the input `shape`");
}

#[test]
fn the_flags_of_chapter_6_work() {
    let Some(shell) = shell_with(&[("m", ADD)]) else { return };
    shell.write("x.pb", PAIR);
    shell.stdout("ch09 m.onnx --input x.pb --input [[10,20]] --output a");
    let sum = npy::read(&fs::read(shell.path("a/output_0.npy")).unwrap()).unwrap();
    assert_eq!(sum, Tensor::new(&[1, 2], vec![11.0_f32, 22.0]).unwrap());
    shell.stdout("ch09 m.onnx --input x.pb --input a/output_0.npy --output b --output-format bin");
    let again = "ch09 - --entry main -O1 --dim n=1 --input x.pb --input b/output_0.bin < m.onnx";
    assert_eq!(shell.stdout(again), "[[13, 26]]\n");
    shell.fails("head -c 12 x.pb > cut.pb; ch09 m.onnx --input x.pb --input cut.pb", "cut.pb");
    shell.fails("ch09 m.onnx --input x.pb", "2");

    let model = "ch09 m.onnx --dim n=3";
    let random = |seed| shell.stdout(&format!("{model} --random-inputs --seed {seed}"));
    assert!(random(1) == random(1) && random(1) != random(2));
    let bench = shell.run(&format!("{model} --random-inputs --bench"));
    assert_contains(&bench.stderr, "median");
    for product in ["asm", "object", "all", "html"] {
        shell.stdout(&format!("{model} --emit {product} -o {product} && test -s {product}"));
    }
}

#[test]
fn any_value_can_be_an_output_and_nodes_can_come_in_any_order() {
    let graph = "(float[2] w, float[2] x, bool unused)
        => (float[2] y, float[2] x, float[2] w, float[2] y, bool[2] less, float[2] a)
        <float[2] w = {1, 2}, float16[1] spare = {0}>
        { less = Less(y, x)  y = Neg(a)  a = Add(x, w) }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    assert_eq!(
        shell.stdout("ch09 m.onnx --input 10,-20 --input 1"),
        "[-11, 18]\n[10, -20]\n[1, 2]\n[-11, 18]\n[true, false]\n[11, -18]\n"
    );
}

#[test]
fn an_input_without_a_declared_shape_takes_the_one_that_is_given() {
    let graph = "(float[] x) => (int64[n] y, float[] x) { y = Shape(x) }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    shell.write("x.npy", npy::write(Tensor::from_fn(&[2, 1, 3], |i| i as f64).unwrap().view()));
    shell.write("x.pb", PAIR);
    shell.write("x.bin", [0; 12]).write("X.PB", PAIR).write("x.csv", "1,2,3\n4,5,6\n");
    let header = b"{'descr': '<f2', 'fortran_order': False, 'shape': (2, 2)}\n";
    shell.write("half.npy", [npy::MAGIC, &[1, 0, header.len() as u8, 0], header, &[0; 8]].concat());
    for (input, shape) in [
        ("x.npy", "[2, 1, 3]"),
        ("x.pb", "[1, 2]"),
        ("half.npy", "[2, 2]"),
        ("<(cat x.npy)", "[2, 1, 3]"),
        ("X.PB", "[1, 2]"),
        ("x.csv", "[2, 3]"),
        ("x.bin", "[3]"),
        ("'((1, 2), (3, 4), (5, 6))'", "[3, 2]"),
        ("'[1 2 3; 4 5 6]'", "[2, 3]"),
        ("[]", "[0]"),
        ("'[ [1], [2] ]'", "[2, 1]"),
        ("1,2,3", "[3]"),
        ("7", "[]"),
    ] {
        let outcome = shell.run(&format!("ch09 m.onnx --input {input}"));
        assert_eq!(outcome.stdout.lines().next(), Some(shape), "{outcome:?}");
    }
    shell.fails("ch09 m.onnx --input missing.npy", "cannot be read");
    shell.fails("ch09 m.onnx --random-inputs", "`x` has no declared shape; give it with --input");
}

#[test]
fn random_integers_suit_their_uses() {
    let graph = "(int32[200] word, int64[200] kind, int64[200] mask, int64[200] divisor)
        => (int64[1, 200] words, int64[200] kinds, int64[200] masked, int64[200] quotient)
        <int64[5] five = {0, 1, 2, 3, 4}, int64[1] one = {0}, int64 nine = {9}>
        { row = Unsqueeze(word, one)  words = Gather(five, row)  kinds = Gather(one, kind)
          masked = Mul(mask, nine)  quotient = Div(nine, divisor) }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    shell.stdout("ch09 m.onnx --emit nn -o m.mlir");
    for file in ["m.onnx", "m.mlir"] {
        shell.stdout(&format!("ch09 {file} --random-inputs --output out"));
        let seen = [0, 1, 2, 3].map(|index| {
            let bytes = fs::read(shell.path(&format!("out/output_{index}.npy"))).unwrap();
            let all = npy::read(&bytes).unwrap().as_slice::<i64>().unwrap().to_vec();
            Vec::from_iter(BTreeSet::from_iter(all))
        });
        assert_eq!(seen, [&[0, 1, 2, 3, 4][..], &[0], &[0, 9], &[1, 2, 3, 4, 9]], "{file}");
    }
}
