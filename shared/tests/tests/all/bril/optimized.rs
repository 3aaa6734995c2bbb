//! Chapter 13 changes nothing that a program prints, nor how it fails.

use std::collections::HashSet;

use ch11::syntax::Program;
use fastrand::Rng;
use mountain_goat_bridge::{print, run_passes_with_remarks};

use super::random::{rounds, tangled};
use super::{count, generate, interpreter, shell_with};
use crate::support::{Shell, assert_contains, assert_lacks};

const PASSES: &[&str] = &[
    "",
    "sccp",
    "cse",
    "canonicalize",
    "inline",
    "hide-functions, symbol-dce, sccp",
    "simplify-branches",
    "apply-identities",
    "apply-identities{pdll}",
    "reuse-results",
    "split-edges",
    "narrow-at-branches",
    "decide-by-ranges",
    "narrow-at-branches, decide-by-ranges, canonicalize",
    "hoist-invariants",
    "hoist-invariants{speculate=false}",
    "place-constants",
];

const ARGUMENTS: &[[i64; 2]] = &[[3, 5], [0, 0], [7, -1], [i64::MIN, -1], [i64::MAX, 0xd800]];

/// A program after some passes, as MLIR and as what Bril's JSON says.
fn after(passes: &str, program: &Program) -> (String, Program) {
    let context = ch13::registry().context();
    let mut module = ch11::import(&context, program).unwrap();
    let pipeline = format!("guard-undefined, {passes}");
    run_passes_with_remarks(&mut module, pipeline.trim_end_matches(", ")).0.expect(passes);
    let json = ch13::export(&module).unwrap().to_json();
    (print(&module), Program::parse("p.json", &json).unwrap())
}

fn all_passes() -> String {
    Vec::from_iter(ch13::OPTIMIZING.iter().map(|stage| stage.passes)).join(", ")
}

/// Returns how the runs have ended.
fn check(text: &str, arguments: &[&[i64]]) -> Vec<Option<&'static str>> {
    let program = Program::parse("p.bril", text).unwrap();
    let runs: Vec<_> = arguments.iter().map(|it| interpreter::run(&program, it)).collect();
    for passes in PASSES.iter().copied().chain([&*all_passes()]) {
        let optimized = after(passes, &program).1;
        for (arguments, before) in arguments.iter().zip(&runs) {
            let run = interpreter::run(&optimized, arguments);
            let [is, should] = [&run, before].map(|it| (it.failure, &it.printed));
            assert!(is == should, "`{passes}` on {arguments:?}: {is:?}, not {should:?}\n{text}");
        }
    }
    runs.iter().map(|run| run.failure).collect()
}

#[test]
fn random_programs_behave_the_same_after_each_pass_and_after_all() {
    let arguments: Vec<_> = ARGUMENTS.iter().map(|it| &it[..]).collect();
    let endings = rounds(48).flat_map(|seed| check(&generate::program(seed), &arguments));
    let endings: HashSet<_> = endings.collect();
    for ending in ["undefined", "division", "character", "bounds", "uninitialized", "leak"] {
        assert!(endings.contains(&Some(ending)), "no program fails with `{ending}`: {endings:?}");
    }
    assert!(endings.contains(&None));
}

#[test]
fn so_do_tangled_ones() {
    for seed in rounds(40) {
        check(&tangled(&mut Rng::with_seed(seed), 2..14), &[&[]]);
    }
}

#[test]
fn compiled_programs_fail_as_chapter_11s_do_with_the_same_place() {
    for seed in rounds(25) {
        let shell = shell_with(&generate::program(seed));
        let [a, b] = ARGUMENTS[seed as usize % ARGUMENTS.len()];
        let [plain, optimized] = ["ch11", "ch13"].map(|chapter| {
            let outcome = shell.run(&format!("{chapter} p.bril -O1 {a} {b}"));
            (outcome.status, outcome.stderr, outcome.stdout)
        });
        assert_eq!(plain, optimized, "seed {seed}");
    }
}

