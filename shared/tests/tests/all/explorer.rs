//! The page that `--emit html` writes, in a browser.

use mountain_goat_browser::Browser;

use mountain_goat_driver::explore_command;

use crate::support::{Shell, assert_contains, assert_lacks, root};

#[test]
fn pointing_at_the_add_lights_what_it_became() {
    let Some(browser) = Browser::launch() else { return };
    for (chapter, loops) in [("ch04", "affine"), ("ch05", "bufferized")] {
        let page = Shell::new().stdout(&format!("{chapter} example.mlir --emit html"));
        browser.open(&page, &format!("stages=source,{loops},llvm,llvm-ir"));
        let lit = |stage| lit(&browser, stage).join("\n");

        browser.point_at(&browser.find("[data-stage=source] .op .hljs-keyword", "mg.add"));
        for (stage, add) in
            [(loops, "arith.addf"), ("llvm", "llvm.fadd"), ("llvm-ir", "fadd double")]
        {
            assert_contains(&lit(stage), add);
            assert_lacks(&lit(stage), "printMemref");
        }

        browser.point_at(&browser.find("[data-stage=source] .op .hljs-keyword", "mg.print"));
        assert_contains(&lit("llvm"), "llvm.call @printMemrefF64");
        assert_lacks(&lit("llvm"), "llvm.fadd");
    }
}

#[test]
fn a_node_of_lenet_lights_its_kernel_and_a_weight_its_global() {
    let Some(browser) = Browser::launch() else { return };
    let page = Shell::new().stdout("ch09 shared/examples/onnx/lenet.onnx --emit html");
    // The middle of each line must be in sight.
    browser.resize(3000, 1000);
    browser.open(&page, "stages=source,kernels,llvm-ir");
    for (line, in_mlir, in_llvm) in [
        ("conv2 = ", "vector.fma", "@llvm.fmuladd"),
        ("pool2 = ", "vector.fma", "@llvm.fmuladd"),
        ("initializer conv2.weight", "memref.global", "private constant"),
    ] {
        browser.click(&browser.find("[data-stage=source] .op", line));
        assert_contains(&lit(&browser, "kernels").concat(), in_mlir);
        assert_contains(&lit(&browser, "llvm-ir").concat(), in_llvm);
    }
}

#[test]
fn an_operator_of_toy_and_a_call_both_light_what_was_inlined() {
    let Some(browser) = Browser::launch() else { return };
    let program = "def f(x) { return x * x; }\ndef main(a<8>) { return sqrt(f(a)); }";
    let page = Shell::new().write("f.toy", program).stdout("ch12 f.toy --emit html");
    browser.resize(3000, 1000);
    browser.open(&page, "stages=source,expanded,llvm-ir");
    for (text, is_lit, is_dark) in [("*", "fmul", "@llvm.sqrt"), ("sqrt", "@llvm.sqrt", "fmul")] {
        browser.click(&browser.find("[data-stage=source] .op", text));
        assert_contains(&lit(&browser, "llvm-ir").concat(), is_lit);
        assert_lacks(&lit(&browser, "llvm-ir").concat(), is_dark);
    }
    browser.click(&browser.find("[data-stage=expanded] .hljs-keyword", "toy.map"));
    let source = lit(&browser, "source");
    assert!(source.iter().any(|it| it == "*") && source.iter().any(|it| it == "f"), "{source:?}");
}

const BRIL: &str = "# Before the function.
@main(n: int) {
  # Before the code.
  done: bool = eq n n;
  br done .end .empty;
.empty:
  # After a label.
.end:
  print n;
  # After an instruction.
  ret;
}";

/// With the positions that `bril2json -p` records, which are not those of this text.
const JSON: &str = r#"{"functions": [
{"name": "main", "args": [{"name": "c", "type": "bool"}], "pos": {"row": 1, "col": 1}, "instrs": [
{"op": "br", "args": ["c"], "labels": ["end", "empty"], "pos": {"row": 2, "col": 3}},
{"label": "empty", "pos": {"row": 3, "col": 1}},
{"label": "end", "pos": {"row": 4, "col": 1}},
{"op": "ret", "pos": {"row": 5, "col": 3}}]}]}"#;

#[test]
fn a_label_lights_its_block_and_a_comment_nothing() {
    let Some(browser) = Browser::launch() else { return };
    for (program, labels, idle) in [
        (
            BRIL,
            [".empty:", ".end:"],
            &["the function", "the code", "a label", "an instruction"][..],
        ),
        (JSON, [r#""label": "empty""#, r#""label": "end""#], &["functions"]),
    ] {
        let page = Shell::new().write("p", program).stdout("ch11 p --emit html");
        for stage in ["bril", "checked", "entry", "std", "llvm", "llvm-ir"] {
            browser.open(&page, &format!("stages=source,{stage}"));
            let is_heading = |it: &String| it.contains("pred") && it.contains(':');
            let rows = browser.texts(&format!("[data-stage={stage}] .op"));
            let headings: Vec<_> = rows.into_iter().filter(is_heading).collect();
            assert_eq!(headings.len(), 2, "{stage}");
            for (label, heading) in labels.into_iter().zip(&headings) {
                browser.point_at(&browser.find("[data-stage=source] .op", label));
                assert_eq!(lit(&browser, stage).first(), Some(heading), "{label} at {stage}");
            }
            for text in idle {
                browser.point_at(&browser.find("[data-stage=source] .row", text));
                assert_eq!(browser.texts(".lit"), [""; 0], "{text} at {stage}");
            }
        }
    }
}

fn lit(browser: &Browser, stage: &str) -> Vec<String> {
    browser.texts(&format!("[data-stage={stage}] .lit"))
}

#[test]
fn a_page_leaves_out_large_constants_and_the_ends_of_very_long_stages() {
    let shell = Shell::new();
    let page = shell.stdout("ch09 shared/examples/onnx/lenet.onnx --emit html");
    assert!(!page.contains("more lines, which"));
    let words = vec![root().join("shared/examples/onnx/lenet.onnx").into()];
    let stages = explore_command(&ch09::chapter(), words).unwrap().stages;
    assert!(stages.iter().flat_map(|stage| &stage.lines).all(|line| line.text.len() < 40_000));
    assert!(stages.last().unwrap().lines.iter().any(|line| line.text.contains("float] [...]")));

    let chain: String =
        (0..700).map(|i| format!("%v{} = mg.add %v{i}, %v0 : !t, !t -> !t\n", i + 1)).collect();
    shell.write(
        "f.mlir",
        format!(
            "!t = tensor<2xf32>\nfunc.func @main(%v0: !t) -> !t {{ {chain} return %v700 : !t }}"
        ),
    );
    assert_contains(
        &shell.stdout("ch06 f.mlir --emit html"),
        "more lines, which `--emit llvm` prints",
    );
}
