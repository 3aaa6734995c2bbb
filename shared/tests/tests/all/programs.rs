//! What programs print, against the values that their comments give.

use indoc::{formatdoc, indoc};
use mountain_goat_driver::Source;
use mountain_goat_runtime::OptLevel;

use crate::support::{Example, ROUTES, Shell, assert_contains, assert_lacks, emit, run};

/// Runs a program by every route, at the lowest and the highest level.
#[track_caller]
fn check(program: &str, expected: &str) {
    let shell = Shell::new();
    shell.write("test.mlir", program);
    for (chapter, _) in ROUTES {
        for level in ["-O0", "-O3"] {
            let stdout = shell.stdout(&format!("{chapter} test.mlir {level}"));
            assert_eq!(
                Example::data(&stdout),
                Example::data(expected),
                "{chapter} {level}\n{program}"
            );
        }
    }
}

#[test]
fn examples_print_what_they_promise() {
    for program in Example::programs() {
        check(&program.text, &program.expected_output());
    }
}

const RUNNER: &str = ".llvm/bin/mlir-runner --entry-point-result=void \
    --shared-libs=.llvm/lib/libmlir_runner_utils.so,.llvm/lib/libmlir_c_runner_utils.so";

#[test]
fn stock_mlir_runner_shows_a_failed_check_before_it_aborts() {
    let lower = "ch05 shared/examples/rejected/wrong-cast.mlir --emit llvm";
    let stdout = Shell::new().run(&format!("ulimit -c 0; {lower} | {RUNNER}; echo $?")).stdout;
    assert_contains(&stdout, "wrong-cast.mlir:7:12: 'tensor.cast' op");
    assert!(stdout.ends_with("\n134\n"), "{stdout}");
}

#[test]
fn stock_mlir_runner_runs_the_lowered_example() {
    let by_flags = "ch04 opt example.mlir --convert-mg-to-affine --lower-affine --convert-scf-to-cf \
        --convert-arith-to-llvm --finalize-memref-to-llvm --convert-func-to-llvm \
        --convert-cf-to-llvm --reconcile-unrealized-casts";
    for lower in [by_flags, "ch04 example.mlir --emit llvm", "ch05 example.mlir --emit llvm"] {
        let stdout = Shell::new().stdout(&format!("{lower} | {RUNNER}"));
        assert_eq!(Example::data(&stdout), "[[6,8],[10,12]]");
    }
}

#[test]
fn chapter_5_frees_all_that_it_allocates_and_chapter_4_nothing() {
    for program in Example::programs() {
        for level in [OptLevel::O0, OptLevel::O3] {
            let tidy = run(&ch05::chapter(), &program.source(), level).0.unwrap();
            assert!(
                tidy.allocations > 0 && tidy.frees == tidy.allocations,
                "{}: {tidy:?}",
                program.name
            );
            let leaky = run(&ch04::chapter(), &program.source(), level).0.unwrap();
            assert!(leaky.allocations > 0 && leaky.frees == 0, "{}: {leaky:?}", program.name);
        }
    }
}

