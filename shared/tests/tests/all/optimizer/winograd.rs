//! Winograd's method on upstream's own convolution, against sums in `f64`. The book's table of its
//! errors comes from here.

use indoc::formatdoc;
use mountain_goat_runtime::{Target, Tensor, profile};

use super::compile;
use crate::support::{snapshot, targets};

const CHANNELS: usize = 96;

/// A way to convolve, a side of the result for which the cost model takes it with the narrowest
/// vectors, the loops that show it, and its error.
const WAYS: [(&str, usize, &str, f64); 3] = [
    ("directly", 1, "reduction 864", 1e-6),
    ("in squares of 2×2", 6, "patch 2, patch 2, reduction 4", 1e-6),
    ("in squares of 4×4", 19, "patch 4, patch 4, reduction 6", 5e-6),
];

#[test]
fn errors_stay_within_what_the_book_states() {
    let mut table = format!("| {CHANNELS} channels, convolved | error |\n|---|--:|\n");
    for (name, side, loops, bound) in WAYS {
        let (error, kernels) = convolve(side, Target::default().with_cpu("generic").unwrap());
        assert!(error <= bound && kernels.contains(loops), "{name}: {error:e} in {kernels}");
        table += &format!("| {name} | {:.6} |\n", bound);
    }
    for target in targets() {
        let (error, kernels) = convolve(38, target);
        assert!(error <= WAYS[2].3 && kernels.contains("patch"), "{error:e} in {kernels}");
    }
    snapshot("ch09", "winograd-error", &table);
}

/// The worst error as a part of the largest result, and the kernels that have run.
fn convolve(side: usize, target: Target) -> (f64, String) {
    let mut dice = fastrand::Rng::with_seed(0);
    let mut noise = |count| Vec::from_iter((0..count).map(|_| 2.0 * dice.f32() - 1.0));
    let (padded, c) = (side + 2, CHANNELS);
    let (image, filters) = (noise(padded * padded * c), noise(9 * c * c));
    let hex: String =
        filters.iter().map(|weight| format!("{:08x}", weight.to_bits().swap_bytes())).collect();
    let program = formatdoc! {r#"
        !image = tensor<1x{padded}x{padded}x{c}xf32>
        !filters = tensor<3x3x{c}x{c}xf32>
        !result = tensor<1x{side}x{side}x{c}xf32>
        func.func @f(%image: !image) -> !result {{
          %filters = arith.constant dense<"0x{hex}"> : !filters
          %zeros = arith.constant dense<0.0> : !result
          %result = linalg.conv_2d_nhwc_hwcf ins(%image, %filters : !image, !filters) outs(%zeros : !result) -> !result
          return %result : !result
        }}"#};
    let function = compile(&program, &target.with_timers(true));
    let input = Tensor::new(&[1, padded, padded, c], image.clone()).unwrap();
    let (results, kernels) = profile(|| function.call(&[input.view()]).unwrap());

    // Every seventh result comes to every place in a square, and to every channel.
    let (mut worst, mut largest) = (0.0_f64, 0.0_f64);
    for (i, &ours) in results[0].as_slice::<f32>().unwrap().iter().enumerate().step_by(7) {
        let (y, x, output) = (i / c / side, i / c % side, i % c);
        let term = |k: usize| {
            let pixel = (y + k / c / 3) * padded + x + k / c % 3;
            f64::from(image[pixel * c + k % c]) * f64::from(filters[k * c + output])
        };
        let exact: f64 = (0..9 * c).map(term).sum();
        (worst, largest) = (worst.max((f64::from(ours) - exact).abs()), largest.max(exact.abs()));
    }
    (worst / largest, Vec::from_iter(kernels.into_iter().map(|it| it.kernel)).join("; "))
}
