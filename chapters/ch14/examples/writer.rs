//! Trains the transformer of `shared/examples/training/transformer.toy` on a text, and has it write.

mod common;

use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use mountain_goat_bridge::{Error, Result, ensure};
use mountain_goat_driver::{Source, output};
use mountain_goat_tensor::Tensor;

use common::{Options, ROUND, Trainer};

const PROGRAM: (&str, &str) =
    ("shared/examples/training/transformer.toy", include_str!("../training/transformer.toy"));
const BOOK: &str = "book/src";
const BATCH: usize = 64;
/// The characters that the program sees at a time.
const CONTEXT: usize = 32;
/// ASCII's printable characters have the numbers before this one.
const LINE_BREAK: i64 = 95;

/// Train a small transformer on some text, one character at a time, and print what it writes
#[derive(Parser)]
#[command(name = "writer")]
struct Flags {
    /// The text to learn. Characters outside ASCII are left out [default: the prose of the book's chapters]
    files: Vec<PathBuf>,
    /// What it is to go on from
    #[arg(long, default_value = "The compiler ")]
    prompt: String,
    /// At 1 it draws each character by its probability. With less it is more careful
    #[arg(long, default_value_t = 0.6)]
    temperature: f32,
    /// The folder for the plot of the loss
    #[arg(long, value_name = "DIR", default_value = "target/writer")]
    output: PathBuf,
    /// How many batches to learn from, rounded up to a multiple of 50
    #[arg(long, default_value = "2000")]
    steps: NonZeroU32,
    /// The size of the first step
    #[arg(long, default_value_t = 0.005)]
    rate: f32,
    #[command(flatten)]
    options: Options,
}

fn main() -> ExitCode {
    let flags = Flags::parse();
    common::main(PROGRAM, |program| run(program, &flags))
}

fn run(program: &Source, flags: &Flags) -> Result {
    let Flags { prompt, temperature, .. } = flags;
    ensure!(
        temperature.is_normal() && *temperature > 0.0,
        "the temperature must be a positive number"
    );
    let text =
        encode(&if flags.files.is_empty() { prose_of_book()? } else { read_all(&flags.files)? });
    ensure!(
        text.len() > CONTEXT,
        "the text has {} characters of ASCII, and needs over {CONTEXT}",
        text.len()
    );
    // Before the training, so that a wrong path costs no time.
    output::make_folder(&flags.output)?;

    let mut dice = fastrand::Rng::with_seed(flags.options.seed.into());
    let batches = || {
        let excerpts =
            (0..ROUND * BATCH).map(|_| &text[dice.usize(..text.len() - CONTEXT)..][..=CONTEXT]);
        Ok(vec![Tensor::new(&[ROUND, BATCH, CONTEXT + 1], Vec::from_iter(excerpts).concat())?])
    };
    let trainer = Trainer { program, options: &flags.options };
    let trained = trainer.train(flags.steps.get() as usize, flags.rate, batches)?;

    // Adam has two more tensors for each of weights. A short prompt gets some of the text before it.
    let weights = &trained.state[..trained.state.len() / 3];
    let start = [&text[..CONTEXT], &[LINE_BREAK], &encode(prompt)].concat();
    let start = Tensor::from(start[start.len() - CONTEXT..].to_vec());
    let others =
        [start, Tensor::scalar(f64::from(flags.options.seed)), Tensor::scalar(*temperature)];
    let written = trainer.run("write", &[weights, &others].concat())?;
    output::write_all(&[trained.plot(&flags.output)])?;
    output::print(format!("{prompt}{}\n", decode(written[0].as_slice()?)))
}

/// The pages without their headings, tables, code and directives.
fn prose_of_book() -> Result<String> {
    let missing = |cause| Error::new(format!("cannot read {BOOK}: {cause}; name a text file"));
    let entries =
        fs::read_dir(BOOK).and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(missing)?;
    let is_page = |path: &PathBuf| {
        path.extension().is_some_and(|it| it == "md") && !path.ends_with("SUMMARY.md")
    };
    let mut pages = Vec::from_iter(entries.iter().map(fs::DirEntry::path).filter(is_page));
    pages.sort();
    let text = read_all(&pages)?;
    let lines = text.split("```").step_by(2).flat_map(str::lines);
    Ok(Vec::from_iter(lines.filter(|line| line.starts_with(char::is_alphabetic))).join("\n"))
}

fn read_all(files: &[PathBuf]) -> Result<String> {
    let read = |path: &Path| {
        output::protect(path);
        let source = Source::read_text(path)?;
        source
            .text()
            .map(str::to_owned)
            .ok_or_else(|| Error::new(format!("{} is no text", source.name())))
    };
    files.iter().map(|path| read(path)).collect()
}

fn encode(text: &str) -> Vec<i64> {
    let number = |character| match character {
        ' '..='~' => Some(character as i64 - ' ' as i64),
        '\t' => Some(0),
        '\n' => Some(LINE_BREAK),
        _ => None,
    };
    text.chars().filter_map(number).collect()
}

fn decode(numbers: &[i64]) -> String {
    numbers
        .iter()
        .map(|&number| if number == LINE_BREAK { '\n' } else { (number as u8 + b' ') as char })
        .collect()
}
