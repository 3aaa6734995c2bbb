//! The approximations, against the `libm` crate. The book's table of errors comes from here.

mod gpu;

use std::f64::consts::FRAC_PI_2;

use indoc::formatdoc;
use mountain_goat_runtime::{Target, Tensor};

use super::compile;
use crate::support::{snapshot, targets};

type Reference = fn(f64) -> f64;

/// Something that can run a program's `@f`.
trait Machine {
    fn run(&self, program: &str, arguments: &[Tensor]) -> Vec<Tensor>;
}

impl Machine for Target {
    fn run(&self, program: &str, arguments: &[Tensor]) -> Vec<Tensor> {
        compile(program, self).call(&Vec::from_iter(arguments.iter().map(Tensor::view))).unwrap()
    }
}

const SAMPLES: usize = 200_000;

/// A function, its reference, how far from zero it is of interest, and its error in units in the
/// last place for `f32` and `f64`. The reference itself may be off by one in `f64`.
const FUNCTIONS: &[(&str, Reference, f64, [u64; 2])] = &[
    ("exp", libm::exp, 750.0, [1, 1]),
    ("tanh", libm::tanh, 25.0, [3, 4]),
    ("erf", libm::erf, 7.0, [1, 1]),
    ("log", libm::log, 3.0, [1, 1]),
    ("log", libm::log, 1e38, [1, 1]),
    ("sin", libm::sin, 2e6, [2, 2]),
    ("cos", libm::cos, 2e6, [2, 2]),
];

/// `pow`'s error grows with `y * ln x`. These are its bounds where that is below 10, and everywhere.
const POWER: [[u64; 2]; 2] = [[2, 2], [8, 64]];

/// What `1 + erf(x)` may be off by in `f32`.
const COARSE_ERF: f64 = 5e-7;

const SPECIAL: [f64; 16] = [
    0.0,
    -0.0,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
    1e30,
    -1e30,
    1.0,
    -1.0,
    2.0,
    -2.0,
    3.0,
    -3.0,
    0.5,
    -0.5,
    4.0,
];

#[test]
fn errors_stay_within_what_the_book_states() {
    let mut rows = Vec::new();
    for &(name, reference, reach, bounds) in FUNCTIONS {
        check(
            &format!("math.{name} %x"),
            |x, _| reference(x),
            &pairs(&arguments(reach), &[0.0]),
            bounds,
        );
        rows.push(format!("| `{name}` | {} | {} |\n", bounds[0], bounds[1]));
    }
    for (name, bounds, reaches) in [
        ("`pow`, for results from 10⁻⁴ to 10⁴", POWER[0], [9.3; 2]),
        ("`pow`, for any", POWER[1], [104.0, 746.0]),
    ] {
        let bases = arguments(3.0).into_iter().chain(arguments(1e38)).step_by(211).map(f64::abs);
        let exponents = |x: f64| {
            (-50..=50)
                .flat_map(move |i| reaches.map(|reach| [x, f64::from(i) / 50.0 * reach / x.ln()]))
        };
        check("math.powf %x, %y", libm::pow, &Vec::from_iter(bases.flat_map(exponents)), bounds);
        rows.push(format!("| {name} | {} | {} |\n", bounds[0], bounds[1]));
    }
    rows.dedup();
    snapshot(
        "ch08",
        "accuracy",
        &format!("| function | `f32` | `f64` |\n|---|--:|--:|\n{}", rows.concat()),
    );
}

#[test]
fn zeros_infinities_and_nan_come_out_exactly() {
    for &(name, reference, ..) in FUNCTIONS {
        let special =
            if matches!(name, "exp" | "tanh" | "erf") { &SPECIAL[..7] } else { &SPECIAL[..5] };
        check(&format!("math.{name} %x"), |x, _| reference(x), &pairs(special, &[0.0]), [0, 0]);
    }
    check("math.powf %x, %y", libm::pow, &pairs(&SPECIAL[..5], &SPECIAL), [0, 0]);
    check("math.powf %x, %y", libm::pow, &pairs(&SPECIAL, &SPECIAL[..9]), [0, 0]);
    check("math.powf %x, %y", libm::pow, &pairs(&SPECIAL[7..], &SPECIAL[9..]), [1, 1]);
}

