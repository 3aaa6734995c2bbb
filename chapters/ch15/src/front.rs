//! What the driver needs in order to take a folder where it would take a file.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::builder::Resettable;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use mountain_goat_bridge::{Context, Error, Result, bail, ensure};
use mountain_goat_driver::{FrontEnd, Imported, Program, Request, Source, output, render};
use mountain_goat_runtime::Target;
use mountain_goat_tensor::{Function, Names};

use crate::generate::Job;
use crate::program::Llama;
use crate::speed::Times;
use crate::weights::Weights;
use crate::{Caching, Checkpoint, Format, Model, Sampler, Vocabulary, language};

pub const FRONT_END: FrontEnd = FrontEnd { flags, read, tensor_format: None };

/// The flags that are for a Toy program alone.
const FOR_PROGRAMS: &[&str] =
    &["entry", "input", "random_inputs", "output_format", "dynamic", "donate"];

#[derive(Args)]
#[command(next_help_heading = "For a model")]
struct ModelFlags {
    /// The text to go on with
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,

    /// Have the model answer the prompt, by the checkpoint's chat template
    #[arg(long)]
    chat: bool,

    /// The most tokens to write
    #[arg(long, value_name = "N", default_value = "256")]
    tokens: usize,

    /// Draw tokens by chance, the more evenly the higher this is; 0 takes the likeliest
    #[arg(long, value_name = "T", default_value = "0", allow_negative_numbers = true, value_parser = temperature)]
    temperature: f32,

    /// Draw only from the likeliest tokens, which have this chance between them
    #[arg(long, value_name = "P", default_value = "1", allow_negative_numbers = true, value_parser = chance)]
    top_p: f32,

    /// How the matrices lie in memory [default: as in the file]
    #[arg(long, value_name = "FORMAT")]
    weights: Option<Format>,

    /// What becomes of the keys and values between two tokens
    #[arg(long, value_name = "HOW", default_value = "in-place")]
    cache: Caching,

    /// Write nothing, and say how well the model predicts the prompt; lower is better
    #[arg(long, conflicts_with_all = ["tokens", "temperature", "top_p", "cache", "output", "bench", "profile"])]
    perplexity: bool,

    /// A Toy program to take the place of llama.toy
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
}

fn temperature(word: &str) -> Result<f32, &'static str> {
    word.parse()
        .ok()
        .filter(|it| (0.0..f32::INFINITY).contains(it))
        .ok_or("it must be a number, 0 or above")
}

fn chance(word: &str) -> Result<f32, &'static str> {
    word.parse().ok().filter(|&it| it > 0.0 && it <= 1.0).ok_or("it must be above 0, and at most 1")
}

fn flags(command: Command) -> Command {
    let dynamic = Arg::new("dynamic")
        .long("dynamic")
        .value_name("NAME.AXIS")
        .action(ArgAction::Append)
        .help("Compile a Toy program for any size along an axis of an --input, such as x.0");
    let about = command.get_about().cloned().unwrap_or_default();
    ModelFlags::augment_args((ch12::FRONT_END.flags)(command).arg(dynamic))
        .about(about)
        .mut_arg("file", |it| it.help("The folder of a Hugging Face checkpoint, or a Toy program"))
        .mut_arg("seed", |it| it.requires(Resettable::Reset).help("Draw other tokens, or make other random inputs [default: 0]"))
        .mut_arg("output", |it| it.help("Write the results to DIR/output_0.npy and so on; for a model, the scores of each token"))
        .mut_arg("bench", |it| it.help("Report the speed; for a model, also as a share of the memory's bandwidth"))
}

fn read(request: &Request) -> Result<Box<dyn Program>> {
    let (path, matches) = (request.file(), request.matches());
    let for_models = ModelFlags::augment_args(Command::new("model"));
    let for_models =
        first_given(matches, for_models.get_arguments().map(|it| it.get_id().as_str()));
    match (path.is_dir(), for_models) {
        (true, _) => Ok(Box::new(Folder::read(path, request)?)),
        (false, None) => {
            let axes = matches.get_many("dynamic").unwrap_or_default().cloned();
            ch12::read_dynamic(request, language(), axes.collect())
        }
        (false, Some(flag)) => bail!(
            "{} is no folder, and {flag} is for a checkpoint's; `./run-all.sh models` fetches one",
            path.display()
        ),
    }
}

