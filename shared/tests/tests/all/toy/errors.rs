//! Programs that must be refused, at compile time or at run time.

use indoc::indoc;

use super::in_main;
use crate::support::{Shell, assert_contains};

/// Each program has a `§` just before the place of its error.
#[track_caller]
fn check(marked: &str, cause: &str) {
    let column = marked.find('§').expect("it is marked") + 1;
    let outcome = Shell::new().write("f.toy", marked.replace('§', "")).fails("ch12 f.toy", cause);
    assert!(outcome.stderr.starts_with(&format!("f.toy:1:{column}: ")), "{outcome:#?}");
}

#[test]
fn mistakes_in_statements() {
    for (statements, cause) in [
        ("var §= 1;", "expected a name, but found `=`"),
        ("print(1 §2);", "expected `,` or `)`"),
        ("print(§1.2.3);", "`1.2.3` is not a number"),
        ("print(§1e999);", "too large"),
        ("print(1 §− 2);", "U+2212"),
        ("print(1 < 2 §< 3);", "comparisons do not chain"),
        ("1 §+ 1 = 2;", "only a variable"),
        ("print(§x);", "no variable `x`"),
        ("if 1 { var x = 1; } §x = 2;", "no variable `x`"),
        ("var x = 1; var §x = 2;", "there is a `x` already"),
        ("§g(1);", "no function `g`"),
        ("§exp(1, 2);", "`exp` takes 1 argument, but has 2"),
        ("var x = §print(1);", "`print` returns nothing"),
        ("for i in 0..2 { §return; }", "`return` cannot leave a loop"),
        ("if §1 { return 1; }", "on only some paths"),
        ("for i in 0..2 { print([1, 2][:§i]); }", "a shape depends on this"),
        ("var n = 1; while 0 { n = 2; } var a<§n> = 0;", "a shape depends on this"),
        ("print([1, 2][§0.5]);", "expected a whole number"),
        ("print(§{});", "a struct needs a field"),
        ("var unused = [1, 2] §+ [1, 2, 3];", "`+` cannot broadcast the shapes <2> and <3>"),
        ("print([[1, 2]] §@ [[1, 2]]);", "`@` cannot multiply the shapes <1, 2> and <1, 2>"),
        ("print(§[[1], [1, 2]]);", "items of one shape, but has <1> and <2>"),
        ("var §a<2, 2> = [1, 2, 3];", "cannot make the shape <2, 2> of <3>"),
        ("var §a<4294967296, 4294967296> = 0;", "too large"),
        ("print(§sum([1], 1));", "`sum` finds no axis 1 in the shape <1>"),
        ("print(§max([]));", "`max` finds no element"),
        ("print([1, 2]§[2]);", "has the index 2 for axis 0"),
        ("print([1, 2]§[0, 0]);", "asks for 2 of the axes"),
        ("print([1, 2]§[::0]);", "a step of 0"),
        ("var a = [1, 2]; print(a§[a > 1]);", "cannot pick by Booleans"),
        ("var a = [[1]]; print(a§[[0], [0]]);", "only one tensor of indices"),
        ("var a = [1, 2]; a§[:1] = a;", "cannot be assigned the shape <2>"),
        ("if §[1, 2] { }", "a condition needs a single element"),
        ("var a = 1; §while a { a = [a]; }", "cannot change the shape of `a`, which is <> before"),
        ("var a = [1]; §if 0 { a = [1, 2]; }", "gives `a` the shape <2> in one branch, and <1>"),
        ("for i in 0..3 { print([1, 2]§[i]); }", "an index is out of range"),
        ("print([1, 2]§[[0, 2]]);", "an index is out of range"),
        ("print([1, 2]§[[0.5]]);", "is not whole"),
        ("for i in 0..§2.5 { print(i); }", "must be a whole number"),
        ("for i in 0..0 §/ 0 { print(i); }", "must be a whole number"),
        ("print(i32([1]) §* 0.5);", "is not whole"),
        ("print(i64([1]) §+ 9007199254740993);", "is too large"),
        ("var a = 1; a +§= 1;", "as in `a = a + 1`"),
        ("print(2 *§* 3);", "for a power"),
        ("print(5 §% 3);", "a remainder is"),
        ("if 1 §and 2 { }", "Toy's and is `&`"),
        ("var a = 1; if a { } §elif a { }", "write `else if`"),
        ("while 1 { §break; }", "set a variable"),
        ("print(§zeros([2]));", "a declaration fills"),
        ("print([1]§.T);", "`transpose(x)`"),
    ] {
        check(&in_main(statements), cause);
    }
}

