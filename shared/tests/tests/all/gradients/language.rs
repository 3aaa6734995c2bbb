//! What Toy gains: the transforms, the builtins, what happens at ties and kinks, and the errors.

use super::output;
use crate::support::{Shell, assert_contains, assert_lacks, python};

/// The gradient of the sum of a formula in `x`.
#[track_caller]
fn slope(formula: &str, x: &str) -> String {
    output(&format!("def f(x) {{ return sum({formula}); }} def main() {{ print(grad(f)({x})); }}"))
}

#[test]
fn ties_and_kinks() {
    for (formula, x, expected) in [
        ("relu(x)", "[-1, 0, 1]", "[0, 0, 1]"),
        ("abs(x)", "[-1, 0, 1]", "[-1, 0, 1]"),
        ("max(x)", "[3, 1, 3]", "[0.5, 0, 0.5]"),
        ("min(x, 1)", "[[1, 1], [2, 1]]", "[[0.5, 0.5], [0, 1]]"),
        ("max_pool(x, 2)", "[[[[1, 3], [3, 3]]]]", "[[[[0, 1], [0, 0]]]]"),
        ("sqrt(x)", "[0, 4]", "[inf, 0.25]"),
        ("where(x > 0, x * log(x), 0)", "[-1, 0, 1]", "[0, 0, 1]"),
        ("1 / (1 + exp(-x))", "f32([-200, 0, 200])", "[0, 0.25, 0]"),
        ("x * stop_gradient(x)", "[2, 3]", "[2, 3]"),
        ("x * (x > 0) + argmax(stop_gradient(x))", "[-2, 3]", "[0, 1]"),
        ("x[i64(x)]", "[1, 1, 0]", "[1, 2, 0]"),
        ("f32(x) * f32(x)", "[1, 2]", "[2, 4]"),
        ("3", "[1, 2]", "[0, 0]"),
        ("x * x", "[]", "[]"),
    ] {
        assert_eq!(slope(formula, x).replace("-0", "0"), expected, "{formula}");
    }
}

#[test]
fn a_step_says_that_it_is_flat() {
    let program = "def f(x) { return x - floor(x); } def main() { print(grad(f)(2.5)); }";
    let outcome = Shell::new().write("f.toy", program).run("ch14 f.toy");
    assert_eq!((outcome.status, &*outcome.stdout), (0, "1\n"));
    assert_contains(&outcome.stderr, "f.toy:1:23: remark: `floor` is flat between its steps");
}

#[test]
fn transforms() {
    let functions =
        "struct P { var a; var b; }  struct Q { P p; var c; }  struct Pair { var v; P g; }
        def product(x, y) { return x * y; }  def cube(x) { return x * x * x; }
        def both(P p) { return sum(p.a * p.b); }  def deep(Q q) { return both(q.p); }
        def times_inner(x) { return x * grad(product)(x, x); }
        def value_only(x) { return value_and_grad(cube)(x).value; }";
    for (statements, expected) in [
        ("var x = 3; print(grad(product)(x, x), grad(product)(x, grad(cube)(x)));", "3 27"),
        ("print(grad(grad(cube))(2), grad(grad(grad(cube)))(2), grad(sin)(0));", "12 6 1"),
        ("print(grad(times_inner)(5), grad(value_only)(2));", "10 12"),
        ("print(grad(both)({[1, 2], 3}).b, grad(deep)({{1, 2}, [3]}));", "3 2 1 [0]"),
        ("var r = value_and_grad(both)({2, 5}); print(r.value, r.grad.a);", "10 5"),
        ("Pair r = value_and_grad(both)({2, 5}); print(r.v, r.g.b);", "10 2"),
        (
            "P p = {[1, 2], 3}; print(each(product)(p, p).a, each(product)(2, p), each(grad(cube))({1, 2}));",
            "[1, 4] [2, 4] 6 3 12",
        ),
    ] {
        assert_eq!(
            output(&format!("{functions} def main() {{ {statements} }}")),
            expected,
            "{statements}"
        );
    }
}

#[test]
fn what_runs_again_prints_once() {
    let program = "def noisy(x) { print(7); return x * x; }
        def f(x) { for i in 0..2 { print(i); if i > 0 { print(8); x = noisy(x); } x = 2 * x; } return x; }
        def main() { print(grad(f)(1), grad(grad(f))(1)); }";
    for flags in ["", "-g"] {
        let printed = Shell::new().write("f.toy", program).stdout(&format!("ch14 f.toy {flags}"));
        assert_eq!(printed.replace('\n', " "), "0 1 8 7 0 1 8 7 16 16 ");
    }
}

