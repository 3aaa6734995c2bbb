//! The one type that a tensor function works with, whether it runs or is being traced.

pub mod free;
mod masks;
mod methods;
mod moves;
mod operators;

use std::fmt::{self, Debug, Display};
use std::panic::Location;
use std::sync::Arc;

use mountain_goat_bridge::{Error, Place, Result, bail, ensure};
use mountain_goat_runtime::{self as runtime, Element, ElementType};
use mountain_goat_tensor::npy;

use crate::op::Op;
use crate::trace::Recorded;
use crate::{Spec, eager, shapes};

// ANCHOR: tensor
/// A tensor of `f32`, `f64`, `i32`, `i64` or `bool`. A clone shares the elements.
///
/// An op that fails gives a tensor that holds the error, and later ops pass that on. So a formula
/// needs no `?` until [`to_vec`](Self::to_vec) or [`data`](Self::data) asks for the elements.
#[derive(Clone)]
pub struct Tensor(pub(crate) State);

#[derive(Clone)]
pub enum State {
    Known(Arc<runtime::Tensor>),
    /// It stands for a value that the function being traced will compute.
    Traced(Recorded),
    Failed(Arc<Error>),
}

impl Tensor {
    /// Runs an op if its inputs are known, and records it if not.
    #[track_caller]
    fn apply(name: &str, op: Op, inputs: &[&Self]) -> Self {
        let caller = Location::caller();
        Self::attempt(name, inputs, || {
            let spec = shapes::result(&op, &inputs.iter().map(|it| it.spec()).collect::<Vec<_>>())?;
            match inputs.iter().map(|it| it.known()).collect::<Option<Vec<_>>>() {
                Some(data) => Ok(State::Known(eager::run(&op, &data, &spec)?.into())),
                None => Ok(State::Traced(Recorded::op(op, inputs, spec, caller)?)),
            }
        })
    }
}
// ANCHOR_END: tensor

impl Tensor {
    /// Passes on an input's error, or else does some work. An error of that is the caller's line's.
    #[track_caller]
    pub(crate) fn attempt(
        name: &str,
        inputs: &[&Self],
        work: impl FnOnce() -> Result<State>,
    ) -> Self {
        if let Some(&failed) = inputs.iter().find(|it| matches!(it.0, State::Failed(_))) {
            return failed.clone();
        }
        match work() {
            Ok(state) => Self(state),
            Err(cause) => Self(State::Failed(at_caller(format!("`{name}` {cause}")).into())),
        }
    }

    /// A tensor from its shape, and its elements in row-major order.
    #[track_caller]
    pub fn new<T: Element>(shape: impl AsRef<[usize]>, elements: impl Into<Vec<T>>) -> Self {
        Self::checked(runtime::Tensor::new(shape.as_ref(), elements.into()))
    }

    /// A tensor of rank 0.
    #[track_caller]
    pub fn scalar<T: Element>(number: T) -> Self {
        Self::new([], [number])
    }

    /// A tensor whose elements are a function of their position in row-major order.
    #[track_caller]
    pub fn from_fn<T: Element>(
        shape: impl AsRef<[usize]>,
        element: impl FnMut(usize) -> T,
    ) -> Self {
        Self::checked(runtime::Tensor::from_fn(shape.as_ref(), element))
    }

    /// A tensor from the contents of a `.npy` file.
    #[track_caller]
    pub fn from_npy(bytes: &[u8]) -> Self {
        Self::checked(npy::read(bytes))
    }

    #[track_caller]
    fn checked(data: Result<runtime::Tensor>) -> Self {
        Self::attempt("Tensor", &[], || {
            let data = data.or_else(|cause| bail!("cannot be made: {cause}"))?;
            let (spec, exact) = (Spec::new(data.element_type(), data.shape()), data.dtype());
            ensure!(
                exact == spec.element.into(),
                "needs f32, f64, i32, i64 or bool, but has {exact}"
            );
            spec.check()?;
            Ok(State::Known(data.into()))
        })
    }

