//! What programs print. Each expectation was worked out from the language's reference.

use indoc::indoc;

use super::{in_main, one_line, output};
use crate::support::Shell;

#[test]
fn the_forms_of_upstreams_toy() {
    let program = indoc! {"
        struct Inner { var m; }
        struct Outer { Inner inner; var scale; }
        def flipped(Outer o) { return transpose(o.inner.m) * o.scale; }
        def sum(in, for) { var if = in + for; return if; }
        def quiet(x) { return; print(x); }
        def main() {
          var grid<2, 3> = [1, 2, 3, 4, 5, 6];;
          var filled<3,2>= .5;
          var same<> = 2.;
          Outer o = {{grid}, filled};
          quiet(o.scale);
          print(sum(flipped(o), same));
        }
    "};
    assert_eq!(output(program), "[[2.5, 4], [3, 4.5], [3.5, 5]]");
}

#[test]
fn statements() {
    for (statements, printed) in [
        ("var x = 1; if x { var x = 2; x = 3; } print(x);", "1"),
        ("var x = 1; if x { x = 2; var x = 3; x = 4; } print(x);", "2"),
        ("var i = 7; for i in 0..2 { i = i + 10; print(i); } print(i);", "10 11 7"),
        ("var n = 3; for i in 0..n { n = n + 1; } print(n);", "6"),
        ("for i in 2..-2 { print(i); } for i in -1..1 { print(i); }", "-1 0"),
        ("var a = [1, 2]; var b = a; b[0] = 9; print(a, b);", "[1, 2] [9, 2]"),
        ("var a = [1, 2, 3, 4]; a[1:] = a[:-1]; print(a);", "[1, 1, 2, 3]"),
        (
            "var a<2, 2> = 0; a[1][0] = 5; a[:, 1] = [[7, 8]]; a[2:] = 9; print(a);",
            "[[0, 7], [5, 8]]",
        ),
        (
            "var a = [1]; var b = [2]; for i in 0..3 { var t = a; a = b; b = t; } print(a, b);",
            "[2] [1]",
        ),
        ("var n = 2; var a<n, n + 1> = 1; n = n * 2; print(reshape(a, [-1])[:n]);", "[1, 1, 1, 1]"),
        ("var a = [1, 2]; if a[0] { a = [a]; } else { a = [[0, 0]]; } print(a);", "[[1, 2]]"),
        ("var x = 5; if x < 3 { print(1); } else if x < 9 { print(2); } else { print(3); }", "2"),
        ("if 1 { print(1); return; } print(2);", "1"),
        ("var s = 0; for i in 0..3 { s = s + f32(0.1); } print(s);", "0.3"),
        ("var s = f32(1); for i in 0..1 { s = s * f64(1 / 3); } print(s);", "0.3333333333333333"),
        (
            "var done = 0; while !done { done = 1 > 0; } print(done, 1 > 0, sum([1, 2] > 0));",
            "1 true 2",
        ),
        ("var größe = 2; print([[größe, -größe], [0, 1]]); # 山羊\n", "[[2, -2], [0, 1]]"),
    ] {
        assert_eq!(output(&in_main(statements)), printed, "{statements}");
    }
}

#[test]
fn a_function_may_return_from_a_branch() {
    let program = indoc! {"
        def main() { print(f(3), f(2), f(1), f(0)); }
        def f(x) {
          var y = 10;
          if x > 1 { var y = 20; if x > 2 { return {x, y}; } } else if x > 0 { return {0, 0}; }
          return {-x, y};
        }
    "};
    assert_eq!(output(program), "3 20 -2 10 0 0 -0 10");
}

#[test]
fn a_print_looks_like_a_result() {
    let mut random = fastrand::Rng::with_seed(0);
    let mut numbers = vec![0.0, -0.0, 1e-4, 9e-5, 1e15, 1e16, 5e-324, 1e-40, 123456.789, f64::MAX];
    numbers.extend((0..300).map(|_| f64::from_bits(random.u64(..))).filter(|it| it.is_finite()));
    numbers.extend((0..300).map(|_| (random.f64() - 0.5) * 10_f64.powi(random.i32(-6..18))));
    let all = "{x, f32(x), x / 0, reshape(i32(x[:8]), [2, 2, 2]), i64(x), x > 0, x[0], reshape([], [2, 0])}";
    let program = in_main(&format!("var x = {numbers:?}; print({all}); return {all};"));
    let stdout = Shell::new().write("f.toy", program).stdout("ch12 f.toy");
    let (printed, returned) = stdout.split_at(stdout.len() / 2);
    assert_eq!(printed, returned);
}

#[test]
fn other_forms_of_a_file_give_the_same_result() {
    let (shell, text) = (Shell::new(), "# größer 🐐\ndef main() {\n\tprint([1,\n2]); # end\n}");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for contents in [
        windows.into_bytes(),
        utf16,
        text.replace('\n', "\r").into(),
        text.replace(' ', "\u{a0}").into(),
    ] {
        assert_eq!(
            one_line(&shell.write("f.toy", contents).stdout("ch12 f.toy; ch12 - < f.toy")),
            "[1, 2] [1, 2]"
        );
    }
}
