//! What version 0.1 had in place of [`Prototype`], [`TensorType`] and [`DType`]. It knows six element
//! types, and takes all bytes for `u8`.

use std::fmt::{self, Display};
use std::rc::Rc;
use std::str::FromStr;
use std::sync::Arc;

use mountain_goat_bridge::{Error, Result, Size};
use mountain_goat_tensor::shape;
pub use mountain_goat_tensor::{Element, ElementType};

use crate::{
    Callable, DType, Entry, Function, Prototype, Tensor, TensorType, TensorView, TensorViewMut,
};

/// What a function takes and returns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// Its arguments.
    pub arguments: Vec<Parameter>,
    /// Its results.
    pub results: Vec<Parameter>,
}

/// An argument or a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The type of its elements.
    pub element: ElementType,
    /// The size of each axis.
    pub sizes: Vec<Size>,
    /// Whether it is a plain number, passed by value. To Rust it is a tensor of rank 0.
    pub is_scalar: bool,
}

impl Parameter {
    /// The type of exactly this tensor.
    pub fn of(tensor: TensorView) -> Self {
        Self::nearest(&TensorType::of(tensor))
    }

    /// Whether a tensor of this shape fits.
    pub fn fits(&self, shape: &[usize]) -> bool {
        shape::fits(&self.sizes, shape)
    }

    /// With `U8` for a type beyond the six, as [`TensorView::element_type`] has it.
    fn nearest(exact: &TensorType) -> Self {
        let element = exact.dtype.try_into().unwrap_or(ElementType::U8);
        Self { element, sizes: exact.sizes.clone(), is_scalar: exact.is_scalar }
    }
}

impl From<&Parameter> for TensorType {
    fn from(parameter: &Parameter) -> Self {
        let mut exact = Self::new(parameter.element.into(), parameter.sizes.clone());
        exact.is_scalar = parameter.is_scalar;
        exact
    }
}

impl Signature {
    pub(crate) fn nearest(prototype: &Prototype) -> Self {
        let all = |types: &[TensorType]| types.iter().map(Parameter::nearest).collect();
        Self { arguments: all(&prototype.arguments), results: all(&prototype.results) }
    }

    pub(crate) fn named(&self, name: &str) -> Prototype {
        let all = |parameters: &[Parameter]| parameters.iter().map(TensorType::from).collect();
        Prototype::new(name, all(&self.arguments), all(&self.results))
    }
}

impl Entry {
    pub(crate) fn can_hold(dtype: DType) -> bool {
        ElementType::try_from(dtype).is_ok()
    }
}

impl TryFrom<&Prototype> for Entry {
    type Error = Error;

    fn try_from(prototype: &Prototype) -> Result<Self> {
        for exact in prototype.arguments.iter().chain(&prototype.results) {
            ElementType::try_from(exact.dtype)?;
        }
        Ok(Self { name: prototype.name.clone(), signature: Signature::nearest(prototype) })
    }
}

impl Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        TensorType::from(self).fmt(f)
    }
}

impl Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.named("").signature())
    }
}

impl FromStr for Signature {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Entry::try_from(&Prototype::parse("", text)?)?.signature)
    }
}

/// A parameter of `&Entry` took a pointer to any of these.
macro_rules! callable_through {
    ($($pointer:ty),*) => {$(
        impl<T: Callable> Callable for $pointer {
            fn prototype(&self) -> Prototype {
                T::prototype(self)
            }
        }
    )*};
}

callable_through!(&T, &mut T, Box<T>, Rc<T>, Arc<T>);

impl Function {
    /// Its [prototype](mountain_goat_tensor::Function::prototype), in the six types.
    #[doc(hidden)]
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// [`call`](Self::call), where `u8` may stand for `i8`.
    pub(crate) fn call_with_bytes(&self, arguments: &[TensorView]) -> Result<Vec<Tensor>> {
        let knows_signs = arguments.iter().any(|argument| argument.dtype() == DType::I8);
        let deliver = |result: Tensor| match result.dtype() {
            DType::I8 if !knows_signs => result.reinterpret(DType::U8),
            _ => Ok(result),
        };
        self.exact.call(&self.with_signs(arguments)?)?.into_iter().map(deliver).collect()
    }

    /// [`call_into`](Self::call_into), where `u8` may stand for `i8`.
    pub(crate) fn call_into_bytes(
        &self,
        arguments: &[TensorView],
        results: &mut [TensorViewMut],
    ) -> Result {
        let mut rooms = Vec::new();
        for (index, room) in results.iter_mut().enumerate() {
            rooms.push(match lacks_sign(room.view(), self.prototype().results.get(index)) {
                true => room.reinterpret(DType::I8)?,
                false => room.reborrow(),
            });
        }
        self.exact.call_into(&self.with_signs(arguments)?, &mut rooms)
    }

    fn with_signs<'a>(&self, arguments: &[TensorView<'a>]) -> Result<Vec<TensorView<'a>>> {
        let convert = |(index, &argument): (usize, &TensorView<'a>)| match lacks_sign(
            argument,
            self.prototype().arguments.get(index),
        ) {
            true => argument.reinterpret(DType::I8),
            false => Ok(argument),
        };
        arguments.iter().enumerate().map(convert).collect()
    }
}

fn lacks_sign(given: TensorView, expected: Option<&TensorType>) -> bool {
    given.dtype() == DType::U8 && expected.is_some_and(|it| it.dtype == DType::I8)
}

/// Evaluates an expression with a name for the Rust type that an [`ElementType`] stands for.
///
/// ```
/// use mountain_goat_runtime::{ElementType, with_element};
///
/// assert_eq!(with_element!(ElementType::I64, T => size_of::<T>()), 8);
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! with_element {
    ($element:expr, $type:ident => $body:expr) => {
        match $element {
            $crate::ElementType::F32 => {
                type $type = f32;
                $body
            }
            $crate::ElementType::F64 => {
                type $type = f64;
                $body
            }
            $crate::ElementType::I32 => {
                type $type = i32;
                $body
            }
            $crate::ElementType::I64 => {
                type $type = i64;
                $body
            }
            $crate::ElementType::U8 => {
                type $type = u8;
                $body
            }
            $crate::ElementType::Bool => {
                type $type = bool;
                $body
            }
        }
    };
}
