//! The table of element types.

use std::fmt::{self, Debug, Display};

use crate::number::Cast;
use crate::{bf16, f16};

macro_rules! table {
    ($($variant:ident, $rust:ident, $kind:ident, $c:literal;)*) => {
        /// What a tensor holds: one of numpy's integers and floats, `bool`, or `bf16`.
        ///
        /// ```
        /// use mountain_goat_tensor::{DType, Kind};
        ///
        /// assert_eq!(DType::named("i8"), Some(DType::I8));
        /// assert_eq!((DType::I8.kind(), DType::I8.c_name()), (Kind::Signed, "int8_t"));
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DType {
            $(#[doc = concat!("`", stringify!($rust), "`")] $variant,)*
        }

        impl DType {
            /// All of them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in Rust, and in a library's signature.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($rust),)* }
            }

            /// Its name in C.
            pub fn c_name(self) -> &'static str {
                match self { $(Self::$variant => $c,)* }
            }

            /// What its bits mean.
            #[inline]
            pub fn kind(self) -> Kind {
                match self { $(Self::$variant => Kind::$kind,)* }
            }

            /// The size of one element in bytes.
            #[inline]
            pub fn size(self) -> usize {
                match self { $(Self::$variant => size_of::<$rust>(),)* }
            }
        }

        $(impl Scalar for $rust {
            const DTYPE: DType = DType::$variant;
        })*
    };
}

table! {
    Bool, bool, Bool,     "bool";
    I8,   i8,   Signed,   "int8_t";
    I16,  i16,  Signed,   "int16_t";
    I32,  i32,  Signed,   "int32_t";
    I64,  i64,  Signed,   "int64_t";
    U8,   u8,   Unsigned, "uint8_t";
    U16,  u16,  Unsigned, "uint16_t";
    U32,  u32,  Unsigned, "uint32_t";
    U64,  u64,  Unsigned, "uint64_t";
    F16,  f16,  Float,    "_Float16";
    F32,  f32,  Float,    "float";
    F64,  f64,  Float,    "double";
    BF16, bf16, Float,    "__bf16";
}

/// What the bits of an element mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// 0 or 1, in a byte.
    Bool,
    /// An integer in two's complement.
    Signed,
    /// An integer without a sign.
    Unsigned,
    /// A floating-point number.
    Float,
}

/// The Rust types that a [`DType`] names. No other type can implement it.
pub trait Scalar:
    Cast + Copy + Default + PartialEq + Debug + Display + Send + Sync + 'static
{
    /// Its name at run time.
    const DTYPE: DType;
}

impl DType {
    /// The one with that [name](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|dtype| dtype.name() == name)
    }

    /// The one of that kind and size. A float of two bytes is `f16`.
    pub fn new(kind: Kind, size: usize) -> Option<Self> {
        Self::ALL.iter().copied().find(|dtype| (dtype.kind(), dtype.size()) == (kind, size))
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        self.kind() == Kind::Float
    }

    /// Whether it is an integer type, with a sign or without. `bool` is none.
    pub fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed | Kind::Unsigned)
    }
}

impl Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Evaluates an expression with a name for the Rust type that a [`DType`] stands for.
///
/// ```
/// use mountain_goat_tensor::{DType, Scalar, with_dtype};
///
/// for &dtype in DType::ALL {
///     assert_eq!(with_dtype!(dtype, T => T::DTYPE), dtype);
/// }
/// ```
#[macro_export]
macro_rules! with_dtype {
    ($dtype:expr, $type:ident => $body:expr) => {
        $crate::with_dtype!(
            @arms $dtype, $type, $body; Bool bool, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16,
            U32 u32, U64 u64, F16 $crate::f16, F32 f32, F64 f64, BF16 $crate::bf16
        )
    };
    (@arms $dtype:expr, $type:ident, $body:expr; $($variant:ident $rust:ty),*) => {
        match $dtype {
            $($crate::DType::$variant => {
                type $type = $rust;
                $body
            })*
            #[allow(unreachable_patterns)]
            other => unreachable!("`with_dtype` lacks {other}"),
        }
    };
}