/// ONNX takes powers of integers in floats, and truncates them.
#[test]
fn a_whole_power_that_a_float_can_hold_is_exact() {
    let bases = Vec::from_iter((-300..=300).map(f64::from));
    let all = pairs(&bases, &Vec::from_iter((0..=52).map(f64::from)));
    let exact = |x: f64, y: f64| (0..y as u32).fold(1.0, |power, _| power * x);
    for (element, digits) in [("f32", 24), ("f64", 53)] {
        let held = Vec::from_iter(
            all.iter().copied().filter(|&[x, y]| exact(x, y).abs() <= 2_f64.powi(digits)),
        );
        for target in targets() {
            assert_eq!(
                worst_error("math.powf %x, %y", element, &exact, &held, &target),
                0,
                "{element} on {target:?}"
            );
        }
    }
}

#[test]
fn what_is_added_to_one_is_as_exact_as_the_sum_needs() {
    let plus_one = |name| {
        format!("math.{name} %x : !t  %one = arith.constant 1.0 : !t  %sum = arith.addf %r, %one")
    };
    let xs = Vec::from_iter(arguments(750.0).into_iter().chain(arguments(6.0)).chain(SPECIAL));
    check(&plus_one("exp"), |x, _| libm::exp(x) + 1.0, &pairs(&xs, &[0.0]), [2, 2]);
    for target in targets() {
        let sums = apply(&plus_one("erf"), "f32", &pairs(&xs, &[0.0]), &target);
        for (&x, sum) in xs.iter().zip(sums) {
            let exact = 1.0 + libm::erf((x as f32).into());
            // A GELU multiplies the sum by `x`, however large that is.
            let limit = if x.abs() > 4.0 { 2e-8 } else { COARSE_ERF };
            assert!(
                (sum - exact).abs() <= limit || x.is_nan() && sum.is_nan(),
                "{sum} for {x} on {target:?}"
            );
        }
    }
}

/// Numbers spread evenly, and as many again that crowd towards zero.
fn arguments(reach: f64) -> Vec<f64> {
    let even = (0..SAMPLES).map(|i| 2.0 * i as f64 / SAMPLES as f64 - 1.0);
    let quarter_turns = (1..1000).map(|i| f64::from(i * i) * FRAC_PI_2).filter(|&x| x < reach);
    even.flat_map(|x| [x * reach, x.powi(9) * reach])
        .chain(quarter_turns)
        .chain([1e-40, 1e-310, -1e-310])
        .collect()
}

fn pairs(xs: &[f64], ys: &[f64]) -> Vec<[f64; 2]> {
    xs.iter().flat_map(|&x| ys.iter().map(move |&y| [x, y])).collect()
}

fn check(op: &str, reference: impl Fn(f64, f64) -> f64, arguments: &[[f64; 2]], bounds: [u64; 2]) {
    for target in targets().into_iter().filter(|it| it.threads.get() != 2) {
        let worst =
            ["f32", "f64"].map(|element| worst_error(op, element, &reference, arguments, &target));
        assert!(worst[0] <= bounds[0] && worst[1] <= bounds[1], "{op}: {worst:?} for {target:?}");
    }
}

fn worst_error(
    op: &str,
    element: &str,
    reference: &dyn Fn(f64, f64) -> f64,
    arguments: &[[f64; 2]],
    target: &dyn Machine,
) -> u64 {
    let is_single = element == "f32";
    let rounded = |x: f64| if is_single { f64::from(x as f32) } else { x };
    let bits = |x: f64| if is_single { (x as f32).to_bits().into() } else { x.to_bits() };
    let error = |(&[x, y], ours): (&[f64; 2], f64)| match reference(rounded(x), rounded(y)) {
        exact if exact.is_nan() && ours.is_nan() => 0,
        exact => bits(ours).abs_diff(bits(exact)),
    };
    arguments.iter().zip(apply(op, element, arguments, target)).map(error).max().unwrap()
}

/// `op` gives `%r` from `%x` and `%y`, or goes on to `%sum`.
fn apply(op: &str, element: &str, arguments: &[[f64; 2]], target: &dyn Machine) -> Vec<f64> {
    let result = if op.contains("%sum") { "%sum" } else { "%r" };
    let program = formatdoc! {"
        !t = {element}
        !all = tensor<?x{element}>
        func.func @f(%xs: !all, %ys: !all) -> !all {{
          %all = linalg.map ins(%xs, %ys : !all, !all) outs(%xs : !all) (%x: !t, %y: !t, %old: !t) {{
            %r = {op} : !t
            linalg.yield {result} : !t
          }}
          return %all : !all
        }}"};
    let [xs, ys] = [0, 1].map(|side| {
        let numbers = arguments.iter().map(|pair| pair[side]);
        match element {
            "f32" => Tensor::from(Vec::from_iter(numbers.map(|x| x as f32))),
            _ => Tensor::from(Vec::from_iter(numbers)),
        }
    });
    let results = target.run(&program, &[xs, ys]);
    results[0].numbers().map(|number| number.as_f64()).collect()
}
