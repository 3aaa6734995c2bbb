//! Random programs of `linalg`, `tensor` and `mg` ops in loops, branches and calls, against the same
//! steps in Rust. `ORACLE_CASES` and `ORACLE_SEED` choose how many, and which.

mod control;
mod matrix;
mod ops;
mod writer;

use mountain_goat_driver::Source;
use mountain_goat_runtime::{OptLevel, Target, Tensor};

use crate::support::{Gpu, call, run, setting, targets};
use matrix::Matrix;
use writer::{Program, Sizes};

#[test]
fn loops_branches_and_calls_compute_what_rust_does() {
    for (seed, target) in seeds(60).zip(targets().iter().cycle()) {
        check(seed, Sizes::Small, target);
    }
}

#[test]
fn so_they_do_on_matrices_that_threads_share() {
    for (seed, threads) in seeds(4).zip([2, 7].into_iter().cycle()) {
        check(seed, Sizes::Large, &Target::default().with_threads(threads));
    }
}

#[test]
fn so_they_do_on_a_gpu() {
    let Some(gpu) = Gpu::open() else { return };
    let (mut ran, mut refused) = (0, 0);
    for seed in seeds(20) {
        let Program { text, inputs, results, .. } = Program::random(seed, Sizes::Small);
        let function = match ch16::compile(
            &Source::new("f.mlir", &*text).unwrap(),
            "f",
            &gpu.0,
            Default::default(),
        ) {
            Err(error) if error.message.contains("one element after another") => {
                refused += 1;
                continue;
            }
            outcome => outcome.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}")),
        };
        let computed = call(&function, &Vec::from_iter(inputs.iter().map(Matrix::to_tensor)));
        assert!(
            Vec::from_iter(computed.iter().map(Matrix::from_tensor)) == results,
            "seed {seed}:\n{text}"
        );
        ran += 1;
    }
    assert!(ran > 3 * refused, "{ran} have run, and {refused} are refused");
}

#[test]
fn they_free_all_that_they_allocate() {
    for seed in seeds(30).map(|seed| seed + (1 << 32)) {
        let program = Program::random(seed, Sizes::Small);
        let text = program.text.clone() + &program.main();
        let (outcome, printed) =
            run(&ch08::chapter(), &Source::new("f.mlir", &*text).unwrap(), OptLevel::O0);
        let outcome = outcome.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
        assert_eq!(outcome.frees, outcome.allocations, "seed {seed}:\n{text}");
        let widened =
            |matrix: &Matrix| Vec::from_iter(matrix.elements.iter().copied().map(f64::from));
        let printed: Vec<_> = printed.into_iter().map(|tensor| tensor.values).collect();
        assert!(
            printed == Vec::from_iter(program.results.iter().map(widened)),
            "seed {seed}:\n{text}"
        );
    }
}

fn seeds(cases: u32) -> impl Iterator<Item = u64> {
    let first = u64::from(setting("ORACLE_SEED", 0)) << 16;
    (first..).take(setting("ORACLE_CASES", cases) as usize)
}

fn check(seed: u64, sizes: Sizes, target: &Target) {
    let Program { text, inputs, results, .. } = Program::random(seed, sizes);
    let function = ch08::chapter().compile(&Source::new("f.mlir", &*text).unwrap(), "f", target);
    let tensors = |matrices: &[Matrix]| Vec::from_iter(matrices.iter().map(Matrix::to_tensor));
    let arguments = tensors(&inputs);
    let computed = function
        .and_then(|function| function.call(&Vec::from_iter(arguments.iter().map(Tensor::view))))
        .unwrap_or_else(|error| panic!("seed {seed} on {target:?}: {error}\n{text}"));
    let computed: Vec<_> = computed.iter().map(Matrix::from_tensor).collect();
    assert!(computed == results, "seed {seed} on {target:?} gives a wrong result:\n{text}");
    assert!(arguments == tensors(&inputs), "seed {seed} writes to an argument:\n{text}");
}
