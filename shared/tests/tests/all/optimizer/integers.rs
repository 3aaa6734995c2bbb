//! Upstream's products of narrow integers, at the ends of their range, against sums in Rust.

use indoc::formatdoc;
use mountain_goat_runtime::{Tensor, profile};

use super::compile;
use crate::support::{Shell, assert_contains, targets};

const ROWS: usize = 13;
const COLUMNS: usize = 37;

/// The factors come in as `i32`, and are cut to `bits`. The left one's zero point is -3,
/// and the right one's 5.
fn program(bits: u32, depth: usize, has_zero_points: bool) -> String {
    let product = match has_zero_points {
        true => "quantized_matmul ins(%x, %y, %left, %right : !x, !y, i32, i32)",
        false => "matmul ins(%x, %y : !x, !y)",
    };
    let [x, y] = ["x", "y"].map(|name| {
        formatdoc! {"
            %empty_{name} = tensor.empty() : !{name}
            %{name} = linalg.map ins(%wide_{name} : !wide_{name}) outs(%empty_{name} : !{name})
              (%wide: i32, %unused: i{bits}) {{
                %narrow = arith.trunci %wide : i32 to i{bits}
                linalg.yield %narrow : i{bits}
              }}"}
    });
    formatdoc! {"
        !x = tensor<{ROWS}x{depth}xi{bits}>
        !y = tensor<{depth}x{COLUMNS}xi{bits}>
        !sums = tensor<{ROWS}x{COLUMNS}xi32>
        !wide_x = tensor<{ROWS}x{depth}xi32>
        !wide_y = tensor<{depth}x{COLUMNS}xi32>
        func.func @f(%wide_x: !wide_x, %wide_y: !wide_y) -> !sums {{
          {x}
          {y}
          %left = arith.constant -3 : i32
          %right = arith.constant 5 : i32
          %ones = arith.constant dense<1> : !sums
          %sums = linalg.{product} outs(%ones : !sums) -> !sums
          return %sums : !sums
        }}"}
}

/// Without its zero point an `i16` fits, and with it it does not. Nor can an odd depth be halved.
#[test]
fn they_are_paired_only_where_that_is_exact() {
    let cases =
        [(8, 70, true, true), (16, 8, false, true), (16, 8, true, false), (8, 9, false, false)];
    for (bits, depth, has_zero_points, is_paired) in cases {
        let half = 1_i32 << (bits - 1);
        let number = |i: usize| [-half, half - 1, -half, 7, -half, -half, -1][i % 7];
        let factor = |shape: [usize; 2]| Tensor::from_fn(&shape, number).unwrap();
        let (x, y, [left, right]) = (
            factor([ROWS, depth]),
            factor([depth, COLUMNS]),
            if has_zero_points { [-3, 5] } else { [0, 0] },
        );
        let sum = |i: usize| {
            let term = |k| {
                (number(i / COLUMNS * depth + k) - left)
                    .wrapping_mul(number(k * COLUMNS + i % COLUMNS) - right)
            };
            (0..depth).map(term).fold(1, i32::wrapping_add)
        };
        let text = program(bits, depth, has_zero_points);
        for target in targets() {
            let function = compile(&text, &target.with_timers(true));
            let (sums, kernels) = profile(|| function.call(&[x.view(), y.view()]).unwrap());
            assert_eq!(sums, [Tensor::from_fn(&[ROWS, COLUMNS], sum).unwrap()], "{text}");
            let steps = if is_paired { depth / 2 } else { depth };
            assert_contains(
                &kernels.last().unwrap().kernel,
                &format!("column {COLUMNS}, reduction {steps}]"),
            );
        }
    }
}

#[test]
fn pairs_take_the_cpus_own_instruction() {
    let shell = Shell::new();
    shell.write("f.mlir", program(8, 70, true));
    for (cpu, instruction) in [
        ("x86-64", "pmaddwd"),
        ("x86-64-v3", "vpmaddwd"),
        ("x86-64-v4", "vpmaddwd"),
        ("cascadelake", "vpdpwssd"),
    ] {
        assert_contains(
            &shell.stdout(&format!("ch08 f.mlir --entry f --emit asm --cpu {cpu}")),
            instruction,
        );
    }
}
