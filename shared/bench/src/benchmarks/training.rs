//! Chapter 14: a step of training, against PyTorch and `jax.jit`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result};
use indoc::formatdoc;
use mountain_goat_driver::tensors::npy;
use mountain_goat_runtime::{ElementType, Tensor};

use super::Benchmark;
use crate::affinity::on_first_cpu;
use crate::kernel::{Kernel, check_within, random};
use crate::peer::Peer;
use crate::race::Contender;
use crate::report::{Table, memory, ratio, time};
use crate::turns::take_turns;
use crate::workbench::{Workbench, root};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "training", about: "a step of training, against PyTorch and JAX", run };

/// The steps in one call, each on a batch of its own.
const STEPS: usize = 32;
/// How far a gradient may be from PyTorch's, as a part of its largest element.
const TOLERANCE: f64 = 1e-4;
/// The same for the mean loss of a call. A relu near 0 may go either way, and later steps build on that.
const LOSS_TOLERANCE: f64 = 1e-3;

struct Network {
    label: &'static str,
    /// That of its file in `shared/examples/training`, and of the peers' task.
    name: &'static str,
    /// All that `train` updates, of which so many tensors are weights.
    state: Vec<Tensor>,
    weights: usize,
    /// The shape of each tensor in a batch, and the number of classes for one that holds those.
    batch: Vec<(Vec<usize>, Option<i64>)>,
    rate: f32,
}

