//! The command line. A flag arrives with the chapter that teaches it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::thread::available_parallelism;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, FromArgMatches, ValueEnum, value_parser};
use mountain_goat_runtime::{Cpu, OptLevel, Target};

use crate::chapter::Job;
use crate::tensors::possible_files;
use crate::{Chapter, TensorFormat};

#[derive(Args)]
pub struct Flags {
    /// The program, as MLIR text or bytecode; `-` is standard input
    #[arg(index = 1, required_unless_present = "list_stages")]
    pub file: Option<PathBuf>,

    /// Print the names of the stages, in order
    #[arg(long, conflicts_with_all = ["emit", "out"])]
    pub list_stages: bool,

    /// Stop after a stage and print it
    #[arg(long, value_name = "STAGE")]
    pub emit: Option<String>,

    /// Write to a file instead, which is replaced only on success
    #[arg(short = 'o', value_name = "OUT")]
    pub out: Option<PathBuf>,

    #[arg(skip)]
    pub target: Target,

    #[arg(skip)]
    pub call: CallFlags,

    #[arg(skip)]
    pub schedule: Option<PathBuf>,

    #[arg(skip)]
    pub remarks: bool,

    #[arg(skip)]
    pub donate: Vec<String>,

    #[arg(skip)]
    pub arguments: Vec<OsString>,

    #[arg(skip)]
    pub matches: ArgMatches,
}

/// From chapter 4.
#[derive(Args)]
struct RunFlags {
    /// How hard LLVM optimizes, from -O0 to -O3
    #[arg(short = 'O', value_name = "LEVEL", default_value = "3")]
    level: OptLevel,

    /// Add debug information, for gdb; stepping works best with -O0
    #[arg(short = 'g')]
    debug_info: bool,
}

/// From chapter 6.
#[derive(Args, Default)]
pub struct CallFlags {
    /// The function to call or to export [default: main]
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,

    /// Once for each argument: a .npy, .csv, .txt or raw .bin file, or numbers such as 1,2,3
    #[arg(long, value_name = "X", allow_hyphen_values = true, conflicts_with = "emit")]
    pub input: Vec<OsString>,

    /// Make the arguments up, the same on every run
    #[arg(long, conflicts_with_all = ["input", "emit"])]
    pub random_inputs: bool,

    /// Make other random inputs [default: 0]
    #[arg(long, value_name = "N", requires = "random_inputs")]
    pub seed: Option<u64>,

    /// Write the results to DIR/output_0.npy and so on, instead of printing them
    #[arg(long, value_name = "DIR", conflicts_with = "emit")]
    pub output: Option<PathBuf>,

    /// The format of those files
    #[arg(long, value_name = "FORMAT", default_value = "npy", requires = "output")]
    pub output_format: OutputFormat,

    /// Report the compile time, and the median and spread of the run time
    #[arg(long, conflicts_with = "emit")]
    pub bench: bool,

    #[arg(skip)]
    pub tensor_format: Option<TensorFormat>,
}

/// From chapter 8.
#[derive(Args)]
struct TargetFlags {
    /// Compile for another CPU, such as x86-64-v3 (AVX2) or neoverse-n1 (NEON)
    #[arg(long, value_name = "NAME", default_value = "host")]
    cpu: Cpu,

    /// The most threads that a call uses [default: all cores for a run, 1 with --emit]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// Apply a script of the transform dialect, in place of the optimizer
    #[arg(long, value_name = "FILE", conflicts_with = "profile")]
    schedule: Option<PathBuf>,
}

/// From chapter 8.
#[derive(Args)]
struct ProfileFlags {
    /// Report each kernel's share of the run time, its rate, and its source ops
    #[arg(long, conflicts_with_all = ["emit", "bench"])]
    profile: bool,
}

/// From chapter 8.
#[derive(Args)]
struct RemarkFlags {
    /// Say what the optimizer makes of each op, and why
    #[arg(long)]
    remarks: bool,
}

/// From chapter 15.
#[derive(Args)]
struct DonationFlags {
    /// Let callers give this argument away, so that it becomes a result with no copy
    #[arg(long, value_name = "NAME")]
    donate: Vec<String>,
}

