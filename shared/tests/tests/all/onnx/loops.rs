//! What the random models do not show of recurrent layers, `TopK` and the scatters.

use super::shell_with;

#[test]
fn a_longer_sequence_makes_no_more_ops() {
    let graph =
        "(float[n, 1, 2] x, float[1, 12, 2] w, float[1, 12, 3] r) => (float[n, 1, 1, 3] y) {
        y = LSTM(x, w, r) }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    let lines = |n| shell.stdout(&format!("ch09 m.onnx --dim n={n} --emit linalg")).lines().count();
    assert_eq!(lines(3), lines(3000));

    let expected = shell.stdout("ch09 m.onnx --dim n=5 --random-inputs");
    shell.stdout("ch09 m.onnx --dim n=5 --emit nn -o m.mlir");
    assert_eq!(shell.stdout("ch09 m.mlir --random-inputs"), expected);
}

/// With these weights and `Relu`, the state is the sum of the inputs so far.
#[test]
fn each_sequence_stops_at_its_length() {
    let graph = r#"(float[n, 2, 1] x, int32[2] lengths) => (float[] all, float[] last)
        <float[1, 1, 1] one = {1}, float[1, 2, 1] first = {10, 20}> {
        y, h = RNN<activations = ["Relu"], direction = "reverse">(x, one, one, "", lengths, first)
        all = Flatten<axis = 0>(y)  last = Flatten<axis = 0>(h) }"#;
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    let run =
        |lengths| format!("ch09 m.onnx --input [[[1],[2]],[[3],[4]],[[5],[6]]] --input {lengths}");
    assert_eq!(shell.stdout(&run("2,3")), "[[14, 32, 13, 30, 0, 26]]\n[[14, 32]]\n");
    assert_eq!(shell.stdout(&run("0,1")), "[[0, 22, 0, 0, 0, 0]]\n[[10, 22]]\n");
    shell.fails(&run("1,4"), "a sequence's length is not between 0 and 3");
    let empty = shell
        .stdout("ch09 m.onnx --dim n=0 --emit nn -o m.mlir && ch09 m.mlir --input [] --input 0,0");
    assert!(empty.ends_with("[[10, 20]]\n"), "{empty}");
}

#[test]
fn a_nan_is_the_largest_to_top_k() {
    let graph = "(float[5] x) => (int64[4] most, int64[4] least) <int64[1] k = {4}> {
        a, most = TopK(x, k)  b, least = TopK<largest = 0>(x, k) }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    assert_eq!(shell.stdout("ch09 m.onnx --input 1,nan,inf,nan,1"), "[1, 3, 2, 0]\n[0, 4, 2, 1]\n");
}

#[test]
fn a_mean_of_scattered_integers_rounds_down_and_cannot_overflow() {
    let graph = r#"opset 29 (int64[3] x, int64[3] i, int64[3] u) => (int64[3] y) {
        y = ScatterElements<reduction = "mean">(x, i, u) }"#;
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    let (most, less) = (i64::MAX, i64::MAX - 1);
    let run = |indices| {
        format!("ch09 m.onnx --input [{most},-4,7] --input [{indices}] --input [{most},1,{less}]")
    };
    assert_eq!(shell.stdout(&run("0,1,-3")), format!("[{less}, -2, 7]\n"));
    shell.fails(&run("0,1,3"), "an index is out of range");
}
