//! The crate that the appendix "Your own dialect in Rust" builds.

use mountain_goat_driver::Source;
use mountain_goat_runtime::OptLevel;

use crate::support::{assert_contains, assert_lacks, emit, run};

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
