//! Calling a compiled function from Rust, whether it lives in the JIT or in a library.

use std::any::Any;
use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::path::Path;

use crate::frame::{Frame, Packed, Room, make_bools_valid, take_result};
use crate::{
    Error, Prototype, Result, Tensor, TensorType, TensorView, TensorViewMut, bail, ensure,
};

/// A compiled function. It can be called any number of times, from any threads at once.
pub struct Function {
    prototype: Prototype,
    frame_size: usize,
    allocating: Packed,
    into: Packed,
    /// The JIT engine or the library.
    _code: Box<dyn Any + Send + Sync>,
}

impl Function {
    /// Loads an entry from a library that `--emit shared` made.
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
        let lookup = |library: &libloading::Library, symbol: &str| {
            // SAFETY: only the address is read.
            match unsafe { library.get::<*mut c_void>(symbol.as_bytes()) } {
                Ok(address) => Ok(*address),
                Err(_) => bail!("{} has no entry @{entry}: it lacks `{symbol}`", path.display()),
            }
        };
        // SAFETY: the caller trusts the library to be the compiler's.
        unsafe { Self::bind(entry, entry, library, lookup) }
    }

    /// The entry `name` of any code with a library's exports, whose symbols start with `prefix`.
    ///
    /// # Safety
    ///
    /// `lookup` must give functions as a library's header declares them, which live as long as
    /// `code` does.
    pub unsafe fn bind<C: Any + Send + Sync>(
        name: &str,
        prefix: &str,
        code: C,
        lookup: impl Fn(&C, &str) -> Result<*mut c_void>,
    ) -> Result<Self> {
        let lookup = |suffix| lookup(&code, &format!("{prefix}_{suffix}"));
        // SAFETY: the caller vouches that functions of these names have these types.
        unsafe {
            let signature =
                transmute::<*mut c_void, extern "C" fn() -> *const c_char>(lookup("signature")?);
            let prototype = Prototype::parse(name, &CStr::from_ptr(signature()).to_string_lossy())?;
            Ok(Self {
                frame_size: Frame::size(&prototype),
                prototype,
                allocating: transmute::<*mut c_void, Packed>(lookup("packed")?),
                into: transmute::<*mut c_void, Packed>(lookup("packed_into")?),
                _code: Box::new(code),
            })
        }
    }

    /// What it takes and returns.
    pub fn prototype(&self) -> &Prototype {
        &self.prototype
    }

    // ANCHOR: call
    /// Calls it. The arguments are neither copied nor written, and each result owns its buffer.
    pub fn call(&self, arguments: &[TensorView]) -> Result<Vec<Tensor>> {
        let mut room = Room::new();
        let mut frame = Frame::new(&mut room, &self.prototype, self.frame_size);
        self.check_and_push_arguments(&mut frame, arguments)?;
        let first_result = frame.position();
        for result in &self.prototype.results {
            frame.push_words(result);
        }

        // SAFETY: the frame follows the signature. After a success each result is a fresh buffer.
        unsafe {
            frame.call(self.allocating)?;
            let mut words = &frame.words[first_result..];
            let results = self.prototype.results.iter();
            Ok(results.map(|result| take_result(result, &mut words)).collect())
        }
    }
    // ANCHOR_END: call

    /// Calls it with room for its results, so that none is allocated. After an error, what that
    /// room holds is unspecified.
    pub fn call_into(&self, arguments: &[TensorView], results: &mut [TensorViewMut]) -> Result {
        let mut room = Room::new();
        let mut frame = Frame::new(&mut room, &self.prototype, self.frame_size);
        self.check_and_push_arguments(&mut frame, arguments)?;
        self.finish_into(frame, results)
    }

    /// [`call_into`](Self::call_into), for a function with [donations](Prototype::donations). Those
    /// arguments are left out of `borrowed`: each is what its result holds before the call.
    pub fn call_donating(&self, borrowed: &[TensorView], results: &mut [TensorViewMut]) -> Result {
        let Prototype { name, arguments, donations, .. } = &self.prototype;
        let counts = (arguments.len() - donations.len(), self.prototype.results.len());
        ensure!(
            (borrowed.len(), results.len()) == counts,
            "@{name} borrows {} arguments and has {} results: it is {}",
            counts.0,
            counts.1,
            self.prototype.signature()
        );
        let argument =
            |position: usize| match donations.binary_search_by_key(&position, |it| it.argument) {
                Ok(found) => results[donations[found].result].view(),
                Err(donated_before) => borrowed[position - donated_before],
            };
        let mut room = Room::new();
        let mut frame = Frame::new(&mut room, &self.prototype, self.frame_size);
        self.check_and_push(&mut frame, "argument", arguments, (0..arguments.len()).map(argument))?;
        self.finish_into(frame, results)
    }

    /// Takes a frame that holds the arguments.
    #[inline]
    fn finish_into(&self, mut frame: Frame, results: &mut [TensorViewMut]) -> Result {
        let room = results.iter().map(TensorViewMut::view);
        self.check_and_push(&mut frame, "result", &self.prototype.results, room)?;
        // SAFETY: the frame follows the signature, and the results are borrowed mutably.
        unsafe {
            let outcome = frame.call(self.into);
            results.iter().for_each(|result| make_bools_valid(result.view()));
            outcome
        }
    }

    #[inline]
    fn check_and_push_arguments(&self, frame: &mut Frame, arguments: &[TensorView]) -> Result {
        self.check_and_push(frame, "argument", &self.prototype.arguments, arguments.iter().copied())
    }

    #[inline]
    fn check_and_push<'a>(
        &self,
        frame: &mut Frame,
        kind: &str,
        expected: &[TensorType],
        given: impl ExactSizeIterator<Item = TensorView<'a>>,
    ) -> Result {
        let (name, count) = (&self.prototype.name, expected.len());
        let plural = if count == 1 { "" } else { "s" };
        ensure!(
            given.len() == count,
            "@{name} has {count} {kind}{plural}, but was given {}: it is {}",
            given.len(),
            self.prototype.signature()
        );
        for (index, (parameter, tensor)) in expected.iter().zip(given).enumerate() {
            ensure!(
                tensor.dtype() == parameter.dtype && parameter.fits(tensor.shape()),
                "{kind} {index} of @{name} must be {parameter}, but is {}",
                TensorType::of(tensor)
            );
            frame.push(parameter, tensor);
        }
        Ok(())
    }
}
