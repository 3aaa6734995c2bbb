//! Chapter 16 against the interpreter, on a device with canaries.

use ch16::Options;
use mountain_goat_driver::Source;
use mountain_goat_runtime::{Run, capture_prints};
use proptest::sample::select;

use super::compare::{self, Expected, FILE, Verdict};
use super::for_cases;
use super::generate::{Constants, Profile, Recipe};
use super::terms::FAST;
use crate::support::{Example, Gpu};

#[test]
fn the_gpu_agrees_on_small_programs() {
    agree_on(Profile::Small, 60);
}

#[test]
fn the_gpu_agrees_on_a_long_program() {
    agree_on(Profile::Long, 1);
}

#[test]
fn the_gpu_agrees_on_wide_tensors() {
    agree_on(Profile::Wide, 40);
}

#[test]
fn the_gpu_agrees_on_every_op_and_on_the_models() {
    let Some(gpu) = Gpu::open() else { return };
    for example in Example::folder("models")
        .into_iter()
        .chain([Example::read("shared/examples/every-op.mlir")])
    {
        assert_eq!(check(&gpu, &example.text, Options::default()), Ok(()), "{}", example.name);
    }
}

fn agree_on(profile: Profile, cases: u32) {
    use ch16::Rung::*;
    let Some(gpu) = Gpu::open() else { return };
    let rungs = select(
        &[None, None, Some(Naive), Some(Coalesced), Some(Shared), Some(Registers), Some(Vectors)][..],
    );
    let tiles = select(&[None, None, Some(64), Some(128)][..]);
    for_cases(cases, (Recipe::any(profile), rungs, tiles), |(recipe, rung, tile)| {
        let (program, mut options) = (recipe.program(Constants::AsArguments), Options::default());
        (options.rung, options.tile) = (rung, tile);
        check(&gpu, &program, options).map_err(|why| format!("{why}\n\n{program}"))
    });
}

fn check(gpu: &Gpu, program: &str, options: Options) -> Verdict {
    let (outcome, printed) = capture_prints(|| {
        let main = ch16::compile(&Source::new(FILE, program)?, "main", &gpu.0, options)?;
        let result = main.call(&[])?.pop().map(|result| result.at(&[]).cast());
        let tally = main.take_tally();
        Ok(Run { result, allocations: tally.allocations, frees: tally.frees })
    });
    compare::ran((outcome, printed), true, &Expected::of(program, FAST))
}
