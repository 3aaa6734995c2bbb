//! Chapter 9: pretrained ONNX models.
//!
//! ```
//! use mountain_goat_runtime::{Target, Tensor};
//!
//! let inputs = [Tensor::from_fn(&[1, 1, 28, 28], |_| 0.0_f32)?];
//! let lenet = ch09::compile("../../shared/examples/onnx/lenet.onnx", &inputs, &Target::default())?;
//! let scores = lenet.call(&[inputs[0].view()])?;
//! assert_eq!(scores[0].shape(), [1, 10]);
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

mod entry;
mod front;
mod import;
mod legacy;
pub mod onnx;

use std::path::Path;

use mountain_goat_bridge::{Context, Module, Registry, Result};
use mountain_goat_driver::{Chapter, Stage, map_bytes};
use mountain_goat_runtime::{Function, Target, Tensor};

pub use entry::name_entry;
pub use front::FRONT_END;
pub use import::{Dimensions, Import, reference as operator_reference};
pub use nn::{self, ConvertNnToLinalg};

// ANCHOR: chapter
/// The stages that lead to chapter 8's.
pub const STAGES: &[Stage] = &[
    Stage::source("proto", "what the file says, a line for each node"),
    Stage::new("nn", "a few ops for each node", "check-nn-program"),
    Stage::new(
        "canonical",
        "with constants folded, and shape arithmetic gone",
        "canonicalize, stabilize-log-sum-exp, canonicalize, cse",
    ),
    Stage::new("linalg", "structured ops on tensors", "convert-nn-to-linalg"),
];

/// Chapter 8's, and the `nn` dialect with its passes.
pub fn registry() -> Registry {
    nn::register(ch08::registry())
}

/// The compiler for ONNX.
pub fn chapter() -> Chapter {
    Chapter::new(
        "ch09",
        "Compile an ONNX model and run it",
        registry(),
        [STAGES, ch08::STAGES].concat(),
    )
    .reading(front::FRONT_END)
    .calling(entry::name_entry)
}
// ANCHOR_END: chapter

/// Compiles a model's file, for inputs like the given ones: of the same shapes, and of the same
/// values where those decide a shape.
pub fn compile(path: impl AsRef<Path>, inputs: &[Tensor], target: &Target) -> Result<Function> {
    compile_with(path.as_ref(), Some(inputs), target, |import, context| import.module(context))
}

/// Compiles a model's file for any size of its symbolic dimensions, as `--dynamic` does. It needs
/// inputs only if their values decide a shape.
pub fn compile_dynamic(
    path: impl AsRef<Path>,
    inputs: Option<&[Tensor]>,
    target: &Target,
) -> Result<Function> {
    compile_with(path.as_ref(), inputs, target, |import, context| import.dynamic_module(context))
}

fn compile_with(
    path: &Path,
    inputs: Option<&[Tensor]>,
    target: &Target,
    module: for<'c> fn(&Import, &'c Context) -> Result<Module<'c>>,
) -> Result<Function> {
    let chapter = chapter();
    let ((file, bytes), context) = (map_bytes(path, front::MAX_MODEL_SIZE)?, chapter.context());
    let model = onnx::Model::decode_blob(bytes, front::folder_of(path))?;
    let import = Import { file: &file, model: &model, dimensions: &Dimensions::new(), inputs };
    chapter
        .compile_module(module(&import, &context)?, "main", target)
        .map(Function::with_exact_types)
}
