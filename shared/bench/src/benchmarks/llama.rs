//! Chapter 15: a language model, against llama.cpp for speed and transformers for its scores.

use std::fs;
use std::iter::zip;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use indoc::formatdoc;
use mountain_goat_driver::tensors::npy;
use serde_json::Value;

use super::Benchmark;
use crate::peer::Peer;
use crate::race::{Contender, Samples};
use crate::report::{Table, memory, ratio, time};
use crate::workbench::{Workbench, output, root};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "llama", about: "a language model, against llama.cpp and transformers", run };

const ROUNDS: usize = 5;
const PROMPT: usize = 128;
const WRITTEN: usize = 64;
/// How far a score may be from that of transformers.
const TOLERANCE: f32 = 2e-3;

/// The chapter's binary, and a checkpoint for it.
#[derive(Clone, Copy)]
struct Ours<'a>(&'a Path, &'a Path);

/// What `--bench` has said.
struct Report {
    prompt: Rate,
    generation: Rate,
    gigabytes_per_second: f64,
    bandwidth: f64,
}

struct Rate {
    tokens: usize,
    per_second: f64,
}

fn run(bench: &Workbench) -> Result<String> {
    let ([ch15], smollm2) = (bench.chapters(["ch15"])?, root().join("target/models/smollm2"));
    let ours = Ours(&ch15, &smollm2);
    // A child's peak memory starts from its parent's, which is still small.
    let formats = formats(ours)?;
    Ok([race(bench, ours)?, ladder(ours)?, formats, agreement(bench, ours)?].join("\n"))
}

