//! Products whose factor comes in panels, at every edge of their tiles, against plain loops.

use mountain_goat_driver::Source;
use mountain_goat_tensor::{Size, Tensor, TensorType};

use crate::support::{Shell, assert_contains, assert_lacks, targets};

const PRODUCT: &str = "def f(x, w, scales, start) {
  var terms = reshape(x, [size(x, 0), 1, size(w, 1), size(w, 2), 1]);
  return sum(sum(terms * (f32(w) * scales), 3), 2)[:, :, 0, 0] + start;
}";

#[test]
fn any_number_of_panels_and_of_rows_gives_the_sum() {
    let (source, compiler) =
        (Source::new("f.toy", PRODUCT).unwrap(), (&ch15::chapter(), &ch15::language()));
    let sizes = [
        [2, 20, 32, 16],
        [5, 8, 32, 16],
        [9, 40, 17, 24],
        [41, 9, 32, 13],
        [7, 70, 4, 64],
        [67, 1, 700, 3],
    ];
    for ([panels, groups, terms, columns], target) in
        sizes.into_iter().zip(targets().iter().cycle())
    {
        // Small whole numbers add up exactly, in any order.
        let mut dice = fastrand::Rng::with_seed(1);
        let w = Tensor::from_fn(&[panels, groups, terms, columns], |_| dice.i8(..)).unwrap();
        let mut floats =
            |shape: &[usize]| Tensor::from_fn(shape, |_| f32::from(dice.i8(-3..4))).unwrap();
        let (scales, start) = (floats(&[panels, groups, 1, columns]), floats(&[panels, columns]));
        let mut types = [&floats(&[1, groups * terms]), &w, &scales, &start]
            .map(|it| TensorType::of(it.view()));
        types[0].sizes[0] = Size::Dynamic;
        let f = ch12::compile_in(compiler, &source, "f", &types, target).unwrap();

        for rows in [1, 2, 7] {
            let x = floats(&[rows, groups * terms]);
            let sum = |i: usize| {
                let (row, panel, column) =
                    (i / columns / panels, i / columns % panels, i % columns);
                let term = |k: usize| {
                    let weight = w.at(&[panel, k / terms, k % terms, column]).as_f64();
                    x.at(&[row, k]).as_f64()
                        * weight
                        * scales.at(&[panel, k / terms, 0, column]).as_f64()
                };
                ((0..groups * terms).map(term).sum::<f64>() + start.at(&[panel, column]).as_f64())
                    as f32
            };
            let expected = Tensor::from_fn(&[rows, panels, columns], sum).unwrap();
            assert!(
                f.call(&[&x, &w, &scales, &start].map(Tensor::view)).unwrap() == [expected],
                "{rows} rows of {:?}",
                w.shape()
            );
        }
    }
}

#[test]
fn a_models_products_read_their_weights_in_place() {
    let shell = Shell::new();
    let Some(_) =
        super::make(&shell, "--bytes --layers 2 --hidden 256 --intermediate 256 --width 64")
    else {
        return;
    };
    for flags in
        ["--cpu x86-64-v3", "--cpu x86-64-v4 --weights int8", "--cpu neoverse-n1 --weights f16"]
    {
        let remarks = shell.run(&format!("ch15 model {flags} --emit blocked --remarks")).stderr;
        for wanted in
            ["widens them in registers", "reads 4 panels at once", "the factor comes in panels"]
        {
            assert_contains(&remarks, wanted);
        }
        assert_lacks(&remarks, "packed at run time");
    }
}
