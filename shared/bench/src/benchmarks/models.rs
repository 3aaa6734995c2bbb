//! Whole ONNX models against ONNX Runtime.

mod operators;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indoc::formatdoc;
use mountain_goat_driver::tensors::npy;
use mountain_goat_runtime::{ElementType, Tensor};

use super::Benchmark;
use super::release::Case;
use crate::kernel::{Kernel, random};
use crate::peer::Peer;
use crate::race::{Contender, Run, Samples, race};
use crate::report::{Table, memory, ratio, time};
use crate::turns::{take_rested_turns, take_turns};
use crate::workbench::{Workbench, output, root};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "models", about: "ONNX models, against ONNX Runtime", run };

/// How long each side of a race runs on one thread, and how many turns it has on two.
const SECONDS: f64 = 2.0;
const THREADED_TURNS: usize = 7;
const TOKENS: usize = 128;
const GROWTH_ROUNDS: usize = 3;

struct Model {
    name: &'static str,
    file: PathBuf,
    inputs: Vec<Tensor>,
    /// How far a result may be from the peer's, as a part of the largest.
    tolerance: f64,
}

impl Model {
    fn fetched(name: &'static str, file: &str, inputs: Vec<Tensor>) -> Self {
        Self { name, file: root().join("target/models").join(file), inputs, tolerance: 1e-4 }
    }
}

/// Those that count towards the mean.
fn full_size() -> Result<[Model; 11]> {
    let noise = |shape: &[usize]| random(ElementType::F32, shape, 0).map(|input| vec![input]);
    let image = || noise(&[1, 3, 224, 224]);
    Ok([
        Model::fetched("ResNet-18", "resnet18.onnx", image()?),
        Model::fetched("ResNet-50", "resnet50.onnx", image()?),
        Model::fetched("MobileNetV3", "mobilenetv3.onnx", image()?),
        Model::fetched("EfficientNet", "efficientnet.onnx", image()?),
        Model::fetched("ConvNeXt", "convnext.onnx", image()?),
        Model::fetched("ViT", "vit.onnx", image()?),
        Model::fetched("Whisper's encoder", "whisper.onnx", noise(&[1, 80, 3000])?),
        Model::fetched("DistilBERT", "distilbert.onnx", sentence()?[..2].to_vec()),
        Model::fetched("MiniLM", "minilm.onnx", sentence()?),
        Model::fetched("U-Net", "unet.onnx", noise(&[1, 3, 128, 128])?),
        Model::fetched("LSTM", "lstm.onnx", noise(&[1, 50, 32])?),
    ])
}

fn others() -> Result<[Model; 2]> {
    // One rounding that goes the other way changes a byte, and all that follows from it.
    let quantized = Model::fetched("MiniLM, quantized", "minilm_quantized.onnx", sentence()?);
    Ok([lenet()?, Model { tolerance: 0.1, ..quantized }])
}

fn lenet() -> Result<Model> {
    let examples = root().join("shared/examples");
    let inputs = vec![npy::read(&fs::read(examples.join("lenet/digit.npy"))?)?];
    Ok(Model { name: "LeNet", file: examples.join("onnx/lenet.onnx"), inputs, tolerance: 2e-5 })
}

/// Token ids, an attention mask and token types.
fn sentence() -> Result<Vec<Tensor>> {
    let row = |token: fn(usize) -> i64| Tensor::from_fn(&[1, TOKENS], token);
    Ok(vec![row(|i| 1_000 + 149 * i as i64)?, row(|_| 1)?, row(|_| 0)?])
}

/// The models that version 0.1 could compile, if they have been fetched.
pub fn cases(bench: &Workbench) -> Result<Vec<Case>> {
    let is_old =
        |model: &Model| ["ResNet-18", "MiniLM"].contains(&model.name) && model.file.exists();
    let large = full_size()?.into_iter().filter(is_old).map(|model| (model, 2));
    let mut cases = Vec::new();
    for (Model { name, file, inputs, .. }, most) in [(lenet()?, 1)].into_iter().chain(large) {
        for (threads, suffix) in [("1", ""), ("2", ", two threads")].into_iter().take(most) {
            let (name, words) = (format!("{name}{suffix}"), words(bench, &file, &inputs)?);
            cases.push(Case {
                name,
                chapter: "ch09",
                words,
                entry: "main",
                threads,
                inputs: inputs.clone(),
            });
        }
    }
    Ok(cases)
}

/// The model, and a file for each input, whose shapes `ch09` compiles it for.
fn words(bench: &Workbench, model: &Path, inputs: &[Tensor]) -> Result<Vec<OsString>> {
    let mut words = vec![model.into()];
    for (i, input) in inputs.iter().enumerate() {
        let file =
            bench.path(&format!("{}.{i}.npy", model.file_name().unwrap_or_default().display()));
        fs::write(&file, npy::write(input.view()))?;
        words.extend(["--input".into(), file.into()]);
    }
    Ok(words)
}

