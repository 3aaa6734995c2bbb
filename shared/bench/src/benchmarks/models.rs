//! Whole ONNX models against ONNX Runtime.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use indoc::formatdoc;
use mountain_goat_driver::tensors::npy;
use mountain_goat_runtime::{ElementType, Tensor};

use super::Benchmark;
use super::release::Case;
use crate::kernel::{Kernel, random};
use crate::peer::Peer;
use crate::race::{Contender, Run, race};
use crate::report::{Table, memory, ratio, time};
use crate::turns::take_turns;
use crate::workbench::{Workbench, output, root};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "models", about: "ONNX models, against ONNX Runtime", run };

/// How long each side of a race runs.
const SECONDS: f64 = 2.0;
const TOKENS: usize = 128;
const GROWTH_ROUNDS: usize = 3;

struct Model {
    name: &'static str,
    /// Its file, or how to get that.
    file: Result<PathBuf, &'static str>,
    inputs: Vec<Tensor>,
    /// Whether it has enough work for two threads.
    is_large: bool,
}

fn models() -> Result<[Model; 4]> {
    let digit = npy::read(&fs::read(root().join("shared/examples/lenet/digit.npy"))?)?;
    let small = |name, file| Model { name, file, inputs: vec![digit.clone()], is_large: false };
    let large = |name, file, inputs| {
        let file = Some(root().join("target/models").join(file)).filter(|it| it.exists());
        Model { name, file: file.ok_or("`./run-all.sh models` fetches it"), inputs, is_large: true }
    };
    let zoo = env::var_os("MG_CORPUS").ok_or("`MG_CORPUS` is not set");
    let sentence = |token: fn(usize) -> i64| Tensor::from_fn(&[1, TOKENS], token);
    let words = vec![sentence(|i| 1_000 + 149 * i as i64)?, sentence(|_| 1)?, sentence(|_| 0)?];
    Ok([
        small("LeNet", Ok(root().join("shared/examples/onnx/lenet.onnx"))),
        small(
            "the model zoo's MNIST",
            zoo.map(|it| Path::new(&it).join("models/mnist-zoo/mnist-8.onnx")),
        ),
        large("ResNet-18", "resnet18.onnx", vec![random(ElementType::F32, &[1, 3, 224, 224], 0)?]),
        large("MiniLM", "minilm.onnx", words),
    ])
}

pub fn cases(bench: &Workbench) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for Model { name, file, inputs, is_large } in models()? {
        let Ok(file) = file else { continue };
        for (threads, suffix) in
            [("1", ""), ("2", ", two threads")].into_iter().take(1 + usize::from(is_large))
        {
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
    let mut peer = Peer::start(Peer::command("with_onnxruntime.py"))?;
    let mut speed = Table::new(&["model"], &["ours", "ONNX Runtime", "ratio"]);
    let mut threads = Table::new(&["model"], &["one thread", "two threads", "ratio"]);
    let mut compiling = Table::new(&["model"], &["file", "compile time", "peak memory"]);
    let mut missing = String::new();

    for Model { name, file, inputs, is_large } in models()? {
        let file = match file {
            Ok(file) => file,
            Err(reason) => {
                missing += &format!("Not measured: {name}, as {reason}.\n");
                continue;
            }
        };
        eprintln!("{name}");
        let expected = peer.prepare(&file.to_string_lossy(), &inputs)?;
        let on = |threads| -> Result<_> {
            let (kernel, cost) = compile(bench, &ch09, &file, &inputs, threads)?;
            Ok((kernel.agreeing_with(&expected).context(name)?, cost))
        };

        let (mut ours, cost) = on("1")?;
        let size = memory(fs::metadata(&file)?.len() as f64);
        compiling.row(&[name, &size, &time(cost.seconds), &memory(cost.bytes as f64)]);

        let seconds = take_turns(&mut [&mut ours, &mut peer], SECONDS)?;
        let [a, b] = [0, 1].map(|it| time(seconds[it].median()));
        speed.row(&[name, &a, &b, &ratio(&seconds[1], &seconds[0])]);

        if is_large {
            let seconds = take_turns(&mut [&mut ours, &mut on("2")?.0], SECONDS)?;
            let [a, b] = [0, 1].map(|it| time(seconds[it].median()));
            threads.row(&[name, &a, &b, &ratio(&seconds[0], &seconds[1])]);
        }
    }

    let growth = growth(bench, &ch09)?;
    Ok(formatdoc! {"
        {speed}
        Median times for one image, or for {TOKENS} tokens, on one thread. The peer is {}.
        {missing}
        Our own code, on one thread and on two:

        {threads}
        One run of `ch09`, from the model's file to a shared library for one thread:

        {compiling}
        {growth}", peer.description})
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

/// A model as a shared library, and what it took to make that.
fn compile<'a>(
    bench: &Workbench,
    ch09: &Path,
    model: &Path,
    inputs: &'a [Tensor],
    threads: &str,
) -> Result<(Kernel<'a>, Run)> {
    let command = Contender::new("ch09", ch09)
        .args(words(bench, model, inputs)?)
        .args(["--threads", threads]);
    // The system's loader knows a library by its path, so each needs its own.
    let library =
        bench.path(&format!("{}.{threads}.so", model.file_name().unwrap_or_default().display()));
    let cost = command.args(["--emit", "shared", "-o"]).args([&library]).run()?;
    Ok((Kernel::load(&library, "main", inputs, threads != "1")?, cost))
}
