//! Dynamic sizes that turn out to be 1.

use mountain_goat_driver::Source;
use mountain_goat_runtime::{Tensor, profile};

use crate::support::targets;

const PROGRAM: &str = r#"!t = tensor<?x?xf32>
    func.func @f(%x: !t, %y: !t) -> (!t, !t, !t) {
      %most = mg.reduce %x {kind = "max", axis = 1 : i64} : !t -> !t
      %turned = mg.transpose %x : !t to !t
      %product = mg.matmul %x, %y : !t, !t -> !t
      return %most, %turned, %product : !t, !t, !t
    }"#;

#[test]
fn each_version_of_a_nest_gives_what_rust_does() {
    let matrix = |shape: [usize; 2], element: &dyn Fn(usize, usize) -> f32| {
        Tensor::from_fn(&shape, |i| element(i / shape[1], i % shape[1])).unwrap()
    };
    let number = |i: usize, j: usize| ((i * 7 + j * 3) % 11) as f32 - 5.0;
    for target in targets() {
        let source = Source::new("f.mlir", PROGRAM).unwrap();
        let function = ch08::chapter().compile(&source, "f", &target.with_timers(true)).unwrap();
        for [m, k, n] in [
            [70_001, 1, 1],
            [1, 70_001, 1],
            [37, 1, 9],
            [1, 1, 1],
            [37, 41, 1],
            [1, 9, 37],
            [2, 2, 2],
        ] {
            let [x, y] = [[m, k], [k, n]].map(|shape| matrix(shape, &number));
            let (results, kernels) = profile(|| function.call(&[x.view(), y.view()]).unwrap());
            let expected = [
                matrix([m, 1], &|i, _| (0..k).map(|j| number(i, j)).fold(f32::MIN, f32::max)),
                matrix([k, m], &|i, j| number(j, i)),
                matrix([m, n], &|i, j| (0..k).map(|l| number(i, l) * number(l, j)).sum()),
            ];
            assert!(results == expected, "{m}, {k}, {n}");
            assert_eq!(
                kernels.iter().any(|it| it.kernel.starts_with("product")),
                n > 1,
                "{kernels:#?}"
            );
        }
    }
}
