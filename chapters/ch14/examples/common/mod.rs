//! What both examples do around their Toy: call its `train` round after round, and show how that goes.

mod plot;

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use mountain_goat_bridge::{Error, Result, ensure};
use mountain_goat_driver::output::{File, say};
use mountain_goat_driver::{Source, render};
use mountain_goat_runtime::{Function, Target, signals};
use mountain_goat_tensor::{Tensor, TensorType};

/// The steps in one call of `train`.
pub const ROUND: usize = 50;
/// About so many lines of progress are shown.
const REPORTS: usize = 20;

/// The flags of a run.
#[derive(clap::Args)]
pub struct Options {
    /// Decides the first weights, and the order of the data
    #[arg(long, default_value_t = 1)]
    pub seed: u32,
    /// The most threads that a kernel uses
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: u16,
}

/// A Toy program that has a `start(seed)` and a `train(state, batches, rate)`.
pub struct Trainer<'a> {
    pub program: &'a Source,
    pub options: &'a Options,
}

/// What a run has come to.
pub struct Trained {
    /// The weights, and then whatever else `train` keeps.
    pub state: Vec<Tensor>,
    /// The mean loss of each round.
    losses: Vec<f64>,
}

impl Trainer<'_> {
    /// Takes at least so many steps, at a rate that falls to 0. `batches` gives those for a round.
    pub fn train(
        &self,
        steps: usize,
        rate: f32,
        mut batches: impl FnMut() -> Result<Vec<Tensor>>,
    ) -> Result<Trained> {
        ensure!(
            rate.is_finite() && rate > 0.0,
            "the rate must be a positive number, and not {rate}"
        );
        let (started, rounds) = (Instant::now(), steps.div_ceil(ROUND));
        let mut state = self.run("start", &[Tensor::scalar(f64::from(self.options.seed))])?;
        let (mut train, mut losses) = (None, Vec::new());
        for round in 1..=rounds {
            let left = (rounds + 1 - round) as f32 / rounds as f32;
            let arguments = [state, batches()?, vec![Tensor::scalar(rate * left)]];
            let arguments = Vec::from_iter(arguments.into_iter().flatten());
            let train = match &mut train {
                Some(compiled) => compiled,
                none => none.insert(self.compile("train", &arguments)?),
            };
            state = call(train, &arguments)?;

            let (step, loss) =
                (round * ROUND, state.pop().map_or(f64::NAN, |it| it.at(&[]).as_f64()));
            ensure!(loss.is_finite(), "the loss is {loss} at step {step}; try a lower --rate");
            losses.push(loss);
            if round == 1 || round == rounds || round % rounds.div_ceil(REPORTS) == 0 {
                let bar = "#".repeat((40.0 * (loss / losses[0]).min(1.0)).ceil() as usize);
                let seconds = started.elapsed().as_secs_f64();
                say(&format!("step {step:>6} {seconds:>6.1} s   loss {loss:.4}  {bar}"));
            }
        }
        Ok(Trained { state, losses })
    }

    /// Compiles a function for tensors like these.
    pub fn compile(&self, entry: &str, arguments: &[Tensor]) -> Result<Function> {
        let types = Vec::from_iter(arguments.iter().map(|it| TensorType::of(it.view())));
        let target = Target::default().with_threads(self.options.threads.into());
        ch14::compile_for(self.program, entry, &types, &target)
    }

    /// Compiles a function and calls it once.
    pub fn run(&self, entry: &str, arguments: &[Tensor]) -> Result<Vec<Tensor>> {
        call(&self.compile(entry, arguments)?, arguments)
    }
}

impl Trained {
    /// `loss.svg`, in a folder.
    pub fn plot(&self, folder: &Path) -> File {
        File::new(folder.join("loss.svg"), plot::losses(&self.losses, ROUND))
    }
}

pub fn call(function: &Function, arguments: &[Tensor]) -> Result<Vec<Tensor>> {
    function.call(&Vec::from_iter(arguments.iter().map(Tensor::view)))
}

/// Runs an example, and shows its error with the line of Toy that it is about.
pub fn main(program: (&str, &str), run: impl FnOnce(&Source) -> Result) -> ExitCode {
    let source = Source::new(program.0, program.1).expect("it is text");
    signals::exit_quietly_on_closed_pipe();
    let ready = signals::tidy_up_on_interrupt().map_err(|cause| Error::new(cause.to_string()));
    let Err(error) = ready.and_then(|()| run(&source)) else { return ExitCode::SUCCESS };
    say(render(&error, error.place.as_ref().map(|_| &source)).trim_end());
    ExitCode::FAILURE
}
