//! `--dynamic`.

use indoc::indoc;

use super::{script, shell_with};
use crate::support::{Shell, assert_contains};

#[rustfmt::skip]
const MODELS: &[(&str, &str)] = &[
    ("stretched", "(float[a, b] x, float[c, d] y) => (float z) { s = Add(x, y)  z = Softmax(s) }"),
    ("product", "(float[a, b] x, float[c, d] y) => (float z) { p = MatMul(x, y)  z = Relu(p) }"),
    ("joined", "(float[a, b] x, float[d, c] y) => (float z) { j = Concat<axis = 0>(y, x)  z = ReduceMean<axes = [0]>(j) }"),
    ("attended", "(float[b, n, 8] x, float[b, 2, past, 4] cache, int64[b, total] mask) => (float y, float keys)
        <int64[2] heads = {2, 4}, int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[2] middle = {1, 2},
         int64[1] rest = {-1}> {
        s = Shape(x)  bn = Slice(s, zero, two)  split = Concat<axis = 0>(bn, heads)  r = Reshape(x, split)
        q = Transpose<perm = [0, 2, 1, 3]>(r)  keys = Concat<axis = 2>(cache, q)
        t = Transpose<perm = [0, 1, 3, 2]>(keys)  scores = MatMul(q, t)
        f = Cast<to = 1>(mask)  bias = Unsqueeze(f, middle)  masked = Add(scores, bias)  w = Softmax(masked)
        mixed = MatMul(w, keys)  back = Transpose<perm = [0, 2, 1, 3]>(mixed)
        flat = Concat<axis = 0>(bn, rest)  y = Reshape(back, flat) }"),
    ("positions", "(int64[b, n] ids, float[past] old) => (float y, int64 counts, int64 places)
        <float[6] table = {1, 2, 3, 4, 5, 6}, int64 one = {1}, int64[1] axis = {1}> {
        start = Shape(old)  length = Shape<start = 1>(ids)  end = Add(start, length)  part = Slice(table, start, end)
        f = Cast<to = 1>(ids)  y = Add(f, part)  counts = CumSum(ids, one)
        from = Squeeze(start)  to = Squeeze(end)  places = Range(from, to, one) }"),
    ("cut", "(float[n, m] x) => (float last, float odd, float back, float most, float p, float q)
        <int64[1] end = {9223372036854775807}, int64[1] low = {-100}, int64[1] minus = {-1}, int64[1] zero = {0},
         int64[1] one = {1}, int64[1] two = {2}, int64[1] three = {3}, int64[1] down = {-2}> {
        last = Slice(x, minus, end, one)  odd = Slice(x, one, end, zero, two)  back = Slice(x, minus, low, one, down)
        n = Shape<end = 1>(x)  fewer = Sub(n, three)  most = Slice(x, zero, fewer, one)
        half = Div(n, two)  other = Sub(n, half)  parts = Concat<axis = 0>(half, other)  p, q = Split(x, parts) }"),
    ("padded", "(float[n, m] x) => (float y, float z) <int64[4] pads = {1, 0, 0, 2}, int64[2] eight = {8, 8}> {
        s = Shape(x)  more = Sub(eight, s)  both = Concat<axis = 0>(s, more)  y = Pad(x, both)
        z = Pad<mode = \"edge\">(x, pads) }"),
    ("image", "(float[b, 1, h, w] x) => (float y, float z, float v, float u)
        <float[2, 1, 2, 3] f = {1, 2, 3, 4, 5, 6, -1, 0, 1, 2, -2, 3}, float[4] twice = {1, 1, 2, 2}> {
        c = Conv<strides = [2, 2], auto_pad = \"SAME_UPPER\">(x, f)  y = ConvTranspose<strides = [2, 2]>(c, f)
        z = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1], ceil_mode = 1>(x)
        v = Resize<mode = \"linear\">(c, , twice)  s = Shape(c)  u = Resize(v, , , s) }"),
    ("ranked", "(float[b, n] x) => (float top, int64 at, int64 best, float all, float kept, float many) <int64[1] k = {2}> {
        top, at = TopK(x, k)  best = ArgMax<axis = 1>(x)  all = ReduceProd<axes = [1]>(x)  kept = Trilu(x)
        s = Shape(x)  many = Tile(x, s) }"),
    ("recurrent", "(float[n, b, 1] x) => (float y, float h) <float[2, 1, 1] w = {0.5, -1}, float[2, 1, 1] r = {0.3, 0.7}> {
        y, h = RNN<hidden_size = 1, direction = \"bidirectional\">(x, w, r) }"),
];

#[test]
fn one_library_serves_every_size_that_onnx_runtime_does() {
    let (Some(shell), Some(script)) = (shell_with(MODELS), script("resized.py")) else { return };
    let names = Vec::from_iter(MODELS.iter().map(|(name, _)| *name));
    for name in &names {
        shell.stdout(&format!("ch09 {name}.onnx --dynamic --emit python -o {name}.py"));
    }
    assert_eq!(shell.stdout(&format!("{script} {}", names.join(" "))), "");
}

#[test]
fn sizes_that_disagree_name_the_node() {
    let shared = ("shared", "(float[n] x, float[n] y) => (float z) { z = Mul(x, y) }");
    let Some(shell) = shell_with(&[MODELS[1], shared]) else { return };
    let cause = "the node `p` cannot multiply matrices of the shapes [a, b] and [c, d]";
    shell.fails("ch09 product.onnx --dynamic --input '[[1,2]]' --input '[[1,2]]'", cause);
    shell.stdout("ch09 shared.onnx --dynamic --emit python -o m.py");
    let cause = "the node `z` needs axis 0 of input 1 to be n";
    crate::python_modules::check(
        &shell,
        &format!("refuses(RuntimeError, '{cause}', lambda: m.run([1], [1, 2]))"),
    );
}

#[test]
fn a_dimension_that_cannot_stay_is_named_with_its_remedy() {
    let models = [
        ("squeezed", "(float[b, n] x) => (float y) { y = Squeeze(x) }"),
        ("rooted", "(float[b, n] x) => (float y) <int64[1] k = {1}> { s = Shape<start = 1>(x)  f = Cast<to = 1>(s)
            r = Sqrt(f)  side = Cast<to = 7>(r)  y = Slice(x, k, side, k) }"),
    ];
    let Some(shell) = shell_with(&models) else { return };
    let cause = "needs to know which axes have size 1 at compile time, so `b` cannot stay dynamic; give --dim b=N";
    shell.fails("ch09 squeezed.onnx --dynamic --emit nn", cause);
    shell.fails(
        "ch09 rooted.onnx --dynamic --emit nn",
        "`y` needs a value at compile time, so `n` cannot stay",
    );
    shell.fails(
        "ch09 rooted.onnx --dynamic --dim n=4 --random-inputs",
        "--random-inputs needs every size",
    );
    let compile = "ch09 rooted.onnx --dynamic --dim n=4";
    assert_contains(
        &shell.stdout(&format!("{compile} --emit nn -o m.mlir; cat m.mlir")),
        r#"tensor<?x4xf32, "b">"#,
    );
    assert_eq!(shell.stdout("ch09 m.mlir --input '[[1,2,3,4],[5,6,7,8]]'"), "[[2],\n [6]]\n");
}

#[test]
fn a_written_program_cannot_leave_its_buffers() {
    let shell = Shell::new();
    let check = |op: &str, result: &str, cause: &str| {
        let program = indoc! {r#"
            func.func @main(%x: tensor<?xi64, "n">) -> RESULT {
              %y = OP : (tensor<?xi64, "n">) -> RESULT
              return %y : RESULT
            }
        "#};
        shell.write("m.mlir", program.replace("OP", op).replace("RESULT", result));
        shell.fails("ch09 m.mlir --input 1,2,3,4", cause);
    };
    let slice =
        |start| format!(r#"nn.dynamic_slice %x {{starts = "{start}", steps = array<i64: 1>}}"#);
    check(&slice("n - 5"), "tensor<1xi64>", "cannot take [1] from [n], starting at [n - 5]");
    check(&slice("n"), "tensor<1xi64>", "cannot take [1] from [n]");
    check(&slice("0"), r#"tensor<?xi64, "n - 5">"#, "cannot take [n - 5] from [n]");
    check(&slice("m"), "tensor<1xi64>", "has the size m, which no argument has");
    check(&slice("1 +"), "tensor<1xi64>", "needs formulas as its starts");
    check("nn.reshape %x", r#"tensor<?x3xi64, "div(n, 3)">"#, "cannot give the shape");
    check("nn.broadcast %x", r#"tensor<?xi64, "2*n">"#, "cannot broadcast the shape [n] to [2*n]");
    check(
        "nn.broadcast %x",
        r#"tensor<?x?xi64, "4611686018427387904*n, n">"#,
        "too large to allocate",
    );
    for wrong in
        ["tensor<?xi64>", r#"tensor<?xi64, "4">"#, r#"tensor<?xi64, "n, n">"#, "tensor<?xi64, 1>"]
    {
        check("nn.reshape %x", wrong, "with a formula for each `?`");
    }
}

#[test]
fn the_books_model_from_pytorch_gives_what_pytorch_did() {
    let (shell, Some(python)) = (Shell::new(), crate::support::python()) else { return };
    shell.stdout("cp shared/examples/pytorch/encoder.* .");
    shell.stdout("ch09 encoder.onnx --dynamic --emit python -o encoder.py");
    let call = format!(
        "OPENBLAS_NUM_THREADS=1 '{}' -B shared/examples/pytorch/encode.py",
        python.display()
    );
    assert_eq!(shell.stdout(&call), "(1, 2, 16)\n(3, 11, 16) True\n");
}
