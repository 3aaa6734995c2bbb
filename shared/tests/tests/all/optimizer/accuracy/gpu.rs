//! The same functions in a GPU's kernels, and those that a CPU leaves to the C library.

use ch16::Options;
use mountain_goat_runtime::Tensor;

use super::{FUNCTIONS, Machine, Reference, SPECIAL, arguments, pairs, worst_error};
use crate::support::{Gpu, call};

/// A function, its reference, how far from zero it is of interest, and its error in units in the last place.
const FURTHER: &[(&str, Reference, f64, u64)] = &[
    ("tan", libm::tan, 1e3, 5),
    ("sinh", libm::sinh, 720.0, 8),
    ("cosh", libm::cosh, 720.0, 5),
    ("asin", libm::asin, 1.01, 8),
    ("acos", libm::acos, 1.01, 8),
    ("atan", libm::atan, 50.0, 8),
];

impl Machine for Gpu {
    fn run(&self, program: &str, arguments: &[Tensor]) -> Vec<Tensor> {
        call(&self.compile(program, Options::default()), arguments)
    }
}

#[test]
fn errors_stay_within_what_the_book_states() {
    let Some(gpu) = Gpu::open() else { return };
    let shared = FUNCTIONS
        .iter()
        .map(|&(name, reference, reach, _)| (name, reference, f64::min(reach, 1e6), 4));
    for (name, reference, reach, bound) in shared.chain(FURTHER.iter().copied()) {
        let xs =
            Vec::from_iter(arguments(reach).into_iter().step_by(7).chain(SPECIAL[..5].to_vec()));
        for element in ["f32", "f64"] {
            let worst = worst_error(
                &format!("math.{name} %x"),
                element,
                &|x, _| reference(x),
                &pairs(&xs, &[0.0]),
                &gpu,
            );
            assert!(worst <= bound, "{name} in {element} is off by {worst}");
        }
    }
    for element in ["f32", "f64"] {
        let worst = worst_error(
            "math.powf %x, %y",
            element,
            &libm::pow,
            &pairs(&SPECIAL, &SPECIAL[..5]),
            &gpu,
        );
        let other = worst_error(
            "math.powf %x, %y",
            element,
            &libm::pow,
            &pairs(&SPECIAL[7..], &SPECIAL[7..]),
            &gpu,
        );
        assert!(worst == 0 && other <= 1, "pow in {element} is off by {worst} and {other}");
    }
}

/// Near a zero of the function, only the absolute error is small.
#[test]
fn an_angle_may_have_any_size() {
    let Some(gpu) = Gpu::open() else { return };
    let angles =
        (0..4000).map(|step| (-1_f64).powi(step) * 2_f64.powf(19.0 + f64::from(step) * 0.2512));
    let angles = Vec::from_iter(angles.chain([f64::MAX]));
    for (name, reference) in [("sin", libm::sin as Reference), ("cos", libm::cos)] {
        let ours = super::apply(&format!("math.{name} %x"), "f64", &pairs(&angles, &[0.0]), &gpu);
        for (&angle, ours) in angles.iter().zip(ours) {
            assert!((ours - reference(angle)).abs() < 1e-15, "{name}({angle:e}) is not {ours}");
        }
    }
}

#[test]
fn a_remainder_is_exact() {
    let (Some(gpu), mut random) = (Gpu::open(), fastrand::Rng::with_seed(1)) else { return };
    let wide =
        Vec::from_iter((0..150).map(|_| f64::from_bits(random.u64(..))).chain([5e-324, 3e-310]));
    let narrow = Vec::from_iter((0..150).map(|_| f64::from(f32::from_bits(random.u32(..)))));
    for (element, numbers) in [("f64", &wide), ("f64", &narrow), ("f32", &narrow)] {
        let numbers = Vec::from_iter(
            numbers.iter().copied().filter(|&x| element == "f64" || x.abs() > 1e-30).chain(SPECIAL),
        );
        assert_eq!(
            worst_error(
                "arith.remf %x, %y",
                element,
                &libm::fmod,
                &pairs(&numbers, &numbers),
                &gpu
            ),
            0,
            "{element}"
        );
    }
}
