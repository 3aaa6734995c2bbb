//! What version 0.1 had in place of [`DType`] and [`Scalar`]. Programs match on its six types, so
//! there can be no more.

use std::fmt::{self, Display};

use crate::{DType, Error, Result, Scalar, Tensor, TensorView, bail, mlir};

/// Six of the [`DType`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ElementType {
    /// `f32`
    F32,
    /// `f64`
    F64,
    /// `i32`
    I32,
    /// `i64`, and MLIR's `index`.
    I64,
    /// `u8`: MLIR's `i8` or `ui8`.
    U8,
    /// `bool`: MLIR's `i1`, in a byte.
    Bool,
}

/// The Rust types that an [`ElementType`] names.
pub trait Element: Scalar {
    /// Its name at run time.
    const TYPE: ElementType;
}

macro_rules! elements {
    ($($type:ty => $variant:ident),*) => {
        $(impl Element for $type {
            const TYPE: ElementType = ElementType::$variant;
        })*

        impl From<ElementType> for DType {
            fn from(element: ElementType) -> Self {
                match element { $(ElementType::$variant => Self::$variant,)* }
            }
        }

        impl TryFrom<DType> for ElementType {
            type Error = Error;

            /// `U8` stands for all bytes, signed ones too.
            fn try_from(dtype: DType) -> Result<Self> {
                match dtype {
                    $(DType::$variant => Ok(Self::$variant),)*
                    DType::I8 => Ok(Self::U8),
                    _ => bail!("there is no `ElementType` for {dtype}"),
                }
            }
        }
    };
}

elements!(f32 => F32, f64 => F64, i32 => I32, i64 => I64, u8 => U8, bool => Bool);

impl ElementType {
    /// All of them.
    pub const ALL: [Self; 6] = [Self::F32, Self::F64, Self::I32, Self::I64, Self::U8, Self::Bool];

    /// The size of one element in bytes.
    pub fn size(self) -> usize {
        DType::from(self).size()
    }

    /// Its name in Rust.
    pub fn name(self) -> &'static str {
        DType::from(self).name()
    }

    /// Whether it is `f32` or `f64`.
    pub fn is_float(self) -> bool {
        DType::from(self).is_float()
    }

    /// The one whose [MLIR type](Self::to_type) this is.
    pub fn of<Bridge>(r#type: impl mlir::Type<Bridge>) -> Option<Self> {
        DType::of_signless(r#type)?.try_into().ok()
    }

    /// Its MLIR type. Integers have no sign there.
    pub fn to_type<Bridge, C: mlir::Context<Bridge>>(self, context: C) -> C::Type {
        DType::from(self).to_type(context)
    }
}

impl Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Tensor {
    /// See [`TensorView::element_type`].
    #[doc(hidden)]
    pub fn element_type(&self) -> ElementType {
        self.view().element_type()
    }
}

impl TensorView<'_> {
    /// Its [`dtype`](Self::dtype), or `U8` for one beyond the six. Reading those as `u8` is an error.
    #[doc(hidden)]
    pub fn element_type(self) -> ElementType {
        self.dtype().try_into().unwrap_or(ElementType::U8)
    }
}
