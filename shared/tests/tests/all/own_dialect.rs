//! The crate that the appendix "Your own dialect in Rust" builds.

use mountain_goat_driver::Source;
use mountain_goat_runtime::OptLevel;

use crate::support::{Shell, assert_contains, assert_lacks, emit, run};

/// A program that wraps some hours, either where they are a constant or behind a call.
fn program(hours: i32, period: i64, behind_a_call: bool) -> String {
    let wrap = format!("%hour = clock.wrap %hours at {period}");
    let hour = if behind_a_call { "%hour = call @wrap(%hours) : (i32) -> i32" } else { &wrap };
    let main = format!(
        "func.func @main() -> i32 {{
          %hours = arith.constant {hours} : i32
          {hour}
          return %hour : i32
        }}"
    );
    match behind_a_call {
        true => {
            format!("{main}\nfunc.func @wrap(%hours: i32) -> i32 {{ {wrap} return %hour : i32 }}")
        }
        false => main,
    }
}

#[test]
fn the_fold_and_the_lowering_agree() {
    let compiler = ::own_dialect::compiler();
    let cases =
        [(27, 24, 3), (-2, 24, 22), (-24, 24, 0), (i32::MIN, i32::MAX.into(), i32::MAX - 1)];
    for (hours, period, expected) in cases {
        let [folded, lowered] = [false, true].map(|call| program(hours, period, call));
        assert_lacks(&emit(&compiler, &folded, "canonical").unwrap(), "clock.wrap");
        assert_contains(&emit(&compiler, &lowered, "canonical").unwrap(), "clock.wrap");
        for text in [folded, lowered] {
            let source = Source::new("test.mlir", &*text).unwrap();
            let result = run(&compiler, &source, OptLevel::O0).0.unwrap().result;
            assert_eq!(result, Some(expected), "{text}");
        }
    }
}

#[test]
fn the_verifier_refuses_a_bad_period() {
    for (period, cause) in [(0, "positive period"), (-12, "positive period"), (1 << 31, "an i32")] {
        let error =
            emit(&::own_dialect::compiler(), &program(1, period, false), "clock").unwrap_err();
        assert_contains(&error.message, cause);
    }
}

const COMPILER: &str = "cargo run -p own-dialect -- f.mlir";

/// A run and an executable must both end like this.
#[track_caller]
fn check(program: &str, stdout: &str, error: Option<&str>) {
    let shell = Shell::new();
    shell.write("f.mlir", program);
    for form in ["", "--emit exe -o f && ./f", "-g -O0 --emit exe -o f && ./f"] {
        let command = format!("{COMPILER} {form}");
        match error {
            None => assert_eq!(shell.stdout(&command), stdout),
            Some(cause) => assert_eq!(shell.fails(&command, cause).stdout, stdout),
        }
    }
}

#[test]
fn an_executable_prints_what_a_run_prints() {
    check(&program(-2, 24, true), "22\n", None);
    check("func.func @main() { return }", "", None);
    let prints = "func.func private @putchar(i32) -> i32
        func.func @main() -> i32 {
          %letter = arith.constant 65 : i32
          %same = call @putchar(%letter) : (i32) -> i32
          return %same : i32
        }";
    check(prints, "A65\n", None);
}

#[test]
fn a_failed_check_is_an_error() {
    let fails = r#"func.func @main() {
          %no = arith.constant false
          cf.assert %no, "the clock has stopped"
          return
        }"#;
    check(fails, "", Some("the clock has stopped"));
}

#[test]
fn a_program_needs_a_main_without_arguments() {
    for program in ["func.func @f() { return }", "func.func @main(%x: i32) { return }"] {
        check(program, "", Some("there is no `llvm.func @main`"));
    }
    check("func.func private @main()", "", Some("there is no `llvm.func @main`"));
}
