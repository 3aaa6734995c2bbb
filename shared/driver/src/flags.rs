//! The command line. A flag arrives with the chapter that teaches it.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::error::ErrorKind;
use clap::{Args, Command, FromArgMatches};
use mountain_goat_runtime::OptLevel;

use crate::Chapter;
use crate::chapter::Job;

#[derive(Args)]
pub struct Flags {
    /// The program, as MLIR text or bytecode; `-` is standard input
    #[arg(required_unless_present = "list_stages")]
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
    pub run: RunFlags,
}

#[derive(Args, Default)]
pub struct RunFlags {
    /// How hard LLVM optimizes, from -O0 to -O3
    #[arg(short = 'O', value_name = "LEVEL", default_value = "3")]
    pub level: OptLevel,
}

impl Flags {
    /// Parses the words after the program's name.
    pub fn parse(chapter: &Chapter, words: Vec<OsString>) -> Result<Self, clap::Error> {
        let mut command = command(chapter);
        let matches = command.try_get_matches_from_mut(words)?;
        let mut flags = Self::from_arg_matches(&matches)?;
        if let Job::Run(_) = chapter.job {
            flags.run = RunFlags::from_arg_matches(&matches)?;
            if flags.out.is_some() && flags.emit.is_none() {
                let complaint = "-o needs --emit; a run prints to standard output";
                return Err(command.error(ErrorKind::MissingRequiredArgument, complaint));
            }
        }
        Ok(flags)
    }
}

fn command(chapter: &Chapter) -> Command {
    let name = chapter.name;
    let stages = chapter.pipeline.iter().map(|it| PossibleValue::new(it.name).help(it.summary));
    let others = [
        PossibleValue::new("all").help("every stage"),
        PossibleValue::new("html").help("a page on which to explore every stage"),
    ];
    let emit = PossibleValuesParser::new(stages.chain(others));

    let mut command = Flags::augment_args(Command::new(name));
    if let Job::Run(_) = chapter.job {
        command = RunFlags::augment_args(command);
    }
    command
        .no_binary_name(true)
        .args_override_self(true)
        .about(chapter.about)
        .version(env!("CARGO_PKG_VERSION"))
        .override_usage(format!("{name} [OPTIONS] <FILE>\n       {name} opt [FLAGS] <FILE>"))
        .after_help(format!("`{name} opt` is mlir-opt with this chapter's dialects and passes."))
        .mut_arg("emit", |arg| arg.value_parser(emit))
}
