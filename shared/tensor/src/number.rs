//! Elements whose type is known only at run time.

use crate::{DType, Scalar, bf16, f16, with_dtype};

use Number::{Float, Integer};

/// An element of any type. A `bool` is the integer 0 or 1.
///
/// ```
/// use mountain_goat_tensor::{DType, Number::*};
///
/// assert_eq!(Integer(200).to(DType::I8), Integer(-56));
/// assert_eq!(Float(200.5).to(DType::I8), Integer(127));
/// assert_eq!(Integer(200).checked_to(DType::I8), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    /// A float of any width.
    Float(f64),
    /// An integer of any width.
    Integer(i128),
}

impl Number {
    /// The value of an element.
    pub fn of(element: impl Scalar) -> Self {
        element.into_number()
    }

    /// What Rust's `as` makes of it: an integer wraps around, and a float saturates. As a `bool`,
    /// all but 0 is true.
    pub fn cast<T: Scalar>(self) -> T {
        T::from_number(self)
    }

    /// [`cast`](Self::cast), to a type that is known at run time.
    pub fn to(self, dtype: DType) -> Self {
        with_dtype!(dtype, T => Self::of(self.cast::<T>()))
    }

    /// [`to`](Self::to), if it is in the type's range and stays a float or an integer. A float may
    /// lose digits.
    pub fn checked_to(self, dtype: DType) -> Option<Self> {
        let converted = self.to(dtype);
        match (self, converted) {
            (Float(x), Float(y)) => (x.is_finite() == y.is_finite()).then_some(converted),
            _ => (self == converted).then_some(converted),
        }
    }

    /// The lowest and the highest value of a type.
    pub fn range(dtype: DType) -> [Self; 2] {
        match dtype {
            DType::Bool => [Integer(0), Integer(1)],
            _ => [f64::NEG_INFINITY, f64::INFINITY].map(|end| Float(end).to(dtype)),
        }
    }

    /// The nearest `f64`.
    pub fn as_f64(self) -> f64 {
        self.cast()
    }
}

/// How each type of element converts. It is private, which seals [`Scalar`].
pub trait Cast {
    fn into_number(self) -> Number;
    fn from_number(number: Number) -> Self;
}

macro_rules! primitives {
    ($variant:ident: $($type:ty)*) => {$(
        impl Cast for $type {
            #[inline]
            fn into_number(self) -> Number {
                $variant(self.into())
            }

            #[inline]
            fn from_number(number: Number) -> Self {
                match number {
                    Float(x) => x as Self,
                    Integer(x) => x as Self,
                }
            }
        }
    )*};
}

macro_rules! halves {
    ($($type:ty)*) => {$(
        impl Cast for $type {
            fn into_number(self) -> Number {
                Float(self.into())
            }

            fn from_number(number: Number) -> Self {
                Self::from_f64(number.as_f64())
            }
        }
    )*};
}

primitives!(Integer: i8 i16 i32 i64 u8 u16 u32 u64);
primitives!(Float: f32 f64);
halves!(f16 bf16);

impl Cast for bool {
    fn into_number(self) -> Number {
        Integer(self.into())
    }

    fn from_number(number: Number) -> Self {
        number.as_f64() != 0.0
    }
}