    /// Its element type and shape. One that holds an error counts as a single `f32`.
    pub fn spec(&self) -> Spec {
        match &self.0 {
            State::Known(data) => Spec::new(data.element_type(), data.shape()),
            State::Traced(recorded) => recorded.spec.clone(),
            State::Failed(_) => Spec::new(ElementType::F32, []),
        }
    }

    /// Its elements, or the first error on the way to them.
    #[track_caller]
    pub fn data(&self) -> Result<&runtime::Tensor> {
        match &self.0 {
            State::Known(data) => Ok(data),
            State::Traced(_) => {
                Err(at_caller("a tensor has no elements while its function is traced".into()))
            }
            State::Failed(error) => Err(Error::clone(error)),
        }
    }

    /// A copy of its elements, in row-major order.
    #[track_caller]
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        Ok(self.data()?.as_slice()?.to_vec())
    }

    fn known(&self) -> Option<&runtime::Tensor> {
        if let State::Known(data) = &self.0 { Some(data) } else { None }
    }
}

/// An error at the line that has called into this crate.
#[track_caller]
pub(crate) fn at_caller(message: String) -> Error {
    let (mut error, caller) = (Error::new(message), Location::caller());
    let (line, column) = (caller.line() as usize, caller.column() as usize);
    error.place = Some(Place { file: caller.file().to_owned(), line, column });
    error
}

/// A tensor, or a number that takes the element type of the tensor beside it.
pub trait Operand {
    /// The tensor that it stands for.
    #[track_caller]
    fn beside(self, other: &Tensor) -> Tensor;

    /// Itself, if it is a tensor.
    fn as_tensor(&self) -> Option<&Tensor> {
        None
    }
}

impl Operand for Tensor {
    fn beside(self, _: &Tensor) -> Tensor {
        self
    }

    fn as_tensor(&self) -> Option<&Tensor> {
        Some(self)
    }
}

impl Operand for &Tensor {
    fn beside(self, _: &Tensor) -> Tensor {
        self.clone()
    }

    fn as_tensor(&self) -> Option<&Tensor> {
        Some(self)
    }
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl Operand for $type {
            fn beside(self, other: &Tensor) -> Tensor {
                number(self as f64, self as i128, other.spec().element)
            }
        }

        impl From<$type> for Tensor {
            fn from(number: $type) -> Self {
                Self::scalar(number)
            }
        }
    )*};
}

numbers!(f32 f64 i32 i64);

/// A scalar, from one number as a float and as an integer.
#[track_caller]
fn number(float: f64, integer: i128, element: ElementType) -> Tensor {
    fn exactly<T: Element + TryFrom<i128>>(float: f64, integer: i128) -> Result<runtime::Tensor> {
        let number = T::try_from(integer).ok().filter(|_| integer as f64 == float);
        ensure!(number.is_some(), "{float} is not a value of {}", T::TYPE);
        runtime::Tensor::new(&[], Vec::from_iter(number))
    }
    Tensor::checked(match element {
        ElementType::F32 => Ok(runtime::Tensor::scalar(float as f32)),
        ElementType::I32 => exactly::<i32>(float, integer),
        ElementType::I64 => exactly::<i64>(float, integer),
        _ => Ok(runtime::Tensor::scalar(float)),
    })
}

impl<T: Element> From<Vec<T>> for Tensor {
    #[track_caller]
    fn from(elements: Vec<T>) -> Self {
        Self::new([elements.len()], elements)
    }
}

impl<T: Element, const N: usize> From<[T; N]> for Tensor {
    #[track_caller]
    fn from(elements: [T; N]) -> Self {
        Self::new([N], elements)
    }
}

impl From<runtime::Tensor> for Tensor {
    #[track_caller]
    fn from(data: runtime::Tensor) -> Self {
        Self::checked(Ok(data))
    }
}

impl From<&Tensor> for Spec {
    fn from(tensor: &Tensor) -> Self {
        tensor.spec()
    }
}

impl Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            State::Known(data) => Display::fmt(data, f),
            State::Traced(recorded) => write!(f, "<traced {}>", recorded.spec),
            State::Failed(error) => write!(f, "<error: {error}>"),
        }
    }
}

impl Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, f)
    }
}
