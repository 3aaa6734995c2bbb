//! What programs mean, with answers from Bril's language reference.

use super::{ROUND_TRIP, shell_with};
use crate::support::{assert_contains, assert_lacks};

/// Runs a program in the JIT, unoptimized, as an executable, and after a round trip.
#[track_caller]
fn check(program: &str, arguments: &str, expected: &str) {
    let shell = shell_with(program);
    for command in [
        "ch11 p.bril",
        "ch11 p.bril -O0 --unchecked",
        "ch11 p.bril --emit exe -o p && ./p",
        &format!("ch11 p.bril {ROUND_TRIP} | ch11 -"),
    ] {
        assert_eq!(shell.stdout(&format!("{command} {arguments}")), expected, "`{command}`");
    }
}

#[test]
fn integers_wrap_and_truncate() {
    let program = "@main(lowest: int, minus: int) {
        q: int = div lowest minus; s: int = add lowest minus;
        seven: int = const -7; two: int = const +2; t: int = div seven two;
        large: int = const 9007199254740993;
        print q s t large; print; }";
    check(
        program,
        "-9223372036854775808 -1",
        "-9223372036854775808 9223372036854775807 -3 9007199254740993\n\n",
    );
}

#[test]
fn floats_print_as_the_reference_does() {
    let program = "@main(x: float) {
        zero: float = const 0; large: float = const 1e10; small: float = const .5e-10; huge: float = const 1e999;
        minus: float = fmul zero x; nan: float = fdiv zero zero; low: float = fdiv x zero;
        same: bool = feq nan nan; bits: int = float2bits x; back: float = bits2float bits;
        print x minus nan low huge; print large small; print same bits back; }";
    let expected = "-1.50000000000000000 -0.00000000000000000 NaN -Infinity Infinity\n\
                    1.00000000000000000e+10 5.00000000000000018e-11\n\
                    false -4613937818241073152 -1.50000000000000000\n";
    check(program, "-1.5", expected);
}

#[test]
fn a_negative_argument_is_not_a_flag() {
    let program = "@main(a: float, b: float, c: float) { print a b c; }";
    let expected = "-0.25000000000000000 -0.50000000000000000 -Infinity\n";
    check(program, "-25e-2 -.5 -Infinity", expected);
}

/// The answers are those of JavaScript's `toFixed` and `toExponential`, which `brili` calls.
#[test]
fn a_tie_rounds_away_from_zero() {
    check(
        "@main(a: float, b: float, c: float, d: float) { print a b c d; }",
        "0.000003814697265625 -0.000019073486328125 0.000011444091796875 10000000000.00390625",
        "0.00000381469726563 -0.00001907348632813 0.00001144409179688 1.00000000000039063e+10\n",
    );
}

/// Just short of a limit, the logarithm rounds to 10 already. The answers are JavaScript's.
#[test]
fn an_exponent_has_as_few_digits_as_it_needs() {
    let cases = [
        ("9999999999.999979", "9999999999.99997901916503906"),
        ("9999999999.99998", "9.99999999999998093e+9"),
        ("-9999999999.999998", "-9.99999999999999809e+9"),
        ("1.000000000000002e-10", "1.00000000000000198e-10"),
        ("1.0000000000000021e-10", "0.00000000010000000"),
        ("-1.7976931348623157e308", "-1.79769313486231571e+308"),
        ("5e-324", "4.94065645841246544e-324"),
    ];
    let prints = cases.map(|(number, _)| format!("x: float = const {number}; print x;"));
    let expected = cases.map(|(_, text)| format!("{text}\n"));
    check(&format!("@main {{ {} }}", prints.concat()), "", &expected.concat());
}

#[test]
fn an_integer_argument_may_be_any_whole_number() {
    check("@main(a: int, b: int, c: int) { print a b c; }", "1e6 -2.0 0x10", "1000000 -2 16\n");
}

#[test]
fn a_list_in_json_may_be_null() {
    let program = r#"{"imports": null, "functions": [{"name": "f", "instrs": null},
        {"name": "main", "args": null, "type": null, "instrs": [
            {"op": "print", "dest": null, "args": null, "funcs": null, "labels": null}]}]}"#;
    check(program, "", "\n");
}

