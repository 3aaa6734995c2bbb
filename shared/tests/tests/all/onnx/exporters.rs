//! Valid files with the oddities that exporters leave in them.

use super::{PYTHON, shell_with};
use crate::support::assert_contains;

/// From opset 13 a softmax runs along one axis, and before that along all from that axis on.
#[test]
fn the_highest_import_of_the_standard_domain_wins() {
    for (opsets, share) in [
        (r#"11, "": 13"#, "0.5"),
        (r#"13, "": 11"#, "0.5"),
        (r#"11, "ai.onnx": 13"#, "0.5"),
        (r#"13, "ai.onnx": 11"#, "0.5"),
        (r#"11, "com.example": 13"#, "0.25"),
    ] {
        let graph =
            format!("opset {opsets} (float[1, 2, 2] x) => (float[] y) {{ y = Softmax(x) }}");
        let Some(shell) = shell_with(&[("m", &graph)]) else { return };
        let expected = format!("[[[{share}, {share}],\n  [{share}, {share}]]]\n");
        assert_eq!(shell.stdout("ch09 m.onnx --input 0,0,0,0"), expected, "{opsets}");
    }
}

#[test]
fn an_empty_attribute_stands_for_its_default() {
    let (sums, same) = ("[[[3, 5, 7, 9]]]", "[[[1, 2, 3, 4, 5]]]");
    let lists = "pads: ints = [], strides: ints = [], dilations: ints = []";
    for (opset, node, expected) in [
        (19, r#"Conv<auto_pad = "">(x, w)"#, sums),
        (19, r#"Conv<auto_pad = "", pads = [1, 0]>(x, w)"#, "[[[1, 3, 5, 7, 9]]]"),
        (19, &format!("Conv<{lists}, kernel_shape: ints = []>(x, w)"), sums),
        (19, r#"MaxPool<auto_pad = "", kernel_shape = [2]>(x)"#, "[[[2, 3, 4, 5]]]"),
        (19, &format!("AveragePool<{lists}, kernel_shape = [5]>(x)"), "[[[3]]]"),
        (19, "Transpose<perm: ints = []>(w)", "[[[1]],\n [[1]]]"),
        (11, "Split<split: ints = []>(x)", same),
        (9, "Slice<starts = [0], ends = [1], axes: ints = []>(x)", same),
        (10, r#"Pad<mode = "", pads = [0, 0, 1, 0, 0, 0]>(w)"#, "[[[0, 1, 1]]]"),
        (19, "Relu<__line = 7>(x)", same),
    ] {
        let graph = format!(
            "opset {opset} (float[1, 1, 5] x, float[1, 1, 2] w) => (float[] y) {{ y = {node} }}"
        );
        let Some(shell) = shell_with(&[("m", &graph)]) else { return };
        let result = shell.stdout("ch09 m.onnx --input 1,2,3,4,5 --input 1,1");
        assert_eq!(result.trim(), expected, "{node}");
    }
}

#[test]
fn axes_with_a_placeholder_for_a_name_may_differ() {
    for name in ["None", "unk", r#""-1""#, r#""*""#] {
        let graph = format!(
            "(float[{name}, {name}] x, float[{name}] z) => (float[] y) {{ y = Add(x, z) }}"
        );
        let Some(shell) = shell_with(&[("m", &graph)]) else { return };
        let sum = shell.stdout("ch09 m.onnx --input [[1,2,3],[4,5,6]] --input [10]");
        assert_eq!(sum, "[[11, 12, 13],\n [14, 15, 16]]\n", "{name}");

        let apart = shell.stdout("ch09 m.onnx --dim x.0=2 --dim x.1=3 --dim z.0=1 --emit nn");
        assert_contains(&apart, "tensor<2x3xf32>, %arg1: tensor<1xf32>");
        let together = shell.stdout(&format!("ch09 m.onnx --dim={name}=4 --emit nn"));
        assert_contains(&together, "tensor<4x4xf32>, %arg1: tensor<4xf32>");
    }
}

#[test]
fn a_constant_that_nothing_uses_may_be_anything() {
    let graph = |result| {
        format!(
            r#"(float[2] x) => (float[2] y)
            <float[2] short = {{1}}, float[2] absent = ["location": "none"]> {{
            text = Constant<value_string = "a">()  half = Constant<value = float16[1] {{0}}>()
            y = Relu({result}) }}"#
        )
    };
    let Some(shell) = shell_with(&[("spare", &graph("x")), ("used", &graph("sparse"))]) else {
        return;
    };
    // ONNX's text syntax has no sparse tensors.
    let add_sparse = "import onnx, numpy as np
for name in ('spare.onnx', 'used.onnx'):
    model = onnx.load(name, load_external_data=False)
    values = onnx.numpy_helper.from_array(np.ones(1, np.complex64), 'sparse')
    indices = onnx.numpy_helper.from_array(np.zeros(1, np.int64))
    model.graph.sparse_initializer.append(onnx.helper.make_sparse_tensor(values, indices, [2]))
    open(name, 'wb').write(model.SerializeToString())";
    let python = PYTHON.as_ref().unwrap().display();
    shell.write("add.py", add_sparse).stdout(&format!("OPENBLAS_NUM_THREADS=1 '{python}' add.py"));

    assert_eq!(shell.stdout("ch09 spare.onnx --input=-1,2"), "[0, 2]\n");
    shell.fails("ch09 used.onnx --input=-1,2", "the tensor `sparse` has the type complex64");
}
