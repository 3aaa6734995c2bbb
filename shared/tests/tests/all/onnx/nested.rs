//! Branches, and a model's own functions.

use super::shell_with;
use crate::support::{assert_contains, assert_lacks};

#[test]
fn only_the_branch_that_is_taken_runs() {
    let graph = "(bool outer, bool[1] inner, int8[3] x, int64 i) => (int8 y, int8[3] z) {
        y, z = If(outer) <
            then_branch = a () => (int8 t, int8[3] x) { [pick] t = Gather(x, i) },
            else_branch = b () => (int8 t, int8[3] u) <int8 t = {-7}> {
                n = Neg(x)
                u = If(inner) <then_branch = c () => (int8[3] v) { v = Add(n, t) },
                               else_branch = d () => (int8[3] v) { v = Mul(n, n) }> }> }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    shell.stdout("ch09 m.onnx --emit nn -o m.mlir");
    for file in ["m.onnx", "m.mlir"] {
        let run = |outer, inner, index| {
            format!("ch09 {file} --input {outer} --input [{inner}] --input 1,-2,3 --input {index}")
        };
        assert_eq!(shell.stdout(&run(true, true, 1)), "-2\n[1, -2, 3]\n");
        assert_eq!(shell.stdout(&run(false, true, 9)), "-7\n[-8, -5, -10]\n");
        assert_eq!(shell.stdout(&run(false, false, 9)), "-7\n[1, 4, 9]\n");
        shell.fails(&run(true, true, 9), "an index is out of range");
    }
}

/// PyTorch writes `squeeze` so. The other branch cannot be imported.
#[test]
fn a_branch_on_a_shape_is_decided_at_compile_time() {
    let graph = "(float[n] x) => (float[] y) <int64[1] one = {1}, int64[1] first = {0}> {
        size = Shape(x)  is_one = Equal(size, one)
        y = If(is_one) <then_branch = a () => (float v) { v = Squeeze(x, first) },
                        else_branch = b () => (float[n] v) { v = Identity(x) }> }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    assert_eq!(shell.stdout("ch09 m.onnx --input [5]"), "5\n");
    assert_eq!(shell.stdout("ch09 m.onnx --input [5,6]"), "[5, 6]\n");
    assert_lacks(&shell.stdout("ch09 m.onnx --dim n=2 --emit nn"), "nn.if");
}

#[test]
fn an_input_that_a_branch_specializes_is_checked_after_it_too() {
    let graph = "(bool c, float[4] x, int64[2] s) => (float[2, 2] y) <int64[2] square = {2, 2}> {
        b = If(c) <then_branch = a () => (float[2, 2] v) { v = Reshape(x, s) },
                   else_branch = b () => (float[2, 2] v) { v = Reshape(x, square) }>
        y = Expand(b, s) }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    shell.stdout("ch09 m.onnx --input true --input 1,2,3,4 --input 2,2 --emit nn -o m.mlir");
    shell.fails("ch09 m.mlir --input false --input 1,2,3,4 --input 1,2", "for another value");
}

#[test]
fn branches_of_different_shapes_are_compiled_for_the_given_inputs() {
    let graph = "(bool c, float[1, 2] x) => (float[] y) {
        y = If(c) <then_branch = a () => (float[2] v) { v = Squeeze(x) },
                   else_branch = b () => (float[1, 2] v) { v = Neg(x) }> }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    assert_eq!(shell.stdout("ch09 m.onnx --input true --input 1,2"), "[1, 2]\n");
    assert_eq!(shell.stdout("ch09 m.onnx --input false --input 1,2"), "[[-1, -2]]\n");
    shell.stdout("ch09 m.onnx --input true --input 1,2 --emit nn -o m.mlir");
    shell.fails("ch09 m.mlir --input false --input 1,2", "compiled for the other branch");
}

#[test]
fn wrong_branches_are_refused() {
    let cases = [
        ("v = Transpose(x)", "is not known at compile time, so it needs each region to yield"),
        ("[inner] v = Relu<slope = 1.0>(x)", "error: the Relu node `y/else_branch/inner` has"),
        ("v = Det(x)", "not supported at opset 17: Det"),
        ("v = Relu(w)", "nothing defines the value `w`"),
    ];
    for (nodes, cause) in cases {
        let graph = format!(
            "(bool c, float[2, 3] x) => (float[2, 3] y) {{
                y = If(c) <then_branch = a () => (float[2, 3] w) {{ w = Relu(x) }},
                           else_branch = b () => (float[2, 3] v) {{ {nodes} }}> }}"
        );
        let Some(shell) = shell_with(&[("m", &graph)]) else { return };
        shell.fails("ch09 m.onnx --random-inputs", cause);
    }
}

const HEADER: &str = r#"<domain: "own", opset_import: ["": 17, "own": 1]>"#;

#[test]
fn a_function_takes_the_place_of_each_call() {
    // `t` is a name in the graph and in both functions.
    let graph = format!(
        "(float[2] x) => (float[2] y, float[2] z) <float top = {{2}}> {{
            t = own.twice<by = 0.5>(x)  y = own.leak(t)  z, spare = own.leak<slope = 2.0>(t, top) }}
        {HEADER} twice <by> (a) => (b) {{ t = own.leak<slope: float = @by>(a)  b = Add(t, t) }}
        {HEADER} leak <slope: float = 0.25> (a, most) => (b, c) {{
            t = LeakyRelu<alpha: float = @slope>(a)  b = Clip(t, \"\", most)  c = Neg(t) }}"
    );
    let Some(shell) = shell_with(&[("m", &graph)]) else { return };
    assert_eq!(shell.stdout("ch09 m.onnx --input=-8,3"), "[-2, 6]\n[-16, 2]\n");
    assert_contains(&shell.stdout("ch09 m.onnx --emit proto"), "y/t = LeakyRelu(t) alpha=0.25");
}

#[test]
fn wrong_functions_are_refused() {
    let doubling = |level| {
        let next = level + 1;
        format!("{HEADER} f{level} (a) => (b) {{ t = own.f{next}(a)  b = own.f{next}(t) }}")
    };
    let f0 = |body| format!("{HEADER} f0 (a) => (b) {{ {body} }}");
    for (call, functions, cause) in [
        ("(x)", f0("b = own.f0(a)"), "or a function calls itself"),
        ("(x)", (0..40).map(doubling).collect(), "functions make over 200000 nodes"),
        ("(x)", f0("b = Add(a, x)"), "nothing defines the value `y/x`"),
        ("(x, x)", f0("b = Relu(a)"), "with more inputs or outputs than that has"),
        ("<k = 1>(x)", f0("b = Relu(a)"), "own.f0, which has no attribute `k`"),
    ] {
        let graph = format!("(float[2] x) => (float[2] y) {{ y = own.f0{call} }} {functions}");
        let Some(shell) = shell_with(&[("m", &graph)]) else { return };
        shell.fails("ch09 m.onnx --random-inputs", cause);
    }
}
