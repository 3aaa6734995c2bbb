//! Chapter 8's ladder, and schedules that a reader might write.

use std::fs;

use indoc::formatdoc;
use mountain_goat_driver::tensors::npy;
use mountain_goat_runtime::Tensor;

use crate::support::{Shell, assert_contains, assert_lacks};

const RUNGS: [&str; 5] = ["1-loops", "2-interchange", "3-tiling", "4-packing", "5-vectors"];

#[test]
fn every_rung_is_right_at_awkward_sizes() {
    for layer in [
        Layer::new([8, 256, 512], "f32", false),
        Layer::new([13, 131, 323], "f32", false),
        Layer::new([1, 1, 1], "f32", false),
        Layer::new([3, 7, 65], "f64", false),
        Layer::new([7, 257, 300], "f32", true),
    ] {
        RUNGS.iter().for_each(|it| layer.check(&format!("chapters/ch08/schedules/{it}.mlir")));
    }
}

#[test]
fn the_last_rung_keeps_its_sums_in_registers_and_its_block_off_the_stack() {
    let stages = Shell::new().stdout(
        "ch08 chapters/ch08/dense.mlir --schedule chapters/ch08/schedules/5-vectors.mlir --emit all",
    );
    assert_contains(&stages, "-> (vector<4x16xf32>) {");
    assert_contains(&stages, "@llvm.fmuladd.v16f32");
    assert_lacks(&stages, "alloca ");
    assert_lacks(&stages, "alloca(");
}

#[test]
fn other_transforms_lower_too() {
    let layer = Layer::new([9, 5, 19], "f32", false);
    for steps in [
        "%t:2 = transform.structured.tile_using_forall %m tile_sizes [8, 8] : (!op) -> (!op, !op)",
        "%t:3 = transform.structured.fuse %m tile_sizes [4, 8] : (!op) -> (!op, !op, !op)",
        "transform.structured.vectorize %m : !op",
        "%t:2 = transform.structured.tile_using_for %m tile_sizes [4] : (!op) -> (!op, !op)
         transform.structured.vectorize %t#0 vector_sizes [4, 19, 5] : !op",
    ] {
        layer.shell.write("s.mlir", schedule(steps));
        layer.check("s.mlir");
    }
}

#[test]
fn a_schedule_can_leave_the_rest_to_the_optimizer() {
    let layer = Layer::new([9, 5, 19], "f32", false);
    let tile =
        "%tile = transform.param.constant #plan.tile<rows = 3, vectors = 1> -> !transform.any_param
        transform.annotate %m \"plan.tile\" = %tile : !op, !transform.any_param";
    for (steps, expected) in [
        ("", &["@mg.product", "arith.maximumf"][..]),
        (tile, &["in tiles of 3 by 1 vectors of 8 lanes, as it was told"]),
        (
            r#"transform.annotate %m "plan.skip" : !op"#,
            &["linalg.matmul", "@mg.elementwise", "marked it `plan.skip`"],
        ),
        ("transform.structured.vectorize %m : !op", &["vector.multi_reduction", "@mg.elementwise"]),
        (
            "%t:3 = transform.structured.tile_using_for %m tile_sizes [4, 8] : (!op) -> (!op, !op, !op)",
            &["@mg.product", "updates its tensor<9x19xf32> in place"],
        ),
        (
            "%t:2 = transform.structured.tile_using_forall %m tile_sizes [8, 8] : (!op) -> (!op, !op)",
            &["@mg.product"],
        ),
    ] {
        layer.shell.write(
            "s.mlir",
            schedule(&format!("{steps}\n transform.annotate %root \"plan.optimize\" : !op")),
        );
        layer.check("s.mlir");
        let outcome = layer
            .shell
            .run("ch08 dense.mlir --schedule s.mlir --cpu x86-64-v3 --emit kernels --remarks 2>&1");
        expected.iter().for_each(|part| assert_contains(&outcome.stdout, part));
    }
    layer.shell.write("s.mlir", schedule(tile));
    assert_lacks(&layer.shell.stdout("ch08 dense.mlir --schedule s.mlir --emit kernels"), "@mg.");
}

