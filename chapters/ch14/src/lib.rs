//! Chapter 14: gradients, as a pass on `nn`.
//!
//! ```
//! use mountain_goat_tensor::{Tensor, TensorType};
//!
//! let x = Tensor::from(vec![3.0_f32, 4.0]);
//! let text = "def square(x) { return sum(x * x); }  def slope(x) { return grad(square)(x); }";
//! let slope = ch14::compile(text, "slope", &[TensorType::of(x.view())])?;
//! assert_eq!(slope.call(&[x.view()])?, [Tensor::from(vec![6.0_f32, 8.0])]);
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

mod activity;
mod control;
mod differentiate;
mod language;
pub mod onnx;
mod rules;
mod slices;
mod sweep;
mod totals;

/// The `train` dialect, which `Train.td` declares.
pub mod train {
    mountain_goat_bridge::include_dialect!("train");
}

use std::ffi::OsString;
use std::path::Path;

use ch12::toy::AnyInferShape;
use mountain_goat_bridge::{Registry, Result};
use mountain_goat_driver::{Chapter, FrontEnd, Source, Stage};
use mountain_goat_optimizer as optimizer;
use mountain_goat_runtime::{Function, Target};
use mountain_goat_tensor::TensorType;

pub use differentiate::Differentiate;
pub use language::{ConvertTrainToNn, language};
use train::{AnyDifferentiable, TrainOp};

// ANCHOR: chapter
/// The stages that take the place of chapter 12's last two.
pub const STAGES: &[Stage] = &[
    Stage::new(
        "nn",
        "nn ops, and the requests for gradients",
        "convert-train-to-nn, inline-calls, canonicalize, cse",
    )
    .quiet(),
    Stage::new("differentiated", "with the backward ops", "differentiate, canonicalize, cse"),
    Stage::new("linalg", "structured ops on tensors", "convert-nn-to-linalg").quiet(),
];

/// Chapter 12's, the `train` dialect with its passes, and the rules.
pub fn registry() -> Registry {
    ch12::registry()
        .dialect(train::DIALECT)
        .interface::<AnyInferShape, TrainOp>()
        .interface::<AnyDifferentiable, nn::AnyOp>()
        .interface::<AnyDifferentiable, train::VariableOp>()
        .interface::<AnyDifferentiable, slices::ExtractOp>()
        .interface::<AnyDifferentiable, slices::InsertOp>()
        .interface::<AnyDifferentiable, rules::SelectOp>()
        .pass::<ConvertTrainToNn>()
        .pass::<onnx::ReturnGradients>()
        .pass::<Differentiate>()
}
// ANCHOR_END: chapter

/// The compiler for Toy with `grad`.
pub fn chapter() -> Chapter {
    let front = ch12::STAGES.iter().take_while(|stage| stage.name != "nn");
    let stages = front.chain(STAGES).chain(optimizer::STAGES).copied().collect();
    let about =
        "Compile a Toy program that takes gradients, and run it. For ONNX, see `--grad --help`";
    Chapter::new("ch14", about, registry(), stages)
        .reading(FrontEnd { read: |request| ch12::read(request, language()), ..ch12::FRONT_END })
        .calling(ch12::choose_entry)
}

/// Toy and ONNX have other stages. This gives the compiler that a command line asks for.
pub fn chapter_for(words: &[OsString]) -> fn() -> Chapter {
    let is_model = |word: &OsString| Path::new(word).extension().is_some_and(|it| it == "onnx");
    if words.iter().any(|word| word == "--grad" || is_model(word)) {
        onnx::chapter
    } else {
        chapter
    }
}

/// Compiles one function of a program for tensors of some types, to call from Rust.
pub fn compile(text: &str, entry: &str, arguments: &[TensorType]) -> Result<Function> {
    compile_for(&Source::new("<text>", text)?, entry, arguments, &Target::default())
}

/// [`compile`], for a text that has a name, and for some target.
pub fn compile_for(
    source: &Source,
    entry: &str,
    arguments: &[TensorType],
    target: &Target,
) -> Result<Function> {
    ch12::compile_in((&chapter(), &language()), source, entry, arguments, target)
}
