//! Graphs that cannot be compiled, and inputs on which a model fails.

use super::shell_with;
use crate::support::{assert_contains, assert_lacks};

#[test]
fn unsupported_operators_are_all_in_one_message() {
    let graph = "(float[2] x) => (float[2] y) {
        [first] a = Det(x)  [fine] b = Relu(a)  [second] c = Det(b)
        [too_new] d = Gelu(c)  [foreign] y = com.example.Relu(d) }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    let stderr = shell.fails("ch09 m.onnx", "at opset 17: Det, Gelu, com.example.Relu").stderr;
    for nodes in ["Det is used by `first`, `second`", "`too_new`", "`foreign`"] {
        assert_contains(&stderr, nodes);
    }
    assert_lacks(&stderr, "fine");
    assert_contains(&shell.stdout("ch09 m.onnx --emit proto"), "a = Det(x)  # first");
}

#[test]
fn an_old_model_is_told_from_which_opset_its_operators_work() {
    let graph = "opset 6 (float[2] x) => (float[2] y) { a = Add(x, x)  b = Det(a)  y = Erf(b) }";
    let Some(shell) = shell_with(&[("m", graph)]) else { return };
    let stderr = shell.fails("ch09 m.onnx", "at opset 6: Add, Det, Erf").stderr;
    for advice in ["Add works from opset 7", "Erf works from opset 9", "convert_version(model, 9)"]
    {
        assert_contains(&stderr, advice);
    }
    assert_lacks(&stderr, "Det works");
}

