use std::fmt::{self, Display};
use std::ops::Deref;

use melior::ir::r#type::MemRefType;
use melior::ir::{TypeLike, ValueLike};
use mlir_sys::*;
use mountain_goat_tensor::DType;
pub use mountain_goat_tensor::Size;

use crate::{Attribute, Type, Value};

/// A ranked tensor type or a ranked memref type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShapedType<'c>(Type<'c>);

impl<'c> ShapedType<'c> {
    /// Views a type as shaped, if it is.
    pub fn of(r#type: Type<'c>) -> Option<Self> {
        (r#type.is_ranked_tensor() || r#type.is_mem_ref()).then_some(Self(r#type))
    }

    /// `tensor<2x?xf64>`
    pub fn tensor(sizes: &[Size], element: Type<'c>) -> Self {
        let sizes: Vec<_> = sizes.iter().map(|size| size.to_raw() as u64).collect();
        Self(melior::ir::r#type::RankedTensorType::new(&sizes, element, None).into())
    }

    /// `memref<2x?xf64>`: contiguous and row-major.
    pub fn memref(sizes: &[Size], element: Type<'c>) -> Self {
        let sizes: Vec<_> = sizes.iter().map(|size| size.to_raw()).collect();
        Self(MemRefType::new(element, &sizes, None, None).into())
    }

    /// The type of its elements.
    pub fn element(self) -> Type<'c> {
        // SAFETY: the type is shaped.
        unsafe { Type::from_raw(mlirShapedTypeGetElementType(self.0.to_raw())) }
    }

    /// What its elements are in memory, if a tensor can hold them.
    pub fn dtype(self) -> Option<DType> {
        DType::of(self.element())
    }

    /// The bytes in an element, if that is a float or an integer with a [`dtype`](Self::dtype).
    pub fn element_size(self) -> Option<usize> {
        self.dtype().filter(|&dtype| dtype != DType::Bool).map(DType::size)
    }

    /// The number of its axes.
    pub fn rank(self) -> usize {
        // SAFETY: the type is ranked.
        unsafe { mlirShapedTypeGetRank(self.0.to_raw()) as usize }
    }

    /// The size of each axis.
    pub fn sizes(self) -> Vec<Size> {
        // SAFETY: the type is ranked, and the axis is in range.
        let raw = |axis| unsafe { mlirShapedTypeGetDimSize(self.0.to_raw(), axis as isize) };
        let size = |axis| usize::try_from(raw(axis)).map_or(Size::Dynamic, Size::Static);
        (0..self.rank()).map(size).collect()
    }

    /// The size of each axis, if none is `?`.
    pub fn static_sizes(self) -> Option<Vec<usize>> {
        self.sizes().into_iter().map(Size::known).collect()
    }

    /// The number of elements, if no size is `?` and the number fits a `usize`.
    pub fn element_count(self) -> Option<usize> {
        let sizes = self.static_sizes()?;
        if sizes.contains(&0) {
            return Some(0);
        }
        sizes.into_iter().try_fold(1, usize::checked_mul)
    }

    /// Whether it is a tensor type with an encoding, as sparse tensors have.
    pub fn has_encoding(self) -> bool {
        self.encoding().is_some()
    }

    /// The attribute that a tensor type has after its element type.
    pub fn encoding(self) -> Option<Attribute<'c>> {
        // SAFETY: the type is a ranked tensor type.
        let encoding = || unsafe {
            Attribute::from_option_raw(mlirRankedTensorTypeGetEncoding(self.0.to_raw()))
        };
        self.0.is_ranked_tensor().then(encoding)?
    }

    /// The tensor type with the same sizes and elements, and an encoding.
    pub fn with_encoding(self, encoding: Attribute<'c>) -> Self {
        let sizes: Vec<_> = self.sizes().iter().map(|size| size.to_raw() as u64).collect();
        Self(
            melior::ir::r#type::RankedTensorType::new(&sizes, self.element(), Some(encoding))
                .into(),
        )
    }

    /// The contiguous memref type with the same sizes and elements.
    pub fn to_memref(self) -> Self {
        Self::memref(&self.sizes(), self.element())
    }

    /// `memref<*xf64>`: a memref type with the same elements, whose rank is known at run time.
    pub fn to_unranked_memref(self) -> Type<'c> {
        // SAFETY: a null attribute stands for the default memory space.
        unsafe {
            Type::from_raw(mlirUnrankedMemRefTypeGet(
                self.element().to_raw(),
                mlirAttributeGetNull(),
            ))
        }
    }
}

impl<'c> Deref for ShapedType<'c> {
    type Target = Type<'c>;

    fn deref(&self) -> &Type<'c> {
        &self.0
    }
}

impl<'c> From<ShapedType<'c>> for Type<'c> {
    fn from(shaped: ShapedType<'c>) -> Self {
        shaped.0
    }
}

impl Display for ShapedType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// `tensor<*xf64>`: a tensor type that does not even state a rank.
pub fn unranked_tensor(element: Type<'_>) -> Type<'_> {
    // SAFETY: the context owns both types.
    unsafe { Type::from_raw(mlirUnrankedTensorTypeGet(element.to_raw())) }
}

/// A value whose type is a [`ShapedType`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shaped<'c>(Value<'c>);

/// A [`Shaped`] value that is a memref.
pub type Buffer<'c> = Shaped<'c>;

impl<'c> Shaped<'c> {
    /// Views a value as shaped, if it is.
    pub fn of(value: Value<'c>) -> Option<Self> {
        ShapedType::of(value.r#type()).map(|_| Self(value))
    }

    /// Views a value as shaped. Panics if it is not.
    pub fn new(value: Value<'c>) -> Self {
        Self::of(value).unwrap_or_else(|| panic!("{} is not ranked", value.r#type()))
    }

    /// Its type.
    pub fn shape(self) -> ShapedType<'c> {
        ShapedType(self.0.r#type())
    }
}

impl<'c> Deref for Shaped<'c> {
    type Target = Value<'c>;

    fn deref(&self) -> &Value<'c> {
        &self.0
    }
}

impl<'c> From<Shaped<'c>> for Value<'c> {
    fn from(shaped: Shaped<'c>) -> Self {
        shaped.0
    }
}
