//! `--remarks`

use crate::support::{Shell, assert_contains, assert_lacks};

#[test]
fn each_op_of_a_model_is_accounted_for_and_only_on_request() {
    let (shell, command) = (Shell::new(), "ch09 shared/examples/onnx/lenet.onnx");
    let (quiet, told) = (
        shell.stdout(&format!("{command} --emit llvm")),
        shell.run(&format!("{command} --emit llvm --remarks")),
    );
    assert!(quiet == told.stdout);
    let proto = shell.stdout(&format!("{command} --emit proto"));
    let nodes = proto.lines().zip(1..).filter(|(line, _)| line.contains(" = "));
    let lines: Vec<_> =
        nodes.map(|(_, number)| format!("lenet.onnx:{number}:1: remark: ")).collect();
    assert!(lines.len() >= 12, "{proto}");
    lines.iter().for_each(|line| assert_contains(&told.stderr, line));
    assert_lacks(&told.stderr, "plain loops");
}

#[test]
fn an_op_that_stays_plain_loops_says_why() {
    let generic = |maps: &str, loops: &str, body: &str| {
        format!(
            "linalg.generic {{indexing_maps = [{maps}], iterator_types = [{loops}]}} ins(%x : !t) outs(%x : !t) {{
               ^bb0(%a: i32, %b: i32): {body} linalg.yield %c : i32 }} -> !t"
        )
    };
    let (same, parallel) = ("affine_map<(i) -> (i)>", r#""parallel""#);
    for (op, reason) in [
        ("linalg.div ins(%x, %x : !t, !t) outs(%x : !t) -> !t".into(), "its `arith.divsi` cannot run on vectors"),
        (generic(&format!("affine_map<(i) -> (i mod 2)>, {same}"), parallel, "%c = arith.addi %a, %b : i32"), "an indexing map divides"),
        (
            generic("affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>", r#""parallel", "reduction""#, "%c = arith.subi %b, %a : i32"),
            "it does not reduce with one sum",
        ),
        (
            "tensor.pad %x low[0] high[0] { ^bb0(%i: index): %c = arith.index_cast %i : index to i32
               tensor.yield %c : i32 } : !t to !t".into(),
            "it computes its border",
        ),
    ] {
        let shell = Shell::new();
        shell.write("f.mlir", format!("!t = tensor<4xi32>\nfunc.func @main(%x: !t) -> !t {{\n%r = {op}\nreturn %r : !t }}"));
        let outcome = shell.run("ch08 f.mlir --input 1,2,3,4 --remarks");
        assert_eq!(outcome.status, 0, "{outcome:#?}");
        assert_contains(&outcome.stderr, &format!("f.mlir:3:6: remark: stays plain loops: {reason}"));
    }
}
