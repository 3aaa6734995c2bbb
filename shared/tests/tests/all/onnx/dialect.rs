//! `nn` as text.

use crate::support::{Shell, assert_contains, emit};

#[test]
fn a_printed_model_reads_back_and_gives_the_same_results() {
    let shell = Shell::new();
    for model in ["block.onnx", "lenet.onnx", "log-softmax.onnx", "flatten.onnx --dim batch=2"] {
        let compile = format!("ch09 shared/examples/onnx/{model}");
        let expected = shell.stdout(&format!("{compile} --random-inputs"));
        shell.stdout(&format!("{compile} --emit nn -o m.mlir"));
        assert_eq!(shell.stdout("ch09 m.mlir --random-inputs"), expected, "{model}");
    }
}

#[test]
fn each_op_checks_its_types() {
    // `%x` is a `!x`, and so on.
    let types = "!x = tensor<2x3xf32> !i = tensor<2xi64> !s = tensor<f32> !v = tensor<1x2x4xf32>
                 !h = tensor<2x2xf16>";
    let window = "{strides = array<i64: 1>, dilations = array<i64: 1>}";
    for (op, cause) in [
        (r#"map "gamma" %x : (!x) -> !x"#, "has no function `gamma`"),
        (r#"map "exp" %i : (!i) -> !i"#, "cannot apply `exp` to (i64)"),
        (r#"map "add" %x : (!x) -> !x"#, "cannot apply `add` to (f32)"),
        (r#"map "add" %x, %s : (!x, !s) -> !x"#, "makes [] of f32"),
        (r#"map "less" %x, %x : (!x, !x) -> !x"#, "makes [2, 3] of"),
        (r#"map "exp" %x : (!x) -> tensor<?x3xf32>"#, "a formula for each `?`"),
        ("iota : !x", "makes [2] of i64"),
        ("broadcast %x : (!x) -> !s", "cannot broadcast the shape [2, 3] to []"),
        ("reshape %x : (!x) -> !v", "cannot give the shape [1, 2, 4]"),
        ("transpose %x {permutation = array<i64: 1, 2>} : (!x) -> !x", "an order of the axes"),
        (
            "slice %i {starts = array<i64: 1>, steps = array<i64: 1>} : (!i) -> !i",
            "cannot take [2] from [2]",
        ),
        ("pad %x, %s {before = array<i64: 0, 1>} : (!x, !s) -> !x", "cannot place"),
        ("pad %x, %x {before = array<i64: 0, 0>} : (!x, !x) -> !x", "a value of rank 0"),
        ("concat %x, %v {axis = 0} : (!x, !v) -> !x", "differ only in axis 0"),
        ("gather %x, %x {axis = 0} : (!x, !x) -> !x", "needs indices of i64"),
        ("gather %x, %i {axis = 2} : (!x, !i) -> !x", "has no axis 2"),
        (&format!("windows %x {window} : (!x) -> !v"), "cannot fit a window of [4]"),
        (r#"reduce "mul" %x {axes = array<i64: 0>} : (!x) -> !x"#, "one of 'add', 'max', 'min'"),
        (r#"reduce "add" %x {axes = array<i64: 0>} : (!x) -> !x"#, "makes [1, 3]"),
        ("matmul %x, %x : (!x, !x) -> !x", "cannot multiply"),
        (&format!("conv %v, %x {window} : (!v, !x) -> !v"), "cannot apply filters"),
        (r#"map "xor" %x, %x : (!x, !x) -> !x"#, "cannot apply `xor` to (f32, f32)"),
        (r#"map "neg" %h : (!h) -> !h"#, "cannot apply `neg` to (f16)"),
        ("matmul %h, %h : (!h, !h) -> !h", "cannot compute with f16"),
        (r#"scatter "add" %x, %i, %v : (!x, !i, !v) -> !x"#, "cannot update [2, 3] with [1, 2, 4]"),
        (r#"top "max" %x : (!x) -> tensor<2x4xi64>"#, "cannot take 4 of 3"),
        ("if %s : (!s) -> () { nn.yield } else { nn.yield }", "needs a tensor<i1>"),
        ("scan %s {backwards = false} : (!s) -> () { nn.yield }", "a sequence with an axis"),
        (
            "scan %x {backwards = false} : (!x) -> () { nn.yield }",
            "a body that takes (tensor<3xf32>)",
        ),
        (r#"expect %s, "no" : !s"#, "needs a tensor<i1>"),
    ] {
        let program = format!(
            "{types} func.func @main(%x: !x, %i: !i, %s: !s, %v: !v, %h: !h) {{ nn.{op} return }}"
        );
        let message = emit(&ch09::chapter(), &program, "nn").expect_err(op).message;
        assert_contains(&message, &format!("'nn.{}' op", op.split(' ').next().unwrap()));
        assert_contains(&message, cause);
    }
}

#[test]
fn a_model_is_made_of_nn_ops_only() {
    Shell::new().fails("ch09 example.mlir", "a model is one @main, made of nn ops");
}