#[test]
fn only_what_depends_on_the_argument_is_differentiated() {
    let program = "def halve(n) { while n > 1 { n = n / 2; } return n; }
        def pair(x, n) { return {x, f64(i64(n))}; }  struct Two { var x; var n; }
        def f(x, n) { Two t = pair(x, n); for i in 0..2 { n = halve(n + 4); x = x * n * t.n; } return x; }
        def main() { print(grad(f)(1, 4)); }";
    for flags in ["", "-g"] {
        assert_eq!(
            Shell::new().write("f.toy", program).stdout(&format!("ch14 f.toy {flags}")),
            "10\n"
        );
    }
}

#[test]
fn a_loop_may_write_over_what_it_was_given() {
    let program = "def f(x, n) { var s = 0; for i in 0..n { s = s + x * x; x = 5; } return x + s; }
        def main() { for n in 0..3 { print(grad(f)(3, n)); } }";
    assert_eq!(output(program), "1 6 6");
}

#[test]
fn a_loop_saves_only_what_its_backward_ops_read() {
    let program = |update| {
        format!(
            "def f(x) {{ var y = x; var s = 0; for i in 0..size(x) {{ y[i] = x[i] * x[i]; s = {update}; }} return sum(y) + s; }}
            def main() {{ print(sum(grad(f)(reshape(1, [300000])))); }}"
        )
    };
    // With a copy of `y` for each round, this would take 720 GB. With a sum over `x` in each, minutes.
    assert_eq!(output(&program("s + x[i]")), "900000");
    let ir = Shell::new()
        .write("f.toy", program("sin(s) + x[i]"))
        .stdout("ch14 f.toy --emit differentiated");
    assert_eq!(ir.matches("tensor.empty").count(), 1, "{ir}");
}

#[test]
fn forty_levels_that_each_call_the_next_twice() {
    let level = |i| format!("def f{i}(x) {{ return f{0}(f{0}(x)); }}\n", i + 1);
    let program = |count| {
        let end =
            format!("def f{count}(x) {{ return -x; }} def main() {{ print(grad(f0)([1])); }}");
        (0..count).map(level).collect::<String>() + &end
    };
    assert_eq!(output(&program(14)), "[1]");
    let ir = Shell::new().write("f.toy", program(40)).stdout("ch14 f.toy --emit differentiated");
    assert!(ir.lines().count() < 10_000, "{}", ir.lines().count());
}

#[test]
fn errors_name_their_place_and_cause() {
    for (body, call, place, cause) in [
        (
            "while x < 9 { x = x * x; } return x;",
            "grad(f)(2)",
            "1:12",
            "a `while` does not say how many rounds",
        ),
        ("return x + f64(i64(x));", "grad(f)(2)", "1:23", "these floats were integers on the way"),
        ("return x * x;", "grad(f)([1, 2])", "2:20", "returns the shape <2>; take its `sum`"),
        ("return x;", "grad(f)(i64(1))", "2:20", "the first argument holds i64"),
        ("return x > 1;", "grad(f)(1)", "2:20", "this one returns bool"),
        ("return {x, x};", "grad(f)(1)", "2:20", "`grad` needs a function that returns no struct"),
        ("print(x);", "grad(f)(1)", "2:25", "`f` returns nothing"),
        ("return x;", "grad(f)()", "2:20", "`grad` needs an argument"),
        ("return x;", "grad(f)(1, 2)", "2:25", "`f` takes 1 argument, but has 2"),
        ("return x;", "grad(g)(1)", "2:25", "there is no function `g`"),
        ("return x;", "grad(f, 1)", "2:20", "write `grad(f)(x)`"),
        ("return x;", "grad(f(1, 2))(1)", "2:33", "only a function can be called"),
        ("return x;", "sum(f)(1)", "2:20", "`sum` takes no function"),
        ("return grad(f)(x);", "1", "1:24", "Toy has no recursion"),
        (
            "return x;",
            "each(where)({1, 2}, {1, 2, 3}, 1)",
            "2:20",
            "`each` needs structs of one kind",
        ),
        ("return x;", "conv([[1]], [[1]])", "2:20", "`conv` needs a batch, channels and an image"),
        ("return x;", "conv([[[1]]], [[[1, 2]]])", "2:20", "`conv` cannot fit a window of [2]"),
        ("return x;", "conv([[[1]]], [[[1]]], 0)", "2:20", "`conv` needs positive strides"),
        ("return x;", "conv([[[1]]], [[[1]]], 1, -1)", "2:20", "`conv` needs a padding"),
        ("return x;", "max_pool([[[1]]], -2, 1)", "2:20", "`max_pool` cannot fit a window"),
        ("return x;", "transpose([[1]], [0, 0])", "2:20", "`transpose` needs an order"),
        ("return x;", "argmax([])", "2:20", "`argmax` finds no element"),
        ("return x;", "arange(-1)", "2:20", "`arange` cannot have the size -1"),
        ("return x;", "normal([2], [1, 2])", "2:20", "`normal` needs a single number as its seed"),
        ("return x;", "uniform([2], 0.5)", "2:20", "is not whole"),
    ] {
        let program = format!("def f(x) {{ {body} }}\ndef main() {{ print({call}); }}");
        let outcome = Shell::new().write("f.toy", program).fails("ch14 f.toy", cause);
        assert_contains(&outcome.stderr, &format!("f.toy:{place}: error"));
    }
    let shell = Shell::new();
    shell.write("f.toy", "def main() { print(grad(sin)(1)); }").fails("ch12 f.toy", "chapter 14");
}

