//! `opt --explore` and `opt --trace-patterns`, and the commands of chapter 13's page of tools.

use std::fs::read_to_string;

use serde_json::Value;

use crate::support::{Shell, assert_contains, assert_lacks, root, skip};

const TWO_FUNCTIONS: &str = "
    func.func @f(%x: i32) -> i32 { %zero = arith.constant 0 : i32
      %y = arith.addi %x, %zero : i32  return %y : i32 }
    func.func private @g(%x: i32) -> i32 { %y = arith.subi %x, %x : i32  return %y : i32 }";

/// The name and the text of each pane but the source's.
fn panes(page: &str) -> Vec<(String, String)> {
    let json = page.split_once(r#"type="application/json">"#).unwrap().1;
    let sheets: Vec<Value> = serde_json::from_str(json.split_once("</script>").unwrap().0).unwrap();
    let pane = |it: &Value| (it["name"].as_str().unwrap().to_owned(), it["rows"].to_string());
    sheets.iter().skip(1).map(pane).collect()
}

#[test]
fn every_chapter_explores_any_pipeline_with_a_pane_for_each_pass() {
    let shell = Shell::new();
    shell.write("f.mlir", TWO_FUNCTIONS);
    let pipeline = "'--pass-pipeline=builtin.module(func.func(cse,canonicalize{max-iterations=3}),symbol-dce,cse)'";
    for (chapter, _) in snapshots::CHAPTERS {
        let command = format!("{chapter} opt f.mlir {pipeline}");
        assert_eq!(shell.stdout(&format!("{command} --explore f.html")), shell.stdout(&command));
        let (names, texts): (Vec<_>, Vec<_>) = panes(&shell.read("f.html")).into_iter().unzip();
        assert_eq!(names, ["input", "cse", "canonicalize", "symbol-dce", "cse-2"]);
        let has = |word| Vec::from_iter(texts.iter().map(|text| text.contains(word)));
        assert_eq!(has("addi"), [true, true, false, false, false]);
        assert_eq!(has("subi"), has("addi"));
        assert_eq!(has("@g"), [true, true, true, false, false]);
    }
}

#[test]
fn a_failed_run_or_a_clash_leaves_files_as_they_were() {
    let shell = Shell::new();
    shell.write("f.mlir", TWO_FUNCTIONS).write("old", "old");
    shell.fails("ch01 opt f.mlir --explore f.mlir", "f.mlir");
    shell.fails("ch01 opt f.mlir --explore old -o old", "both name");
    shell.fails("ch01 opt f.mlir --explore missing/f.html -o old", "missing");
    shell.fails("ch11 opt f.mlir --cse --check-bril-program --explore=old", "cannot be lowered");
    assert_eq!([shell.read("f.mlir"), shell.read("old")], [TWO_FUNCTIONS, "old"]);
}

#[test]
fn the_trace_names_patterns_in_rust_pdll_and_cpp() {
    let shell = Shell::new();
    let trace = |command: &str| {
        let traced = shell.run(&format!("{command} --trace-patterns"));
        assert_eq!(traced.stdout, shell.stdout(command));
        traced.stderr
    };
    let identities = "ch13 opt book/programs/ch13/identities.mlir --apply-identities";
    assert_contains(&trace(identities), ":11:11: 'bril.add': ch13::identities::add_zero fires");
    assert_lacks(&trace(identities), "mul_one");
    assert_contains(&trace(&format!("{identities}=pdll")), ":11:11: 'bril.add': AddZero fires");
    shell.write("f.mlir", TWO_FUNCTIONS);
    assert_contains(
        &trace("ch01 opt f.mlir --convert-to-llvm"),
        "'func.return': ReturnOpLowering fires",
    );
    assert_contains(
        &trace("ch02 opt example.mlir --convert-mg-to-affine"),
        "'mg.add': a closure in ch02",
    );
}

#[test]
fn the_trace_says_why_an_op_cannot_be_legalized() {
    let shell = Shell::new();
    let stray = "ch13 opt book/programs/ch13/stray.mlir --convert-bril-to-std --trace-patterns";
    assert_contains(
        &shell.run(stray).stderr,
        ":3:8: 'scf.execute_region' is illegal, as the type !bril.ptr",
    );

    // The C library has no sine of that type, which shows only once the vector has been taken apart.
    shell.write(
        "f.mlir",
        "func.func @f(%x: vector<2xf80>) -> vector<2xf80> {
        %y = math.sin %x : vector<2xf80>  return %y : vector<2xf80> }",
    );
    let trace = shell.run("ch01 opt f.mlir --convert-math-to-libm --trace-patterns").stderr;
    let (_, inner) = trace.split_once("is undone, for what it makes\n").expect(&trace);
    assert!(inner.starts_with("    f.mlir:2:14: 'math.sin'"), "{trace}");
    assert_contains(inner, "changes nothing");
}

/// The blocks of commands that the page shows without their output. Each must succeed.
#[test]
fn the_commands_of_the_page_run() {
    let tools = root().join("target/python");
    if !tools.join("bin/picire").exists() {
        return skip("picire is not installed; `./run-all.sh tools` installs it");
    }
    let page = read_to_string(root().join("book/src/ch13/tools.md")).unwrap();
    let blocks = page.split("```sh\n").skip(1).map(|it| it.split_once("```").unwrap().0);
    let script: String = blocks.filter(|it| !it.contains("run-all.sh")).collect();
    let shell = Shell::new();
    let outcome =
        shell.run(&format!("set -e; mkdir target; ln -s {tools:?} target/python\n{script}"));
    assert_eq!(outcome.status, 0, "{outcome:#?}");
    assert_contains(&outcome.stderr, "Execution time report");
    assert_eq!(panes(&shell.read("target/passes.html")).len(), 5);
    let shrunk = shell.read("target/shrunk/divisors.bril");
    assert!(shrunk.lines().count() < 10 && shrunk.contains("div x y"), "{shrunk}");
}
