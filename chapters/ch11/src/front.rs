//! What the driver needs in order to take Bril where it would take MLIR.

use clap::{Arg, ArgAction, Command};
use mountain_goat_bridge::{Context, Editor, Result};
use mountain_goat_driver::{FrontEnd, Imported, Program, Request, Source};

use crate::import::import_with;
use crate::lower::UNCHECKED;
use crate::profile::{Counted, PROFILE, count_ops};
use crate::syntax::{self, Positions};

/// Reads Bril's text or JSON, or MLIR of `bril` ops.
pub const FRONT_END: FrontEnd =
    FrontEnd { flags, read: |request| read(request, Counted::AsWritten), tensor_format: None };

struct Bril {
    source: Source,
    /// Under `-p`.
    counted: Option<Counted>,
}

fn flags(command: Command) -> Command {
    let unchecked = Arg::new("unchecked").long("unchecked").action(ArgAction::SetTrue);
    let profile = Arg::new("profile").short('p').action(ArgAction::SetTrue);
    command
        .arg(unchecked.help("Leave out the checks of memory"))
        .arg(profile.help("Count the instructions that are executed, as `brili -p` does"))
        .mut_arg("file", |it| {
            it.help("Bril as text or JSON, or MLIR of bril ops; `-` is standard input")
        })
}

/// What [`FRONT_END`] does, with a choice of what `-p` counts.
pub fn read(request: &Request, counted: Counted) -> Result<Box<dyn Program>> {
    let counted = request.matches().get_flag("profile").then_some(counted);
    Ok(Box::new(Bril { source: Source::read_text(request.file())?, counted }))
}

impl Program for Bril {
    fn source(&self) -> &Source {
        &self.source
    }

    fn import<'c>(&self, context: &'c Context, request: &Request) -> Result<Imported<'c>> {
        // The explorer shows this very file, and not one that it was made from.
        let is_shown = request.matches().get_one::<String>("emit").is_some_and(|it| it == "html");
        let positions = if is_shown { Positions::Own } else { Positions::Recorded };
        let parse = |text| syntax::Program::parse_with(self.source.name(), text, positions);
        let bril = self.source.text().filter(|text| !is_mlir(text));
        let mut module = match bril {
            Some(text) => {
                import_with(context, &parse(text)?, self.counted == Some(Counted::AsWritten))?
            }
            None => self.source.import(context, request)?.module,
        };
        let editor = Editor::new(&mut module);
        if request.matches().get_flag("unchecked") {
            editor.set_attribute(editor.root(), UNCHECKED, ());
        }
        match self.counted {
            Some(Counted::Later) => editor.set_attribute(editor.root(), PROFILE, ()),
            Some(Counted::AsWritten) if bril.is_none() => count_ops(&editor),
            _ => {}
        }
        drop(editor);
        Ok(Imported { module, inputs: None })
    }
}

/// A program on standard input has no extension to tell by.
fn is_mlir(text: &str) -> bool {
    let starts = ["//", "\"builtin.", "\"bril.", "bril.", "module", "#loc = ", "#loc1 = "];
    starts.iter().any(|start| text.trim_start().starts_with(start))
}
