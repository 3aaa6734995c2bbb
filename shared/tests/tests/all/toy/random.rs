//! Random programs against the interpreter. `ORACLE_CASES` and `ORACLE_SEED` choose how many, and which.

use super::{interpreter, one_line, writer};
use crate::support::{Gpu, Shell, setting};

#[test]
fn programs_print_what_the_interpreter_does() {
    let flags = ["", "--threads 1 --cpu generic", "-g -O0"].into_iter().cycle();
    seeds(0, 36).zip(flags).for_each(|(seed, flags)| check(seed, &format!("ch12 f.toy {flags}")));
}

#[test]
fn so_they_do_on_a_gpu() {
    let Some(gpu) = Gpu::open() else { return };
    let command = format!("ch16 f.toy {} 2>said || cat said >&2", gpu.flags());
    seeds(2 << 32, 10).for_each(|seed| check(seed, &command));
}

#[test]
fn the_text_of_each_stage_of_toy_runs_again() {
    let stages = ["toy", "expanded", "inferred", "canonical", "split"].into_iter().cycle();
    for (seed, stage) in seeds(1 << 32, 10).zip(stages) {
        check(seed, &format!("ch12 f.toy --emit {stage} -o f.mlir && ch12 f.mlir"));
    }
}

fn seeds(first: u64, cases: u32) -> impl Iterator<Item = u64> {
    let first = first + (u64::from(setting("ORACLE_SEED", 0)) << 16);
    (first..).take(setting("ORACLE_CASES", cases) as usize)
}

fn check(seed: u64, command: &str) {
    let text = writer::program(seed);
    let program = ch12::syntax::parse("f.toy", &text, &[])
        .unwrap_or_else(|errors| panic!("{errors:?}\n{text}"));
    let expected = Vec::from_iter(interpreter::run(&program).iter().map(|it| it.text())).join(" ");
    let outcome = Shell::new().write("f.toy", &text).run(command);
    let printed = one_line(&outcome.stdout).replace("-0", "0");
    assert_eq!(
        (printed, outcome.stderr),
        (expected, String::new()),
        "seed {seed}: {command}\n{text}"
    );
}
