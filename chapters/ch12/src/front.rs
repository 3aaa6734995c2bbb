//! What the driver needs in order to take Toy where it would take MLIR.

use clap::Command;
use clap::builder::Resettable;
use mountain_goat_bridge::{Context, Editor, Module, Result, bail, ensure};
use mountain_goat_driver::{FrontEnd, Imported, Program, Request, Source, output, render};
use mountain_goat_tensor::{Names, Tensor};
use nn::{Dim, shapes};

use crate::toy::{Array, CallOp};
use crate::{Language, entry, import, syntax};

/// A tree takes some forty times the room of its text. Larger data belongs in an `--input`.
const MAX_PROGRAM_SIZE: usize = 16 << 20;

/// Reads Toy as it is.
pub const FRONT_END: FrontEnd =
    FrontEnd { flags, read: |request| read(request, Language::default()), tensor_format: None };

struct Toy {
    source: Source,
    /// A file of MLIR has none.
    language: Option<Language>,
    dynamic_axes: Vec<String>,
}

fn flags(command: Command) -> Command {
    command
        .mut_arg("file", |it| {
            it.help("A Toy program, or a .mlir file of toy ops; `-` is standard input")
        })
        // Inputs decide shapes, so they matter even when nothing runs.
        .mut_arg("input", |it| it.conflicts_with(Resettable::Reset))
}

/// What [`FRONT_END`] does, for a larger language.
pub fn read(request: &Request, language: Language) -> Result<Box<dyn Program>> {
    read_dynamic(request, language, Vec::new())
}

/// [`read`], for any size along some axes of the inputs. `x.0` is the first axis of `x`.
pub fn read_dynamic(
    request: &Request,
    language: Language,
    dynamic_axes: Vec<String>,
) -> Result<Box<dyn Program>> {
    let path = request.file();
    if path.extension().is_some_and(|it| it == "mlir" || it == "mlirbc") {
        return Ok(Box::new(Toy { source: Source::read(path)?, language: None, dynamic_axes }));
    }
    let source = Source::read_text(path)?;
    ensure!(
        source.text().is_some_and(|text| text.len() <= MAX_PROGRAM_SIZE),
        "{} is no text, or is larger than the limit of {} MiB",
        source.name(),
        MAX_PROGRAM_SIZE >> 20
    );
    Ok(Box::new(Toy { source, language: Some(language), dynamic_axes }))
}

impl Toy {
    /// The driver prints one error, so this prints those before it.
    fn tree(&self, language: &Language) -> Result<syntax::Program> {
        let text = self.source.text().unwrap_or_default();
        syntax::parse(self.source.name(), text, &language.keywords()).map_err(|mut errors| {
            let last = errors.pop().expect("a failure has an error");
            errors.iter().for_each(|it| output::say(render(it, Some(&self.source)).trim_end()));
            last
        })
    }
}

impl Program for Toy {
    fn source(&self) -> &Source {
        &self.source
    }

    fn names(&self, entry: &str) -> Names {
        let tree = self.language.as_ref().and_then(|language| self.tree(language).ok());
        Names::new(tree.map_or(Vec::new(), |it| entry::tensor_names(&it, entry)), Vec::new())
    }

    fn own_stage(&self) -> Result<String> {
        match &self.language {
            Some(language) => Ok(self.tree(language)?.to_string()),
            None => self.source.own_stage(),
        }
    }

    fn import<'c>(&self, context: &'c Context, request: &Request) -> Result<Imported<'c>> {
        let mut module = match &self.language {
            Some(language) => import(context, &self.tree(language)?, language)?,
            None => self.source.import(context, request)?.module,
        };
        let inputs = match entry::tensor_count(&module, request.entry_name()) {
            Ok(count) => {
                let names = self.names(request.entry_name());
                specialize(
                    &mut module,
                    (count, &names.arguments),
                    &self.dynamic_axes,
                    &request.with_names(names.clone()),
                )?
            }
            // A program needs no entry to be looked at.
            Err(_) if request.matches().contains_id("emit") => None,
            Err(missing) => return Err(missing),
        };
        if request.wants_debug_info() {
            let module = Editor::new(&mut module);
            for call in module.root().find_all::<CallOp>() {
                module.set_attribute(*call, CallOp::KEEP, ());
            }
        }
        Ok(Imported { module, inputs })
    }
}

/// Takes the number of the entry's tensors, and any names. Gives the inputs, if there are any.
fn specialize(
    module: &mut Module,
    (count, names): (usize, &[String]),
    dynamic_axes: &[String],
    request: &Request,
) -> Result<Option<Vec<Tensor>>> {
    let inputs = request.arguments_as_given(count)?;
    let array = |input: &Tensor| Array::holding(input.dtype(), shapes::all(input.shape()));
    let mut arrays = Vec::from_iter(inputs.iter().flatten().map(array));
    for word in dynamic_axes {
        let size = word.rsplit_once('.').and_then(|(name, axis)| {
            let array = arrays.get_mut(names.iter().position(|known| known == name)?)?;
            array.shape.get_mut(axis.parse::<usize>().ok()?)
        });
        let Some(size) = size else {
            bail!("--dynamic {word} names no axis of an --input; write it as in x.0")
        };
        *size = Dim::named(word);
    }
    let arrays = inputs.is_some().then_some(&arrays[..]);
    entry::specialize(&Editor::new(module), request.entry_name(), arrays).map(|()| inputs)
}