/// From chapter 11.
#[derive(Args)]
struct ProcessFlags {
    /// The arguments of the program's `main`
    #[arg(index = 2, value_name = "ARG", conflicts_with = "emit")]
    arguments: Vec<OsString>,
}

impl ProcessFlags {
    /// clap takes `-1e-3` and `-Infinity` for flags. So a negative number passes through it behind
    /// a character that no word of a command line can hold.
    const SHIELD: &str = "\0";

    fn shield(word: OsString) -> OsString {
        let number = word.to_str().filter(|it| it.starts_with('-') && it.parse::<f64>().is_ok());
        number.map(|it| [Self::SHIELD, it].concat().into()).unwrap_or(word)
    }

    fn unshield(word: OsString) -> OsString {
        word.to_str().and_then(|it| it.strip_prefix(Self::SHIELD)).map(Into::into).unwrap_or(word)
    }
}

/// How `--output` writes a tensor.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum OutputFormat {
    /// numpy's format
    #[default]
    Npy,
    /// the elements alone, in row-major order
    Bin,
}

/// What `--emit` can make ahead of time.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Product {
    /// assembly
    Asm,
    /// an object file
    Object,
    /// a shared library, and a C header beside it
    Shared,
    /// a Python module, and its library beside it
    Python,
    /// an executable
    Exe,
}

impl CallFlags {
    /// The name of the entry, without an `@`.
    pub fn entry_name(&self) -> &str {
        self.entry.as_deref().map_or("main", |name| name.strip_prefix('@').unwrap_or(name))
    }
}

impl Flags {
    /// Parses the words after the program's name.
    pub fn parse(chapter: &Chapter, mut words: Vec<OsString>) -> Result<Self, clap::Error> {
        if matches!(chapter.job, Job::StandAlone(_)) {
            words = words.into_iter().map(ProcessFlags::shield).collect();
        }
        let mut command = command(chapter);
        let matches = command.try_get_matches_from_mut(words)?;
        let mut flags = Self { matches: matches.clone(), ..Self::from_arg_matches(&matches)? };
        if matches!(chapter.job, Job::PrintLastStage) {
            return Ok(flags);
        }
        let RunFlags { level, debug_info } = RunFlags::from_arg_matches(&matches)?;
        flags.target = Target::from(level).with_debug_info(debug_info);
        if matches!(chapter.job, Job::Call(_)) {
            flags.call = CallFlags::from_arg_matches(&matches)?;
            flags.call.tensor_format = chapter.front_end.tensor_format;
        }
        if matches!(chapter.job, Job::StandAlone(_)) {
            let ProcessFlags { arguments } = ProcessFlags::from_arg_matches(&matches)?;
            flags.arguments = arguments.into_iter().map(ProcessFlags::unshield).collect();
        }
        if chapter.optimizes() {
            let TargetFlags { cpu, threads, schedule } = TargetFlags::from_arg_matches(&matches)?;
            let default = || if flags.emit.is_none() { default_threads() } else { 1 };
            flags.target = flags.target.with_threads(threads.map_or_else(default, usize::from));
            (flags.target.cpu, flags.schedule) = (cpu, schedule);
        }
        if chapter.optimizes() || chapter.back_end.is_some() {
            flags.target.timers = ProfileFlags::from_arg_matches(&matches)?.profile;
        }
        if chapter.holds_remarks() {
            flags.remarks = RemarkFlags::from_arg_matches(&matches)?.remarks;
        }
        if chapter.takes_donations {
            flags.donate = DonationFlags::from_arg_matches(&matches)?.donate;
        }
        let complaint = match (&flags.emit, flags.product(), &flags.out) {
            _ if flags.schedule.is_some()
                && chapter.pipeline_at(flags.target.level) != chapter.pipeline() =>
            {
                "--schedule needs -O3"
            }
            _ if flags.target.timers
                && chapter.pipeline_at(flags.target.level) != chapter.pipeline() =>
            {
                "--profile needs -O3"
            }
            (None, _, Some(_)) => "-o needs --emit; a run prints to standard output",
            (_, Some(Product::Object | Product::Shared | Product::Exe), None) => {
                "a binary file needs a name: add -o OUT"
            }
            (_, Some(Product::Shared), Some(out))
                if out.extension().is_some_and(|it| it == "h") || crate::output::is_stdout(out) =>
            {
                "-o must name the library; its header goes beside it"
            }
            (_, Some(Product::Python), out)
                if out.as_ref().and_then(|it| it.extension()).is_none_or(|it| it != "py") =>
            {
                "-o must name the module, as in -o model.py; its library goes beside it"
            }
            _ => return Ok(flags),
        };
        Err(command.error(ErrorKind::MissingRequiredArgument, complaint))
    }