#[test]
fn a_failure_stays_even_if_nothing_needs_its_result() {
    let array = "p: ptr<int> = alloc one;";
    for (body, cause) in [
        ("x: int = div one zero;", "division by zero"),
        ("x: int = sub zero one; c: char = int2char x;", "not the code point"),
        (&format!("{array} x: int = load p; free p;"), "uninitialized"),
        (&format!("{array} store p one; free p; x: int = load p;"), "has been freed"),
        (&format!("{array} q: ptr<int> = ptradd p one; store q one; free p;"), "out of bounds"),
        (array, "has not been freed"),
        ("p: ptr<int> = alloc zero; free p;", "fewer than 1"),
        ("x: int = call @f;", "without returning"),
        ("y: int = mul x zero; x: int = const 1;", "undefined"),
        ("q: ptr<int> = ptradd p one; p: ptr<int> = alloc one;", "undefined"),
        ("x: int = undef; y: int = id x; z: int = sub y y;", "undef"),
    ] {
        let shell = shell_with(&format!(
            "@main {{ zero: int = const 0; one: int = const 1; print one; {body} }} @f: int {{ }}"
        ));
        assert_eq!(shell.run("ch13 p.bril").stderr, shell.run("ch11 p.bril").stderr);
        for command in ["ch13 p.bril", "ch13 p.bril --emit json | ch11 -"] {
            let outcome = shell.run(command);
            assert_eq!((outcome.status, &*outcome.stdout), (2, "1\n"), "{body}");
            assert_contains(&outcome.stderr, cause);
        }
    }
}

#[test]
fn the_identities_in_pdll_are_those_in_rust() {
    let body =
        "zero: int = const 0; one: int = const 1; yes: bool = const true; no: bool = const false;
        a: int = add zero x; a: int = sub a zero; a: int = mul one a; a: int = div a one;
        a: int = add a y; a: int = sub a y; a: int = add a one; a: int = add a one;
        m: int = mul x zero; n: int = sub x x; s: bool = gt x y; s: bool = not s; t: bool = ge x y;
        t: bool = not t; c: bool = not c; c: bool = not c; c: bool = and yes c; c: bool = or c no;
        print a m n s t c;";
    let shell = shell_with(&format!("@main(x: int, y: int, c: bool) {{ {body} }}"));
    let [rust, pdll] = ["", "=pdll"].map(|option| {
        shell.stdout(&format!("ch13 p.bril --emit bril | ch13 opt - --apply-identities{option}"))
    });
    assert_eq!(rust, pdll);
    let ops: Vec<_> = rust.split_whitespace().filter_map(|it| it.strip_prefix("bril.")).collect();
    assert_eq!(ops, ["func", "const", "const", "add", "le", "lt", "print", "ret"]);
}

/// Every comparison of `x` with 3, and behind either way of it, every comparison with 2, 3 and 4.
#[test]
fn ranges_are_exact_at_their_bounds() {
    let tests = |k| {
        ["eq", "lt", "le", "gt", "ge"]
            .map(|op| [format!("{op} x k{k}"), format!("{op} k{k} x")])
            .concat()
    };
    let inner = [2, 3, 4].map(tests).concat();
    let decide = |label: String| {
        let one = |(i, test)| {
            format!(
                "c: bool = {test}; br c .{label}.y{i} .{label}.n{i}; .{label}.y{i}: print k2; .{label}.n{i}: print k3;"
            )
        };
        String::from_iter(inner.iter().enumerate().map(one))
    };
    for outer in tests(3) {
        let text = format!(
            "@main(x: int) {{ k2: int = const 2; k3: int = const 3; k4: int = const 4;
             c: bool = {outer}; br c .yes .no; .yes: {} ret; .no: {} }}",
            decide("yes".into()),
            decide("no".into())
        );
        let program = Program::parse("p.bril", &text).unwrap();
        let (ir, optimized) = after(&all_passes(), &program);
        assert!(
            ir.matches("bril.br").count() < 2 * inner.len(),
            "nothing is decided behind `{outer}`"
        );
        for x in 1..=5 {
            let [is, should] = [&optimized, &program].map(|it| interpreter::run(it, &[x]).printed);
            assert_eq!(is, should, "`{outer}` for {x}");
        }
    }
}

#[test]
fn a_check_is_dropped_only_where_it_cannot_fail() {
    for (start, test, is_dropped) in
        [(1, "lt", true), (0, "lt", false), (1, "le", false), (-3, "lt", false)]
    {
        let shell = shell_with(&format!(
            "@main(n: int) {{ one: int = const 1; i: int = const {start};
             .top: more: bool = {test} i n; br more .body .end;
             .body: q: int = div n i; print q; i: int = add i one; jmp .top; .end: }}"
        ));
        let has_check = shell.stdout("ch13 p.bril --emit std").contains("division by zero");
        assert_eq!(has_check, !is_dropped, "from {start}, while {test}");
    }
}