fn first_given<'a>(matches: &ArgMatches, mut ids: impl Iterator<Item = &'a str>) -> Option<String> {
    let id = ids.find(|id| matches.value_source(id) == Some(ValueSource::CommandLine))?;
    Some(format!("--{}", id.replace('_', "-")))
}

struct Folder {
    started: Instant,
    program: Llama,
    checkpoint: Checkpoint,
    flags: ModelFlags,
    seed: u64,
    is_timed: bool,
    target: Target,
    /// There is none under `--emit`.
    job: Option<Job>,
}

impl Folder {
    /// No mistake that can be seen now should have to wait for the compiler.
    fn read(path: &Path, request: &Request) -> Result<Self> {
        let (started, matches) = (Instant::now(), request.matches());
        if let Some(flag) = first_given(matches, FOR_PROGRAMS.iter().copied()) {
            bail!("{flag} is for a Toy program, and not for a folder");
        }
        let flags =
            ModelFlags::from_arg_matches(matches).map_err(|cause| Error::new(cause.to_string()))?;
        let checkpoint = Checkpoint::open(path)?;
        let job = match matches.contains_id("emit") {
            true => None,
            false => Some(job(path, (&flags, matches), checkpoint.config().context)?),
        };
        Ok(Self {
            started,
            program: flags.program.as_deref().map_or_else(Llama::built_in, read_program)?,
            checkpoint,
            flags,
            seed: matches.get_one("seed").copied().unwrap_or(0),
            is_timed: matches.get_flag("bench"),
            target: request.target().clone(),
            job,
        })
    }

    fn weights(&self) -> Result<Weights<'_>> {
        Weights::plan(&self.checkpoint, self.flags.weights, &self.target)
    }

    fn run(&self, job: &Job, compile: &mut dyn FnMut() -> Result<Function>) -> Result {
        let model = Model::assemble(&self.weights()?, compile)?;
        let start = self.started.elapsed();
        if self.flags.perplexity {
            return output::print(format!("{:.4}\n", job.perplexity(&model)?));
        }
        let times =
            job.write(&model, Sampler::new(self.flags.temperature, self.flags.top_p, self.seed))?;
        if self.is_timed && job.tokens > 0 {
            Times { start, ..times }.report(model.bytes_per_token(), self.target.threads.get());
        }
        if self.target.timers { job.profile(&model) } else { Ok(()) }
    }
}

fn job(folder: &Path, (flags, matches): (&ModelFlags, &ArgMatches), context: usize) -> Result<Job> {
    let Some(text) = &flags.prompt else {
        bail!("the model needs a text to go on with: add --prompt TEXT")
    };
    let vocabulary = Vocabulary::open(folder)?;
    let prompt =
        if flags.chat { vocabulary.encode_chat(text)? } else { vocabulary.encode(text)? };
    let (length, least) = (prompt.len(), if flags.perplexity { 2 } else { 1 });
    ensure!(length >= least, "the prompt has {length} tokens, and needs at least {least}");
    ensure!(
        length <= context,
        "the prompt has {length} tokens, which is beyond the model's context of {context}"
    );
    let output = matches.get_one("output").cloned();
    Ok(Job { vocabulary, prompt, tokens: flags.tokens, caching: flags.cache, output })
}

/// The driver can show a line of the program only once it has been read, so this does so itself.
fn read_program(path: &Path) -> Result<Llama> {
    output::protect(path);
    let source = Source::read_text(path)?;
    Llama::parse(source.clone()).map_err(|error| {
        output::say(render(&error, Some(&source)).trim_end());
        Error::new(format!("{} is no Toy program", source.name()))
    })
}

impl Program for Folder {
    fn source(&self) -> &Source {
        &self.program.source
    }

    fn own_stage(&self) -> Result<String> {
        Ok(self.program.tree.to_string())
    }

    fn import<'c>(&self, context: &'c Context, _: &Request) -> Result<Imported<'c>> {
        Ok(Imported { module: self.program.import(context, &self.weights()?)?, inputs: None })
    }

    fn names(&self, _: &str) -> Names {
        self.program.names()
    }

    fn donated(&self) -> Vec<String> {
        self.program.donated()
    }

    fn run(&self, compile: &mut dyn FnMut() -> Result<Function>) -> Option<Result> {
        self.job.as_ref().map(|job| self.run(job, compile))
    }
}
