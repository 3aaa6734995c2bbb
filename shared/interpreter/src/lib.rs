//! A plain interpreter for `mg` programs. It shares no code with the lowerings or the folds, so it
//! can tell whether they are right.
//!
//! ```
//! use mountain_goat_bridge::{Registry, parse};
//! use mountain_goat_interpreter::{Interpreter, Liberties, Precision, Tensor};
//!
//! let context = Registry::new().dialect(mg::DIALECT).context();
//! let text = "func.func @root(%x: tensor<?xf64>) {
//!     %y = mg.sqrt %x : tensor<?xf64> -> tensor<?xf64>
//!     mg.print %y : tensor<?xf64>
//!     return
//! }";
//! let module = parse(&context, "root.mlir", text)?;
//! let mut interpreter = Interpreter::new(&module, Liberties::NONE);
//! interpreter.call("root", vec![Tensor::new(Precision::F64, &[2], [9.0, 16.0]).into()])?;
//! assert_eq!(interpreter.printed()[0].values(), Some(vec![3.0, 4.0]));
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```
//!
//! # More than one right answer
//!
//! IEEE 754 fixes most results to the bit, but not `exp` or `log`, and a fast compiler reorders
//! sums. One tolerance for a whole program would be too tight after a cancellation and too loose
//! everywhere else. So each element is a [`Range`]: the numbers that a compiler with certain
//! [`Liberties`] may give. Where no liberty has a say, the range holds one number.

#![forbid(unsafe_code)]

mod arithmetic;
mod interpreter;
mod ops;
mod precision;
mod range;
mod sum;
mod tensor;

pub use arithmetic::Liberties;
pub use interpreter::{Datum, Interpreter};
pub use precision::Precision;
pub use range::Range;
pub use tensor::Tensor;
