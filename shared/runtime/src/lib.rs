//! Runs modules that have been lowered to the LLVM dialect. [`Jit`] runs a program's `@main`,
//! [`Function`] calls any entry on [`Tensor`]s, and [`aot`] makes libraries and executables.
//!
//! ```
//! use mountain_goat_bridge::{Registry, parse, run_passes};
//! use mountain_goat_runtime::{Jit, OptLevel};
//!
//! let context = Registry::new().context();
//! let text = "func.func @main() -> i32 {
//!     %answer = arith.constant 42 : i32
//!     return %answer : i32
//! }";
//! let mut module = parse(&context, "answer.mlir", text)?;
//! run_passes(&mut module, "convert-to-llvm")?;
//! assert_eq!(Jit::new(&module, OptLevel::O3)?.run_main()?.result, Some(42));
//! # Ok::<(), mountain_goat_bridge::Error>(())
//! ```
//!
//! # Trust
//!
//! Compiled code does whatever its IR says, and this crate cannot tell whether that is safe. Each
//! chapter's first stage admits only programs that lower to code which stays inside its buffers.
//! An [`Entry`] is trusted too: it must have been found in the module that it is compiled with.

pub mod aot;
mod cpu;
pub mod debug;
mod entry;
mod exports;
mod function;
mod harness;
mod jit;
mod legacy;
mod llvm;
mod openmp;
mod print;
pub mod process;
mod profile;
mod scratch;
pub mod signals;
mod support;
mod target;
mod weights;

pub use mountain_goat_passes::hardware::Hardware;
pub use mountain_goat_tensor::{
    DType, Prototype, Scalar, Tensor, TensorType, TensorView, TensorViewMut, ndarray,
};

pub use cpu::{Cpu, Model};
pub use entry::{Callable, Entry, find_prototype};
pub use function::{Function, jit_function, jit_function_with};
pub use jit::{Jit, Run, openmp_library};
pub use llvm::to_llvm_ir;
pub use print::{Printed, capture_prints};
pub use profile::{KernelProfile, profile};
pub use target::{OptLevel, Target};

// For the driver, and for programs of version 0.1.
pub use weights::without_weights;
#[doc(hidden)]
pub use {
    legacy::{Element, ElementType, Parameter, Signature},
    print::check_stdout,
    scratch::Scratch,
};
