//! Every error has its place and its cause, and the exit status 2.

use super::shell_with;
use crate::support::{Shell, assert_contains};

/// The second line of a program, and the cause of its failure there.
#[rustfmt::skip]
const AT_RUN_TIME: &[(&str, &str)] = &[
    ("x: int = div one zero;", "division by zero"),
    ("q: ptr<int> = ptradd p two; store q one;", "out of bounds"),
    ("m: int = const -1; q: ptr<int> = ptradd p m; x: int = load q;", "out of bounds"),
    ("q: ptr<int> = ptradd p one; store q one; r: ptr<int> = ptradd q one; x: int = load r;", "out of bounds"),
    ("q: ptr<int> = ptradd p one; x: int = load q;", "uninitialized"),
    ("free p; x: int = load p;", "has been freed"),
    ("free p; q: ptr<int> = alloc one; store q one; store p one;", "has been freed"),
    ("free p; free p;", "freed already"),
    ("q: ptr<int> = ptradd p one; free q;", "not to the start"),
    ("q: ptr<int> = alloc zero;", "fewer than 1"),
    ("n: int = const 9223372036854775807; q: ptr<int> = alloc n;", "out of memory"),
    ("n: int = const 55296; c: char = int2char n;", "code point"),
    ("n: int = const -1; c: char = int2char n;", "code point"),
    ("u: int = undef; v: int = id u; x: int = add v one;", "`undef`"),
    ("no: bool = const false; br no .a .b; .a: x: int = const 1; .b: print x;", "`x` is undefined"),
    ("y: int = id x; x: int = const 1;", "`x` is undefined"),
    ("x: int = get;", "`x` is undefined"),
    ("x: int = call @f; } @f: int {", "without returning a value"),
];

#[test]
fn run_time_errors_follow_the_output_before_them() {
    for (line, cause) in AT_RUN_TIME {
        let start = "@main { zero: int = const 0; one: int = const 1; two: int = const 2; \
                     p: ptr<int> = alloc two; store p one; print two;";
        let shell = shell_with(&format!("{start}\n{line} }}"));
        for command in ["ch11 p.bril", "ch11 p.bril --emit exe -o p && ./p"] {
            let outcome = shell.run(command);
            assert_eq!((outcome.status, &*outcome.stdout), (2, "2\n"), "{line}: {outcome:?}");
            assert!(outcome.stderr.starts_with("error: p.bril:2:"), "{line}: {outcome:?}");
            assert_contains(&outcome.stderr, cause);
        }
    }
}

#[test]
fn a_leak_is_an_error_unless_unchecked() {
    let shell = shell_with("@main { n: int = const 1; p: ptr<int> = alloc n; }");
    fails(&shell, "ch11 p.bril", "not been freed");
    shell.stdout("ch11 p.bril --unchecked");
}

#[test]
fn a_call_of_main_needs_its_value() {
    let shell = shell_with(
        "@main(go: bool): int { br go .again .end;
        .again: no: bool = const false; x: int = call @main no; print x; ret x; .end: }",
    );
    fails(&shell, "ch11 p.bril true", "without returning a value");
}

#[test]
fn endless_recursion_is_no_signal() {
    let shell = shell_with("@f { call @f; print; } @main { call @f; }");
    fails(&shell, "ch11 p.bril -O0", "stack has overflowed");
    fails(&shell, "ch11 p.bril -O0 --emit exe -o p && ./p", "stack has overflowed");
}

#[test]
fn arguments_must_fit_main() {
    let shell = shell_with("@main(n: int, b: bool, x: float, c: char) { }");
    for (arguments, cause) in [
        ("1", "takes 4 arguments, but was given 1"),
        ("1.5 true 1 a", "argument 1 of @main must be an int"),
        ("99999999999999999999 true 1 a", "must be an int"),
        ("-9223372036854775809 true 1 a", "must be an int"),
        ("1 true nan a", "must be a float"),
        ("1 yes 1 a", "must be true or false"),
        ("1 true one a", "must be a float"),
        ("1 true 1 ab", "must be one character"),
    ] {
        fails(&shell, &format!("ch11 p.bril {arguments}"), cause);
    }
}

