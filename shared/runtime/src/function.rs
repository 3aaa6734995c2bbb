//! Calling a compiled function from Rust, whether it lives in the JIT or in a library.

use std::any::Any;
use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::path::Path;

use mountain_goat_bridge::{Error, Module, Result, bail, ensure};

use crate::frame::{Frame, Packed, Room, make_bools_valid, take_result};
use crate::jit::Engine;
use crate::{Entry, Parameter, Signature, Target, Tensor, TensorView, TensorViewMut, exports};

/// A compiled function. It can be called any number of times, from any threads at once.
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
    name: String,
    signature: Signature,
    frame_size: usize,
    allocating: Packed,
    into: Packed,
    /// The JIT engine or the library.
    _code: Box<dyn Any + Send + Sync>,
}

impl Function {
    /// Compiles an entry to memory. The module is in the LLVM dialect, and was lowered as chapter 6
    /// does: the entry has a C wrapper and an `into` variant, and its results are fresh buffers.
    pub fn jit(module: &Module, entry: &Entry, target: &Target) -> Result<Self> {
        const PREFIX: &str = "entry";
        let engine = Engine::new(exports::attach(module, entry, PREFIX)?, target)?;
        Self::bind(&entry.name, PREFIX, engine, Engine::lookup)
    }

    /// Loads an entry from a library that [`aot::shared_library`](crate::aot::shared_library) made.
    /// Loading runs the library's code, so it must be one that you trust. While a path is
    /// loaded, the system gives the same code for it, even if the file has been replaced.
    pub fn load(library: impl AsRef<Path>, entry: &str) -> Result<Self> {
        let path = library.as_ref();
        let cannot = |cause: &dyn std::error::Error| {
            Error::new(format!(
                "cannot load {}: {}",
                path.display(),
                cause.source().unwrap_or(cause)
            ))
        };
        // Without a slash, the system would search its own folders instead.
        let absolute = path.canonicalize().map_err(|error| cannot(&error))?;
        // SAFETY: the caller trusts the library.
        let library =
            unsafe { libloading::Library::new(absolute) }.map_err(|error| cannot(&error))?;
        Self::bind(entry, entry, library, |library, symbol| {
            // SAFETY: only the address is read.
            match unsafe { library.get::<*mut c_void>(symbol.as_bytes()) } {
                Ok(address) => Ok(*address),
                Err(_) => bail!("{} has no entry @{entry}: it lacks `{symbol}`", path.display()),
            }
        })
    }

    fn bind<C: Any + Send + Sync>(
        name: &str,
        prefix: &str,
        code: C,
        lookup: impl Fn(&C, &str) -> Result<*mut c_void>,
    ) -> Result<Self> {
        let lookup = |suffix| lookup(&code, &format!("{prefix}_{suffix}"));
        // SAFETY: `exports` gives functions of these names these types, and `code` keeps them alive.
        unsafe {
            let signature =
                transmute::<*mut c_void, extern "C" fn() -> *const c_char>(lookup("signature")?);
            let signature = CStr::from_ptr(signature()).to_string_lossy().parse()?;
            Ok(Self {
                name: name.to_owned(),
                frame_size: Frame::size(&signature),
                signature,
                allocating: transmute::<*mut c_void, Packed>(lookup("packed")?),
                into: transmute::<*mut c_void, Packed>(lookup("packed_into")?),
                _code: Box::new(code),
            })
        }
    }

    /// What it takes and returns.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    // ANCHOR: call
    /// Calls it. The arguments are neither copied nor written, and each result owns its buffer.
    pub fn call(&self, arguments: &[TensorView]) -> Result<Vec<Tensor>> {
        let mut room = Room::new();
        let mut frame = Frame::new(&mut room, &self.signature, self.frame_size);
        self.check_and_push(
            &mut frame,
            "argument",
            &self.signature.arguments,
            arguments.iter().copied(),
        )?;
        let first_result = frame.position();
        for result in &self.signature.results {
            frame.push_words(result);
        }

        // SAFETY: the frame follows the signature. After a success each result is a fresh buffer.
        unsafe {
            frame.call(self.allocating)?;
            let mut words = &frame.words[first_result..];
            let results = self.signature.results.iter();
            Ok(results.map(|result| take_result(result, &mut words)).collect())
        }
    }
    // ANCHOR_END: call

    /// Calls it with room for its results, so that none is allocated. After an error, what that
    /// room holds is unspecified.
    pub fn call_into(&self, arguments: &[TensorView], results: &mut [TensorViewMut]) -> Result {
        let mut room = Room::new();
        let mut frame = Frame::new(&mut room, &self.signature, self.frame_size);
        self.check_and_push(
            &mut frame,
            "argument",
            &self.signature.arguments,
            arguments.iter().copied(),
        )?;
        self.check_and_push(
            &mut frame,
            "result",
            &self.signature.results,
            results.iter().map(TensorViewMut::view),
        )?;
        // SAFETY: the frame follows the signature, and the results are borrowed mutably.
        unsafe {
            let outcome = frame.call(self.into);
            results.iter().for_each(|result| make_bools_valid(result.view()));
            outcome
        }
    }

    #[inline]
    fn check_and_push<'a>(
        &self,
        frame: &mut Frame,
        kind: &str,
        expected: &[Parameter],
        given: impl ExactSizeIterator<Item = TensorView<'a>>,
    ) -> Result {
        let (name, count) = (&self.name, expected.len());
        let plural = if count == 1 { "" } else { "s" };
        ensure!(
            given.len() == count,
            "@{name} has {count} {kind}{plural}, but was given {}: it is {}",
            given.len(),
            self.signature
        );
        for (index, (parameter, tensor)) in expected.iter().zip(given).enumerate() {
            ensure!(
                tensor.element_type() == parameter.element && parameter.fits(tensor.shape()),
                "{kind} {index} of @{name} must be {parameter}, but is {}",
                Parameter::of(tensor)
            );
            frame.push(parameter, tensor);
        }
        Ok(())
    }
}
