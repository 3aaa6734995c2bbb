//! A panic in any callback is an error, on one thread and on several.

use crate::support::{Shell, assert_contains};

const FICKLE: &str = "%y = tiny.fickle %x PANICS";
const SLOT: &str = "%s = tiny.slot PANICS  %y = tiny.get %s PANICS  tiny.drop %s";
const ONCE: &str = "tiny.once { tiny.leave PANICS } PANICS  %y = tiny.number 1";
const IN_A_LOOP: &str = "%y = scf.for %i = %x to %x step %x iter_args(%a = %x) -> i64 : i64 {
    %b = tiny.fickle %x PANICS
    scf.yield %b : i64
}";
const CALLED: &str = "%y = func.call @callee(%x) : (i64) -> i64";

/// A callback, a body that computes `%y`, and a pass that calls it.
const CALLBACKS: &[(&str, &str, &str)] = &[
    ("types", FICKLE, ""),
    ("symbols", FICKLE, ""),
    ("ranges", FICKLE, "--int-range-optimizations"),
    ("effects", FICKLE, "--cse"),
    ("speculatable", IN_A_LOOP, "--loop-invariant-code-motion"),
    ("regions", ONCE, ""),
    ("successors", ONCE, "--sccp"),
    ("entry", ONCE, "--sccp"),
    ("passed", ONCE, "--sccp"),
    ("element", SLOT, "--mem2reg"),
    ("initial", SLOT, "--mem2reg"),
    ("access", SLOT, "--mem2reg"),
    ("inline", CALLED, "--inline"),
    ("constraint", FICKLE, "--canonicalize"),
    ("helper", FICKLE, "--canonicalize"),
    ("pattern", FICKLE, "--rewrite-fickle"),
    ("pdll-constraint", FICKLE, "--rewrite-fickle"),
    ("pdll-helper", FICKLE, "--rewrite-fickle"),
    ("transfer", FICKLE, "--analyze-depth"),
];

/// Runs `opt` on many functions with one body.
fn opt(body: &str, panics: &str, flags: &str) -> snapshots::Outcome {
    let function = |name: String, body: &str| {
        format!("func.func {name}(%x: i64) -> i64 {{\n{body}\nreturn %y : i64\n}}\n")
    };
    let callee =
        if body == CALLED { function("private @callee".into(), FICKLE) } else { String::new() };
    let text =
        callee + &(0..20).map(|index| function(format!("@f{index}"), body)).collect::<String>();
    let shell = Shell::new();
    shell.write("f.mlir", text.replace("PANICS", &format!("{{panics = {panics:?}}}")));
    shell.run(&format!("RUST_BACKTRACE=0 cargo run -p buggy -- opt f.mlir {flags}"))
}

#[test]
fn each_is_an_error_with_a_place() {
    for &(callback, body, pass) in CALLBACKS {
        let calm = opt(body, "never", pass);
        assert_eq!(calm.status, 0, "{callback}: {calm:#?}");
        for threads in ["", "--mlir-disable-threading"] {
            let outcome = opt(body, callback, &format!("{pass} {threads}"));
            assert_eq!(outcome.status, 1, "{callback}: {outcome:#?}");
            let error = outcome.stderr.lines().find(|it| it.contains("made the compiler panic"));
            assert!(
                error.is_some_and(|it| it.starts_with("f.mlir:") || callback.starts_with("pdll")),
                "{callback}: {outcome:#?}"
            );
        }
    }
}

#[test]
fn so_is_one_in_a_cast_a_type_or_a_join() {
    let all = "!tiny.all<signed_number = 1, flag = true, text = \"explosive\", real = 1.0, integer = i1, \
        own = !tiny.unit, colour = red, any = unit, map = () -> ()>";
    let joined = "%c = arith.trunci %x : i64 to i1
        %y = scf.if %c -> i64 { scf.yield %x : i64 } else {
          %z = tiny.fickle %x {depth = 666}
          scf.yield %z : i64
        }";
    for (body, pass) in [
        ("%z = tiny.cast %x : i64 to i13  %y = tiny.number 1", ""),
        (&format!("%z = tiny.cast %x : i64 to {all}  %y = tiny.number 1"), ""),
        (joined, "--analyze-depth"),
    ] {
        let outcome = opt(body, "", pass);
        assert_eq!(outcome.status, 1, "{outcome:#?}");
        assert_contains(&outcome.stderr, "made the compiler panic");
    }
}

#[test]
fn an_answer_that_would_make_mlir_read_out_of_bounds_is_an_error() {
    let outcome = opt("tiny.once { tiny.leave {passes = 3} }  %y = tiny.number 1", "", "--sccp");
    assert_contains(&outcome.stderr, "has 0 operands, but passes 0..3");
}

#[test]
fn the_calm_callbacks_do_their_work() {
    assert!(!opt(SLOT, "never", "--mem2reg").stdout.contains("tiny.slot"));
    assert!(!opt(FICKLE, "never", "--rewrite-fickle").stdout.contains("tiny.fickle"));
    assert_contains(&opt(FICKLE, "never", "--analyze-depth").stderr, "remark: depth 1");
    // Each round of the loop would add one, for ever.
    let growing = IN_A_LOOP.replace("fickle %x", "fickle %a");
    assert_contains(
        &opt(&growing, "never", "--analyze-depth").stderr,
        &format!("depth {}", u64::MAX),
    );
}
