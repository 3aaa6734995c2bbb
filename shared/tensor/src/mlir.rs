//! The methods that take one of MLIR's types, which this crate cannot name.
//!
//! They take a trait instead, and the bridge implements it. Rust lets a crate implement another's
//! trait for a third one's type only if a type of its own takes part. That is `Bridge`, which a
//! caller never writes, since there is only one.

use crate::{DType, Error, Place, Size};

/// MLIR's `Location`.
pub trait Location<Bridge> {
    /// Every position that it names.
    fn places(self) -> Vec<Place>;
}

/// MLIR's `Type`.
pub trait Type<Bridge>: Copy {
    /// See [`DType::of`].
    fn dtype(self) -> Option<DType>;

    /// Whether it is a float, or an integer that states its width and no sign.
    fn is_signless_number(self) -> bool;
}

/// A reference to MLIR's `Context`.
pub trait Context<Bridge> {
    /// The types that it owns.
    type Type;

    /// See [`DType::to_type`].
    fn signless_type(self, dtype: DType) -> Self::Type;
}

impl Error {
    /// Places the error at a location.
    pub fn at<Bridge>(self, location: impl Location<Bridge>) -> Self {
        Self { place: Place::of(location), ..self }
    }
}

impl Place {
    /// The first position that a location names.
    pub fn of<Bridge>(location: impl Location<Bridge>) -> Option<Self> {
        location.places().into_iter().next()
    }

    /// Every position that a location names. An op that merges several others has several.
    pub fn all<Bridge>(location: impl Location<Bridge>) -> Vec<Self> {
        location.places()
    }
}

impl DType {
    /// What an MLIR type is in memory. `i1` is `bool` and `index` is `i64`. Any other integer is
    /// signed unless it says otherwise, as `ui8` does.
    pub fn of<Bridge>(r#type: impl Type<Bridge>) -> Option<Self> {
        r#type.dtype()
    }

    /// [`of`](Self::of), for only the types that [`to_type`](Self::to_type) gives.
    pub fn of_signless<Bridge>(r#type: impl Type<Bridge>) -> Option<Self> {
        r#type.dtype().filter(|_| r#type.is_signless_number())
    }

    /// Its type in `arith` and in LLVM. There the op says whether an integer has a sign, so `i8`
    /// and `u8` are both `i8`.
    pub fn to_type<Bridge, C: Context<Bridge>>(self, context: C) -> C::Type {
        context.signless_type(self)
    }
}

impl Size {
    /// As MLIR's C API spells it.
    pub fn to_raw(self) -> i64 {
        self.known().map_or(i64::MIN, |size| size as i64)
    }
}