    /// Where `-o` says to write, or `-`.
    pub fn out(&self) -> &Path {
        self.out.as_deref().unwrap_or(Path::new("-"))
    }

    /// Every word that may name a file to read.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        let tensors = self.call.input.iter().flat_map(|word| possible_files(word));
        self.file.iter().chain(&self.schedule).map(PathBuf::as_path).chain(tensors)
    }

    pub fn product(&self) -> Option<Product> {
        Product::from_str(self.emit.as_deref()?, false).ok()
    }
}

fn command(chapter: &Chapter) -> Command {
    let name = chapter.name;
    let stages = chapter.pipeline.iter().map(|it| PossibleValue::new(it.name).help(it.summary));
    let mut emit: Vec<_> = stages.collect();
    emit.push(PossibleValue::new("all").help("every stage"));
    emit.push(PossibleValue::new("html").help("a page on which to explore every stage"));

    let mut command = Flags::augment_args(Command::new(name));
    if !matches!(chapter.job, Job::PrintLastStage) {
        command = RunFlags::augment_args(command);
    }
    if matches!(chapter.job, Job::Call(_)) {
        command = CallFlags::augment_args(command);
    }
    if let Some(back_end) = chapter.back_end {
        command = (back_end.flags)(ProfileFlags::augment_args(command));
        emit.extend(
            back_end.formats.iter().map(|&(name, help)| PossibleValue::new(name).help(help)),
        );
    } else if matches!(chapter.job, Job::Call(_)) {
        emit.extend(Product::value_variants().iter().filter_map(Product::to_possible_value));
    }
    if matches!(chapter.job, Job::RunMain) {
        emit.extend(Product::Exe.to_possible_value());
    }
    let mut usage = format!("{name} [OPTIONS] <FILE>");
    if matches!(chapter.job, Job::StandAlone(_)) {
        command = ProcessFlags::augment_args(command);
        emit.extend(Product::Exe.to_possible_value());
        usage += " [ARG]...";
    }
    emit.extend(chapter.export.map(|it| PossibleValue::new(it.name).help(it.about)));
    if chapter.optimizes() {
        command = ProfileFlags::augment_args(TargetFlags::augment_args(command));
    }
    if chapter.holds_remarks() {
        command = RemarkFlags::augment_args(command);
    }
    if chapter.takes_donations {
        command = DonationFlags::augment_args(command);
    }
    let command = command
        .no_binary_name(true)
        .args_override_self(true)
        .about(chapter.about)
        .long_about(None)
        .version(env!("CARGO_PKG_VERSION"))
        .override_usage(format!("{usage}\n       {name} opt [FLAGS] <FILE>\n       {name} lsp"))
        .after_help(format!(
            "`{name} opt` is mlir-opt with this chapter's dialects and passes.\n\
             `{name} lsp` is MLIR's language server, for an editor to start."
        ))
        .mut_arg("emit", |arg| arg.value_parser(PossibleValuesParser::new(emit)));
    (chapter.front_end.flags)(command)
}

/// A thread for each core. Without OpenMP there is one, and a note says why.
fn default_threads() -> usize {
    let cores = available_parallelism().map_or(1, usize::from);
    match mountain_goat_runtime::openmp_library() {
        Err(cause) if cores > 1 => {
            crate::output::note(&format!("running on one thread, since {cause}"));
            1
        }
        _ => cores,
    }
}
