//! The approximations, against the `libm` crate. The book's table of errors comes from here.

use indoc::formatdoc;
use mountain_goat_runtime::{Target, Tensor};

use super::compile;
use crate::support::{snapshot, targets};

type Reference = fn(f64) -> f64;

const SAMPLES: usize = 200_000;

/// A function, its reference, how far from zero it is of interest, and its error in units in the
/// last place for `f32` and `f64`. The reference itself may be off by one in `f64`.
const FUNCTIONS: &[(&str, Reference, f64, [u64; 2])] = &[
    ("exp", libm::exp, 750.0, [1, 1]),
    ("tanh", libm::tanh, 25.0, [3, 4]),
    ("erf", libm::erf, 7.0, [1, 1]),
];

#[test]
fn errors_stay_within_what_the_book_states() {
    let mut table = String::from("| function | `f32` | `f64` |\n|---|--:|--:|\n");
    for &(name, reference, reach, bounds) in FUNCTIONS {
        for target in targets().into_iter().filter(|it| it.threads.get() != 2) {
            let worst = worst_errors(name, reference, &arguments(reach), &target);
            assert!(
                worst[0] <= bounds[0] && worst[1] <= bounds[1],
                "{name}: {worst:?} for {target:?}"
            );
        }
        table += &format!("| `{name}` | {} | {} |\n", bounds[0], bounds[1]);
    }
    snapshot("ch08", "accuracy", &table);
}

#[test]
fn zeros_infinities_and_nan_come_out_exactly() {
    let special = [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e30, -1e30];
    for &(name, reference, ..) in FUNCTIONS {
        assert_eq!(worst_errors(name, reference, &special, &Target::default()), [0, 0], "{name}");
    }
}

/// Numbers spread evenly, and as many again that crowd towards zero.
fn arguments(reach: f64) -> Vec<f64> {
    let even = (0..SAMPLES).map(|i| 2.0 * i as f64 / SAMPLES as f64 - 1.0);
    even.flat_map(|x| [x * reach, x.powi(9) * reach]).chain([1e-40, -1e-310]).collect()
}

fn worst_errors(name: &str, reference: Reference, xs: &[f64], target: &Target) -> [u64; 2] {
    let singles: Vec<_> = xs.iter().map(|&x| x as f32).collect();
    let ours = apply(name, "f32", singles.clone().into(), target);
    let errors = singles.iter().zip(ours.as_slice::<f32>().unwrap()).map(|(&x, &y)| {
        let exact = reference(x.into()) as f32;
        if y.is_nan() && exact.is_nan() { 0 } else { y.to_bits().abs_diff(exact.to_bits()).into() }
    });
    let single = errors.max().unwrap();

    let ours = apply(name, "f64", xs.to_vec().into(), target);
    let errors = xs.iter().zip(ours.as_slice::<f64>().unwrap()).map(|(&x, &y)| {
        if y.is_nan() && reference(x).is_nan() {
            0
        } else {
            y.to_bits().abs_diff(reference(x).to_bits())
        }
    });
    [single, errors.max().unwrap()]
}

fn apply(name: &str, element: &str, input: Tensor, target: &Target) -> Tensor {
    let t = format!("tensor<?x{element}>");
    let program = formatdoc! {"
        func.func @f(%x: {t}) -> {t} {{
          %y = linalg.{name} ins(%x : {t}) outs(%x : {t}) -> {t}
          return %y : {t}
        }}"};
    compile(&program, target).call(&[input.view()]).unwrap().remove(0)
}
