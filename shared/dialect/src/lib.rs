//! The `mg` dialect. `Mg.td` declares its ops, and this crate gives them their behaviour.
//!
//! ```
//! use mountain_goat_bridge::{Op, Registry, parse};
//!
//! let context = Registry::new().dialect(mg::DIALECT).context();
//! let text = "func.func @f(%a: tensor<2x3xf64>) {
//!     %t = mg.transpose %a : tensor<2x3xf64> to tensor<3x2xf64>
//!     return
//! }";
//! let module = parse(&context, "f.mlir", text)?;
//! let transpose = Op::root(&module).find_all::<mg::TransposeOp>()[0];
//! assert_eq!(transpose.result().shape().static_sizes(), Some(vec![3, 2]));
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```

#![forbid(unsafe_code)]

mod fold;
mod program;
mod verify;

pub use fold::MAX_FOLDED_ELEMENTS;
pub use mountain_goat_tensor::shape::MAX_RANK;
pub use program::CheckProgram;

// ANCHOR: include
mountain_goat_bridge::include_dialect!("mg");
// ANCHOR_END: include