#[test]
fn without_speculation_only_what_every_round_runs_is_hoisted() {
    let shell = shell_with(
        "@main(x: int, c: bool) { .top: a: int = add x x; print a; br c .some .next;
         .some: m: int = mul x x; print m; .next: br c .top .end; .end: }",
    );
    for (option, moves_the_product) in [("true", true), ("false", false)] {
        let passes = format!("--hoist-invariants=speculate={option} 2>/dev/null");
        let text = shell.stdout(&format!("ch13 p.bril --emit bril | ch13 opt - {passes}"));
        let before = text.split_once("bril.jmp").unwrap().0;
        assert_contains(before, "bril.add");
        assert_eq!(before.contains("bril.mul"), moves_the_product);
    }
}

#[test]
fn a_swap_takes_three_copies_and_a_counter_none() {
    let shell = shell_with(
        "@main(a: int, b: int, n: int) { one: int = const 1;
         .top: t: int = id a; a: int = id b; b: int = id t; m: int = sub n one; n: int = id m;
         more: bool = lt one n; br more .top .end; .end: print a b; }",
    );
    assert_eq!(shell.stdout("ch13 p.bril --emit json | ch11 - 1 2 4"), "2 1\n");
    let json = shell.stdout("ch13 p.bril --emit json");
    assert_eq!(json.matches(r#""op": "id""#).count(), 3);
    ["get", "set", "phi", "undef"].iter().for_each(|op| assert_lacks(&json, &format!("\"{op}\"")));
}

#[test]
fn empty_loops_libraries_and_infinities_survive() {
    for program in [
        "@main { .a: jmp .b; .b: jmp .a; }",
        "@main(c: bool) { br c .a .b; .a: jmp .b; .b: jmp .a; }",
    ] {
        assert_contains(&shell_with(program).stdout("ch13 p.bril --emit json"), r#""jmp""#);
    }
    assert_contains(&shell_with("@f { }").stdout("ch13 p.bril --emit json"), r#""f""#);
    let shell = shell_with(
        "@main { x: float = const 1e308; y: float = fmul x x; z: float = fsub y y; print y z; }",
    );
    assert_eq!(shell.stdout("ch13 p.bril --emit json | ch11 -"), "Infinity NaN\n");
}

#[test]
fn very_many_edges_to_one_block_each_keep_their_value() {
    let exit = |i| format!("k: int = const {i}; c: bool = lt x k; br c .end .b{i}; .b{i}:");
    let text =
        format!("@main(x: int) {{ {} .end: print k; }}", String::from_iter((0..1_100).map(exit)));
    let program = Program::parse("p.bril", &text).unwrap();
    for passes in ["limit-edges", &all_passes()] {
        let optimized = after(passes, &program).1;
        for (x, k) in [(-1, 0), (31, 32), (1_050, 1_051), (5_000, 1_099)] {
            assert_eq!(interpreter::run(&optimized, &[x]).printed, format!("{k}\n"));
        }
    }
}

#[test]
fn inlining_does_not_explode() {
    let level = |i| {
        format!(
            "@f{i}(x: int): int {{ y: int = call @f{0} x; y: int = call @f{0} y; ret y; }}",
            i + 1
        )
    };
    let shell = shell_with(&format!(
        "{} @f20(x: int): int {{ y: int = mul x x; ret y; }} @main(x: int) {{ y: int = call @f0 x; print y; }}",
        String::from_iter((0..20).map(level))
    ));
    assert!(shell.stdout("ch13 p.bril --emit json").lines().count() < 2_000);
    let outcome = shell.run("ch13 p.bril -p -1");
    assert_eq!(outcome.stdout, "1\n");
    assert!(count(&outcome.stderr) < 1_100_000);
}

#[test]
fn every_stage_is_a_program_for_either_chapter() {
    let shell = Shell::new();
    for stage in ch13::OPTIMIZING {
        for chapter in ["ch11", "ch13"] {
            let emit = format!("ch13 shared/examples/bril/divisors.bril --emit {}", stage.name);
            assert_eq!(shell.stdout(&format!("{emit} | {chapter} - -O0 -g 36")), "9\n");
        }
    }
}

#[test]
fn mem2reg_finds_the_arguments_that_chapter_11_does() {
    let promote =
        "ch13 book/programs/ch13/slots.bril --emit bril | ch13 opt - --mem2reg --canonicalize";
    let shell = Shell::new();
    assert_eq!(
        shell.stdout(promote).trim(),
        shell.stdout("ch11 shared/examples/bril/gcd.bril --emit bril").trim()
    );
    assert_eq!(shell.stdout(&format!("{promote} | ch11 - 84 36")), "12\n");
}
