//! What chapter 7 says of fusion and of copies. The expected numbers are computed here, in Rust.

use std::fs;

use mountain_goat_bridge::run_passes;
use mountain_goat_driver::Source;
use mountain_goat_runtime::{Jit, OptLevel, capture_prints};

use crate::support::{Example, Shell, assert_contains, assert_lacks, root, snapshot};

const AFFINE_FUSION: &str = "convert-mg-to-affine, affine-loop-fusion, func.func(affine-scalrep)";

/// The chapter's table. Each function has its buffers and loop nests by three routes.
#[test]
fn buffers_and_loop_nests() {
    let mut table =
        "| function | chapter 5 | chapter 7 | affine fusion |\n|---|---|---|---|\n".to_owned();
    for (path, function, counts) in [
        ("book/programs/ch07/layer.mlir", "layer", [(5, 5), (1, 1), (1, 1)]),
        ("shared/examples/models/softmax.mlir", "softmax", [(7, 9), (4, 6), (5, 1)]),
        ("shared/examples/models/linear-regression.mlir", "step", [(15, 19), (10, 14), (12, 5)]),
        ("book/programs/ch07/chain.mlir", "chain", [(2, 2), (1, 1), (2, 2)]),
    ] {
        let commands = [
            format!("ch05 {path} --emit bufferized"),
            format!("ch07 {path} --emit affine"),
            format!("ch02 opt {path} --pass-pipeline='builtin.module({AFFINE_FUSION})'"),
        ];
        table += &format!("| `@{function}` |");
        for (command, (buffers, nests)) in commands.iter().zip(counts) {
            let report =
                Shell::new().stdout(&format!("{command} | sh book/programs/ch07/count.sh"));
            assert_contains(
                &report,
                &format!("@{function}: buffers {buffers}, loop nests {nests}\n"),
            );
            table += &format!(" buffers {buffers}, nests {nests} |");
        }
        table += "\n";
    }
    snapshot("ch07", "counts", &table);
}

#[test]
fn a_fused_layer_allocates_four_buffers_fewer_for_the_same_numbers() {
    let (x, scale, shift) =
        ([[1.0, 2.0, 3.0], [4.0, 5.0, -6.0]], [2.0, -1.0, 0.5], [1.0, 3.0, 2.0]);
    let program = read("layer")
        + &format!(
            "func.func @main() {{
              %x = arith.constant dense<{x:?}> : tensor<2x3xf32>
              %scale = arith.constant dense<[{scale:?}]> : tensor<1x3xf32>
              %shift = arith.constant dense<[{shift:?}]> : tensor<1x3xf32>
              %y = call @layer(%x, %scale, %shift)
                  : (tensor<2x3xf32>, tensor<1x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
              mg.print %y : tensor<2x3xf32>
              return
            }}"
        );
    let expected = matrix(2, 3, |i, j| f64::max(x[i][j] * scale[j] + shift[j], 0.0));
    let unfused = [ch05::BUFFERIZED.passes];
    assert_eq!(run(&program, &unfused), (vec![expected.clone()], 5));
    assert_eq!(run(&program, &through_linalg(ch07::FUSED.passes)), (vec![expected], 1));
}

#[test]
fn both_kinds_of_fusion_keep_the_numbers_of_a_softmax() {
    let program = Example::read("shared/examples/models/softmax.mlir").text;
    let x = [[1.0, 2.0, 3.0, 4.0], [-1.5, 0.0, 0.0, 2.5], [1000.0, 1001.0, 999.0, 1000.0]];
    let expected =
        matrix(3, 4, |i, j| 1.0 / x[i].iter().map(|it| f64::exp(it - x[i][j])).sum::<f64>());
    for passes in [&through_linalg(ch07::FUSED.passes)[..], &[AFFINE_FUSION]] {
        let ours = run(&program, passes).0.remove(0);
        let is_close = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-12;
        assert!(
            ours.len() == 12 && ours.iter().zip(&expected).all(is_close),
            "{passes:?}: {ours:?}"
        );
    }
}

#[test]
fn a_shared_destination_costs_a_copy_and_keeps_both_products() {
    let bufferize = |passes| {
        let file = "book/programs/ch07/two-products.mlir";
        Shell::new().stdout(&format!("ch07 opt {file} {passes} --one-shot-bufferize"))
    };
    assert_lacks(&bufferize("--convert-mg-to-linalg"), "memref.copy");
    assert_eq!(bufferize("--convert-mg-to-linalg --cse").matches("memref.copy").count(), 1);

    let (a, b) = ([[1.0, 2.0], [3.0, 4.0]], [[5.0, -6.0], [7.0, 8.0]]);
    let program = read("two-products")
        + &format!(
            "func.func @main() {{
              %a = mg.constant dense<{a:?}> : tensor<2x2xf64>
              %b = mg.constant dense<{b:?}> : tensor<2x2xf64>
              call @two_products(%a, %b) : (tensor<2x2xf64>, tensor<2x2xf64>) -> ()
              return
            }}"
        );
    let product = |(a, b): ([[f64; 2]; 2], [[f64; 2]; 2])| {
        matrix(2, 2, |i, j| a[i][0] * b[0][j] + a[i][1] * b[1][j])
    };
    assert_eq!(run(&program, &through_linalg("cse")).0, [(a, b), (b, a)].map(product));
}

#[test]
fn affine_tiling_and_unrolling_keep_the_numbers_of_a_product() {
    let a: [[f64; 8]; 8] = std::array::from_fn(|i| std::array::from_fn(|j| (i * i + 3 * j) as f64));
    let program = read("product")
        + &format!(
            "func.func @main() {{
              %a = mg.constant dense<{a:?}> : tensor<8x8xf32>
              %c = call @product(%a, %a) : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
              mg.print %c : tensor<8x8xf32>
              return
            }}"
        );
    let passes = "convert-mg-to-affine,
        func.func(affine-loop-tile{tile-size=4}, affine-loop-unroll{unroll-factor=2})";
    let expected = matrix(8, 8, |i, j| (0..8).map(|k| a[i][k] * a[k][j]).sum());
    assert_eq!(run(&program, &[passes]).0, [expected]);
}

fn read(name: &str) -> String {
    fs::read_to_string(root().join(format!("book/programs/ch07/{name}.mlir"))).unwrap()
}

/// The elements of a matrix, row by row.
fn matrix(rows: usize, columns: usize, element: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    (0..rows * columns).map(|index| element(index / columns, index % columns)).collect()
}

/// Chapter 7's way to loops, with other passes on the structured ops.
fn through_linalg(passes: &str) -> [&str; 4] {
    [ch07::LINALG.passes, passes, ch07::BUFFERIZED.passes, ch07::AFFINE.passes]
}

/// What a program prints and how often it allocates, given the passes that take it to affine loops.
fn run(program: &str, passes: &[&str]) -> (Vec<Vec<f64>>, usize) {
    let context = ch07::registry().context();
    let mut module = Source::new("test.mlir", program).unwrap().parse(&context).unwrap();
    let rest = ch03::STAGES.iter().chain(ch04::STAGES).map(|stage| stage.passes);
    for passes in passes.iter().copied().chain(rest).filter(|it| !it.is_empty()) {
        run_passes(&mut module, passes).unwrap();
    }
    let (run, printed) = capture_prints(|| Jit::new(&module, OptLevel::O0)?.run_main());
    (printed.into_iter().map(|it| it.values).collect(), run.unwrap().allocations)
}
