//! Calling a compiled function from Rust, whether it lives in the JIT or in a library.

use std::ops::Deref;
use std::path::Path;

use mountain_goat_bridge::{Module, Result};
use mountain_goat_tensor as tensor;

use crate::jit::Engine;
use crate::{Callable, DType, Signature, Target, Tensor, TensorView, TensorViewMut, exports};

/// A compiled function. It can be called any number of times, from any threads at once.
///
/// It is the [tensor crate's](tensor::Function), and can also come from the JIT.
///
/// ```
/// use mountain_goat_bridge::{Registry, parse, run_passes};
/// use mountain_goat_runtime::{Entry, Function, Target, Tensor};
///
/// // Chapter 6 adds the attribute and the `into` variant. With scalar results, that is a copy.
/// let body = "(%x: i32) -> i32 attributes {llvm.emit_c_interface} {
///     %y = arith.muli %x, %x : i32
///     return %y : i32
/// }";
/// let text = format!("func.func @square{body} func.func @mg.into.square{body}");
/// let context = Registry::new().context();
/// let mut module = parse(&context, "square.mlir", text)?;
/// let entry = Entry::find(&module, "square")?;
/// run_passes(&mut module, "convert-to-llvm")?;
///
/// let square = Function::jit(&module, &entry, &Target::default())?;
/// assert_eq!(square.call(&[Tensor::scalar(7).view()])?, [Tensor::scalar(49)]);
/// assert!(square.call(&[Tensor::scalar(7.0).view()]).is_err());
/// # Ok::<(), mountain_goat_bridge::Error>(())
/// ```
pub struct Function {
    pub(crate) exact: tensor::Function,
    pub(crate) signature: Signature,
    has_signed_bytes: bool,
}

/// Compiles an entry to memory. The module is in the LLVM dialect, and was lowered as chapter 6
/// does: the entry has a C wrapper and an `into` variant, and its results are fresh buffers.
pub fn jit_function(
    module: &Module,
    entry: &impl Callable,
    target: &Target,
) -> Result<tensor::Function> {
    // SAFETY: there are no further functions.
    unsafe { jit_function_with(module, entry, target, &[]) }
}

/// [`jit_function`], for a module that also calls some functions of this process, by these names.
///
/// # Safety
///
/// Each address must be that of a C function with the type that the module declares, for as long as
/// the result lives.
pub unsafe fn jit_function_with(
    module: &Module,
    entry: &impl Callable,
    target: &Target,
    functions: &[(&str, *const ())],
) -> Result<tensor::Function> {
    const PREFIX: &str = "entry";
    let prototype = entry.prototype();
    let engine = Engine::new(exports::attach(module, &prototype, PREFIX)?, target)?;
    functions.iter().for_each(|&(name, address)| engine.define(name, address as _));
    // SAFETY: the engine has a library's exports, and owns their code.
    unsafe { tensor::Function::bind(&prototype.name, PREFIX, engine, Engine::lookup) }
}

impl Function {
    /// Compiles an entry to memory, as [`jit_function`] does.
    pub fn jit(module: &Module, entry: &impl Callable, target: &Target) -> Result<Self> {
        jit_function(module, entry, target).map(Self::from)
    }

    /// [Loads](tensor::Function::load) an entry from a library, which must be one that you trust.
    pub fn load(library: impl AsRef<Path>, entry: &str) -> Result<Self> {
        tensor::Function::load(library, entry).map(Self::from)
    }

    /// The same function, for which no `u8` stands for an `i8`.
    pub fn with_exact_types(self) -> Self {
        Self { has_signed_bytes: false, ..self }
    }

    /// [Calls](tensor::Function::call) it.
    ///
    /// A tensor of `u8` may stand for one of `i8`, and results of `i8` come back as `u8` unless an
    /// argument is of `i8`. The tensor crate's function, which is `*self`, makes no such exception.
    #[inline]
    pub fn call(&self, arguments: &[TensorView]) -> Result<Vec<Tensor>> {
        match self.has_signed_bytes {
            false => self.exact.call(arguments),
            true => self.call_with_bytes(arguments),
        }
    }

    /// [Calls](tensor::Function::call_into) it with room for its results. A tensor of `u8` may stand
    /// for one of `i8`.
    #[inline]
    pub fn call_into(&self, arguments: &[TensorView], results: &mut [TensorViewMut]) -> Result {
        match self.has_signed_bytes {
            false => self.exact.call_into(arguments, results),
            true => self.call_into_bytes(arguments, results),
        }
    }
}

impl From<tensor::Function> for Function {
    fn from(exact: tensor::Function) -> Self {
        let prototype = exact.prototype();
        let mut types = prototype.arguments.iter().chain(&prototype.results);
        let has_signed_bytes = types.any(|it| it.dtype == DType::I8);
        Self { signature: Signature::nearest(prototype), has_signed_bytes, exact }
    }
}

impl Deref for Function {
    type Target = tensor::Function;

    fn deref(&self) -> &tensor::Function {
        &self.exact
    }
}
