//! What loops, branches and calls cost.

use indoc::formatdoc;
use mountain_goat_driver::Source;
use mountain_goat_runtime::OptLevel;

use crate::support::{Shell, assert_contains, assert_lacks, run};

/// A `@main` whose `@f` runs some ops so many times, from `%x` to `%next`, starting at all ones.
fn looping(size: &str, rounds: usize, ops: &str) -> String {
    formatdoc! {"
        !t = tensor<{size}x{size}xf32>
        func.func private @square(%x: !t) -> !t {{
          %y = mg.matmul %x, %x : !t, !t -> !t
          return %y : !t
        }}
        func.func private @f(%start: !t) -> !t attributes {{llvm.emit_c_interface}} {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %rounds = arith.constant {rounds} : index
          %n = tensor.dim %start, %c0 : !t
          %last = scf.for %i = %c0 to %rounds step %c1 iter_args(%x = %start) -> !t {{
            {ops}
            scf.yield %next : !t
          }}
          return %last : !t
        }}
        func.func @main() {{
          %ones = arith.constant dense<1.0> : tensor<4x4xf32>
          %start = tensor.cast %ones : tensor<4x4xf32> to !t
          %last = call @f(%start) : (!t) -> !t
          mg.print %last : !t
          return
        }}"}
}

const ADD: &str = "%next = mg.add %x, %start : !t, !t -> !t";
const PRODUCT: &str = r#"%y = func.call @square(%x) : (!t) -> !t
    %next = mg.scalar %y {op = "mul", value = 0.25 : f64} : !t -> !t"#;
const BRANCH: &str = "%bit = arith.andi %i, %c1 : index
    %is_odd = arith.cmpi ne, %bit, %c0 : index
    %next = scf.if %is_odd -> !t {
      %sum = mg.add %x, %start : !t, !t -> !t
      scf.yield %sum : !t
    } else {
      scf.yield %x : !t
    }";
const ROW: &str = "%row = tensor.extract_slice %start[0, 0] [1, %n] [1, 1] : !t to tensor<?xf32>
    %next = tensor.insert_slice %row into %x[%c1, 0] [1, %n] [1, 1] : tensor<?xf32> into !t";
const WHILE: &str = "%next, %end = scf.while (%y = %x, %j = %c0) : (!t, index) -> (!t, index) {
      %more = arith.cmpi ult, %j, %c1 : index
      scf.condition(%more) %y, %j : !t, index
    } do { ^bb0(%y: !t, %j: index):
      %sum = mg.add %y, %start : !t, !t -> !t
      scf.yield %sum, %c1 : !t, index
    }";

#[test]
fn a_round_allocates_nothing() {
    for (ops, element) in
        [(ADD, 1001.0), (PRODUCT, 1.0), (BRANCH, 501.0), (ROW, 1.0), (WHILE, 1001.0)]
    {
        for size in ["4", "?"] {
            let [(few, _), (many, values)] = [2, 1000].map(|rounds| {
                let source = Source::new("f.mlir", looping(size, rounds, ops)).unwrap();
                let (outcome, mut printed) = run(&ch08::chapter(), &source, OptLevel::O0);
                (outcome.unwrap(), printed.remove(0).values)
            });
            assert_eq!(values, [element; 16], "{ops}");
            assert_eq!([many.allocations, many.frees], [few.allocations; 2], "{size}: {ops}");
        }
    }
}

#[test]
fn an_elementwise_update_copies_nothing() {
    for ops in [ADD, BRANCH, ROW, WHILE] {
        let shell = Shell::new();
        let outcome =
            shell.write("f.mlir", looping("4", 9, ops)).run("ch08 f.mlir --emit planned --remarks");
        assert_contains(&outcome.stderr, "updates its tensor<4x4xf32> in place");
        assert_lacks(&outcome.stderr, "is copied");
    }
}

#[test]
fn a_product_in_a_loop_gets_a_kernel_and_fuses_across_its_call() {
    let kernels =
        Shell::new().write("f.mlir", looping("4", 9, PRODUCT)).stdout("ch08 f.mlir --emit kernels");
    let product =
        kernels.split("func.func").find(|function| function.contains("private @mg.product"));
    assert_contains(product.unwrap(), "2.500000e-01");
    ["linalg.", "@square"].into_iter().for_each(|part| assert_lacks(&kernels, part));
}

#[test]
fn inlining_keeps_a_tree_of_calls_small() {
    let mut text = "!t = tensor<2xf32>
        func.func private @f0(%x: !t) -> !t { %y = mg.neg %x : !t -> !t  return %y : !t }\n"
        .to_owned();
    for level in 1..=40 {
        let (inner, visibility) = (level - 1, if level < 40 { "private" } else { "" });
        text += &formatdoc! {"
            func.func {visibility} @f{level}(%x: !t) -> !t {{
              %y = call @f{inner}(%x) : (!t) -> !t
              %z = call @f{inner}(%y) : (!t) -> !t
              return %z : !t
            }}
        "};
    }
    let outcome = Shell::new().write("f.mlir", text).run("ch08 f.mlir --emit inlined --remarks");
    assert!(outcome.stdout.lines().count() < 2000);
    assert_contains(
        &outcome.stderr,
        "stays a call: inlining has made the program as large as it may",
    );
}

#[test]
fn padding_and_concatenation_along_a_dynamic_axis_get_kernels() {
    let shell = Shell::new();
    shell.write(
        "f.mlir",
        "
        !t = tensor<?x?xf32>
        func.func @main(%past: !t, %new: !t) -> !t {
          %zero = arith.constant 0.0 : f32
          %all = tensor.concat dim(1) %past, %new : (!t, !t) -> !t
          %padded = tensor.pad %all low[0, 1] high[0, 1] { ^bb0(%i: index, %j: index):
            tensor.yield %zero : f32 } : !t to !t
          return %padded : !t
        }",
    );
    assert_contains(&shell.stdout("ch08 f.mlir --emit strided"), "(d0 * (s1 + s2 + 2) + d1 + 1)");
    let kernels = shell.stdout("ch08 f.mlir --emit kernels");
    ["= tensor.pad", "= tensor.concat", "insert_slice"]
        .into_iter()
        .for_each(|op| assert_lacks(&kernels, op));
    let printed = shell.stdout("ch08 f.mlir --input [[1,2],[3,4]] --input [[5],[6]]");
    assert_eq!(printed.replace([' ', '\n'], ""), "[[0,1,2,5,0],[0,3,4,6,0]]");
}
