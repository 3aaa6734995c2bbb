//! Trains the LeNet of `shared/examples/training/lenet.toy`, and saves its weights.

#[path = "../common/mod.rs"]
mod common;
mod digits;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use mountain_goat_bridge::{Result, ensure};
use mountain_goat_driver::Source;
use mountain_goat_driver::output::{self, File};
use mountain_goat_tensor::{Tensor, npy};

use common::{Options, ROUND, Trainer, call};
use digits::{Digits, nudge};

const PROGRAM: (&str, &str) =
    ("shared/examples/training/lenet.toy", include_str!("../../training/lenet.toy"));
const BATCH: usize = 64;
/// The fields of Toy's `Net`, each of which has a weight and a bias.
const LAYERS: [&str; 5] = ["conv1", "conv2", "fc1", "fc2", "fc3"];
const FETCHED: [&str; 2] = ["target/digits/images.npy", "target/digits/labels.npy"];

/// Train LeNet on digits, and save weights that `ch10 --example lenet --weights DIR` loads
#[derive(Parser)]
#[command(name = "lenet")]
struct Flags {
    /// A .npy file of 28 by 28 pixels for each digit, and one of their labels [default: those of `./run-all.sh digits`]
    #[arg(num_args = 2, value_names = ["IMAGES", "LABELS"], action = clap::ArgAction::Set)]
    files: Vec<PathBuf>,
    /// Two more such files, to score the weights on
    #[arg(long, num_args = 2, value_names = ["IMAGES", "LABELS"], action = clap::ArgAction::Set)]
    test: Vec<PathBuf>,
    /// The folder for the weights and the plot. They replace earlier ones only at the end
    #[arg(long, value_name = "DIR", default_value = "target/lenet")]
    output: PathBuf,
    /// How many batches to learn from, rounded up to a multiple of 50
    #[arg(long, default_value = "2400")]
    steps: NonZeroU32,
    /// The size of the first step
    #[arg(long, default_value_t = 0.1)]
    rate: f32,
    #[command(flatten)]
    options: Options,
}

fn main() -> ExitCode {
    let flags = Flags::parse();
    common::main(PROGRAM, |program| run(program, &flags))
}

fn run(program: &Source, flags: &Flags) -> Result {
    let digits = match &flags.files[..] {
        [images, labels] => Digits::read(images, labels)?,
        _ => fetched()?,
    };
    let test =
        flags.test.chunks(2).next().map(|files| Digits::read(&files[0], &files[1])).transpose()?;
    // Before the training, so that a wrong path costs no time.
    output::make_folder(&flags.output)?;

    // Each digit has its turn before any has another.
    let (mut dice, mut order) = (fastrand::Rng::with_seed(flags.options.seed.into()), Vec::new());
    let batches = || {
        while order.len() < ROUND * BATCH {
            let known = order.len();
            order.extend(0..digits.count());
            dice.shuffle(&mut order[known..]);
        }
        let [images, labels] = digits.pick(order.drain(..ROUND * BATCH), &[ROUND, BATCH])?;
        Ok(vec![nudge(&images, &mut dice)?, labels])
    };
    let trainer = Trainer { program, options: &flags.options };
    let trained = trainer.train(flags.steps.get() as usize, flags.rate, batches)?;

    let (scored, which) =
        test.as_ref().map_or((&digits, "digits that it has seen"), |it| (it, "test digits"));
    let percent =
        100.0 * count_right(&trainer, &trained.state, scored)? as f64 / scored.count() as f64;

    let names = LAYERS
        .iter()
        .flat_map(|layer| ["weight", "bias"].map(|part| format!("{layer}.{part}.npy")));
    let weights = names
        .zip(&trained.state)
        .map(|(name, it)| File::new(flags.output.join(name), npy::write(it.view())));
    output::write_all(&Vec::from_iter(weights.chain([trained.plot(&flags.output)])))?;
    let (count, folder) = (scored.count(), flags.output.display());
    output::print(format!(
        "It reads {percent:.2}% of the {count} {which}.\nThe weights and loss.svg are in {folder}.\n"
    ))
}

fn fetched() -> Result<Digits> {
    let [images, labels] = FETCHED.map(Path::new);
    ensure!(
        labels.exists(),
        "there are no digits yet; run `./run-all.sh digits`, or name two .npy files"
    );
    Digits::read(images, labels)
}

/// The function has one size of batch, so a last one that is short starts over.
fn count_right(trainer: &Trainer, weights: &[Tensor], digits: &Digits) -> Result<usize> {
    let batch =
        |first: usize| digits.pick((first..first + BATCH).map(|it| it % digits.count()), &[BATCH]);
    let read = trainer.compile("read", &[weights, &batch(0)?[..1]].concat())?;
    let mut right = 0;
    for first in (0..digits.count()).step_by(BATCH) {
        let [images, labels] = batch(first)?;
        let answers = call(&read, &[weights, &[images]].concat())?;
        let pairs = answers[0].numbers().zip(labels.numbers()).take(digits.count() - first);
        right += pairs.filter(|(answer, label)| answer == label).count();
    }
    Ok(right)
}
