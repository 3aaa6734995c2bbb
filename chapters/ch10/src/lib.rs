//! Chapter 10: write a tensor function in Rust, and get a native library through TOSA.
//!
//! ```
//! use ch10::Tensor;
//!
//! fn layer(x: &Tensor, weights: &Tensor) -> Tensor {
//!     (x.matmul(weights) + 1).relu()
//! }
//!
//! let x = Tensor::new([1, 2], vec![1.0_f32, -2.0]);
//! let weights = Tensor::new([2, 2], vec![3.0_f32, 0.0, 1.0, 4.0]);
//! assert_eq!(layer(&x, &weights).to_vec::<f32>()?, [2.0, 0.0]);
//!
//! let compiled = ch10::compile(layer, [x.spec().dynamic(0), weights.spec()])?;
//! assert_eq!(compiled.call([&x, &weights]).to_vec::<f32>()?, [2.0, 0.0]);
//! # Ok::<(), ch10::Error>(())
//! ```

#![forbid(unsafe_code)]

mod compile;
mod eager;
mod entry;
pub mod examples;
mod front;
mod op;
mod pipelines;
mod shapes;
mod tensor;
mod tosa;
mod trace;
mod weights;

pub use mountain_goat_bridge::{Error, Result, Size};
pub use mountain_goat_runtime::{ElementType, OptLevel, Target};

pub use compile::{Compiled, compile, jit};
pub use op::Window;
pub use pipelines::{PLAIN, STAGES, chapter, registry};
pub use shapes::Spec;
pub use tensor::free::*;
pub use tensor::{Operand, Tensor};
pub use trace::{Outputs, TensorFunction, Trace, trace};
