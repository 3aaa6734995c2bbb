//! Programs that are deep or long, and those past a limit.

use ch12::MAX_CALL_DEPTH;
use ch12::syntax::MAX_DEPTH;

use super::{in_main, output};
use crate::support::Shell;

/// Functions that each have a body in which `g` is the next.
fn levels(count: usize, body: &str) -> String {
    let level = |i| format!("def f{i}(x) {{ {} }}\n", body.replace("g(", &format!("f{}(", i + 1)));
    let last = format!("def f{count}(x) {{ return x + 1; }}");
    (0..count).map(level).collect::<String>() + &last + &in_main("print(f0([0, 1]));")
}

#[test]
fn twenty_levels_that_each_call_the_next_twice() {
    assert_eq!(output(&levels(20, "return g(g(x));")), "[1048576, 1048577]");
    let inferred = Shell::new()
        .write("f.toy", levels(60, "return g(x) + g(x);"))
        .stdout("ch12 f.toy --emit nn");
    assert!(inferred.lines().count() < 2_000);
}

#[test]
fn nested_loops_that_each_widen_a_number() {
    let nest =
        |inner, i| format!("var s{i} = 0; for i in 0..1 {{ {inner} s{i} = s{i} + s{}; }}", i - 1);
    let loops = (1..=40).fold("var s0 = f32(2);".to_owned(), nest);
    assert_eq!(output(&in_main(&(loops + "print(s40);"))), "2");
}

#[test]
fn a_long_sum_is_not_deep() {
    assert_eq!(output(&in_main(&format!("print(0{});", " + 1".repeat(5_000)))), "5000");
}

#[test]
fn a_long_chain_of_updates_goes_on_in_a_copy() {
    let update = |i| match i % 3 {
        0 => "x[0] = x[0] + 1;",
        1 => "if x[0] > 0 { x[1] = x[1] + 1; }",
        _ => "for j in 0..2 { x = x + 1; }",
    };
    let updates: String = (0..150).map(update).collect();
    let program = in_main(&format!("var x = [0, 0, 0]; for i in 0..2 {{ {updates} }} print(x);"));
    assert_eq!(output(&program), "[300, 300, 200]");
    let copies =
        "ch12 f.toy --emit kernels | ch12 opt - --limit-chains | grep -c 'alloc_tensor() copy'";
    assert_ne!(Shell::new().write("f.toy", program).stdout(copies), "0\n");
}

/// There are 2^40 paths through the body.
#[test]
fn a_loop_with_many_branches_in_a_row() {
    let branches = "if x[0] > 0 { x[1] = x[1] + 1; }".repeat(40);
    for head in ["for i in 0..2", "while x[1] < 80", "for i in 0..1 { if 1 { for j in 0..2"] {
        let tail = "}".repeat(head.matches('{').count());
        let program = format!("var x = [1, 0]; {head} {{ {branches} }} {tail} print(x);");
        assert_eq!(output(&in_main(&program)), "[1, 80]");
    }
}

#[test]
fn a_long_loop_keeps_its_stack_and_its_heap() {
    let program = in_main("var x = [0, 1]; for i in 0..300000 { x = x[::-1] + 1; print(x[0]); }");
    let run = "ch12 f.toy --emit exe -o f && ulimit -s 1000 -d 4000 && ./f | tail -n 1";
    assert_eq!(Shell::new().write("f.toy", program).stdout(run), "300000\n");
}

#[test]
fn what_is_past_a_limit_is_refused_by_name() {
    let too_deep = format!("nests deeper than the limit of {MAX_DEPTH} levels");
    let (many, doubling) = (100_000, "var t = {t, t}; if 1 { ".repeat(20) + &"}".repeat(20));
    let shapes = "if x[0] { x = x + sum(g(reshape(x, [-1]))) + sum(g(reshape([x, x, x], [-1]))); } \
        return x + sum(g(reshape([x, x], [-1]))) + sum(g(reshape([x, x], [-1])[1:]));";
    for (program, cause) in [
        (in_main(&format!("print({}1{});", "(".repeat(many), ")".repeat(many))), &*too_deep),
        (in_main(&format!("print({}1{});", "[".repeat(many), "]".repeat(many))), &too_deep),
        (in_main(&format!("print({}1);", "-".repeat(many))), &too_deep),
        (in_main(&format!("print(x{});", ".a".repeat(many))), &too_deep),
        (in_main(&("if 1 { ".repeat(many) + &"}".repeat(many))), &too_deep),
        (in_main(&("if 1 { } else ".repeat(many) + "{ }")), &too_deep),
        (in_main(&format!("print({}1{});", "[".repeat(33), "]".repeat(33))), "the limit is 32"),
        (in_main(&format!("var t = 1; if 1 {{ {doubling} }}")), "a struct may hold 1024 tensors"),
        (in_main(&"if 1 { if 0 { return; } }".repeat(40)), "100 ways to return early"),
        (levels(MAX_CALL_DEPTH, "return g(x);"), "calls nest deeper than the limit"),
        (levels(20, shapes), "lists of shapes"),
        (in_main(&" ".repeat(17 << 20)), "the limit of 16 MiB"),
    ] {
        Shell::new().write("f.toy", program).fails("ch12 f.toy", cause);
    }
}

/// The tensor is copied once, since it starts as a constant, and then no more.
#[test]
fn a_part_that_is_read_before_a_write_and_used_after_it_costs_no_copy_of_the_whole() {
    for (round, printed) in [
        ("var t = a[i]; a[i] = 0; s = s + t;", "[0, 0, 0, 5] 8"),
        ("var t = a[i] * 2; a[i] = 0; s = s + t;", "[0, 0, 0, 5] 16"),
        ("var t = sum(a[:2]); a[i] = 0; s = s + t;", "[0, 0, 0, 5] 5"),
        ("var t = a[i]; a[i] = a[i + 1]; a[i + 1] = t;", "[1, 4, 5, 3] 0"),
        ("if a[i] > a[i + 1] { var t = a[i]; a[i] = a[i + 1]; a[i + 1] = t; }", "[1, 3, 4, 5] 0"),
        ("var t = a[i]; for j in 0..2 { a[j] = a[j] + t; }", "[14, 12, 4, 5] 0"),
    ] {
        let program = in_main(&format!(
            "var a = [3, 1, 4, 5]; var s = f64(0); for i in 0..3 {{ {round} }} print(a, s);"
        ));
        assert_eq!(output(&program), printed, "{round}");
        let text = Shell::new().write("f.toy", program).stdout("ch12 f.toy --emit bufferized");
        let in_loop = &text[text.find("func.func @main").unwrap()..];
        let in_loop = &in_loop[in_loop.find("scf.for").unwrap()..];
        let is_whole = |line: &&str| line.contains("memref.alloc") && line.contains("<4xf64>");
        assert_eq!(in_loop.lines().find(is_whole), None, "{round}");
    }
}