#[test]
fn mistakes_in_definitions() {
    let pair = |rest| format!("struct Pair {{ var a; var b; }} {rest}");
    for (program, cause) in [
        ("§var x = 1;".into(), "expected `def` or `struct`"),
        ("def f() { } def §f() { }".into(), "there is a `f` already"),
        ("def f(x, §x) { }".into(), "there is a `x` already"),
        (
            "def main() { §main(); }".into(),
            "no recursion, but this call closes the cycle main -> main",
        ),
        ("def f() { g(); } def g() { if 0 { §f(); } }".into(), "the cycle f -> g -> f"),
        ("def §main(x) { }".into(), "`main` is generic"),
        ("struct S { §S inner; }".into(), "no struct `S`"),
        ("struct S { var §a<2>; }".into(), "a field cannot have a shape"),
        ("struct S { var a; var §a; }".into(), "there is a `a` already"),
        (pair("def f() { Pair §p = {1}; }"), "expected a struct `Pair`, but found {a tensor}"),
        (pair("def f(Pair p) { return p§.c; }"), "has no field `c`"),
        (pair("def f(p) { return p§.a; }"), "declared with a struct's name"),
        (pair("def f(Pair p) { return §p + 1; }"), "expected a tensor, but found a struct `Pair`"),
        (pair("def f(Pair p) { if 1 { return p; } §return 1; }"), "expected a struct `Pair`"),
        (pair("def main() { Pair p = {1, 2}; §for i in 0..1 { p.a = [1]; } }"), "a field of `p`"),
    ] {
        check(&program, cause);
    }
}

#[test]
fn each_error_of_syntax_is_reported_once() {
    let program = indoc! {"
        def main() {
          var a = 1 +;
          var b = 2
          if a { b = = 2; } else { b = {1, ; }
          for i 0..3 { print(i); }
          print(a, b);
        }
        def g( { }
        def h() { return (1; }
    "};
    let stderr = Shell::new().write("f.toy", program).run("ch12 f.toy").stderr;
    let places = Vec::from_iter(stderr.lines().filter_map(|it| Some(it.split_once(": error")?.0)));
    assert_eq!(
        places,
        ["2:14", "3:12", "4:14", "4:36", "5:9", "8:8", "9:20"].map(|it| format!("f.toy:{it}"))
    );
    assert_contains(&stderr, "  var a = 1 +;\n             ^\n");
}

#[test]
fn a_shape_error_has_its_chain_of_calls_whether_they_are_inlined_or_not() {
    let program = indoc! {"
        def inner(x) { return x + [1, 2]; }
        def outer(x) { return inner(x); }
        def main() {
          outer([1, 2]);
          outer([1, 2, 3]);
        }
    "};
    for flags in ["", "--emit inferred", "--emit inferred -g"] {
        let stderr =
            Shell::new().write("f.toy", program).run(&format!("ch12 f.toy {flags}")).stderr;
        assert_eq!(
            Vec::from_iter(stderr.lines().step_by(3)),
            [
                "f.toy:1:25: error: `+` cannot broadcast the shapes <3> and <2> to one",
                "f.toy:2:23: note: in this call of `inner`",
                "f.toy:5:3: note: in this call of `outer`",
            ]
        );
    }
}

#[test]
fn a_file_of_mlir_is_checked_too() {
    let main = |body| {
        format!("!t = tensor<*xf64> toy.func @main() {{ %n = toy.number 1.0 {body} toy.return }}")
    };
    for (program, cause) in [
        (main("") + "func.func @f() { return }", "a program is `toy.func`s"),
        (main("%m = memref.alloc() : memref<f64>"), "cannot be in a function of a Toy program"),
        (main("toy.call @main() : () -> ()"), "Toy has no recursion"),
        (main("%x = toy.map add %n : (f64) -> !t"), "cannot apply `add` to 1 operands"),
        (main("%x = toy.subscript %n [unit] : (f64) -> !t"), "asks for 1 of the axes"),
        (main("%x = toy.reshape %n to [-2] : (f64) -> tensor<9xf64>"), "cannot make the shape"),
        (main("%x = toy.field %n[0] : (f64) -> f64"), "must be struct"),
    ] {
        Shell::new().write("f.mlir", program).fails("ch12 f.mlir", cause);
    }
}