#[test]
fn a_wrong_node_is_named_with_its_fault() {
    let nodes = [
        ("y = Relu<slope = 1.0>(x)", "the Relu node `y` has the attribute `slope`"),
        ("y = ReduceSum<axes = [0]>(x)", "`axes`, which is not supported at opset 17"),
        ("y = ReduceMax(x, i)", "has the input `i`, which is not supported"),
        ("y, z = Relu(x)", "has the output `z`"),
        ("y = Elu<alpha = 1>(x)", "needs a float as its `alpha`"),
        ("y = Elu<alpha = 1.0, alpha = 2.0>(x)", "the attribute `alpha` twice"),
        (r#"y = Pad<mode = "wrap">(x, pads)"#, "one of constant, reflect, edge as its `mode`"),
        ("y = Cast<to = 17>(x)", "has the type float8e4m3fn"),
        (r#"y = Constant<value_string = "a">()"#, "needs numbers"),
        ("y = Add(x)", "lacks its input 1"),
        ("y = Add(x, i)", "cannot apply `add` to (f32, i64)"),
        ("t = Transpose(x) y = Add(x, t)", "cannot broadcast the shapes [2, 3] and [3, 2]"),
        ("y = MatMul(x, x)", "cannot multiply matrices"),
        ("y = Softmax<axis = 2>(x)", "the axis 2, which is out of range for rank 2"),
        ("y = Transpose<perm = [0, 0]>(x)", "needs an order of the axes"),
        ("y = Reshape(x, i)", "cannot give the shape [5]"),
        ("y = ConstantOfShape(huge)", "too large to allocate"),
        ("s = Gather(pads, i) y = Reshape(x, s)", "at compile time, but an index is out of range"),
        ("s = Div(i, pads) y = Reshape(x, s)", "at compile time, but a division is by zero"),
        ("y = Range(odd, odd, odd)", "needs finite numbers"),
        ("y = LayerNormalization<stash_type = 7>(x, x)", "floats as its `stash_type`"),
        ("y = Conv(x, x)", "cannot apply filters"),
        ("y = MaxPool<kernel_shape = [2]>(x)", "for each axis"),
        (r#"y = Dropout(x, "", yes)"#, "is in training mode"),
        ("y = ConvTranspose(x, x)", "cannot apply filters"),
        (r#"y = Einsum<equation = "ij,ij,i">(x, x)"#, "has 2 inputs, but the equation"),
        (r#"y = Einsum<equation = "ij,ji">(x, x)"#, "one name to axes of the sizes 3 and 2"),
        (r#"y = Einsum<equation = "ij->k">(x)"#, "needs letters of its inputs"),
        (r#"y = Resize(x, "", "", i)"#, "a scale or a size for each of 2 axes"),
        (r#"y = Resize(x, "", "", huge)"#, "cannot resize axis 0 from 2 to 4000000000"),
        ("y = Tile(x, i)", "needs 2 repeats"),
        ("y = GatherElements(x, i)", "cannot index a tensor of the shape [2, 3]"),
        ("y = DepthToSpace<blocksize = 2>(x)", "needs four axes"),
        ("y, z = TopK(x, i)", "cannot take 5 of 3 elements"),
        ("y = BitShift(i, i)", "lacks its `direction`"),
        ("y = ScatterND(x, i, x)", "needs updates of the shape [3], but has [2, 3]"),
        ("y = LSTM(x, x, x)", "needs three axes in X and in R"),
        ("y = QuantizeLinear(x, x)", "which do not fit axis 1 of [2, 3]"),
        ("y = DequantizeLinear(x, odd)", "needs quantized integers, but has f32"),
        ("y = If(yes)", "needs a graph as its `then_branch`"),
        ("y = Add(x, w)", "nothing defines the value `w`"),
        ("z = Relu(x)", "nothing defines the value `y`"),
        ("y = Relu(x) y = Neg(x)", "`y` is defined twice"),
        ("y = Neg(a) a = Add(x, b) b = Relu(a)", "is part of a cycle"),
        ("y = Add(x, y)", "the node `y` is part of a cycle"),
        ("y = Shape(x)", "the output `y` is declared as float, but is i64"),
    ];
    let constants = "int64[1] i = {5}, int64[4] pads = {0, 0, 0, 0}, bool yes = {1},
                     int64[2] huge = {4000000000, 4000000000}, float odd = {nan}";
    check(&nodes.map(|(nodes, cause)| {
        (format!("(float[2, 3] x) => (float[2, 3] y) <{constants}> {{ {nodes} }}"), cause)
    }));
}

#[test]
fn wrong_types_and_data_are_refused() {
    let weight = |it| format!("(float[2] x) => (float[2] y) <{it}> {{ y = Add(x, w) }}");
    let input = |it| format!("{it} => (float[2] y) {{ y = Identity(x) }}");
    check(&[
        (weight("float[2] w = {1, 2, 3}"), "`w` has 12 bytes of data, but its shape [2] takes 8"),
        (weight("float[2] w = {1}"), "`w` has 4 bytes of data"),
        (weight("float[-2] w = {1, 2}"), "`w` has a negative size"),
        (weight(r#"string[2] w = {"a", "b"}"#), "the tensor `w` has the type string"),
        (input("(complex64[2] x)"), "the input `x` has the type complex64"),
        (input("(string[2] x)"), "the input `x` has the type string"),
        (input("(seq(float[2]) x)"), "the input `x` is not a tensor"),
        (input("opset 99 (float[2] x)"), "the model is for opset 99"),
    ]);
}

#[test]
fn a_check_at_run_time_names_its_node() {
    let Some(shell) = shell_with(&[
        ("gather", "(float[3] x, int64[n] i) => (float[n] y) { [pick] y = Gather(x, i) }"),
        ("known", "(float[3] x) => (float y) <int64 i = {3}> { y = Gather(x, i) }"),
        ("div", "(int32[2] x, int32[2] z) => (int32[2] y) { [share] y = Div(x, z) }"),
        ("folded", "() => (int32 y) <int32 x = {-2147483648}, int32 z = {-1}> { y = Div(x, z) }"),
    ]) else {
        return;
    };
    let gather = "ch09 gather.onnx --input 10,20,30 --input";
    assert_eq!(shell.stdout(&format!("{gather} [-3,2,-1]")), "[10, 30, 30]\n");
    for indices in ["[3]", "[0,-4]", "[9223372036854775807]", "[-9223372036854775808]"] {
        let outcome = shell.fails(&format!("{gather} {indices}"), "an index is out of range");
        assert_contains(&outcome.stderr, "pick");
    }
    shell.fails("ch09 known.onnx --input 1,2,3", "an index is out of range");

    let outcome = shell.fails("ch09 div.onnx --input 1,2 --input 1,0", "by zero");
    assert_contains(&outcome.stderr, "share");
    shell.fails("ch09 div.onnx --input [-2147483648,1] --input [-1,1]", "overflows");
    shell.fails("ch09 folded.onnx", "overflows");
}

/// As an offset into the whole tensor, each of these would be in range.
#[test]
fn an_index_is_checked_against_its_own_axis() {
    let Some(shell) = shell_with(&[
        (
            "elements",
            "(float[2, 2] x, int64[1, 2] i) => (float[1, 2] y) { [pick] y = GatherElements<axis = 1>(x, i) }",
        ),
        ("nd", "(float[2, 2] x, int64[1, 2] i) => (float[1] y) { [pick] y = GatherND(x, i) }"),
    ]) else {
        return;
    };
    for (model, picked) in [("elements", "[[1, 2]]\n"), ("nd", "[2]\n")] {
        let run = format!("ch09 {model}.onnx --input 1,2,3,4 --input");
        assert_eq!(shell.stdout(&format!("{run} 0,-1")), picked);
        for indices in ["0,2", "0,-3"] {
            let outcome = shell.fails(&format!("{run} {indices}"), "an index is out of range");
            assert_contains(&outcome.stderr, "pick");
        }
    }
}

/// Each graph must fail with its cause.
fn check(cases: &[(String, &str)]) {
    let names: Vec<_> = (0..cases.len()).map(|it| format!("m{it}")).collect();
    let models: Vec<_> = names.iter().zip(cases).map(|(name, it)| (&**name, &*it.0)).collect();
    let Some(shell) = shell_with(&models) else { return };
    for (name, (_, cause)) in names.iter().zip(cases) {
        shell.fails(&format!("ch09 {name}.onnx --random-inputs"), cause);
    }
}
