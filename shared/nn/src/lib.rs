//! The `nn` dialect: the few ops that neural networks are made of. `Nn.td` declares them.
//!
//! | to | use |
//! |---|---|
//! | write ops as formulas | [`Net`], [`Term`] |
//! | know the sizes of a result | [`shapes`], [`Dim`] |
//! | run an op at compile time | [`evaluate`], [`evaluate_sizes`] |
//! | compile a program | [`register`], and then [`CheckProgram`], [`StabilizeLogSumExp`] and [`ConvertNnToLinalg`] |
//!
//! ```
//! use mountain_goat_bridge::{Registry, parse, print, run_passes};
//!
//! let context = nn::register(Registry::new()).context();
//! let text = r#"func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
//!     %y = nn.map "exp" %x : (tensor<4xf32>) -> tensor<4xf32>
//!     return %y : tensor<4xf32>
//! }"#;
//! let mut module = parse(&context, "exp.mlir", text)?;
//! run_passes(&mut module, "check-nn-program, convert-nn-to-linalg")?;
//! assert!(print(&module).contains("math.exp"));
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

mod build;
mod casts;
mod conditions;
mod constants;
mod control;
mod dim;
mod fold;
mod functions;
mod legacy;
mod lower;
mod program;
pub mod shapes;
mod stabilize;
mod symbolic;
mod types;
mod verify;

use mountain_goat_bridge::Registry;

pub use build::{Net, Operand, Term};
pub use dim::Dim;
pub use fold::evaluate;
#[doc(hidden)]
pub use legacy::NnOp;
pub use lower::ConvertNnToLinalg;
pub use mountain_goat_tensor::Number;
pub use program::{CheckProgram, only_function};
pub use stabilize::StabilizeLogSumExp;
pub use symbolic::evaluate_sizes;
pub use types::{dims, dims_of, element, element_of, is_half, sizes, tensor_type};

mountain_goat_bridge::include_dialect!("nn");

/// Adds the dialect and its passes.
pub fn register(registry: Registry) -> Registry {
    registry
        .dialect(DIALECT)
        .pass::<CheckProgram>()
        .pass::<StabilizeLogSumExp>()
        .pass::<ConvertNnToLinalg>()
}