#[test]
fn characters_are_unicode() {
    let program = r"@main(c: char, yes: bool) {
        n: int = char2int c; one: int = const 1; n: int = add n one; d: char = int2char n;
        hash: char = const '#'; tab: char = const '\t'; e: char = const 'é'; euro: char = const '€';
        less: bool = clt hash e; print c d hash tab e euro less yes; }";
    check(program, "🐐 true", "🐐 🐑 # \t é € true true\n");
}

#[test]
fn pointers_nest_and_may_wander() {
    let program = "@main {
        two: int = const 2; far: int = const 1000; back: int = const -999; yes: bool = const true;
        table: ptr<ptr<bool>> = alloc two; row: ptr<bool> = alloc two;
        away: ptr<bool> = ptradd row far; second: ptr<bool> = ptradd away back;
        store second yes; store table second;
        again: ptr<bool> = load table; x: bool = load again; print x; free row; free table; }";
    check(program, "", "true\n");
}

#[test]
fn control_flow_of_every_shape() {
    // The first label is jumped back to, and the loop from .odd to .even has two entries.
    let program = "@main(n: int) {
        .top: one: int = const 1; n: int = sub n one; again: bool = gt n one; br again .top .start;
        .start: three: int = const 3; at_one: bool = eq n one; br at_one .odd .even;
        .odd: n: int = add n one; v: bool = const true;
        .even: n: int = add n one; v: int = id n; print v; more: bool = le n three; br more .odd .end;
        .never: print ghost; ghost: int = const 1;
        .end: ret; print n; }";
    check(program, "4", "3\n5\n");
}

#[test]
fn get_and_set_become_block_arguments() {
    let program = "@main(c: bool) {
        a0: int = const 1; b0: int = const 2; u: int = undef; again0: bool = id c;
        set a a0; set b b0; set last u; set again again0;
        .loop: a: int = get; b: int = get; last: int = get; again: bool = get; copy: int = id last;
        no: bool = const false; set a b; set b a; set last a; set again no; br again .loop .end;
        .end: print a b last; }";
    check(program, "true", "2 1 1\n");
    let text = shell_with(program).stdout("ch11 p.bril --emit bril");
    assert_contains(&text, "^bb1(");
    assert_lacks(&text, "bril.get");
}

#[test]
fn functions_may_have_the_names_of_the_c_librarys() {
    let program = "@printf(x: int): int { ret x; }
        @malloc(n: int): ptr<int> { p: ptr<int> = alloc n; ret p; }
        @exit { } @bril_start { } @mg.body { } @bril.main { }
        @main: int { call @exit; call @bril_start; call @mg.body; call @bril.main; n = const 3;
          p: ptr<int> = call @malloc n; m = call @printf n; k = id m; print k; free p; }";
    check(program, "", "3\n");
}

#[test]
fn a_branch_may_pass_different_values_to_one_block() {
    let program = "bril.func @main(%c: i1) {
          %one = bril.const 1
          %two = bril.const 2
          bril.br %c, ^end(%one : i64), ^end(%two : i64)
        ^end(%x: i64):
          bril.print %x : i64
          bril.ret
        }";
    check(program, "true", "1\n");
    check(program, "false", "2\n");
}

#[test]
fn recursion_may_go_a_million_deep() {
    let program = "@down(n: int) { zero: int = const 0; one: int = const 1; done: bool = eq n zero;
        br done .end .on; .on: m: int = sub n one; call @down m; last: bool = eq n one; br last .say .end;
        .say: print n; .end: }
        @main(n: int) { call @down n; }";
    check(program, "1000000", "1\n");
}

#[test]
fn both_passes_run_under_opt() {
    let shell = shell_with(
        "@main { n: int = const 1; p: ptr<int> = alloc n; q: ptr<int> = id p;
        .a: q: ptr<int> = ptradd q n; no: bool = const false; br no .a .b; .b: free p; }",
    );
    let lowered = shell.stdout(
        "ch11 p.bril --emit bril | ch11 opt - --rename-main-function --convert-bril-to-std",
    );
    assert_contains(&lowered, "func.func @bril.main");
    assert_contains(&lowered, "cf.cond_br");
    assert_lacks(&lowered, "!bril.ptr");
}
