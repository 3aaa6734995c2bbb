//! Operators, element types and the examples, against numpy. Most of Toy's expressions are Python too.

use indoc::{formatdoc, indoc};

use crate::support::{Example, Shell, python};

/// Makes an input of each type, and gives Toy's names their meaning.
const PRELUDE: &str = indoc! {"
    import numpy as np
    from numpy import abs, cos, exp, floor, log, reshape, sin, size, sqrt, tanh, transpose, where
    random = np.random.default_rng(0)
    def given(**arrays):
        for name, array in arrays.items():
            np.save(name, array)
            globals()[name] = array
    def reduction(f):
        return lambda x, axis=None: f(x, axis, keepdims=axis is not None)
    sum, mean, max, min = map(reduction, [np.sum, np.mean, np.max, np.min])
    f32, f64, i32, i64 = np.float32, np.float64, np.int32, np.int64
    def relu(x):
        return np.maximum(x, 0)
    def compare(expected):
        for index, (name, theirs) in enumerate(expected):
            ours, theirs = np.load(f'out/output_{index}.npy'), np.asarray(theirs)
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), (name, ours, theirs)
            error = 1e-5 if ours.dtype == f32 else 1e-11
            np.testing.assert_allclose(f64(ours), f64(theirs), error, error, err_msg=name)
"};

#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &[
    "1 - 2 - 3 * x / 4 / -5", "-x @ transpose(x) * 2 + 1", "x + 1 < 2 * x", "(x < 0) | (x > 1) & (s > 0)",
    "exp(x)", "log(abs(x))", "sqrt(abs(s))", "tanh(s)", "sin(x) * cos(x)", "floor(3 * s)", "relu(s)", "relu(n)",
    "s * 0.1", "2 * 3 * s", "s + x", "s * (s > 0)", "s * u", "s * n", "n + 1", "n * m", "-n", "n / 2", "n < 0.5",
    "u + u", "u * n", "abs(n)", "sqrt(abs(n))", "n == m", "x != x[0]", "x >= x[:, :1]", "s <= 0.25",
    "where(x > 0, s, 0)", "where(b, n, -1)", "where(n, 1, 2.5)", "b & (x > 0)", "b == b[0]",
    "f32(x)", "f64(s)", "i32(10 * x)", "i64(b)", "f32(n)",
    "sum(x)", "sum(s, 0)", "sum(n, -1)", "mean(s)", "mean(n, 1)", "max(x, 1)", "min(n)", "max(b, 0)", "min(u, 0)",
    "t @ transpose(x)", "x[0] @ x[1]", "x @ x[0]", "x[:, 0] @ t", "t @ x[0]", "n @ transpose(m)", "s @ transpose(s)",
    "transpose(t)", "reshape(t, [-1, 6])", "reshape(n, [2, 2, 3])", "x / size(x, 1) + size(t)",
    "t[1]", "t[-1, 2, 0]", "t[:, 1:]", "t[::-1, :, 1::2]", "x[:, 3:0:-2]", "x[-9:9]", "x[2:1]", "x[:, :-9:-3]",
    "x[:, [3, -1, 0]]", "t[1, m[:2] * 0 + 2]", "x[n[0, 0] * 0 - 1]", "b[1:, 0]", "u[::2]", "sum(x[3:], 0)",
];

#[test]
fn expressions_have_the_values_and_the_types_of_numpy() {
    let inputs = "x=random.normal(size=(3, 4)), s=f32(random.normal(size=(3, 4))), t=random.normal(size=(2, 3, 4)), \
        n=i32(random.integers(-9, 9, (3, 4))), m=random.integers(-9, 9, (3, 4)), \
        u=np.uint8(random.integers(0, 256, (3, 4))), b=random.random((3, 4)) > 0.5";
    let program =
        format!("def f(x, s, t, n, m, u, b) {{ return {{{}}}; }}", EXPRESSIONS.join(", "));
    check(
        &program,
        "f",
        inputs,
        "x s t n m u b",
        &format!("compare((it, eval(it)) for it in {EXPRESSIONS:?})"),
    );
}

#[test]
fn heat_spreads_as_in_numpy() {
    let numpy = indoc! {"
        for _ in range(50):
            u[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4
        compare([('u', u)])
    "};
    check(
        &example("heat"),
        "heat",
        "u=random.random((300, 517)), steps=np.array(50)",
        "u steps",
        numpy,
    );
}

#[test]
fn power_iteration_finds_what_numpy_does() {
    let numpy = indoc! {"
        values, vectors = np.linalg.eigh(a)
        np.testing.assert_allclose(np.load('out/output_0.npy'), values[-1], 1e-11)
        np.testing.assert_allclose(np.load('out/output_1.npy'), abs(vectors[:, -1]), 1e-6)
    "};
    check(
        &example("power"),
        "dominant",
        "a=(lambda a: a + a.T)(random.random((50, 50)))",
        "a",
        numpy,
    );
}

#[test]
fn attention_agrees_with_numpy() {
    let inputs = "q=f32(random.normal(size=(32, 16)) / 4), k=f32(random.normal(size=(32, 16)) / 4), \
        v=f32(random.normal(size=(32, 24))), x=f32(random.normal(size=(37, 32)))";
    let numpy = indoc! {"
        e = exp(f64(x) @ q @ (f64(x) @ k).T / 4)
        compare([('y', f32(e / e.sum(1)[:, None] @ x @ v))])
    "};
    check(&example("attention"), "attention", inputs, "q k v x", numpy);
}

fn example(name: &str) -> String {
    Example::read(&format!("shared/examples/toy/{name}.toy")).text
}

/// Calls a function on inputs that Python makes, and has more Python judge the results.
fn check(program: &str, entry: &str, inputs: &str, names: &str, judge: &str) {
    let Some(python) = python() else { return };
    let (shell, python) = (Shell::new(), python.display());
    let make = format!("{PRELUDE}given({inputs})\n");
    shell.write("f.toy", program).write("make.py", &make).write("judge.py", make + judge);
    let flags: String = names.split(' ').map(|name| format!(" --input {name}.npy")).collect();
    shell.stdout(&formatdoc! {"
        {python} make.py && ch12 f.toy --entry {entry}{flags} --output out && {python} judge.py
    "});
}
