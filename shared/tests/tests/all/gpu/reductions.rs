//! Teams, at the edges of their shares and of their workgroups.

use ch16::Options;
use indoc::formatdoc;
use mountain_goat_driver::Source;
use mountain_goat_tensor::{DType, Size, Tensor, TensorType};

use super::{numbers, whole_numbers};
use crate::support::{Gpu, call};

const EDGES: [usize; 14] = [1, 2, 7, 8, 9, 31, 32, 33, 127, 128, 129, 255, 256, 257];

fn sum_along(axis: usize, [rows, columns]: [&str; 2]) -> String {
    let kept = if axis == 0 { format!("1x{columns}") } else { format!("{rows}x1") };
    formatdoc! {r#"
        func.func @f(%x: tensor<{rows}x{columns}xf32>) -> tensor<{kept}xf32> {{
          %y = mg.reduce %x {{axis = {axis} : i64, kind = "sum"}} : tensor<{rows}x{columns}xf32> -> tensor<{kept}xf32>
          return %y : tensor<{kept}xf32>
        }}"#}
}

fn check_sum(function: &ch16::Function, axis: usize, shape: [usize; 2]) {
    let x = whole_numbers(&shape, DType::F32, 4);
    let mut expected = vec![0.0; shape[1 - axis]];
    for (place, number) in numbers(&x).into_iter().enumerate() {
        expected[if axis == 0 { place % shape[1] } else { place / shape[1] }] += number;
    }
    assert!(
        numbers(&call(function, &[x])[0]) == expected,
        "the sum of {shape:?} along {axis} is wrong"
    );
}

#[test]
fn a_dynamic_sum_has_any_size() {
    let Some(gpu) = Gpu::open() else { return };
    for axis in [0, 1] {
        let function = gpu.compile(&sum_along(axis, ["?", "?"]), Options::default());
        let edges = EDGES.into_iter().zip(EDGES.into_iter().rev());
        // The last two are split, since a thread would have more rounds than lavapipe gives it.
        for (terms, sums) in edges.chain([(0, 3), (3, 0), (70_000, 3), (2_100_000, 1)]) {
            check_sum(&function, axis, if axis == 0 { [terms, sums] } else { [sums, terms] });
        }
    }
}

#[test]
fn a_product_of_no_terms_is_one() {
    let Some(gpu) = Gpu::open() else { return };
    let program = "func.func @f(%x: tensor<?xf32>, %one: tensor<f32>) -> tensor<f32> {
        %y = linalg.reduce { arith.mulf } ins(%x : tensor<?xf32>) outs(%one : tensor<f32>) dimensions = [0]
        return %y : tensor<f32> }";
    let (none, one) = (Tensor::from(Vec::<f32>::new()), Tensor::scalar(1.0_f32));
    assert_eq!(call(&gpu.compile(program, Options::default()), &[none, one.clone()]), [one]);
}

#[test]
fn each_size_of_team_sums_its_terms() {
    let Some(gpu) = Gpu::open() else { return };
    for (terms, sums) in [
        (32, 257),
        (33, 65),
        (65, 31),
        (250, 9),
        (513, 5),
        (1025, 33),
        (2049, 2),
        (16_385, 3),
        (40_000, 1),
    ] {
        for (axis, shape) in [(0, [terms, sums]), (1, [sums, terms])] {
            let [rows, columns] = shape.map(|size: usize| size.to_string());
            check_sum(
                &gpu.compile(&sum_along(axis, [&rows, &columns]), Options::default()),
                axis,
                shape,
            );
        }
    }
}

#[test]
fn a_softmax_is_one_launch_for_rows_of_any_length() {
    let Some(gpu) = Gpu::open() else { return };
    let softmax = |length| {
        let types = [TensorType::new(DType::F32, vec![Size::Dynamic, length])];
        let source =
            Source::new("f.toy", "def f(x) { var e = exp(x - max(x, 1)); return e / sum(e, 1); }")
                .unwrap();
        let (chapter, language) = (ch16::toy_chapter(), ch14::language());
        let context = chapter.context();
        let module = ch12::specialized(&context, &source, &language, "f", &types).unwrap();
        ch16::compile_module(&chapter, module, "f", &gpu.0, Options::default()).unwrap()
    };
    let any = softmax(Size::Dynamic);
    for length in [2, 31, 33, 256, 257, 3000] {
        let fixed = softmax(Size::Static(length));
        for (function, rows) in [(&fixed, 9), (&any, 3)] {
            let x = whole_numbers(&[rows, length], DType::F32, 5);
            let (powers, y) = (
                Vec::from_iter(numbers(&x).into_iter().map(f64::exp)),
                numbers(&call(function, &[x])[0]),
            );
            for (powers, y) in powers.chunks(length).zip(y.chunks(length)) {
                let sum: f64 = powers.iter().sum();
                assert!(
                    powers.iter().zip(y).all(|(power, y)| (y * sum / power - 1.0).abs() < 1e-5),
                    "{length}"
                );
            }
            assert_eq!(function.take_tally().launches, 1);
        }
    }
}

/// More workgroups than one row of a grid has.
#[test]
fn a_grid_may_have_several_rows() {
    let Some(gpu) = Gpu::open() else { return };
    let program = "!t = tensor<?xi8>
        func.func @f(%x: !t) -> !t { %y = arith.addi %x, %x : !t  return %y : !t }";
    let x = Tensor::from_fn(&[(1 << 23) + 257], |place| (place % 61) as u8).unwrap();
    let expected = Tensor::from_fn(x.shape(), |place| (place % 61 * 2) as u8).unwrap();
    assert!(call(&gpu.compile(program, Options::default()), &[x]) == [expected]);
}