/// A program, where its error is, and the cause.
#[rustfmt::skip]
const AT_COMPILE_TIME: &[(&str, &str, &str)] = &[
    ("@main { x: int = const 1 }", "1:26", "expected `;`"),
    ("@main {\n  print x;", "2:11", "the file ends"),
    ("@main { x: int = frob; }", "1:9", "no operation `frob`"),
    ("@main { x: list = const 1; }", "1:12", "no type `list`"),
    ("@main { x: int = const 9223372036854775808; }", "1:9", "out of range"),
    ("@main { x: int = const true; }", "1:9", "gives bool, but its variable is declared as int"),
    ("@main { x: int = const 1; y: int = add x; }", "1:27", "takes 2 arguments, but has 1"),
    ("@main { x: bool = const true; y: int = add x x; }", "1:31", "must be int"),
    ("@main { x: int = const 1; br x .a .a; .a: }", "1:27", "must be bool"),
    ("@main { n: int = const 1; p: ptr<bool> = alloc n; store p n; }", "1:51", "cannot use a ptr<bool>"),
    ("@main(c: bool) { x: int = const 1; br c .a .b; .a: x: bool = id c; .b: print x; }", "1:68", "on one path"),
    ("@main { print x; }", "1:9", "`x` is never defined"),
    ("@main { jmp .a; }", "1:9", "no label .a"),
    ("@main { .a: .a: }", "1:13", "defined twice"),
    ("@main { call @f; }", "1:9", "no function @f"),
    ("@f(x: int) { } @main { call @f; }", "1:24", "calls @f as"),
    ("@main { x: int = const 1; ret x; }", "1:27", "its function returns nothing"),
    ("@main { } @main { }", "1:11", "a name of its own"),
    ("@main(p: ptr<int>) { }", "1:1", "cannot take a pointer"),
    ("@main { speculate; }", "1:9", "speculation"),
    ("from \"a.bril\" import @f;", "1:1", "imports"),
    ("@main(x: any) { }", "1:10", "dynamic types"),
    (r#"{"functions": [], "imports": [{}]}"#, "1:31", "imports"),
    ("{\"functions\": [{\"name\": \"main\", \"instrs\": [\n {\"op\": \"guard\"}]}]}", "2:2", "speculation"),
    ("{\"functions\": [{\"name\": \"main\", \"instrs\": [\n {\"op\": 1}]}]}", "2:9", "not Bril JSON"),
    ("{\"functions\": [", "1:15", "not Bril JSON"),
];

#[test]
fn malformed_and_ill_typed_programs_are_refused() {
    for (program, place, cause) in AT_COMPILE_TIME {
        let message = fails(&shell_with(program), "ch11 p.bril", cause);
        assert!(message.starts_with(&format!("p.bril:{place}: error: ")), "{program}\n{message}");
    }
    fails(&shell_with("@f { }"), "ch11 p.bril", "no @main");
    fails(
        &shell_with(&format!("@main(p: {}", "ptr<".repeat(100_000))),
        "ch11 p.bril",
        "nests too deeply",
    );
}

#[test]
fn json_keeps_the_positions_of_its_source() {
    let program = r#"{"functions": [{"name": "main", "pos": {"row": 1, "col": 1}, "instrs": [
        {"op": "jmp", "labels": ["a"], "pos": {"row": 7, "col": 3}}]}]}"#;
    fails(&shell_with(program), "ch11 p.bril", "the source of p.bril:7:3: error");
}

#[track_caller]
fn fails(shell: &Shell, command: &str, cause: &str) -> String {
    let outcome = shell.run(command);
    assert_eq!(outcome.status, 2, "`{command}`: {outcome:#?}");
    assert_contains(&outcome.stderr, cause);
    outcome.stderr
}