#[test]
fn a_bad_schedule_gives_one_error_with_its_place() {
    let layer = Layer::new([9, 5, 19], "f32", false);
    let step = |text: &str| schedule(&format!("%t:2 = transform.structured.{text}"));
    let tile = |options| step(&format!("tile_using_for %m {options} : (!op) -> (!op, !op)"));
    for (text, place, cause) in [
        ("// Nothing.".into(), "s.mlir", "no `transform.named_sequence @__transform_main`"),
        (schedule("").replace("__transform_main", "main"), "s.mlir:3:", "@__transform_main"),
        (step("tile_it %m"), "s.mlir:5:", "is unknown"),
        (tile("tile_sizes [4, 4]"), "s.mlir:5:", "number of loops"),
        (tile("tile_sizes [-4]"), "s.mlir:5:", "at least 0, but one is -4"),
        (tile("tile_sizes [4] interchange = [5, 0]"), "s.mlir:3:", "a step of this schedule"),
        (
            schedule(
                "%p:3 = transform.structured.pad %m pad_to_multiple_of [0] \
                 {padding_dimensions = [0]} : (!op) -> (!op, !op, !op)",
            ),
            "s.mlir:5:",
            "at least 1, but one is 0",
        ),
        (
            schedule("%p = transform.structured.pack %m packed_sizes = [4, 4, 4] : (!op) -> !op"),
            "dense.mlir:2:",
            "not bufferized",
        ),
    ] {
        layer.shell.write("s.mlir", &text);
        let outcome = layer.shell.fails("ch08 dense.mlir --schedule s.mlir --emit llvm", cause);
        assert!(outcome.stderr.starts_with(place), "{text}\n{}", outcome.stderr);
    }
    layer.shell.fails("ch08 dense.mlir --schedule missing.mlir", "missing.mlir");
}

/// The size is known only while the schedule runs, and upstream then divides by it.
#[test]
fn a_computed_multiple_of_zero_is_an_error() {
    let shell = Layer::new([9, 5, 19], "f32", false).shell.expecting_upstream_to_crash();
    let steps = "%zero = transform.param.constant 0 : i64 -> !transform.param<i64>
        %p:3 = transform.structured.pad %m pad_to_multiple_of [%zero] \
        {padding_dimensions = [0]} : (!op, !transform.param<i64>) -> (!op, !op, !op)";
    shell.write("s.mlir", schedule(steps));
    shell.fails("ch08 dense.mlir --schedule s.mlir --emit llvm", "a step of this schedule");
}

/// A schedule whose fifth line on is `steps`, in which `%m` is the product.
fn schedule(steps: &str) -> String {
    formatdoc! {r#"
        !op = !transform.any_op
        module attributes {{transform.with_named_sequence}} {{
          transform.named_sequence @__transform_main(%root: !op {{transform.readonly}}) {{
            %m = transform.structured.match ops{{["linalg.matmul"]}} in %root : (!op) -> !op
            {steps}
            transform.yield
          }}
        }}"#}
}

/// A dense layer with its inputs in files. They are small integers, so the order of a sum does not
/// matter.
struct Layer {
    shell: Shell,
    expected: Tensor,
}

impl Layer {
    fn new([m, k, n]: [usize; 3], element: &str, is_dynamic: bool) -> Self {
        let r#type = |rows: usize, columns: usize| match is_dynamic {
            true => format!("tensor<?x?x{element}>"),
            false => format!("tensor<{rows}x{columns}x{element}>"),
        };
        let (x, w, y) = (r#type(m, k), r#type(k, n), r#type(m, n));
        let shell = Shell::new();
        let program = formatdoc! {"
            func.func @dense(%x: {x}, %w: {w}, %biases: {y}) -> {y} {{
              %product = mg.matmul %x, %w : {x}, {w} -> {y}
              %sum = mg.add %product, %biases : {y}, {y} -> {y}
              %y = mg.relu %sum : {y} -> {y}
              return %y : {y}
            }}"};
        shell.write("dense.mlir", program);

        let tensor = |shape: [usize; 2], number: &dyn Fn(usize) -> f32| match element {
            "f32" => Tensor::from_fn(&shape, number).unwrap(),
            _ => Tensor::from_fn(&shape, |i| f64::from(number(i))).unwrap(),
        };
        let number = |i: usize| ((i * 7919 + 7) % 1009 % 9) as f32 - 4.0;
        for (name, shape) in [("x.npy", [m, k]), ("w.npy", [k, n]), ("b.npy", [m, n])] {
            shell.write(name, npy::write(tensor(shape, &number).view()));
        }
        let expected = tensor([m, n], &|i| {
            let terms = (0..k).map(|term| number(i / n * k + term) * number(term * n + i % n));
            terms.fold(number(i), |sum, it| sum + it).max(0.0)
        });
        Self { shell, expected }
    }

    fn check(&self, schedule: &str) {
        let inputs = "--entry dense --input x.npy --input w.npy --input b.npy";
        self.shell.stdout(&format!("ch08 dense.mlir {inputs} --schedule {schedule} --output out"));
        let result = npy::read(&fs::read(self.shell.path("out/output_0.npy")).unwrap()).unwrap();
        assert!(result == self.expected, "{schedule} on\n{}", self.shell.read("dense.mlir"));
    }
}
