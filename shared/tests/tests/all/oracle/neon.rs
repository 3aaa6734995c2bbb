//! Chapter 8's code for Arm against the interpreter, under an emulator.

use std::fmt::Debug;
use std::str::FromStr;

use mountain_goat_runtime::Printed;
use proptest::sample::select;

use super::compare::{self, Expected, FILE, Verdict};
use super::for_cases;
use super::generate::{Constants, Profile, Recipe};
use super::terms::FAST;
use crate::support::{Example, Shell, skip};

const CC: &str = "aarch64-linux-gnu-gcc";

#[test]
fn neon_agrees_on_small_programs() {
    agree_on(Profile::Small, 20);
}

#[test]
fn neon_agrees_on_wide_tensors() {
    agree_on(Profile::Wide, 15);
}

#[test]
fn neon_agrees_on_every_op_and_on_the_models() {
    let Some(shell) = emulator() else { return };
    let every_op = Example::read("shared/examples/every-op.mlir");
    for example in Example::folder("models").into_iter().chain([every_op]) {
        assert_eq!(check(&shell, &example.text, "neoverse-n1"), Ok(()), "{}", example.name);
    }
}

fn agree_on(profile: Profile, cases: u32) {
    let Some(shell) = emulator() else { return };
    let cpus = select(&["cortex-a72", "neoverse-n1", "neoverse-v2"][..]);
    for_cases(cases, (Recipe::any(profile), cpus), |(recipe, cpu)| {
        let program = recipe.program(Constants::AsArguments);
        check(&shell, &program, cpu).map_err(|why| format!("{why}\n\n{program}"))
    });
}

/// A folder with the support code and a `main`, compiled for Arm.
fn emulator() -> Option<Shell> {
    let shell = Shell::new();
    if shell.run(&format!("command -v {CC} && command -v qemu-aarch64")).status != 0 {
        skip(&format!("it needs {CC} and qemu-aarch64"));
        return None;
    }
    let support = "shared/runtime/support";
    shell.write("neon.c", include_str!("neon.c"));
    shell.stdout(&format!("{CC} -std=c11 -O2 -I{support} -c neon.c {support}/support.c"));
    Some(shell)
}

fn check(shell: &Shell, program: &str, cpu: &str) -> Verdict {
    shell.write(FILE, program);
    shell.stdout(&format!("ch08 {FILE} --cpu {cpu} --emit asm -o program.s"));
    shell.stdout(&format!(".llvm/bin/llvm-mc -triple aarch64-linux-gnu -mcpu {cpu} -filetype obj program.s -o program.o"));
    shell.stdout(&format!("{CC} -static program.o neon.o support.o -lm -o program"));

    let (ran, expected) = (shell.run("qemu-aarch64 ./program"), Expected::of(program, FAST));
    if ran.status != i32::from(expected.outcome.is_err()) {
        return Err(format!("ends with {} {}, not {:?}", ran.status, ran.stderr, expected.outcome));
    }
    let tensor = |line: &str| {
        let (sizes, values) = line.split_once(':').unwrap();
        Printed { sizes: numbers(sizes), values: numbers(values) }
    };
    compare::prints(&Vec::from_iter(ran.stdout.lines().map(tensor)), &expected.printed)
}

fn numbers<T: FromStr<Err: Debug>>(words: &str) -> Vec<T> {
    words.split_whitespace().map(|word| word.parse().unwrap()).collect()
}
