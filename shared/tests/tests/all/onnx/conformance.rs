//! ONNX's own operator cases, and pretrained models from the corpus.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use ch09::onnx::{Dimension, Model, read_tensor};
use ch09::{Dimensions, Import};
use mountain_goat_driver::tensors::npy;
use mountain_goat_runtime::{Function, Target, Tensor};

use crate::support::{Shell, corpus};

/// A folder with a model and its data, and the relative and the absolute tolerance.
type Case = (PathBuf, [f64; 2]);

/// Makes a function of a model's file, for some inputs.
type Compile<'a> = &'a dyn Fn(PathBuf, &[Tensor]) -> mountain_goat_bridge::Result<Function>;

#[test]
fn every_operator_case_passes() {
    let shell = Shell::new();
    let Some(cases) = operator_cases(&shell) else { return };
    let failure = |(name, (folder, tolerance)): (_, &Case)| {
        run_case(folder, *tolerance, &Target::default()).err().map(|why| format!("{name}: {why}"))
    };
    let failures: Vec<_> = cases.iter().filter_map(failure).collect();
    assert!(
        cases.len() > 1200 && failures.is_empty(),
        "{} of {} fail:\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}

/// Each size of each input gets a name: in some cases one for each axis, and in others
/// one for each number. `MG_DYNAMIC_STEP=1` tries every case.
#[test]
fn operator_cases_pass_with_dynamic_sizes_or_say_why_not() {
    let shell = Shell::new();
    let Some(cases) = operator_cases(&shell) else { return };
    let step = std::env::var("MG_DYNAMIC_STEP").map_or(9, |it| it.parse().unwrap());
    let (mut passed, mut refused, mut failures) = (0, 0, Vec::new());
    for (number, (name, (folder, tolerance))) in cases.iter().step_by(step).enumerate() {
        let compile = |path, inputs: &[Tensor]| with_symbolic_sizes(path, inputs, number % 2 == 0);
        match run_case_with(folder, *tolerance, &compile) {
            Ok(()) => passed += 1,
            Err(why) if why.contains("cannot stay dynamic; give --dim") => refused += 1,
            Err(why) => failures.push(format!("{name}: {why}")),
        }
    }
    println!("{passed} pass, and {refused} are refused");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(passed > 10 * refused, "{passed} pass, and {refused} are refused");
}

/// An operator may need the shapes of inputs that are weights, or that decide a shape. So a size that it
/// asks for is given, unless that is the first input's batch and has a name of its own.
pub fn with_symbolic_sizes(
    path: PathBuf,
    inputs: &[Tensor],
    shares_names: bool,
) -> mountain_goat_bridge::Result<Function> {
    let mut model = Model::decode(fs::read(&path).unwrap(), None)?;
    let mut given = Dimensions::new();
    for (input, port) in model.inputs.iter_mut().enumerate() {
        for (axis, dimension) in port.dimensions.iter_mut().flatten().enumerate() {
            if let Dimension::Fixed(size) = *dimension {
                let name =
                    if shares_names { format!("n{size}") } else { format!("x{input}_{axis}") };
                given.extend(
                    (shares_names || (input, axis) != (0, 0)).then(|| (name.clone(), size)),
                );
                *dimension = Dimension::Symbolic(name);
            }
        }
    }
    let (chapter, mut dimensions) = (ch09::chapter(), Dimensions::new());
    let context = chapter.context();
    loop {
        let import = Import {
            file: "model.onnx",
            model: &model,
            dimensions: &dimensions,
            inputs: Some(inputs),
        };
        let error = match import.dynamic_module(&context) {
            Ok(module) => {
                return chapter
                    .compile_module(module, "main", &Target::default())
                    .map(Function::with_exact_types);
            }
            Err(error) => error,
        };
        let before = dimensions.len();
        let asked =
            given.iter().filter(|(name, _)| error.message.contains(&format!("--dim {name}=")));
        dimensions.extend(asked.map(|(name, &size)| (name.clone(), size)));
        if dimensions.len() == before {
            return Err(error);
        }
    }
}

/// Those of the installed `onnx` package, but for any that use what the appendix does not list, and
/// all of the corpus.
pub fn operator_cases(shell: &Shell) -> Option<BTreeMap<String, Case>> {
    let script = super::script("official.py")?;
    let index = shell.write("operators.md", ch09::operator_reference());
    let index = index.stdout(&format!("{script} operators.md cases"));
    let mut cases = BTreeMap::from_iter(cases_in(&shell.path("cases"), &index));
    for folder in ["onnx-node", "onnx-node-more"].into_iter().filter_map(corpus) {
        cases.extend(cases_in(&folder, &fs::read_to_string(folder.join("index.tsv")).unwrap()));
    }
    Some(cases)
}

/// The cases that a table names, whose first row has the names of its columns.
fn cases_in(folder: &Path, table: &str) -> Vec<(String, Case)> {
    let rows: Vec<Vec<_>> = table.lines().map(|row| row.split('\t').collect()).collect();
    let case = |row: &Vec<&str>| {
        let cell = |column| row[rows[0].iter().position(|&it| it == column).unwrap()].to_owned();
        (
            cell("name"),
            (folder.join(cell("name")), ["rtol", "atol"].map(|it| cell(it).parse().unwrap())),
        )
    };
    rows[1..].iter().map(case).collect()
}

/// Small networks as PyTorch's two exporters write them, against what ONNX Runtime has given.
#[test]
fn exported_networks_give_their_outputs() {
    let Some(root) = corpus("exported") else { return };
    let mut failures = Vec::new();
    let folders: Vec<_> = fs::read_dir(root).unwrap().map(|it| it.unwrap().path()).collect();
    for folder in &folders {
        let target = &Target::default();
        let fixed: Compile = &|path, inputs| ch09::compile(path, inputs, target);
        let dynamic: Compile = &|path, _| ch09::compile_dynamic(path, None, target);
        for (flag, compile) in [("", fixed), ("--dynamic", dynamic)] {
            let outcome = run(folder, exported_data(folder), [1e-3, 1e-4], compile);
            failures.extend(outcome.err().map(|why| format!("{} {flag}: {why}", folder.display())));
        }
    }
    assert!(!folders.is_empty() && failures.is_empty(), "{}", failures.join("\n"));
}

pub fn exported_data(folder: &Path) -> [Vec<Tensor>; 2] {
    ["input", "output"].map(|kind| {
        let files = (0..).map_while(|i| fs::read(folder.join(format!("{kind}_{i}.npy"))).ok());
        files.map(|it| npy::read(&it).unwrap()).collect()
    })
}

/// Each model, its input's mean and deviation, and how many of the 10,000 digits ONNX Runtime reads.
#[test]
fn digit_models_are_as_accurate_as_under_onnx_runtime() {
    let (Some(models), Some(mnist)) = (corpus("models"), corpus("mnist")) else { return };
    let [images, labels] = ["images.npy", "labels.npy"]
        .map(|it| npy::read(&fs::read(mnist.join(it)).unwrap()).unwrap());
    for (model, mean, deviation, expected) in [
        ("mnist-zoo/mnist-8.onnx", 0.0, 1.0, 9890),
        ("mnist-burn/mnist.onnx", 0.1307, 0.3081, 9916),
        ("lenet/lenet.onnx", 0.1307, 0.3081, 9813),
    ] {
        let input = |pixels: &[u8]| {
            Tensor::from_fn(&[1, 1, 28, 28], |i| (f32::from(pixels[i]) / 255.0 - mean) / deviation)
                .unwrap()
        };
        let function =
            ch09::compile(models.join(model), &[input(&[0; 784])], &Target::default()).unwrap();
        let read = |pixels| {
            let scores = function.call(&[input(pixels).view()]).unwrap().remove(0);
            let scores = scores.as_slice::<f32>().unwrap();
            (0..10).max_by(|&x, &y| scores[x].total_cmp(&scores[y])).unwrap() as f64
        };
        let digits = images.as_slice::<u8>().unwrap().chunks(784).map(read);
        assert_eq!(
            digits.zip(numbers(&labels)).filter(|(x, y)| x == y).count(),
            expected,
            "{model}"
        );
    }
}

/// Runs a folder with a `model.onnx` and a `test_data_set_0`. The tolerance is relative and absolute.
pub fn run_case(folder: &Path, tolerance: [f64; 2], target: &Target) -> Result<(), String> {
    run_case_with(folder, tolerance, &|path, inputs| ch09::compile(path, inputs, target))
}

/// The same, with a function that is compiled in some other way.
pub fn run_case_with(folder: &Path, tolerance: [f64; 2], compile: Compile) -> Result<(), String> {
    run(folder, data_set(folder), tolerance, compile)
}

pub fn data_set(folder: &Path) -> [Vec<Tensor>; 2] {
    ["input", "output"].map(|kind| {
        let paths = (0..).map(|i| folder.join(format!("test_data_set_0/{kind}_{i}.pb")));
        paths.map_while(|path| fs::read(path).ok()).map(|it| read_tensor(&it).unwrap()).collect()
    })
}

fn run(
    folder: &Path,
    [inputs, expected]: [Vec<Tensor>; 2],
    tolerance: [f64; 2],
    compile: Compile,
) -> Result<(), String> {
    let results = compile(folder.join("model.onnx"), &inputs)
        .and_then(|function| function.call(&inputs.iter().map(Tensor::view).collect::<Vec<_>>()));
    compare(results, &expected, tolerance)
}

pub fn compare(
    results: mountain_goat_bridge::Result<Vec<Tensor>>,
    expected: &[Tensor],
    [relative, absolute]: [f64; 2],
) -> Result<(), String> {
    let results = results.map_err(|error| error.message)?;
    if results.len() != expected.len() {
        return Err(format!("gives {} results, not {}", results.len(), expected.len()));
    }
    for (index, (result, wanted)) in results.iter().zip(expected).enumerate() {
        let is_close = |&(x, y): &(f64, f64)| {
            x == y
                || (x.is_nan() && y.is_nan())
                || (y.is_finite() && (x - y).abs() <= absolute + relative * y.abs())
        };
        let is_alike = result.shape() == wanted.shape() && result.dtype() == wanted.dtype();
        if !is_alike || (!wanted.dtype().is_float() && result != wanted) {
            return Err(format!(
                "output {index} is {:.300}",
                format!("{result:?}, not {wanted:?}")
            ));
        } else if let Some((x, y)) =
            numbers(result).into_iter().zip(numbers(wanted)).find(|it| !is_close(it))
        {
            return Err(format!("output {index} has {x}, not {y}"));
        }
    }
    Ok(())
}

fn numbers(tensor: &Tensor) -> Vec<f64> {
    tensor.numbers().map(|number| number.as_f64()).collect()
}