fn race(bench: &Workbench, ours: Ours) -> Result<String> {
    let (f16, q8) = (bench.path("f16.gguf"), bench.path("q8.gguf"));
    output(Peer::command_beside_pytorch("make_gguf.py").arg(ours.1).arg(&f16))?;
    output(llama_cpp("llama-quantize").args([&f16, &q8]).arg("Q8_0"))?;

    let figures = [
        "prompt",
        "llama.cpp",
        "ratio",
        "generation",
        "llama.cpp",
        "ratio",
        "weights read at",
        "bandwidth",
    ];
    let (mut table, mut version) =
        (Table::new(&["weights, and the peer's", "threads"], &figures), String::new());
    for (format, label, file) in [("bf16", "`bf16`, F16", &f16), ("int8", "`int8`, Q8_0", &q8)] {
        for threads in ["1", "2"] {
            let mut samples: [Samples; 6] = Default::default();
            for _ in 0..ROUNDS {
                let our = ours.report(
                    &" the".repeat(PROMPT),
                    WRITTEN + 1,
                    &["--weights", format, "--threads", threads],
                )?;
                ensure!(
                    (our.prompt.tokens, our.generation.tokens) == (PROMPT, WRITTEN),
                    "the text has another length than the peer's"
                );
                let mut their = |[prompt, written, depth]: [usize; 3]| {
                    let flags =
                        format!("-t {threads} -p {prompt} -n {written} -d {depth} -r 1 -o json");
                    let json: Value = serde_json::from_str(&output(
                        llama_cpp("llama-bench").arg("-m").arg(file).args(flags.split(' ')),
                    )?)?;
                    version = json[0]["build_commit"].as_str().unwrap_or_default().to_owned();
                    json[0]["avg_ts"].as_f64().context("llama-bench has given no speed")
                };
                let (prompt, generation) = (their([PROMPT, 0, 0])?, their([0, WRITTEN, PROMPT])?);
                let round = [
                    our.prompt.per_second,
                    prompt,
                    our.generation.per_second,
                    generation,
                    our.gigabytes_per_second,
                    our.bandwidth,
                ];
                zip(&mut samples, round).for_each(|(samples, figure)| samples.push(figure));
            }
            let [rate, speed] = [
                |all: &Samples| format!("{:.0}", all.median()),
                |all: &Samples| format!("{:.1} GB/s", all.median()),
            ];
            let [a, b, c, d, read, bandwidth] = &samples;
            table.row(&[
                label,
                threads,
                &rate(a),
                &rate(b),
                &ratio(a, b),
                &rate(c),
                &rate(d),
                &ratio(c, d),
                &speed(read),
                &speed(bandwidth),
            ]);
        }
    }
    Ok(formatdoc! {"
        {table}
        SmolLM2-135M, in tokens a second: a prompt of {PROMPT}, and then {WRITTEN} more. Each figure is the median of {ROUNDS} rounds, in which the two take turns.
        Ours are those of `--bench`. The peer is `llama-bench` of llama.cpp `{version}`, built for this CPU.
    "})
}

/// From the naive version to the fast one.
fn ladder(ours: Ours) -> Result<String> {
    let (mut table, prompt) =
        (Table::new(&["`--cache`", "`--weights`"], &["a token", "tokens a second"]), licence()?);
    let mut length = 0;
    for (cache, format, tokens) in [
        ("none", "f32", 3),
        ("copied", "f32", 33),
        ("in-place", "f32", 33),
        ("in-place", "bf16", 33),
        ("in-place", "int8", 33),
    ] {
        let Report { prompt, generation, .. } = ours.report(
            &prompt,
            tokens,
            &["--cache", cache, "--weights", format, "--threads", "1"],
        )?;
        table.row(&[
            cache,
            format,
            &time(1.0 / generation.per_second),
            &format!("{:.1}", generation.per_second),
        ]);
        length = prompt.tokens;
    }
    Ok(format!("{table}\nOne thread and one run each, after a prompt of {length} tokens.\n"))
}

fn formats(ours: Ours) -> Result<String> {
    let texts = [licence()?, fs::read_to_string(root().join("book/src/introduction.md"))?];
    let mut table = Table::new(
        &["`--weights`"],
        &["first token", "peak memory", "perplexity: the licence", "the introduction"],
    );
    for format in ["f32", "bf16", "int8"] {
        let flags =
            ["--weights", format, "--chat", "--prompt", "Why do goats climb?", "--tokens", "1"];
        let run = Contender::new("ch15", ours.0).args([ours.1]).args(flags).run()?;
        let [first, second] = texts
            .each_ref()
            .map(|text| output(ours.command(text).args(["--weights", format, "--perplexity"])));
        table.row(&[
            format,
            &time(run.seconds),
            &memory(run.bytes as f64),
            first?.trim(),
            second?.trim(),
        ]);
    }
    Ok(format!(
        "{table}\nOne run each, on all threads, from the start of the process to its exit. The texts are the start of `LICENSE-APACHE`, and this book's introduction.\n"
    ))
}

fn agreement(bench: &Workbench, ours: Ours) -> Result<String> {
    let random = |name: &str, flags: &str| -> Result<PathBuf> {
        let mut python = Command::new(root().join("target/python/bin/python"));
        python
            .arg(root().join("shared/examples/make_llama.py"))
            .arg(bench.path(name))
            .arg("--bytes");
        output(python.args(flags.split(' '))).map(|_| bench.path(name))
    };
    let wide = random(
        "wide",
        "--layers 3 --hidden 256 --intermediate 700 --heads 8 --key-heads 2 --width 32 --dtype F16 --files 3",
    )?;
    let odd = random(
        "odd",
        "--layers 5 --hidden 90 --intermediate 331 --heads 3 --key-heads 3 --width 22 --dtype F32 --tied",
    )?;
    let (question, long) = ("Why do goats climb?".to_owned(), licence()?);
    let mut table =
        Table::new(&["checkpoint"], &["tokens in the prompt", "written", "largest difference"]);
    for (label, folder, long) in [
        ("SmolLM2", ours.1, &long[..]),
        ("random: `f16`, in three files", &wide, &long[..1000]),
        ("random: `f32`, tied, odd sizes", &odd, &long[..1000]),
    ] {
        for (prompt, flags) in [(&question[..], &["--chat"][..]), (long, &[])] {
            let (mut command, theirs) =
                (Ours(ours.0, folder).command(prompt), bench.path("theirs.npy"));
            let run = command
                .args(flags)
                .args(["--tokens", "32", "--bench", "--output"])
                .arg(bench.path("ours"))
                .output()?;
            let mut peer = Peer::command_beside_pytorch("with_transformers.py");
            let expected = output(peer.arg(folder).args([prompt, "32"]).arg(&theirs).args(flags))?;
            let (text, Report { prompt, .. }) =
                (String::from_utf8(run.stdout)?, Report::read(&run.stderr)?);
            ensure!(
                text == expected,
                "{label} has written {text:?}, and transformers {expected:?}"
            );

            let (scores, expected) = (
                npy::read(&fs::read(bench.path("ours/output_0.npy"))?)?,
                npy::read(&fs::read(theirs)?)?,
            );
            let differences = zip(scores.as_slice::<f32>()?, expected.as_slice::<f32>()?)
                .map(|(x, y)| (x - y).abs());
            let largest = differences.max_by(f32::total_cmp).context("there are no scores")?;
            ensure!(
                scores.shape() == expected.shape() && largest <= TOLERANCE,
                "{label} has a score that is {largest} off"
            );
            table.row(&[
                label,
                &prompt.tokens.to_string(),
                &scores.shape()[0].to_string(),
                &format!("{largest:.1e}"),
            ]);
        }
    }
    Ok(format!(
        "{table}\nEvery score of every token that is written, against transformers in `f32`. The greedy texts are the same.\n"
    ))
}

impl Ours<'_> {
    fn command(self, prompt: &str) -> Command {
        let mut command = Command::new(self.0);
        command.arg(self.1).args(["--prompt", prompt]);
        command
    }

    fn report(self, prompt: &str, tokens: usize, flags: &[&str]) -> Result<Report> {
        Report::read(
            &self
                .command(prompt)
                .args(["--bench", "--tokens", &tokens.to_string()])
                .args(flags)
                .output()?
                .stderr,
        )
    }
}

impl Report {
    fn read(said: &[u8]) -> Result<Self> {
        let said = String::from_utf8_lossy(said);
        let number = |line: &str, index: usize| {
            let words = said
                .lines()
                .find(|it| it.starts_with(line))
                .into_iter()
                .flat_map(str::split_whitespace);
            words
                .filter_map(|word| word.parse::<f64>().ok())
                .nth(index)
                .with_context(|| format!("ch15 has said: {said}"))
        };
        let rate = |line| {
            anyhow::Ok(Rate { tokens: number(line, 0)? as usize, per_second: number(line, 1)? })
        };
        let (prompt, generation) = (rate("prompt")?, rate("generation")?);
        Ok(Self {
            prompt,
            generation,
            gigabytes_per_second: number("memory", 1)?,
            bandwidth: number("memory", 2)?,
        })
    }
}

/// A text that will not change, of about 1,000 tokens.
fn licence() -> Result<String> {
    let text = fs::read_to_string(root().join("LICENSE-APACHE"))?;
    Ok(Vec::from_iter(text.split_whitespace().take(790)).join(" "))
}

fn llama_cpp(program: &str) -> Command {
    Command::new(root().join("target/llama.cpp/build/bin").join(program))
}
