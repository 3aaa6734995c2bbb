//! What a device cannot do is an error with a place, and leaves the device as it was.

use ch16::Options;
use indoc::{formatdoc, indoc};
use mountain_goat_bridge::{Editor, Error};
use mountain_goat_driver::{Compilation, Source};
use mountain_goat_runtime::{DType, Target, Tensor};

use crate::support::{Gpu, assert_contains, call};

#[track_caller]
fn assert_blames(error: Error, line: usize, cause: &str) {
    assert_contains(&error.message, cause);
    assert_eq!(error.place.map(|place| place.line), Some(line), "{}", error.message);
}

/// The error of a program that gets as far as the kernels' code, or does not.
fn refusal(program: &str, options: &Options) -> Error {
    let (chapter, source) = (ch16::chapter(), Source::new("test.mlir", program).unwrap());
    let stages = Vec::from_iter(chapter.pipeline().iter().map(|&stage| options.adapt(stage)));
    let context = chapter.context();
    Compilation::new(source.parse(&context).unwrap(), &stages)
        .unwrap()
        .advance_to("binary")
        .unwrap_err()
}

fn elementwise(op: &str, element: &str) -> String {
    formatdoc! {"
        func.func @f(%x: tensor<?x{element}>) -> tensor<?x{element}> {{
          %y = {op} : tensor<?x{element}>
          return %y : tensor<?x{element}>
        }}"}
}

#[test]
fn a_check_in_a_kernel_fails_the_call_at_its_op() {
    let Some(gpu) = Gpu::open() else { return };
    let program = indoc! {"
        !t = tensor<3xi32>
        func.func @f(%table: tensor<?xi32>, %picks: tensor<3xindex>, %by: !t) -> !t {
          %y = linalg.map ins(%picks, %by : tensor<3xindex>, !t) outs(%by : !t) (%pick: index, %divisor: i32, %old: i32) {
            %entry = tensor.extract %table[%pick] : tensor<?xi32>
            %quotient = arith.divsi %entry, %divisor : i32
            linalg.yield %quotient : i32
          }
          return %y : !t
        }"};
    let (function, table) =
        (gpu.compile(program, Options::default()), Tensor::from(vec![-60, i32::MIN]));
    let run = |picks: [i64; 3], by: [i32; 3]| {
        function.call(&[
            table.view(),
            Tensor::from(picks.to_vec()).view(),
            Tensor::from(by.to_vec()).view(),
        ])
    };
    for pick in [2, -1, 1 << 32] {
        assert_blames(run([0, pick, 0], [1; 3]).unwrap_err(), 4, "out of range");
    }
    assert_blames(run([0; 3], [1, 1, 0]).unwrap_err(), 5, "divides by zero");
    assert_blames(run([1, 0, 0], [-1; 3]).unwrap_err(), 5, "overflows");
    assert_eq!(run([0, 1, 0], [7, 2, -5]).unwrap(), [Tensor::from(vec![-8, i32::MIN / 2, 12])]);
}

#[test]
fn no_index_is_in_an_empty_table() {
    let Some(gpu) = Gpu::open() else { return };
    let program = "func.func @f(%table: tensor<0xindex>, %picks: tensor<1xindex>) -> tensor<1xindex> {
        %y = linalg.map ins(%picks : tensor<1xindex>) outs(%picks : tensor<1xindex>) (%pick: index, %old: index) {
          %entry = tensor.extract %table[%pick] : tensor<0xindex>  linalg.yield %entry : index }
        return %y : tensor<1xindex> }";
    let [table, picks] = [vec![], vec![0_i64]].map(Tensor::from);
    let error =
        gpu.compile(program, Options::default()).call(&[table.view(), picks.view()]).unwrap_err();
    assert_blames(error, 3, "out of range");
}

#[test]
fn too_little_memory_is_an_error_and_a_smaller_call_still_works() {
    let Some(gpu) = Gpu::open() else { return };
    let function = Gpu(gpu.0.with_memory_limit(3 << 20))
        .compile(&elementwise("arith.negf %x", "f32"), Options::default());
    let zeros = |mib: usize| [Tensor::zeros(DType::F32, &[mib << 18]).unwrap()];
    for _ in 0..3 {
        assert_blames(
            function.call(&[zeros(2)[0].view()]).unwrap_err(),
            2,
            "cannot allocate 2.0 MiB: out of memory on ",
        );
        assert_eq!(call(&function, &zeros(1))[0].shape(), [1 << 18]);
    }
}

#[test]
fn a_type_that_the_device_lacks_is_refused_where_a_kernel_needs_it() {
    for (op, element, lacking) in [
        ("arith.negf %x", "f64", DType::F64),
        ("arith.negf %x", "f16", DType::F16),
        ("math.sin %x", "f32", DType::F64),
        ("arith.muli %x, %x", "index", DType::I64),
        ("arith.muli %x, %x", "i16", DType::I16),
        ("arith.muli %x, %x", "i8", DType::I8),
    ] {
        let mut options = Options::default();
        options.lacks = vec![DType::BF16, lacking];
        assert_blames(
            refusal(&elementwise(op, element), &options),
            2,
            &format!("needs {lacking}, which the device lacks"),
        );
    }
}

#[test]
fn an_op_with_no_kernel_is_refused() {
    let one_by_one = indoc! {"
        func.func @f(%x: tensor<9xf32>, %n: index, %one: index, %number: f32) -> tensor<9xf32> {
          %y = scf.for %i = %one to %n step %one iter_args(%so_far = %x) -> tensor<9xf32> {
            %next = tensor.insert %number into %so_far[%i] : tensor<9xf32>
            scf.yield %next : tensor<9xf32>
          }
          return %y : tensor<9xf32>
        }"};
    let narrow = indoc! {"
        func.func @f(%x: tensor<4xi8>) -> tensor<4xi8> {
          %y = linalg.map ins(%x : tensor<4xi8>) outs(%x : tensor<4xi8>) (%byte: i8, %old: i8) {
            %low = arith.trunci %byte : i8 to i4
            %wide = arith.extsi %low : i4 to i8
            linalg.yield %wide : i8
          }
          return %y : tensor<4xi8>
        }"};
    for (program, line, cause) in [
        (elementwise("math.cbrt %x", "f32"), 2, "it needs `math.cbrt`"),
        (one_by_one.into(), 3, "it writes one element after another"),
        (narrow.into(), 3, "it needs i4"),
    ] {
        assert_blames(
            refusal(&program, &Options::default()),
            line,
            &format!("this has no GPU kernel: {cause}"),
        );
    }
}

#[test]
fn a_result_with_too_many_elements_is_refused_before_any_launch() {
    let program = "func.func @f(%x: i8) -> tensor<3000000000xi8> {
        %y = tensor.splat %x : tensor<3000000000xi8>  return %y : tensor<3000000000xi8> }";
    assert_blames(
        refusal(program, &Options::default()),
        2,
        "at most 1073741824 elements in its result",
    );
}

/// Without this, the canaries of all the other tests might be asleep.
#[test]
fn a_kernel_without_its_guard_is_caught_by_a_canary() {
    let Some(gpu) = Gpu::open() else { return };
    let (chapter, options) = (ch16::chapter(), Options::default().on(&gpu.0));
    let stages = Vec::from_iter(chapter.pipeline().iter().map(|&stage| options.adapt(stage)));
    let (context, source) =
        (chapter.context(), Source::new("test.mlir", elementwise("arith.negf %x", "f32")).unwrap());
    let mut program = Compilation::new(source.parse(&context).unwrap(), &stages).unwrap();
    let entry = chapter.choose_entry(&mut program, "f").unwrap();
    program.advance_to("outlined").unwrap();
    hold_every_guard(&program.editor());
    program.finish().unwrap();

    let function =
        ch16::Function::new(&gpu.0, program.module(), &entry, &Target::default()).unwrap();
    let error = function.call(&[Tensor::from(vec![1.0_f32; 255]).view()]).unwrap_err();
    assert_contains(&error.message, "a kernel has written past the end of a buffer");
}

fn hold_every_guard(module: &Editor) {
    for guard in module.root().descendants().into_iter().filter(|op| op.name() == "scf.if") {
        let b = module.before(guard);
        module.set_operand(guard, 0, b.integer(b.integer_type(1), 1));
    }
}
