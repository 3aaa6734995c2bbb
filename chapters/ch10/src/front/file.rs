//! A file of TOSA. Its `i8` is signed and the runtime's bytes are not, so on the command line such
//! a tensor is read and shown as `i32`.

use std::cell::OnceCell;
use std::path::Path;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Context, Function, Op, Result, Shaped, Value, bail, ensure};
use mountain_goat_driver::{Imported, Program, Request, Source};
use mountain_goat_runtime::{ElementType, Entry, Parameter, Tensor};

pub struct File {
    source: Source,
    /// For each result of the entry, whether it is signed bytes.
    signed_results: OnceCell<Vec<bool>>,
}

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { source: Source::read(path)?, signed_results: OnceCell::new() })
    }
}

impl Program for File {
    fn source(&self) -> &Source {
        &self.source
    }

    fn import<'c>(&self, context: &'c Context, request: &Request) -> Result<Imported<'c>> {
        let (module, matches) = (self.source.import(context, request)?.module, request.matches());
        let name =
            matches.get_one::<String>("entry").map_or("main", |it| it.trim_start_matches('@'));
        // What is wrong with an entry is for the driver to say.
        let Ok(entry) = Entry::find(&module, name) else {
            return Ok(Imported { module, inputs: None });
        };
        let function = Function::find(Op::root(&module), name).expect("`Entry::find` has found it");

        let returned = function.children().pop().into_iter().flat_map(Op::operands);
        let results = self.signed_results.get_or_init(|| returned.map(is_signed_bytes).collect());
        let is_raw = matches.get_raw("output_format").into_iter().flatten().any(|it| it == "bin");
        ensure!(
            !results.contains(&true) || !matches.contains_id("output") || is_raw,
            "@{name} returns i8, which cannot be written as .npy; add `--output-format bin`"
        );
        let signed: Vec<_> = function.block_arguments().into_iter().map(is_signed_bytes).collect();
        Ok(Imported { inputs: inputs(request, entry.signature.arguments, signed)?, module })
    }

    fn present(&self, _: &[Tensor], results: &[Tensor]) -> Option<String> {
        let signed = self.signed_results.get().filter(|it| it.contains(&true))?;
        let show = |(result, &is_signed): (&Tensor, &bool)| match is_signed {
            true => widen(result).ok().map(|it| format!("{it}\n")),
            false => Some(format!("{result}\n")),
        };
        results.iter().zip(signed).map(show).collect()
    }
}

/// A `tosa.rescale` that makes it or uses it may say that it is unsigned after all.
fn is_signed_bytes(tensor: Value) -> bool {
    let element = Shaped::of(tensor).and_then(|it| ElementType::of(it.shape().element()));
    let says = |op: Op, flag| op.attribute(flag) == Some(true);
    element == Some(ElementType::U8)
        && !tensor.defining_op().is_some_and(|op| says(op, "output_unsigned"))
        && !tensor.users().into_iter().any(|op| says(op, "input_unsigned"))
}

/// What `--input` gives, if the driver alone would misread it. A `.bin` file is right as it is.
fn inputs(
    request: &Request,
    mut arguments: Vec<Parameter>,
    mut signed: Vec<bool>,
) -> Result<Option<Vec<Tensor>>> {
    let words = request.matches().get_raw("input").into_iter().flatten();
    for ((argument, is_signed), word) in arguments.iter_mut().zip(&mut signed).zip(words) {
        *is_signed &= Path::new(word).extension().is_none_or(|it| !it.eq_ignore_ascii_case("bin"));
        if *is_signed {
            argument.element = ElementType::I32;
        }
    }
    if !signed.contains(&true) {
        return Ok(None);
    }
    let Some(given) = request.given_inputs(arguments)? else { return Ok(None) };
    let fit = |(index, tensor)| if signed[index] { narrow(&tensor, index) } else { Ok(tensor) };
    given.into_iter().enumerate().map(fit).collect::<Result<_>>().map(Some)
}

fn narrow(argument: &Tensor, index: usize) -> Result<Tensor> {
    let byte = |&number: &i32| match i8::try_from(number) {
        Ok(byte) => Ok(byte.cast_unsigned()),
        Err(_) => bail!("argument {index} is of i8, which cannot hold {number}"),
    };
    Tensor::new(argument.shape(), argument.as_slice()?.iter().map(byte).collect::<Result<_>>()?)
}

fn widen(result: &Tensor) -> Result<Tensor> {
    let bytes = result.as_slice::<u8>()?;
    Tensor::from_fn(result.shape(), |index| i32::from(bytes[index].cast_signed()))
}
