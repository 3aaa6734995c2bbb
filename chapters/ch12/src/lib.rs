//! Chapter 12: Toy, the language of upstream's tutorial, with loops, branches and numpy's operators.
//!
//! ```
//! use mountain_goat_tensor::{Tensor, TensorType};
//!
//! let x = Tensor::from(vec![3.0_f32, 4.0]);
//! let text = "def length(x) { return sqrt(sum(x * x)); }";
//! let length = ch12::compile(text, "length", &[TensorType::of(x.view())])?;
//! assert_eq!(length.call(&[x.view()])?, [Tensor::scalar(5.0_f32)]);
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

mod entry;
mod front;
mod import;
mod infer;
mod lower;
mod print;
mod split;
pub mod syntax;
pub mod toy;

use mountain_goat_bridge::{Context, Editor, Module, Registry, Result, ensure};
use mountain_goat_driver::{Chapter, Source, Stage};
use mountain_goat_optimizer as optimizer;
use mountain_goat_runtime::{Function, Target};
use mountain_goat_tensor::TensorType;

pub use entry::{choose_entry, specialize, tensor_names};
pub use front::{FRONT_END, read, read_dynamic};
pub use import::{
    Arguments, BlockStatement, Body, Builtin, Callee, Language, MAX_CALL_DEPTH, Transform, Typed,
    import,
};
pub use infer::InferShapes;
pub use lower::{ConvertToyToNn, conversion, convert_elements, legality};
pub use split::SplitStructs;

// ANCHOR: chapter
/// The stages that lead to the optimizer's.
pub const STAGES: &[Stage] = &[
    Stage::source("ast", "the program as a tree"),
    Stage::new("toy", "generic functions, in SSA form", "check-toy-program"),
    Stage::new("expanded", "with small functions inlined", "inline{default-pipeline=}").quiet(),
    Stage::new("inferred", "with a shape for each value", "infer-shapes, symbol-dce").quiet(),
    Stage::new("canonical", "without needless casts and reshapes", "canonicalize").quiet(),
    Stage::new("split", "without structs", "split-structs, canonicalize").quiet(),
    Stage::new("nn", "nn ops, in loops of scf", "convert-toy-to-nn, canonicalize, cse").quiet(),
    Stage::new("linalg", "structured ops on tensors", "convert-nn-to-linalg").quiet(),
];

/// The optimizer's and `nn`'s, and the `toy` dialect with its passes.
pub fn registry() -> Registry {
    nn::register(optimizer::register(Registry::new()))
        .dialect(toy::DIALECT)
        .bufferizable::<print::PrintModel>()
        .pass::<toy::CheckProgram>()
        .pass::<InferShapes>()
        .pass::<SplitStructs>()
        .pass::<ConvertToyToNn>()
}

/// The compiler for Toy.
pub fn chapter() -> Chapter {
    let stages = [STAGES, optimizer::STAGES].concat();
    Chapter::new("ch12", "Compile a Toy program and run it", registry(), stages)
        .reading(FRONT_END)
        .calling(choose_entry)
}
// ANCHOR_END: chapter

/// Compiles one function of a program for tensors of some types, to call from Rust. A size may be
/// dynamic. Of several errors of syntax it gives the first.
pub fn compile(text: &str, entry: &str, arguments: &[TensorType]) -> Result<Function> {
    let source = Source::new("<text>", text)?;
    compile_in((&chapter(), &Language::default()), &source, entry, arguments, &Target::default())
}

/// A program's tree. Of several errors of syntax it gives the first.
pub fn parse(source: &Source, language: &Language) -> Result<syntax::Program> {
    let program =
        syntax::parse(source.name(), source.text().unwrap_or_default(), &language.keywords());
    program.map_err(|mut errors| errors.swap_remove(0))
}

/// [`compile`], with the compiler of a larger language, for some target.
pub fn compile_in(
    (chapter, language): (&Chapter, &Language),
    source: &Source,
    entry: &str,
    arguments: &[TensorType],
    target: &Target,
) -> Result<Function> {
    let context = chapter.context();
    chapter.compile_module(
        specialized(&context, source, language, entry, arguments)?,
        entry,
        target,
    )
}

/// A program as MLIR, with one function specialized for tensors of some types.
pub fn specialized<'c>(
    context: &'c Context,
    source: &Source,
    language: &Language,
    entry: &str,
    arguments: &[TensorType],
) -> Result<Module<'c>> {
    let program = parse(source, language)?;
    let mut module = import(context, &program, language)?;
    let count = entry::tensor_count(&module, entry)?;
    ensure!(count == arguments.len(), "`{entry}` takes {count} tensors");
    let names = entry::tensor_names(&program, entry);
    let inputs =
        Vec::from_iter(names.iter().zip(arguments).map(|(name, it)| entry::input(name, it)));
    entry::specialize(&Editor::new(&mut module), entry, Some(&inputs))?;
    Ok(module)
}
