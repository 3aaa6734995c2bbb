//! The programs in `book/poly/programs`, each with its expectations in its comments.

use std::fs;

use mountain_goat_bridge::{parse, run_passes};
use mountain_goat_runtime::{Jit, OptLevel};

use crate::support::{Example, Shell, assert_contains, assert_lacks, root};

fn programs() -> Vec<Example> {
    let files = fs::read_dir(root().join("book/poly/programs")).unwrap();
    let read =
        |name: std::ffi::OsString| Example::read(&format!("book/poly/programs/{}", name.display()));
    files.map(|it| read(it.unwrap().file_name())).collect()
}

fn result_of(text: &str) -> String {
    let context = poly::registry().context();
    let mut module = parse(&context, "test.mlir", text).unwrap();
    let passes =
        "lower-poly, arith-expand, convert-scf-to-cf, convert-vector-to-llvm, convert-to-llvm,
        reconcile-unrealized-casts";
    run_passes(&mut module, passes).unwrap_or_else(|error| panic!("{error} in:\n{text}"));
    Jit::new(&module, OptLevel::O0).unwrap().run_main().unwrap().result.unwrap().to_string()
}

#[test]
fn each_does_what_its_comments_say() {
    for program in programs() {
        let says = |key| program.expectations(key).into_iter().map(|(_, text)| text);
        let flags = says("OPT").next().unwrap();
        let outcome =
            Shell::new().run(&format!("cargo run -p poly -- opt {} {flags}", program.path));
        assert_eq!(outcome.status, 0, "{}: {outcome:#?}", program.name);

        let (text, mut rest) = (&outcome.stdout, &*outcome.stdout);
        says("LACKS").for_each(|part| assert_lacks(text, part));
        says("HAS").for_each(|part| assert_contains(text, part));
        says("SAYS").for_each(|part| assert_contains(&outcome.stderr, part));
        for part in says("HAS").take(1).chain(says("THEN")) {
            assert_contains(rest, part);
            rest = rest.split_once(part).unwrap().1;
        }
        says("RETURNS").for_each(|it| assert_eq!(result_of(&program.text), it, "{}", program.name));
        for expected in says("RETURNS").chain(says("RETURNS AFTER")) {
            assert_eq!(result_of(text), expected, "{} after {flags}", program.name);
        }
    }
}

/// `opt` runs a pass on functions on all cores.
#[test]
fn several_threads_give_what_one_gives() {
    let functions =
        programs().into_iter().map(|it| it.text).filter(|it| it.matches(".func ").count() == 1);
    let functions: Vec<_> = functions.collect();
    let copy = |(index, text): (usize, &String)| {
        text.replace("@main", "@f").replace("@f", &format!("@f{index}"))
    };
    let shell = Shell::new();
    shell.write(
        "many.mlir",
        functions.iter().cycle().take(400).enumerate().map(copy).collect::<String>(),
    );
    let passes = "func.func(report-cost, mem2reg, loop-invariant-code-motion, sccp, \
        int-range-optimizations, canonicalize, cse), inline";
    let [one, several] = ["--mlir-disable-threading", ""].map(|flag| {
        let command = format!("opt many.mlir '--pass-pipeline=builtin.module({passes})' {flag}");
        let outcome = shell.run(&format!("cargo run -p poly -- {command}"));
        assert_eq!((outcome.status, outcome.stderr.matches("remark: costs").count()), (0, 400));
        (outcome.stdout, outcome.stderr)
    });
    assert!(one == several);
}

#[test]
fn a_stage_prints_its_remarks() {
    let outcome =
        Shell::new().run("cargo run -p poly -- book/poly/programs/cost.mlir --emit priced");
    assert_eq!(outcome.stderr, "book/poly/programs/cost.mlir:4:1: remark: costs 11\n");
}

#[test]
fn a_bad_option_is_an_error() {
    let command = "cargo run -p poly -- opt book/poly/programs/cost.mlir";
    Shell::new().fails(&format!("{command} --report-cost=multiplication=many"), "cannot be `many`");
    assert_lacks(&Shell::new().run(&format!("{command} --report-cost=quiet")).stderr, "costs");
    assert_contains(
        &Shell::new().stdout("cargo run -p poly -- opt --help"),
        "The cost of a multiplication",
    );
}

#[test]
fn a_dialect_without_hooks_for_it_is_inlined_too() {
    let inlined = Shell::new().stdout("ch01 opt example.mlir --inline");
    assert_lacks(&inlined, "call @");
    let shell = Shell::new();
    assert_eq!(
        Example::data(&shell.write("f.mlir", inlined).stdout("ch05 f.mlir")),
        "[[6,8],[10,12]]"
    );
}

#[test]
fn the_inliner_says_why_it_leaves_a_call() {
    let program = "poly.func private @f(%p: !poly.poly<1>) { poly.return }
        func.func @g(%p: !poly.poly<2>) { poly.call @f(%p) : (!poly.poly<2>) -> () return }";
    let outcome =
        Shell::new().write("f.mlir", program).run("cargo run -p poly -- opt f.mlir --inline");
    assert_contains(&outcome.stderr, "remark: is not inlined: no `Inline::convert` makes");
    let bril = "ch11 shared/examples/bril/ackermann.bril --emit bril | ch11 opt --inline";
    assert_eq!(Shell::new().run(bril).status, 0);
}