#[test]
fn a_tape_that_cannot_be_had_is_an_error() {
    let program = "def f(x) { for i in 0..1e15 { x = sin(x); } return sum(x); }
        def main() { print(grad(f)(reshape(1, [100000]))); }";
    let outcome = Shell::new().write("f.toy", program).fails("ch14 f.toy", "");
    assert_contains(&outcome.stderr, "f.toy:1:12");
}

#[test]
fn an_op_without_a_rule_is_refused_only_where_a_gradient_passes() {
    let text = |operand| {
        format!(
            "!t = tensor<f64>
            func.func @f(%x: !t, %c: !t) -> !t {{
              %v = train.variable %x : (!t) -> !t
              %root = math.cbrt {operand} : !t
              %y = nn.map \"mul\" %root, %v : (!t, !t) -> !t
              %g = train.gradient %y by %v : (!t, !t) -> !t
              return %g : !t
            }}"
        )
    };
    let (shell, command) = (Shell::new(), "ch14 opt f.mlir --differentiate");
    assert_lacks(&shell.write("f.mlir", text("%c")).stdout(command), "train.");
    let outcome = shell.write("f.mlir", text("%v")).fails(command, "`math.cbrt` has no derivative");
    assert_contains(&outcome.stderr, "f.mlir:4:");
}

#[test]
fn the_builtins_agree_with_numpy() {
    let Some(python) = python() else { return };
    let program = "def main() {
        var x = normal([2, 4, 7, 6], 1);  var w = normal([6, 2, 3, 2], 2);
        return {x, w, conv(x, w, 2, 1, 2), max_pool(x, 3, 2), mean_pool(x, 2), transpose(x, [-1, 0, 2, 1]),
                argmax(x), arange(5), uniform([100000], 1), uniform([100000], 2), normal([100000], 1)};
    }";
    let script = "import numpy as np
from numpy.lib.stride_tricks import sliding_window_view as windows
x, w, conv, top, mean, moved, where, count, u, v, n = (np.load(f'output_{i}.npy') for i in range(11))
taps = windows(np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)]), (5, 3), (2, 3))[:, :, ::2, ::2, ::2, ::2]
groups = [np.einsum('ncyxij,ocij->noyx', taps[:, 2 * g:2 * g + 2], w[3 * g:3 * g + 3]) for g in (0, 1)]
np.testing.assert_allclose(conv, np.concatenate(groups, 1), atol=1e-12)
np.testing.assert_equal(top, windows(x, (3, 3), (2, 3))[:, :, ::2, ::2].max((4, 5)))
np.testing.assert_allclose(mean, windows(x, (2, 2), (2, 3))[:, :, ::2, ::2].mean((4, 5)), atol=1e-12)
np.testing.assert_equal([moved, where, count], [x.transpose(3, 0, 2, 1), x.argmax(-1, keepdims=True), np.arange(5)])
assert 0 < u.min() and u.max() < 1 and abs(np.sort(u) - np.arange(100000) / 100000).max() < 0.006
assert abs(n.mean()) < 0.01 and abs(n.var() - 1) < 0.02 and abs((n**4).mean() - 3) < 0.15
assert all(abs(np.corrcoef(u, other)[0, 1]) < 0.015 for other in (v, n, np.roll(u, 1), np.roll(v, 1)))
np.testing.assert_equal(x.ravel(), n[:x.size])";
    let command =
        format!("ch14 f.toy --output . && OPENBLAS_NUM_THREADS=1 '{}' check.py", python.display());
    Shell::new().write("f.toy", program).write("check.py", script).stdout(&command);
}