#[test]
fn a_result_is_freed_once_whatever_it_is() {
    let program = indoc! {"
        !t = tensor<9xf64>
        func.func @all(%argument: !t) -> (!t, !t, !t, !t, tensor<?xf64>) {
          %global = mg.constant dense<[1., 2., 3., 4., 5., 6., 7., 8., 9.]> : !t
          %new = mg.add %argument, %global : !t, !t -> !t
          %view = tensor.cast %new : !t to tensor<?xf64>
          return %argument, %global, %new, %new, %view : !t, !t, !t, !t, tensor<?xf64>
        }
        func.func @main() {
          %ones = mg.constant dense<1.0> : !t
          %r:5 = call @all(%ones) : (!t) -> (!t, !t, !t, !t, tensor<?xf64>)
          mg.print %r#0 : !t
          mg.print %r#1 : !t
          mg.print %r#2 : !t
          mg.print %r#4 : tensor<?xf64>
          return
        }
    "};
    let (outcome, printed) =
        run(&ch05::chapter(), &Source::new("f.mlir", program).unwrap(), OptLevel::O3);
    let outcome = outcome.unwrap();
    assert_eq!((outcome.allocations, outcome.frees), (6, 6));
    assert_eq!(printed.iter().map(|it| it.values[8]).collect::<Vec<_>>(), [1.0, 9.0, 10.0, 10.0]);
}

#[test]
fn any_rank_and_empty_tensors() {
    let cases = [
        ("2.5", "tensor<f64>", "[5]"),
        (
            "[[[[1.0], [2.0]]], [[[3.0], [4.0]]]]",
            "tensor<2x1x2x1xf32>",
            "[[[[2], [4]]], [[[6], [8]]]]",
        ),
        ("", "tensor<0xf64>", "[]"),
        ("", "tensor<3x0x2xf32>", "[]"),
    ];
    for (elements, t, expected) in cases {
        let program = formatdoc! {"
            func.func @double(%x: {t}) -> {t} {{
              %y = mg.add %x, %x : {t}, {t} -> {t}
              return %y : {t}
            }}
            func.func @main() {{
              %x = mg.constant dense<{elements}> : {t}
              %y = call @double(%x) : ({t}) -> {t}
              mg.print %y : {t}
              return
            }}
        "};
        check(&program, expected);
    }
}

#[test]
fn functions_may_have_the_names_of_c_functions() {
    let program = indoc! {"
        func.func @exp(%x: tensor<1xf64>) -> tensor<1xf64> {
          %y = mg.exp %x : tensor<1xf64> -> tensor<1xf64>
          return %y : tensor<1xf64>
        }
        func.func @sin(%x: f64) -> f64 { return %x : f64 }
        func.func @memcpy(%x: tensor<1xf64>) -> tensor<1xf64> { return %x : tensor<1xf64> }
        func.func @main() -> i32 {
          %x = arith.constant dense<1.0> : tensor<1xf64>
          %y = call @exp(%x) : (tensor<1xf64>) -> tensor<1xf64>
          %z = call @memcpy(%y) : (tensor<1xf64>) -> tensor<1xf64>
          mg.print %z : tensor<1xf64>
          %five = arith.constant 5.0 : f64
          %same = call @sin(%five) : (f64) -> f64
          %result = arith.fptosi %same : f64 to i32
          return %result : i32
        }
    "};
    check(program, "[2.71828] 5");
}

#[test]
fn a_double_transpose_cancels_only_where_the_types_agree() {
    let canonical = |first: &str, second: &str, third: &str| {
        let program = formatdoc! {"
            func.func @f(%a: tensor<{first}xf64>) -> tensor<{third}xf64> {{
              %b = mg.transpose %a : tensor<{first}xf64> to tensor<{second}xf64>
              %c = mg.transpose %b : tensor<{second}xf64> to tensor<{third}xf64>
              return %c : tensor<{third}xf64>
            }}
        "};
        emit(&ch01::chapter(), &program, "canonical").unwrap()
    };
    assert_lacks(&canonical("2x3", "3x2", "2x3"), "mg.transpose");
    assert_lacks(&canonical("2x?", "?x?", "2x?"), "mg.transpose");
    assert_contains(&canonical("2x3", "3x2", "?x3"), "mg.transpose");
    // Cancelling would lose the check that the sizes are 2 and 3.
    assert_contains(&canonical("?x?", "3x2", "?x?"), "mg.transpose");
}

#[test]
fn ir_does_not_grow_with_a_constant() {
    let lines = |count: usize| {
        let elements: Vec<_> = (0..count).map(|i| format!("{i}.0")).collect();
        let program = formatdoc! {"
            func.func @main() {{
              %c = mg.constant dense<[{}]> : tensor<{count}xf64>
              mg.print %c : tensor<{count}xf64>
              return
            }}
        ", elements.join(", ")};
        emit(&ch02::chapter(), &program, "affine").unwrap().lines().count()
    };
    assert_eq!(lines(10), lines(10_000));
}
