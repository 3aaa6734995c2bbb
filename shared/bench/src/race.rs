//! Timing whole processes against each other.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::read_to_string;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// A command, or several joined by pipes.
pub struct Contender {
    name: String,
    commands: Vec<Vec<OsString>>,
    input: Option<PathBuf>,
}

/// What a contender's runs took.
#[derive(Default)]
pub struct Score {
    /// From the start of the first process to the end of the last.
    pub seconds: Samples,
    /// The peak resident memory of the largest process.
    pub bytes: Samples,
}

/// Measurements of one quantity, one from each round.
#[derive(Default)]
pub struct Samples(Vec<f64>);

/// Runs each contender once to warm up, and then `rounds` times. They take turns, so that a change
/// in the machine's load falls on all of them. Every run on one input must print the same tensors.
pub fn race<const N: usize>(
    title: &str,
    contenders: [Contender; N],
    rounds: usize,
) -> Result<[Score; N]> {
    let mut scores = [(); N].map(|()| Score::default());
    let mut first = HashMap::new();
    eprint!("{title} ");
    for round in 0..=rounds {
        for turn in 0..N {
            let index = (round + turn) % N;
            let Contender { name, input, .. } = &contenders[index];
            let run = contenders[index].run().with_context(|| format!("{name}, on {title}"))?;
            let printed = without_addresses(&run.stdout);
            ensure!(!printed.is_empty(), "{name} printed nothing");
            let expected = first.entry(input).or_insert_with(|| printed.clone());
            ensure!(printed == *expected, "{name} printed\n{printed}\ninstead of\n{expected}");
            if round > 0 {
                scores[index].seconds.push(run.seconds);
                scores[index].bytes.push(run.bytes as f64);
            }
        }
        eprint!(".");
    }
    eprintln!();
    Ok(scores)
}

/// MLIR's runner prints a buffer's address, which changes from run to run.
fn without_addresses(stdout: &str) -> String {
    stdout.split_whitespace().filter(|word| !word.starts_with("0x")).collect::<Vec<_>>().join(" ")
}

/// What one run printed, and what it took in the terms of a [`Score`].
pub struct Run {
    pub stdout: String,
    pub seconds: f64,
    pub bytes: u64,
}

impl Contender {
    pub fn new(name: &str, program: impl AsRef<OsStr>) -> Self {
        Self { name: name.to_owned(), commands: Vec::new(), input: None }.pipe(program)
    }

    /// Adds a command that reads what the one before prints.
    pub fn pipe(mut self, program: impl AsRef<OsStr>) -> Self {
        self.commands.push(vec![program.as_ref().to_owned()]);
        self
    }

    /// Adds arguments to the last command.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let command = self.commands.last_mut().expect("`new` adds a command");
        command.extend(arguments.into_iter().map(|it| it.as_ref().to_owned()));
        self
    }

    /// Adds a file as an argument. Contenders on different files may print different things.
    pub fn on(self, input: &Path) -> Self {
        Self { input: Some(input.to_owned()), ..self.args([input]) }
    }

    pub fn run(&self) -> Result<Run> {
        let start = Instant::now();
        let (mut children, mut pipe) = (Vec::new(), None);
        for words in &self.commands {
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).stdout(Stdio::piped());
            command.stdin(pipe.map_or(Stdio::null(), Stdio::from));
            let mut child = command.spawn().with_context(|| format!("cannot start {words:?}"))?;
            pipe = child.stdout.take();
            children.push(child);
        }
        let stdout = read_to_string(pipe.expect("the last command's output is piped"))?;
        let mut bytes = 0;
        for (mut child, words) in children.into_iter().zip(&self.commands) {
            let ended = child.wait4()?;
            ensure!(ended.status.success(), "{words:?} ended with {}", ended.status);
            bytes = bytes.max(ended.rusage.maxrss);
        }
        Ok(Run { stdout, seconds: start.elapsed().as_secs_f64(), bytes })
    }
}

impl Samples {
    pub fn push(&mut self, sample: f64) {
        self.0.push(sample);
    }

    /// Adds the samples of two more contenders, for as many rounds as both have had.
    pub fn extend_in_step(all: &mut [Self; 2], more: &[Self]) {
        let rounds = more.iter().map(|samples| samples.0.len()).min().unwrap_or(0);
        all.iter_mut().zip(more).for_each(|(all, more)| all.0.extend(&more.0[..rounds]));
    }

    pub fn median(&self) -> f64 {
        let sorted = self.sorted();
        (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
    }

    /// The least and the greatest.
    pub fn extremes(&self) -> (f64, f64) {
        let sorted = self.sorted();
        (sorted[0], sorted[sorted.len() - 1])
    }

    /// Each sample over the other's of the same round.
    pub fn over(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a / b).collect())
    }

    fn sorted(&self) -> Vec<f64> {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn echo(text: &str) -> Contender {
        Contender::new(text, "echo").args([text])
    }

    fn refusal(a: Contender, b: Contender) -> String {
        format!("{:#}", race("test", [a, b], 1).err().expect("the race should fail"))
    }

    #[test]
    fn contenders_may_differ_in_addresses_only() {
        let scores = race("test", [echo("0x10 [1]"), echo("0x20 [1]").pipe("cat")], 3).unwrap();
        assert!(scores.iter().all(|it| it.seconds.0.len() == 3 && it.bytes.median() > 0.0));
        assert_eq!(refusal(echo("[1]"), echo("[2]")), "[2] printed\n[2]\ninstead of\n[1]");
    }

    #[test]
    fn only_contenders_on_one_input_must_agree() {
        let on = |text, input| echo(text).on(Path::new(input));
        assert!(race("test", [on("[1]", "a"), on("[2]", "b")], 1).is_ok());
        assert!(refusal(on("[1]", "a"), on("[2]", "a")).contains("instead of"));
    }

    #[test]
    fn a_contender_that_fails_anywhere_in_its_pipe_has_no_score() {
        let failing = Contender::new("b", "false").pipe("echo").args(["[1]"]);
        assert!(refusal(echo("[1]"), failing).contains(r#"["false"] ended with"#));
    }

    #[test]
    fn a_ratio_survives_a_machine_that_slows_down_within_a_round() {
        let (a, b) = (Samples(vec![2.0, 2.0, 4.0]), Samples(vec![1.0, 2.0, 2.0]));
        assert_eq!(a.over(&b).median(), 2.0);
    }

    #[test]
    fn the_median_of_an_even_number_lies_between_two() {
        let mut samples = Samples::default();
        [9.0, 1.0, 4.0, 2.0].into_iter().for_each(|it| samples.push(it));
        assert_eq!((samples.median(), samples.extremes()), (3.0, (1.0, 9.0)));
    }
}
