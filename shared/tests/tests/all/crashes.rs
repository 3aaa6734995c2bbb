//! A crash in upstream's code is reported as an error. A bug of ours must not pass for one.

use mountain_goat_runtime::signals::CRASH_NOTE;

use crate::support::{Shell, assert_contains, assert_lacks};

const BUGGY: &str = "cargo run -p buggy --";

/// A shell with an `f.mlir` whose op misbehaves in some way when it is folded.
fn with_fold(behaviour: &str) -> Shell {
    let shell = Shell::new();
    let op = format!("tiny.mix %x (%x) %x {{type = \"{behaviour}\"}}");
    shell.write("f.mlir", format!("func.func @f(%x: i64) -> i64 {{ %r = {op} return %r : i64 }}"));
    shell
}

#[test]
fn a_crash_in_a_pass_or_a_fold_of_ours_stays_a_signal() {
    for (flag, status) in [("--overflow-the-stack", "139"), ("--canonicalize", "134")] {
        let command = format!("ulimit -c 0; {BUGGY} opt f.mlir {flag}; echo $?");
        let outcome = with_fold("crashing").run(&command);
        assert_eq!(outcome.stdout.trim(), status, "{outcome:#?}");
        assert_lacks(&outcome.stderr, "MLIR crashed");
    }
}

#[test]
fn a_fold_that_fails_fails_the_command() {
    for (behaviour, cause) in [("panicking", "made the compiler panic"), ("circular", "own result")]
    {
        for command in ["opt f.mlir --canonicalize -o out", "f.mlir -o out"] {
            let shell = with_fold(behaviour);
            let outcome = shell.run(&format!("{BUGGY} {command}"));
            assert_eq!(outcome.status, 1, "{outcome:#?}");
            assert_contains(&outcome.stderr, cause);
            assert!(!shell.path("out").exists());
        }
    }
}

#[test]
fn an_error_that_a_file_expects_is_no_failure() {
    let program = "func.func @f(%x: i64) {
        // expected-error @below {{needs a term}}
        %r = tiny.mix %x () %x
        return
    }";
    Shell::new()
        .write("f.mlir", program)
        .stdout(&format!("{BUGGY} opt f.mlir --verify-diagnostics"));
}

fn overflow_the_parser(shell: Shell) -> String {
    shell.write("f.mlir", format!("#map = affine_map<(i) -> ({}i)>", "-".repeat(8_000_000)));
    shell.fails("ch01 opt f.mlir", "MLIR crashed").stderr
}

#[test]
fn a_crash_upstream_is_an_error_that_says_so() {
    assert_contains(&overflow_the_parser(Shell::new().expecting_upstream_to_crash()), CRASH_NOTE);
}

#[test]
#[should_panic = "`ch01 opt f.mlir` crashed"]
fn a_test_that_does_not_expect_that_error_fails() {
    overflow_the_parser(Shell::new());
}
