//! Each way in which an op's types can be wrong, and each size that only a run can check.

use mountain_goat_driver::Source;
use mountain_goat_runtime::OptLevel;
use snapshots::{ROUTES, assert_contains, emit, run, snapshot};

/// A function that applies an op to its arguments. Types are written without `tensor<>`.
fn function(op: &str, operands: &[&str], result: &str) -> String {
    let (name, attributes) = op.split_once(' ').unwrap_or((op, ""));
    let list = |each: &dyn Fn(usize, &str) -> String| {
        operands.iter().enumerate().map(|(i, t)| each(i, t)).collect::<Vec<_>>().join(", ")
    };
    format!(
        "func.func @f({}) {{\n%r = {name} {} {attributes} : {} {} tensor<{result}>\n\
         mg.print %r : tensor<{result}>\nreturn }}",
        list(&|i, t| format!("%x{i}: tensor<{t}>")),
        list(&|i, _| format!("%x{i}")),
        list(&|_, t| format!("tensor<{t}>")),
        if matches!(name, "mg.transpose" | "tensor.cast") { "to" } else { "->" },
    )
}

#[test]
fn a_verifier_names_the_op_and_both_shapes() {
    let cases: &[(&str, &[&str], &str)] = &[
        ("mg.add", &["2xf64", "2x1xf64"], "2xf64"),
        ("mg.add", &["2xf64", "?xf64"], "3xf64"),
        ("mg.sub", &["2xf64", "2xf32"], "2xf64"),
        ("mg.mul", &["2xf64", "2xf64"], "2xf32"),
        ("mg.div", &["2xf64", "1xf64"], "2xf64"),
        ("mg.ge", &["f64", "1xf64"], "1xf64"),
        ("mg.neg", &["2xf64"], "3xf64"),
        ("mg.relu", &["2xf64"], "2xf32"),
        ("mg.exp", &["?xf64"], "?x?xf64"),
        ("mg.sqrt", &["0xf64"], "1xf64"),
        ("mg.log", &["f64"], "1xf64"),
        (r#"mg.scalar {op = "add", value = 1.0}"#, &["2xf64"], "3xf64"),
        ("mg.matmul", &["2x3xf64", "2x3xf64"], "2x3xf64"),
        ("mg.matmul", &["2x3xf64", "3x4xf64"], "4x2xf64"),
        ("mg.matmul", &["2x3xf64", "3xf64"], "2xf64"),
        ("mg.transpose", &["2x3xf64"], "2x3xf64"),
        ("mg.transpose", &["2x3x4xf64"], "4x3x2xf64"),
        (r#"mg.reduce {axis = 1, kind = "sum"}"#, &["2x3xf64"], "2xf64"),
        (r#"mg.reduce {axis = 2, kind = "max"}"#, &["2x3xf64"], "2x1xf64"),
        (r#"mg.reduce {axis = -1, kind = "max"}"#, &["2x3xf64"], "2x1xf64"),
        ("mg.broadcast", &["2xf64"], "4xf64"),
        ("mg.broadcast", &["2xf64"], "3x2xf64"),
        ("mg.broadcast", &["1xf64"], "?xf64"),
        ("mg.reshape", &["2x3xf64"], "5xf64"),
        ("mg.reshape", &["2x3xf64"], "6xf32"),
        ("mg.permute {permutation = array<i64: 0, 0>}", &["2x3xf64"], "2x2xf64"),
        ("mg.permute {permutation = array<i64: 1, 2, 0>}", &["2x3x4xf64"], "4x2x3xf64"),
    ];
    let (chapter, mut messages) = (ch01::chapter(), String::new());
    for &(op, operands, result) in cases {
        let message = emit(&chapter, &function(op, operands, result), "mg").unwrap_err().message;
        assert_contains(&message, &format!("'{}' op", op.split(' ').next().unwrap()));
        assert!(message.matches("tensor<").count() >= 2, "{message}");
        messages += &format!("{message}\n");
    }
    snapshot("rejected", "verifiers", &messages);
}

#[test]
fn attributes_are_checked() {
    let error =
        |op| emit(&ch01::chapter(), &function(op, &["1xf64"], "1xf64"), "mg").unwrap_err().message;
    assert_contains(
        &error(r#"mg.scalar {op = "pow", value = 1.0}"#),
        "one of 'add', 'sub', 'mul', 'div'",
    );
    assert_contains(&error(r#"mg.reduce {axis = 0, kind = "min"}"#), "one of 'sum', 'max'");
    assert_contains(&error(r#"mg.scalar {op = "add"}"#), "requires attribute 'value'");
    assert_contains(
        &error(r#"mg.scalar {op = "sub", reverse = true, value = 1.0}"#),
        "no attribute `reverse`",
    );
}

#[test]
fn a_size_that_is_wrong_at_run_time_is_an_error_at_its_op() {
    // Every operand is a 2x3 matrix at run time.
    let cases: &[(&str, &[&str], &str)] = &[
        ("mg.add", &["?x?xf64", "?x?xf64"], "3x?xf64"),
        ("mg.neg", &["?x?xf64"], "2x2xf64"),
        ("mg.matmul", &["?x?xf64", "?x?xf64"], "?x?xf64"),
        ("mg.matmul", &["2x3xf64", "?x3xf64"], "2x3xf64"),
        ("mg.transpose", &["?x?xf64"], "2x3xf64"),
        (r#"mg.reduce {axis = 0, kind = "sum"}"#, &["?x?xf64"], "1x2xf64"),
        ("tensor.cast", &["?x3xf64"], "3x?xf64"),
    ];
    for &(op, operands, result) in cases {
        let cast = |(i, t)| format!("%a{i} = tensor.cast %m : tensor<2x3xf64> to tensor<{t}>\n");
        let program = format!(
            "{}\nfunc.func @main() {{ %m = mg.constant dense<1.0> : tensor<2x3xf64>\n{}call @f({}) : ({}) -> ()\nreturn }}",
            function(op, operands, result),
            operands.iter().enumerate().map(cast).collect::<String>(),
            ["%a0", "%a1"][..operands.len()].join(", "),
            operands.iter().map(|t| format!("tensor<{t}>")).collect::<Vec<_>>().join(", "),
        );
        for (name, chapter) in ROUTES {
            let (outcome, printed) =
                run(&chapter(), &Source::new("f.mlir", &*program).unwrap(), OptLevel::O3);
            let expected = format!("f.mlir:2:6: '{}' op", op.split(' ').next().unwrap());
            assert_contains(&outcome.expect_err(name).to_string(), &expected);
            assert_eq!(printed, []);
        }
    }
}
