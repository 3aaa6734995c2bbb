//! The numbers behind the approximations.
//!
//! The polynomials for `erf` interpolate at Chebyshev points, as mpmath's `chebyfit` does:
//! `erf(√s)/√s - 1` for `s` in `[0, 1]`, and `ln erfc(t + 1.5)` for `t + 1.5` from 1 to the limit.
//! So does that for `exp` in `f32`, for `r` up to `ln 2 / 2` on either side.

use mountain_goat_bridge::Type;
use mountain_goat_bridge::prelude::*;

pub const ERF_FAR_CENTRE: f64 = 1.5;

/// `erf(x) / x` as a quotient of polynomials in `x²`, fitted for the least worst error up to the limit.
pub const COARSE_ERF: [[f64; 6]; 2] = [
    [1.12837911, 0.189969078, 0.0527472571, 0.00376238837, 0.000287596049, 2.09054883e-06],
    [1.0, 0.501687765, 0.113980167, 0.0149600981, 0.00116694358, 3.86508e-05],
];
pub const COARSE_ERF_LIMIT: f64 = 3.85;

/// π/2, in parts of 33 bits and a rest. Up to [`LARGEST_ANGLE`], their multiples are exact.
pub const QUARTER_TURN: [f64; 4] =
    [1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32];
pub const LARGEST_ANGLE: f64 = 1e6;

pub struct Format {
    pub bits: u32,
    pub fraction_bits: i32,
    pub exponent_bias: i64,
    /// Below the first, `exp` rounds to zero. At the second it overflows.
    pub exp_range: (f64, f64),
    /// `(exp(r) - 1 - r) / r^2`
    pub exp_series: &'static [f64],
    /// How many terms of their series `log`, and `sin` and `cos`, need after the first.
    pub log_terms: u32,
    pub wave_terms: usize,
    /// A part that is short enough to multiply exactly, and the rest.
    pub ln_2: [f64; 2],
    /// From here on, `erf` rounds to 1.
    pub erf_limit: f64,
    pub erf_near: &'static [f64],
    pub erf_far: &'static [f64],
}

impl Format {
    pub fn of(element: Type) -> Option<&'static Self> {
        element.is_f32().then_some(&F32).or(element.is_f64().then_some(&F64))
    }
}

const F32: Format = Format {
    bits: 32,
    fraction_bits: 23,
    exponent_bias: 127,
    exp_range: (-104.0, 89.0),
    exp_series: &[0.5, 0.166665767, 0.0416665542, 0.00836323288, 0.00139262508],
    log_terms: 5,
    wave_terms: 5,
    ln_2: [0.693145751953125, 1.4286068203094173e-6],
    erf_limit: 4.0,
    erf_near: &[
        0.128379166,
        -0.376126267,
        0.112835947,
        -0.026854212,
        0.00518908742,
        -0.000801686429,
        7.87587506e-05,
    ],
    erf_far: &[
        -3.38449209,
        -3.50880077,
        -0.892640206,
        -0.0258245146,
        0.00600591291,
        -0.00125516656,
        0.000216336717,
        -2.64122257e-05,
        1.63715141e-06,
    ],
};

pub const F64: Format = Format {
    bits: 64,
    fraction_bits: 52,
    exponent_bias: 1023,
    exp_range: (-746.0, 710.0),
    exp_series: &[
        1.0 / 2.0,
        1.0 / 6.0,
        1.0 / 24.0,
        1.0 / 120.0,
        1.0 / 720.0,
        1.0 / 5040.0,
        1.0 / 40320.0,
        1.0 / 362880.0,
        1.0 / 3628800.0,
        1.0 / 39916800.0,
        1.0 / 479001600.0,
        1.0 / 6227020800.0,
    ],
    log_terms: 11,
    wave_terms: 8,
    ln_2: [0.6931471803691238, 1.9082149292705877e-10],
    erf_limit: 6.0,
    erf_near: &[
        0.12837916709551256,
        -0.37612638903183543,
        0.11283791670945006,
        -0.02686617064323777,
        0.0052239776071164225,
        -0.0008548325975389692,
        0.00012055294904839707,
        -1.492473690741966e-05,
        1.6447424703317362e-06,
        -1.6208483801871705e-07,
        1.3720064546777686e-08,
        -7.795898827002142e-10,
    ],
    erf_far: &[
        -3.3844920895515527,
        -3.5088008017795276,
        -0.8926403306150369,
        -0.025824140633644382,
        0.006006746386449622,
        -0.0012572166868677,
        0.00021596330494795687,
        -2.247368716373892e-05,
        -2.6468354614613433e-06,
        2.3708331332645505e-06,
        -8.187557895589853e-07,
        1.9261345595842216e-07,
        -2.7886321659892736e-08,
        -1.0813135010954332e-09,
        2.413698199115125e-09,
        -9.91962813864139e-10,
        2.74457346213153e-10,
        -5.613263254591366e-11,
        7.87291983799431e-12,
        -4.0232867981242195e-13,
        -1.4666490523461538e-13,
        5.301341976933928e-14,
        -1.0041650454134927e-14,
        1.2956344540288847e-15,
        -1.1770267451069806e-16,
        7.277187424357118e-18,
        -2.765650592780256e-19,
        4.892850883552152e-21,
    ],
};
