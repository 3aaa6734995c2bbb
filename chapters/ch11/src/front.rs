//! What the driver needs in order to take Bril where it would take MLIR.

use clap::{Arg, ArgAction, Command};
use mountain_goat_bridge::{Context, Editor, Result, ensure};
use mountain_goat_driver::{FrontEnd, Imported, Program, Request, Source};

use crate::lower::UNCHECKED;
use crate::syntax::Positions;
use crate::{import, syntax};

pub const FRONT_END: FrontEnd = FrontEnd { flags, read, tensor_format: None };

struct Bril(Source);

fn flags(command: Command) -> Command {
    let unchecked = Arg::new("unchecked").long("unchecked").action(ArgAction::SetTrue);
    let profile = Arg::new("profile").short('p').action(ArgAction::SetTrue).hide(true);
    command
        .arg(unchecked.help("Leave out the checks of memory"))
        .arg(profile)
        .mut_arg("file", |it| {
            it.help("Bril as text or JSON, or MLIR of bril ops; `-` is standard input")
        })
}

fn read(request: &Request) -> Result<Box<dyn Program>> {
    ensure!(
        !request.matches().get_flag("profile"),
        "`-p` is not supported: compiled code does not count its instructions as `brili` does"
    );
    Ok(Box::new(Bril(Source::read_text(request.file())?)))
}

impl Program for Bril {
    fn source(&self) -> &Source {
        &self.0
    }

    fn import<'c>(&self, context: &'c Context, request: &Request) -> Result<Imported<'c>> {
        // The explorer shows this very file, and not one that it was made from.
        let is_shown = request.matches().get_one::<String>("emit").is_some_and(|it| it == "html");
        let positions = if is_shown { Positions::Own } else { Positions::Recorded };
        let parse = |text| syntax::Program::parse_with(self.0.name(), text, positions);
        let mut module = match self.0.text().filter(|text| !is_mlir(text)) {
            Some(text) => import(context, &parse(text)?)?,
            None => self.0.import(context, request)?.module,
        };
        if request.matches().get_flag("unchecked") {
            let editor = Editor::new(&mut module);
            editor.set_attribute(editor.root(), UNCHECKED, ());
        }
        Ok(Imported { module, inputs: None })
    }
}

/// A program on standard input has no extension to tell by.
fn is_mlir(text: &str) -> bool {
    let starts = ["//", "\"builtin.", "\"bril.", "bril.", "module", "#loc = ", "#loc1 = "];
    starts.iter().any(|start| text.trim_start().starts_with(start))
}
