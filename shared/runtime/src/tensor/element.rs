use std::fmt::{self, Debug, Display};

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Context, Type};

/// What a tensor can hold.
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
pub trait Element:
    sealed::Sealed + Copy + Default + PartialEq + Debug + Display + Send + Sync + 'static
{
    /// Its name at run time.
    const TYPE: ElementType;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! elements {
    ($($type:ty => $variant:ident),*) => {$(
        impl sealed::Sealed for $type {}

        impl Element for $type {
            const TYPE: ElementType = ElementType::$variant;
        }
    )*};
}

elements!(f32 => F32, f64 => F64, i32 => I32, i64 => I64, u8 => U8, bool => Bool);

/// Evaluates an expression with a name for the Rust type that an [`ElementType`] stands for.
///
/// ```
/// use mountain_goat_runtime::{ElementType, with_element};
///
/// assert_eq!(with_element!(ElementType::I64, T => size_of::<T>()), 8);
/// ```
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

impl ElementType {
    /// All of them.
    pub const ALL: [Self; 6] = [Self::F32, Self::F64, Self::I32, Self::I64, Self::U8, Self::Bool];

    /// The size of one element in bytes.
    pub fn size(self) -> usize {
        with_element!(self, T => size_of::<T>())
    }

    /// Its name in Rust.
    pub fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::U8 => "u8",
            Self::Bool => "bool",
        }
    }

    /// Whether it is `f32` or `f64`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The one whose [MLIR type](Self::to_type) this is.
    pub fn of(r#type: Type) -> Option<Self> {
        let integer = IntegerType::try_from(r#type).ok().filter(|it| it.is_signless());
        Some(match integer.map(|it| it.width()) {
            Some(1) => Self::Bool,
            Some(8) => Self::U8,
            Some(32) => Self::I32,
            Some(64) => Self::I64,
            _ if r#type.is_f32() => Self::F32,
            _ if r#type.is_f64() => Self::F64,
            _ => return None,
        })
    }

    /// Its MLIR type. Integers have no sign there.
    pub fn to_type(self, context: &Context) -> Type<'_> {
        match self {
            Self::F32 => Type::float32(context),
            Self::F64 => Type::float64(context),
            Self::Bool => IntegerType::new(context, 1).into(),
            integer => IntegerType::new(context, 8 * integer.size() as u32).into(),
        }
    }
}

impl Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
