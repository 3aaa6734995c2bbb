//! Results at the edges of what operators mean, where the random models do not go.

use super::shell_with;

/// Rust's `as` is the rule, which leaves the folder and the compiled code no room to differ.
#[test]
fn a_cast_of_a_float_saturates_whether_it_is_folded_or_run() {
    let numbers = [f64::NAN, f64::INFINITY, -f64::INFINITY, 3e9, -3e9, 2147483648.0, 255.5, -1.5];
    let list = numbers.map(|it| format!("{it:?}").to_lowercase()).join(",");
    let casts = "(uint8[8] a, int32[8] b, int64[8] c)";
    let nodes = "{ a = Cast<to = 2>(x)  b = Cast<to = 6>(x)  c = Cast<to = 7>(x) }";
    let expected = format!(
        "{:?}\n{:?}\n{:?}\n",
        numbers.map(|it| it as u8),
        numbers.map(|it| it as i32),
        numbers.map(|it| it as i64)
    );
    for float in ["float", "double"] {
        let run = format!("({float}[8] x) => {casts} {nodes}");
        let folded = format!("() => {casts} <{float}[8] x = {{{list}}}> {nodes}");
        let Some(shell) = shell_with(&[("run", &run), ("folded", &folded)]) else { return };
        assert_eq!(shell.stdout(&format!("ch09 run.onnx --input {list}")), expected);
        assert_eq!(shell.stdout("ch09 folded.onnx"), expected);
    }
}

#[test]
fn a_power_of_integers_keeps_every_digit() {
    let graph = "(int64[4] x, int32[4] e) => (int64[4] y) { y = Pow(x, e) }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    let powers = shell.stdout("ch09 m.onnx --input 3,0,-1,2 --input 39,0,101,-1");
    assert_eq!(powers, "[4052555153018976267, 1, -1, 0]\n");
}

/// ONNX Runtime gives the first result, and `onnx.reference` the second.
#[test]
fn an_overhang_counts_as_padding_only_in_a_dilated_window() {
    let pool = |dilation| {
        format!(
            "opset 19 (float[1, 1, n] x) => (float[1, 1, 2] y) {{ y = AveragePool<ceil_mode = 1,
             count_include_pad = 1, kernel_shape = [2], strides = [2], dilations = [{dilation}]>(x) }}"
        )
    };
    let Some(shell) = shell_with(&[("plain", &pool(1)), ("dilated", &pool(2))]) else { return };
    assert_eq!(shell.stdout("ch09 plain.onnx --input [[[2,4,6]]]"), "[[[3, 6]]]\n");
    assert_eq!(shell.stdout("ch09 dilated.onnx --input [[[2,4,6,8]]]"), "[[[4, 3]]]\n");
}

/// The numbers of windows are those of the specification's formulas.
#[test]
fn a_window_must_start_before_the_last_pad_and_hang_over_by_less_than_a_stride() {
    let pool = |settings| {
        format!("(float[1, 1, n] x) => (float[1, 1, m] y) {{ y = MaxPool<{settings}>(x) }}")
    };
    let Some(shell) = shell_with(&[
        ("padded", &pool("ceil_mode = 1, kernel_shape = [2], pads = [0, 3]")),
        ("wide", &pool("ceil_mode = 1, kernel_shape = [4], strides = [2]")),
        ("same", &pool(r#"auto_pad = "SAME_UPPER", kernel_shape = [2]"#)),
    ]) else {
        return;
    };
    assert_eq!(shell.stdout("ch09 padded.onnx --input [[[1,2,3]]]"), "[[[2, 3, 3]]]\n");
    assert_eq!(shell.stdout("ch09 wide.onnx --input [[[1,2,3]]]"), "[[[3]]]\n");
    shell.fails("ch09 wide.onnx --input [[[1,2]]]", "cannot fit a window of [4]");
    shell.fails("ch09 same.onnx --dim n=0 --emit nn", "cannot fit a window of [2]");
}

/// `onnx.reference` gives the same.
#[test]
fn an_empty_list_of_axes_means_all_or_none() {
    let cases = [
        (18, "ReduceSum(x, none)", "[[3]]"),
        (18, r#"ReduceMax<keepdims = 0>(x, "")"#, "2"),
        (18, "ReduceMean<noop_with_empty_axes = 1, keepdims = 0>(x, none)", "[[1, 2]]"),
        (18, "ReduceMin<noop_with_empty_axes = 1>(x)", "[[1, 2]]"),
        (11, "ReduceSum<axes: ints = []>(x)", "[[3]]"),
        (11, "Squeeze<axes: ints = []>(x)", "[1, 2]"),
        (13, "Squeeze(x, none)", "[[1, 2]]"),
    ];
    for (opset, node, expected) in cases {
        let graph = format!(
            "opset {opset} (float[1, 2] x) => (float[] y) <int64[0] none = {{}}> {{ y = {node} }}"
        );
        let Some(shell) = shell_with(&[("m", &graph)]) else { return };
        assert_eq!(shell.stdout("ch09 m.onnx --input 1,2").trim(), expected, "{node}");
    }
}
