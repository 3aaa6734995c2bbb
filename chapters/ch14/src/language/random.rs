//! Random numbers without a state: each is a hash of the seed and of its own position. So they are
//! ordinary elementwise ops, and a block that runs again draws the same ones.

use std::f64::consts::TAU;

use mountain_goat_bridge::Result;
use mountain_goat_tensor::DType::{F64, I64, U64};
use nn::{Dim, Number, Term};

/// The step and the rounds of SplitMix64, by Steele, Lea and Flood.
const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
const ROUNDS: [(u64, u64); 3] = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];

/// Neither 0 nor 1 is among them, so a logarithm is safe.
pub fn uniform<'c>(seed: Term<'c>, shape: &[Dim]) -> Result<Term<'c>> {
    draw(seed, shape, 1)
}

/// By the method of Box and Muller.
pub fn normal<'c>(seed: Term<'c>, shape: &[Dim]) -> Result<Term<'c>> {
    let radius = draw(seed, shape, 2)?.apply("log")?.mul(-2.0)?.apply("sqrt")?;
    radius.mul(draw(seed, shape, 3)?.mul(TAU)?.apply("cos")?)
}

/// Each stream has other numbers for the same seed.
fn draw<'c>(seed: Term<'c>, shape: &[Dim], stream: u64) -> Result<Term<'c>> {
    let (net, seed) = (seed.net, ch12::convert_elements(seed.scalar()?, I64)?.cast(U64)?);
    let number = |number: u64| net.number(U64, Number::Integer(number.into()));
    let shifted = |x: Term<'c>, by| net.map("shift_right", &[x, number(by)?]);
    let mix = |x| {
        ROUNDS.iter().try_fold(x, |x, &(by, factor)| {
            net.map("xor", &[x, shifted(x, by)?])?.mul(number(factor)?)
        })
    };
    let start = mix(mix(seed.add(number(STEP)?)?)?.add(number(stream)?)?)?;
    let positions = net.iota(shape.iter().product::<Dim>())?.cast(U64)?;
    let bits = shifted(mix(positions.mul(number(STEP)?)?.add(start)?)?, 12)?;
    bits.cast(F64)?.add(0.5)?.mul(f64::EPSILON)?.reshape(shape)
}