fn run(bench: &Workbench) -> Result<String> {
    // A child's peak memory starts from its parent's, which is still small.
    let ([ch14], whole_runs) = (bench.chapters(["ch14"])?, whole_runs(bench)?);
    let [mut torch, mut jax] =
        [Peer::beside_pytorch("with_torch.py")?, Peer::beside_pytorch("with_jax.py")?];
    let figures = ["compiling", "a step", "PyTorch", "JAX", "speed over PyTorch", "over JAX"];
    let mut table = Table::new(&["network"], &figures);
    let mut fusion =
        Table::new(&["network"], &["a step, fused", "with a kernel for each op", "ratio"]);
    for network in networks(bench, &ch14)? {
        let name = network.name;
        check_gradient(bench, &ch14, &network, &mut torch).context(name)?;

        let inputs =
            [network.state.clone(), network.batches(&[STEPS])?, vec![Tensor::scalar(network.rate)]]
                .concat();
        let started = Instant::now();
        let mut ours = compile(bench, Command::new(&ch14), (&program(name), "train"), &inputs)?;
        let compiling = started.elapsed().as_secs_f64();
        let loss = ours.results()?.pop().context("`train` returns a loss")?;
        for theirs in
            [torch.prepare(&format!("{name} train"), &inputs)?, jax.prepare(name, &inputs)?]
        {
            check_within(Some(LOSS_TOLERANCE), &loss, &theirs[theirs.len() - 1]).context(name)?;
        }

        let seconds = take_turns(&mut [&mut ours, &mut torch, &mut jax], 4.0)?;
        let step = |side: usize| time(seconds[side].median() / STEPS as f64);
        let speed = |peer: usize| ratio(&seconds[peer], &seconds[0]);
        table.row(&[
            network.label,
            &time(compiling),
            &step(0),
            &step(1),
            &step(2),
            &speed(1),
            &speed(2),
        ]);

        // Unfused, the gradient of a convolution's filters would store all the terms of its sums.
        if name != "lenet" {
            let mut command = Command::new(&ch14);
            command.arg("--schedule").arg(root().join("book/programs/ch14/unfused.mlir"));
            let mut unfused = compile(bench, command, (&program(name), "train"), &inputs)?;
            let seconds = take_turns(&mut [&mut ours, &mut unfused], 3.0)?;
            let [fused, apart] = [0, 1].map(|side| time(seconds[side].median() / STEPS as f64));
            fusion.row(&[network.label, &fused, &apart, &ratio(&seconds[1], &seconds[0])]);
        }
    }
    Ok(formatdoc! {"
        {table}
        One thread, in `f32`, with a call taking {STEPS} steps on random data. The peers are {}, run eagerly with its `_foreach` updates, and {} under `jit`,
        with each step compiled alone or all in one loop, whichever is quicker. Every gradient agrees with PyTorch's within {TOLERANCE:e} of its
        largest element, and the mean loss of a call with both peers' within {LOSS_TOLERANCE:e}.

        {fusion}
        {whole_runs}", torch.description, jax.description})
}

/// The example that trains LeNet, from its start to its exit. The book gets the plot of the first run.
fn whole_runs(bench: &Workbench) -> Result<String> {
    let (lenet, folder) = (bench.example("ch14", "lenet")?, bench.path("lenet"));
    let files = |folder: PathBuf| ["images.npy", "labels.npy"].map(|name| folder.join(name));
    let test = env::var_os("MG_CORPUS").map(|corpus| files(Path::new(&corpus).join("mnist")));
    let mut table = Table::new(&["`--example lenet`", "its verdict"], &["time", "peak memory"]);
    for steps in ["2400", "100", "10000"] {
        let mut example = Contender::new("lenet", &lenet).args(files(root().join("target/digits")));
        example = example.args(["--steps", steps, "--output"]).args([&folder]);
        example = example.args(test.iter().map(|_| "--test")).args(test.iter().flatten());
        let run = on_first_cpu(|| example.run())??;
        let verdict = run.stdout.lines().next().context("it has printed nothing")?;
        table.row(&[
            &format!("{steps} steps"),
            verdict,
            &time(run.seconds),
            &memory(run.bytes as f64),
        ]);
        if steps == "2400" {
            bench.publish(
                "src/diagrams/ch14-loss.svg",
                &fs::read_to_string(folder.join("loss.svg"))?,
            )?;
        }
    }
    Ok(format!(
        "{table}\nOne run each, on one CPU, with compiling and scoring. The first has the default number of steps.\n"
    ))
}

fn networks(bench: &Workbench, ch14: &Path) -> Result<[Network; 3]> {
    let seed = [Tensor::scalar(1.0_f64)];
    let start =
        |name| compile(bench, Command::new(ch14), (&program(name), "start"), &seed)?.results();
    let digits = |image: &[usize]| vec![([&[64], image].concat(), None), (vec![64], Some(10))];
    let (mlp, lenet, transformer) = (start("mlp")?, start("lenet")?, start("transformer")?);
    let network = |label, name, (weights, state), batch, rate| Network {
        label,
        name,
        state,
        weights,
        batch,
        rate,
    };
    Ok([
        network("784-128-10, batch 64", "mlp", (mlp.len(), mlp), digits(&[784]), 0.01),
        network("LeNet, batch 64", "lenet", (lenet.len(), lenet), digits(&[1, 28, 28]), 0.01),
        network(
            "transformer, batch 64",
            "transformer",
            (transformer.len() / 3, transformer),
            vec![(vec![64, 33], Some(96))],
            0.001,
        ),
    ])
}

fn check_gradient(
    bench: &Workbench,
    ch14: &Path,
    network: &Network,
    torch: &mut Peer,
) -> Result<()> {
    let batch = ["x", "y"][..network.batch.len()].join(", ");
    let text = fs::read_to_string(program(network.name))?;
    let text = format!("{text}\ndef slopes(Net p, {batch}) {{ return grad(loss)(p, {batch}); }}");
    let inputs = [&network.state[..network.weights], &network.batches(&[])?].concat();
    let expected = torch.prepare(&format!("{} slopes", network.name), &inputs)?;
    let ours = compile(
        bench,
        Command::new(ch14),
        (&bench.write("slopes.toy", &text)?, "slopes"),
        &inputs,
    )?;
    ours.agreeing_within(Some(TOLERANCE), &expected).map(drop)
}

impl Network {
    /// A batch, with some more axes in front.
    fn batches(&self, leading: &[usize]) -> Result<Vec<Tensor>> {
        let tensor = |(shape, classes): &(Vec<usize>, Option<i64>)| {
            let numbers = random(ElementType::F32, &[leading, shape].concat(), 1)?;
            let Some(classes) = *classes else { return Ok(numbers) };
            let all = numbers.as_slice::<f32>()?;
            Ok(Tensor::from_fn(numbers.shape(), |i| (all[i].abs() * 1e6) as i64 % classes)?)
        };
        self.batch.iter().map(tensor).collect()
    }
}

fn program(name: &str) -> PathBuf {
    root().join(format!("shared/examples/training/{name}.toy"))
}

/// A Toy function is compiled for the types of its inputs, so the command needs those as files.
fn compile<'a>(
    bench: &Workbench,
    mut command: Command,
    (file, entry): (&Path, &str),
    inputs: &'a [Tensor],
) -> Result<Kernel<'a>> {
    for (index, input) in inputs.iter().enumerate() {
        let path = bench.path(&format!("{index}.npy"));
        fs::write(&path, npy::write(input.view()))?;
        command.arg("--input").arg(path);
    }
    Kernel::compile(command.arg(file), entry, inputs)
}
