//! What crosses between the host and the device, and when.

use ch16::Options;
use indoc::{formatdoc, indoc};
use mountain_goat_runtime::{DType, Tensor};

use super::{numbers, tensor};
use crate::support::{Gpu, call};

#[test]
fn weights_go_up_once_and_temporaries_never_come_down() {
    let Some(gpu) = Gpu::open() else { return };
    let program = indoc! {"
        !m = tensor<2x2xf32>
        func.func @f(%x: !m) -> !m {
          %w = mg.constant dense<[[1.0, 2.0], [0.0, 1.0]]> : !m
          %a = mg.matmul %x, %w : !m, !m -> !m
          %b = mg.matmul %a, %a : !m, !m -> !m
          %c = mg.matmul %b, %b : !m, !m -> !m
          %d = mg.matmul %c, %c : !m, !m -> !m
          return %d : !m
        }"};
    let (function, identity) = (
        gpu.compile(program, Options::default()),
        [tensor(&[2, 2], DType::F32, &[1.0, 0.0, 0.0, 1.0])],
    );
    for uploaded in [32, 16, 16] {
        assert_eq!(numbers(&call(&function, &identity)[0]), [1.0, 16.0, 0.0, 1.0]);
        let tally = function.take_tally();
        assert_eq!((tally.launches, tally.uploaded, tally.downloaded), (4, uploaded, 16));
        // The argument, the result, and one for all temporaries.
        assert_eq!((tally.allocations, tally.frees), (3, 3));
    }
}

/// More launches than one batch of Vulkan's has room for.
#[test]
fn a_loop_stays_on_the_host_and_its_tensor_on_the_device() {
    let Some(gpu) = Gpu::open() else { return };
    let program = indoc! {"
        !t = tensor<3xi32>
        func.func @f(%x: !t, %rounds: index) -> !t {
          %zero = arith.constant 0 : index
          %one = arith.constant 1 : index
          %y = scf.for %round = %zero to %rounds step %one iter_args(%sum = %x) -> !t {
            %number = arith.index_cast %round : index to i32
            %all = tensor.splat %number : !t
            %next = arith.addi %sum, %all : !t
            scf.yield %next : !t
          }
          return %y : !t
        }"};
    let function = gpu.compile(program, Options::default());
    let results = call(&function, &[Tensor::from(vec![0, 1, 2]), Tensor::scalar(600_i64)]);
    assert_eq!(results, [Tensor::from(vec![179_700, 179_701, 179_702])]);
    let tally = function.take_tally();
    assert_eq!((tally.launches, tally.uploaded, tally.downloaded), (600, 12, 12));
}

#[test]
fn a_number_of_any_type_reaches_a_kernel_whole() {
    let Some(gpu) = Gpu::open() else { return };
    for (name, dtype, number) in [
        ("i1", DType::Bool, 1.0),
        ("i8", DType::U8, 200.0),
        ("i16", DType::I16, -30_000.0),
        ("i32", DType::I32, -2e9),
        ("i64", DType::I64, -5e15 - 1.0),
        ("index", DType::I64, 5e15 + 1.0),
        ("f16", DType::F16, -1.5),
        ("f32", DType::F32, 0.375),
        ("f64", DType::F64, 0.1),
    ] {
        let program = formatdoc! {"
            func.func @f(%x: tensor<{name}>) -> tensor<3x{name}> {{
              %number = tensor.extract %x[] : tensor<{name}>
              %y = tensor.splat %number : tensor<3x{name}>
              return %y : tensor<3x{name}>
            }}"};
        let results =
            call(&gpu.compile(&program, Options::default()), &[tensor(&[], dtype, &[number])]);
        assert_eq!(numbers(&results[0]), [number; 3], "{name}");
    }
}

#[test]
fn a_constant_zero_is_a_number_like_any_other() {
    let Some(gpu) = Gpu::open() else { return };
    let x = [-2.0, -0.0, f32::INFINITY];
    for (op, expected) in
        [("mulf", x.map(|x| x * 0.0)), ("divf", x.map(|x| x / 0.0)), ("addf", x.map(|x| x + 0.0))]
    {
        let program = formatdoc! {"
            func.func @f(%x: tensor<3xf32>) -> tensor<3xf32> {{
              %zero = arith.constant dense<0.0> : tensor<3xf32>
              %y = arith.{op} %x, %zero : tensor<3xf32>
              return %y : tensor<3xf32>
            }}"};
        let results = call(&gpu.compile(&program, Options::default()), &[x.to_vec().into()]);
        assert_eq!(format!("{:?}", numbers(&results[0])), format!("{expected:?}"), "{op}");
    }
}

#[test]
fn an_index_that_the_program_computes_has_64_bits() {
    let Some(gpu) = Gpu::open() else { return };
    let program = indoc! {"
        func.func @f(%x: tensor<2xindex>) -> (tensor<2xindex>, tensor<2xindex>) {
          %square = arith.muli %x, %x : tensor<2xindex>
          %back = arith.divui %square, %x : tensor<2xindex>
          return %square, %back : tensor<2xindex>, tensor<2xindex>
        }"};
    let x = Tensor::from(vec![3_i64, 1 << 30]);
    let results = call(&gpu.compile(program, Options::default()), std::slice::from_ref(&x));
    assert_eq!(results, [Tensor::from(vec![9_i64, 1 << 60]), x]);
}

/// It is neither a sum nor a maximum, so the optimizer forms no kernel of it.
#[test]
fn a_reduction_that_must_keep_its_order_does() {
    let Some(gpu) = Gpu::open() else { return };
    let program = indoc! {"
        func.func @f(%digits: tensor<?x?xi32>, %start: tensor<?xi32>) -> tensor<?xi32> {
          %y = linalg.reduce ins(%digits : tensor<?x?xi32>) outs(%start : tensor<?xi32>) dimensions = [1] (%digit: i32, %so_far: i32) {
            %ten = arith.constant 10 : i32
            %shifted = arith.muli %so_far, %ten : i32
            %next = arith.addi %shifted, %digit : i32
            linalg.yield %next : i32
          }
          return %y : tensor<?xi32>
        }"};
    let function = gpu.compile(program, Options::default());
    let digits = Tensor::new(&[2, 3], vec![1, 2, 3, 4, 5, 6]).unwrap();
    assert_eq!(
        call(&function, &[digits, Tensor::from(vec![0, 9])]),
        [Tensor::from(vec![123, 9456])]
    );

    let (long, start) = (Tensor::zeros(DType::I32, &[1, 70_000]).unwrap(), Tensor::from(vec![0]));
    let error = function.call(&[long.view(), start.view()]).unwrap_err();
    assert!(
        error.message.contains("at most 60000 terms") && error.place.is_some_and(|it| it.line == 2)
    );
}
