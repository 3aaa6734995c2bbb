//! Models on chapter 16's device, against what ONNX Runtime or ONNX's own cases give.

use std::fs;
use std::path::Path;

use ch09::onnx::Model;
use ch09::{Dimensions, Import};
use ch16::Options;
use mountain_goat_bridge::Result;
use mountain_goat_runtime::Tensor;

use super::conformance::{compare, data_set, exported_data, operator_cases};
use super::random::cases_from;
use crate::support::{Gpu, Shell, corpus, folder_named_by, setting};

#[test]
fn exported_networks_give_their_outputs() {
    let (Some(root), Some(gpu)) = (corpus("exported"), Gpu::open()) else { return };
    let folders = Vec::from_iter(fs::read_dir(root).unwrap().map(|it| it.unwrap().path()));
    let mut failures = Vec::new();
    for folder in &folders {
        let [inputs, expected] = exported_data(folder);
        for is_dynamic in [false, true] {
            let outcome = compare(run(&gpu, folder, &inputs, is_dynamic), &expected, [1e-3, 1e-4]);
            failures.extend(
                outcome.err().map(|why| format!("{} {is_dynamic}: {why}", folder.display())),
            );
        }
    }
    assert!(!folders.is_empty() && failures.is_empty(), "{}", failures.join("\n"));
}

/// `MG_GPU_STEP=1` tries every case.
#[test]
fn operator_cases_pass_or_have_no_kernel() {
    let (shell, step) = (Shell::new(), setting("MG_GPU_STEP", 7) as usize);
    let (Some(cases), Some(gpu)) = (operator_cases(&shell), Gpu::open()) else { return };
    let (mut passed, mut refused, mut failures) = (0, 0, Vec::new());
    for (name, (folder, tolerance)) in cases.iter().step_by(step) {
        match check(&gpu, folder, *tolerance) {
            Ok(()) => passed += 1,
            Err(why) if why.contains("this has no GPU kernel") => refused += 1,
            Err(why) => failures.push(format!("{name}: {why}")),
        }
    }
    println!("{passed} pass, and {refused} are refused");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(passed > 10 * refused, "{passed} pass, and {refused} are refused");
}

#[test]
fn random_networks_agree_with_onnx_runtime() {
    let seeds = std::env::var("MG_ONNX_SEEDS").unwrap_or("0..15".into());
    check_all("generate.py", &format!("networks {seeds}"), [1e-3, 1e-4]);
}

#[test]
fn lenet_agrees_with_onnx_runtime() {
    check_all("digit.py", "shared/examples", [1e-4, 1e-4]);
}

/// `./run-all.sh models` fetches them.
#[test]
fn resnet_and_minilm_agree_with_onnx_runtime() {
    let Some(folder) = folder_named_by("MG_MODELS") else { return };
    check_all("large.py", &format!("'{}'", folder.display()), [0.0, 1e-3]);
}

fn check_all(script: &str, arguments: &str, tolerance: [f64; 2]) {
    let shell = Shell::new();
    let (Some(cases), Some(gpu)) = (cases_from(&shell, script, arguments), Gpu::open()) else {
        return;
    };
    let failure =
        |case: &_| check(&gpu, case, tolerance).err().map(|why| format!("{case:?}: {why}"));
    let failures = Vec::from_iter(cases.iter().map(|case| case.as_path()).filter_map(failure));
    assert!(
        !cases.is_empty() && failures.is_empty(),
        "`{script} {arguments}`:\n{}",
        failures.join("\n")
    );
}

fn check(gpu: &Gpu, folder: &Path, tolerance: [f64; 2]) -> Result<(), String> {
    let [inputs, expected] = data_set(folder);
    compare(run(gpu, folder, &inputs, false), &expected, tolerance)
}

fn run(gpu: &Gpu, folder: &Path, inputs: &[Tensor], is_dynamic: bool) -> Result<Vec<Tensor>> {
    let (model, chapter) = (
        Model::decode(fs::read(folder.join("model.onnx")).unwrap(), Some(folder))?,
        ch16::onnx_chapter(),
    );
    let (context, given) = (chapter.context(), (!is_dynamic).then_some(inputs));
    let import =
        Import { file: "model.onnx", model: &model, dimensions: &Dimensions::new(), inputs: given };
    let module =
        if is_dynamic { import.dynamic_module(&context) } else { import.module(&context) }?;
    let function = ch16::compile_module(&chapter, module, "main", &gpu.0, Options::default())?;
    function.call(&Vec::from_iter(inputs.iter().map(Tensor::view)))
}
