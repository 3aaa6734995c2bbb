//! Models that `models/generate.py` makes up, against ONNX Runtime.
//!
//! `MG_ONNX_SEEDS=1000..2000` tries other seeds, and more of them.

use std::path::PathBuf;
use std::{env, fs};

use mountain_goat_runtime::Target;

use super::conformance::run_case;
use super::script;
use crate::support::{Shell, folder_named_by, targets};

#[test]
fn each_operator_agrees_with_onnx_runtime() {
    generate("operators", 282, &targets(), 1);
}

#[test]
fn networks_agree_with_onnx_runtime() {
    generate("networks", 60, &targets(), 1);
}

#[test]
fn networks_agree_on_one_two_and_seven_threads() {
    generate("networks", 15, &[1, 2, 7].map(|threads| Target::default().with_threads(threads)), 3);
}

/// `./run-all.sh models` fetches them.
#[test]
fn resnet_and_minilm_agree_with_onnx_runtime() {
    let Some(folder) = folder_named_by("MG_MODELS") else { return };
    check("large.py", &format!("'{}'", folder.display()), [0.0, 1e-3], &targets(), 1);
}

fn generate(kind: &str, count: usize, targets: &[Target], each: usize) {
    let seeds = env::var("MG_ONNX_SEEDS").unwrap_or(format!("0..{count}"));
    check("generate.py", &format!("{kind} {seeds}"), [1e-3, 1e-4], targets, each);
}

/// Runs the cases that a script writes. The targets take turns, and `each` of them get every case.
fn check(name: &str, arguments: &str, tolerance: [f64; 2], targets: &[Target], each: usize) {
    let shell = Shell::new();
    let Some(cases) = cases_from(&shell, name, arguments) else { return };
    let mut failures = String::new();
    for (case, target) in cases.iter().flat_map(|case| vec![case; each]).zip(targets.iter().cycle())
    {
        if let Err(why) = run_case(case, tolerance, target) {
            failures += &format!("{} on {target:?}: {why}\n", case.file_name().unwrap().display());
        }
    }
    assert!(failures.is_empty(), "`{name} {arguments} FOLDER` writes these:\n{failures}");
}

/// The folders that a script writes.
pub fn cases_from(shell: &Shell, name: &str, arguments: &str) -> Option<Vec<PathBuf>> {
    let outcome = shell.run(&format!("{} {arguments} cases", script(name)?));
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    let mut cases =
        Vec::from_iter(fs::read_dir(shell.path("cases")).unwrap().map(|it| it.unwrap().path()));
    cases.sort();
    Some(cases)
}
