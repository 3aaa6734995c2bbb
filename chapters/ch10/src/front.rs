//! What the command compiles: a file, or an `--example` in its place.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Arg, Command};
use mountain_goat_bridge::{Context, Result, ensure};
use mountain_goat_driver::{FrontEnd, Imported, Program, Request, Source};
use mountain_goat_runtime::Tensor;

use crate::examples;

pub const FRONT_END: FrontEnd = FrontEnd { flags, read, ..FrontEnd::MLIR };

struct Example {
    name: String,
    rust: Source,
}

fn flags(command: Command) -> Command {
    let example = Arg::new("example")
        .long("example")
        .value_name("NAME")
        .value_parser(PossibleValuesParser::new(examples::NAMES))
        .conflicts_with("file")
        .help("Trace a built-in Rust function, in place of reading a file");
    let weights = Arg::new("weights")
        .long("weights")
        .value_name("DIR")
        .value_parser(clap::value_parser!(PathBuf))
        .requires("example")
        .help("For `--example lenet`, the weights that chapter 14 has trained");
    command.args([example, weights]).mut_arg("file", |it| it.required_unless_present("example"))
}

fn read(request: &Request) -> Result<Box<dyn Program>> {
    match request.matches().get_one::<String>("example") {
        Some(name) => Ok(Box::new(Example {
            name: name.clone(),
            rust: Source::new(examples::SOURCE.0, examples::SOURCE.1)?,
        })),
        None => (FrontEnd::MLIR.read)(request),
    }
}

impl Program for Example {
    fn source(&self) -> &Source {
        &self.rust
    }

    fn import<'c>(&self, context: &'c Context, request: &Request) -> Result<Imported<'c>> {
        let weights = request.matches().get_one::<PathBuf>("weights").map(PathBuf::as_path);
        ensure!(
            weights.is_none() || self.name == "lenet",
            "only `--example lenet` takes --weights"
        );
        let lenet = weights.map(examples::LeNet::load).transpose()?;
        let (trace, inputs) = examples::named(&self.name, lenet)?;
        let inputs = inputs.iter().map(|it| it.data().cloned()).collect::<Result<_>>()?;
        let has_others =
            request.matches().contains_id("input") || request.matches().get_flag("random_inputs");
        Ok(Imported { module: trace.module(context), inputs: (!has_others).then_some(inputs) })
    }

    /// LeNet shows the image and its verdict.
    fn present(&self, inputs: &[Tensor], results: &[Tensor]) -> Option<String> {
        let pixels = inputs.first().filter(|_| self.name == "lenet")?.as_slice::<f32>().ok()?;
        let shade = |pixel: &f32| ["  ", "..", "++", "##"][((pixel * 4.0) as usize).min(3)];
        let rows = pixels
            .chunks(28)
            .map(|row| row.iter().map(shade).collect::<String>().trim_end().to_owned() + "\n");
        let chances = results[0].as_slice::<f32>().ok()?.iter().enumerate();
        let (digit, chance) = chances.max_by(|x, y| x.1.total_cmp(y.1))?;
        let picture = rows.collect::<String>();
        Some(format!(
            "{}\n\nLeNet reads {digit}, with probability {chance:.2}\n",
            picture.trim_matches('\n')
        ))
    }
}
