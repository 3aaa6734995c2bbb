//! Random models that reach the optimizer's special kernels, against ONNX Runtime.
//!
//! `MG_ONNX_SEEDS=1000..2000` tries other seeds, and more of them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use ch09::onnx::Model;
use ch09::{Dimensions, Import};
use mountain_goat_bridge::Result;
use mountain_goat_runtime::{Function, Target, Tensor};

use super::conformance::{run_case, run_case_with, with_symbolic_sizes};
use super::script;
use crate::support::{Shell, targets};

const TOLERANCE: [f64; 2] = [1e-3, 1e-4];

/// A kind of model, and what the optimizer must say of one of that kind at least.
const REACHED: &[(&str, &str)] = &[
    ("winograd", "for each 4 by 4 results"),
    ("winograd", "for each 2 by 2 results"),
    ("attention", "becomes one kernel that stores no scores"),
    ("grouped_attention", "becomes one kernel that stores no scores"),
    ("joined", "needs no copy"),
    ("joined", "copies its input"),
    ("quantized", "multiplies pairs of 16-bit integers"),
    ("narrow", "widens them in registers"),
    ("depthwise", "slides its window"),
    ("depthwise", "needs no copy"),
    ("lookup", "copies what they pick as a kernel"),
    ("pooled", "needs no padding"),
];

#[test]
fn they_are_reached_and_agree_with_onnx_runtime() {
    let shell = Shell::new();
    let Some(cases) = generate(&shell, "0..72") else { return };
    for (kind, remark) in REACHED {
        let says_it = |case: &PathBuf| {
            let command = format!(
                "ch09 {}/model.onnx --cpu x86-64-v3 --remarks --emit blocked -o plan.mlir",
                case.display()
            );
            shell.run(&command).stderr.contains(remark)
        };
        let mut of_kind =
            cases.iter().filter(|case| case.to_string_lossy().ends_with(&format!("-{kind}")));
        assert!(of_kind.any(says_it), "no `{kind}` model has the remark: {remark}");
    }
    let targets = targets();
    check(&cases, |number, case| {
        run_case(case, TOLERANCE, &targets[(number + number / 9) % targets.len()])
    });
}

#[test]
fn so_they_do_with_dynamic_sizes() {
    let shell = Shell::new();
    let Some(cases) = generate(&shell, "100..127") else { return };
    check(&cases, |number, case| {
        let outcome = run_case_with(case, TOLERANCE, &|path, inputs| {
            with_symbolic_sizes(path, inputs, number % 2 == 0)
        });
        outcome.or_else(|why| if why.contains("cannot stay dynamic") { Ok(()) } else { Err(why) })
    });
}

/// LLVM cuts the wide vectors up for a CPU that lacks them.
#[test]
fn and_with_the_tiles_of_avx_512_on_any_cpu() {
    let shell = Shell::new();
    let Some(cases) = generate(&shell, "200..218") else { return };
    check(&cases, |_, case| {
        run_case_with(case, TOLERANCE, &|path, inputs| planned_for("x86-64-v4", &path, inputs))
    });
}

fn planned_for(cpu: &str, path: &Path, inputs: &[Tensor]) -> Result<Function> {
    let (chapter, model) = (ch09::chapter(), Model::decode(fs::read(path).unwrap(), None)?);
    let (context, dimensions) = (chapter.context(), &Dimensions::new());
    let module = Import { file: "model.onnx", model: &model, dimensions, inputs: Some(inputs) }
        .module(&context)?;
    let (mut program, entry) =
        chapter.start_call(module, "main", &Target::default().with_cpu(cpu)?.with_threads(2))?;
    program.finish()?;
    Function::jit(program.module(), &entry, &Target::default()).map(Function::with_exact_types)
}

fn generate(shell: &Shell, seeds: &str) -> Option<Vec<PathBuf>> {
    let seeds = env::var("MG_ONNX_SEEDS").unwrap_or(seeds.into());
    shell.stdout(&format!("{} kernels {seeds} cases", script("generate.py")?));
    let mut cases =
        Vec::from_iter(fs::read_dir(shell.path("cases")).unwrap().map(|it| it.unwrap().path()));
    cases.sort();
    Some(cases)
}

fn check(cases: &[PathBuf], run: impl Fn(usize, &Path) -> Result<(), String>) {
    let failure = |(number, case): (usize, &PathBuf)| {
        run(number, case)
            .err()
            .map(|why| format!("{}: {why}\n", case.file_name().unwrap().display()))
    };
    let failures: String = cases.iter().enumerate().filter_map(failure).collect();
    assert!(failures.is_empty(), "`generate.py kernels` writes these:\n{failures}");
}