fn run(bench: &Workbench) -> Result<String> {
    let [ch09] = bench.chapters(["ch09"])?;
    let mut peers = [Peer::onnx_runtime(1)?, Peer::onnx_runtime(2)?];
    let mut speed = Table::new(
        &["model"],
        &[
            "ours",
            "ONNX Runtime",
            "ratio",
            "ours, two threads",
            "ONNX Runtime, two threads",
            "ratio",
        ],
    );
    let mut compiling = Table::new(&["model"], &["file", "compile time", "peak memory"]);
    // A child's peak memory starts from its parent's, so all is compiled before anything is loaded.
    let (full_size, others) = (full_size()?, others()?);
    for model in full_size.iter().chain(&others) {
        eprintln!("compiling {}", model.name);
        let size = fs::metadata(&model.file)
            .context("`./run-all.sh bench models` fetches the models")?
            .len();
        let [cost, _] = [compile(bench, &ch09, model, 1)?, compile(bench, &ch09, model, 2)?];
        compiling.row(&[
            model.name,
            &memory(size as f64),
            &time(cost.seconds),
            &memory(cost.bytes as f64),
        ]);
    }

    let mut race = |table: &mut Table, model: &Model| -> Result<[f64; 2]> {
        let [one, two] =
            [1, 2].map(|threads| race_on(bench, model, threads, &mut peers[threads - 1]));
        let (mut cells, all) = (vec![model.name.to_owned()], [one?, two?]);
        for [ours, theirs] in &all {
            cells.extend([time(ours.median()), time(theirs.median()), ratio(theirs, ours)]);
        }
        eprintln!("{}", cells.join(", "));
        table.row(&Vec::from_iter(cells.iter().map(String::as_str)));
        Ok(all.map(|[ours, theirs]| theirs.over(&ours).median()))
    };
    let ratios =
        full_size.iter().map(|model| race(&mut speed, model)).collect::<Result<Vec<_>>>()?;
    let [one, two] = [0, 1].map(|side| {
        let mean = ratios.iter().map(|ratios| ratios[side].ln()).sum::<f64>() / ratios.len() as f64;
        format!("**{:.2}**", mean.exp())
    });
    speed.row(&["**geometric mean**", "", "", &one, "", "", &two]);
    others.iter().try_for_each(|model| race(&mut speed, model).map(drop))?;

    let (operators, growth) =
        (operators::tables(bench, &ch09, &mut peers[0])?, growth(bench, &ch09)?);
    Ok(formatdoc! {"
        {speed}
        Median times for one image, 30 seconds of sound, {TOKENS} tokens, or 50 steps of the LSTM. The peer is {}.

        {operators}
        One run of `ch09`, from the model's file to a shared library for one thread:

        {compiling}
        {growth}", peers[0].description})
}

/// Our times, and the peer's.
fn race_on(
    bench: &Workbench,
    model: &Model,
    threads: usize,
    peer: &mut Peer,
) -> Result<[Samples; 2]> {
    let expected = peer.prepare(&model.file.to_string_lossy(), &model.inputs)?;
    let ours = Kernel::load(&library(bench, model, threads), "main", &model.inputs, threads > 1)?;
    let mut ours =
        ours.agreeing_within(Some(model.tolerance), &expected).context(model.name)?.bound()?;
    let mut seconds = match threads {
        1 => take_turns(&mut [&mut ours, peer], SECONDS)?,
        _ => take_rested_turns(&mut [&mut ours, peer], THREADED_TURNS)?,
    };
    Ok([seconds.remove(0), seconds.remove(0)])
}

fn growth(bench: &Workbench, ch09: &Path) -> Result<String> {
    let on = |nodes: usize| -> Result<_> {
        let file = bench.path(&format!("{nodes}.onnx"));
        output(Peer::command("chain_model.py").arg((nodes / 5).to_string()).arg(&file))?;
        Ok(Contender::new("ch09", ch09).args(["--random-inputs", "--threads", "1"]).on(&file))
    };
    let [few, many] = race("growth", [on(1_000)?, on(4_000)?], GROWTH_ROUNDS)?.map(|it| it.seconds);
    let mut table = Table::new(&["model"], &["1,000 nodes", "4,000 nodes", "ratio"]);
    table.row(&["a chain", &time(few.median()), &time(many.median()), &ratio(&many, &few)]);
    Ok(formatdoc! {"
        From the file to the result, for a chain of small products, gathers and softmaxes. A time is the
        median of {GROWTH_ROUNDS} runs.

        {table}"})
}

/// Makes a model's shared library, and gives what that took.
fn compile(bench: &Workbench, ch09: &Path, model: &Model, threads: usize) -> Result<Run> {
    let command = Contender::new("ch09", ch09).args(words(bench, &model.file, &model.inputs)?);
    let command = command.args(["--threads", &threads.to_string(), "--emit", "shared", "-o"]);
    command.args([library(bench, model, threads)]).run()
}

/// The system's loader knows a library by its path, so each needs its own.
fn library(bench: &Workbench, model: &Model, threads: usize) -> PathBuf {
    bench.path(&format!("{}.{threads}.so", model.file.file_name().unwrap_or_default().display()))
}
