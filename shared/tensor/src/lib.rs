//! Tensors, and all that a program needs to call a compiled library on them. It builds and runs
//! without MLIR.
//!
//! | to | use |
//! |---|---|
//! | hold or borrow elements | [`Tensor`], [`TensorView`], [`TensorViewMut`], [`TypedView`] |
//! | name their type | [`DType`] at run time, [`Scalar`] in a bound, [`Number`] for a value of any |
//! | work out shapes | [`Size`], [`shape`] |
//! | read and write numpy's files | [`npy`] |
//! | call what `--emit shared` wrote | [`Function`], [`Prototype`] |
//!
//! ```no_run
//! use mountain_goat_tensor::{Function, Tensor};
//!
//! let add = Function::load("libadd.so", "add")?;
//! let x = Tensor::new(&[1, 2], vec![1.0_f32, 2.5])?;
//! let sums = add.call(&[x.view(), x.view()])?;
//! assert_eq!(sums[0].as_slice::<f32>()?, [2.0, 5.0]);
//! # Ok::<(), mountain_goat_tensor::Error>(())
//! ```
//!
//! Every other crate stands on this one, so its [`Error`] is theirs too.

mod dtype;
mod error;
mod frame;
mod function;
mod legacy;
pub mod mlir;
pub mod npy;
mod number;
mod prototype;
#[doc(hidden)]
pub mod raw;
pub mod shape;
mod tensor;

pub use half::{bf16, f16};
pub use ndarray;

pub use dtype::{DType, Kind, Scalar};
pub use error::{Error, Note, Place, Result};
pub use function::Function;
#[doc(hidden)]
pub use legacy::{Element, ElementType};
pub use number::Number;
pub use prototype::{Donation, Names, Prototype, TensorType};
pub use shape::Size;
pub use tensor::{Tensor, TensorView, TensorViewMut, TypedView};
