//! What inference finds out about a tensor or a number, and numpy's rules for element types.

use std::fmt::{self, Display};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Context, Result, ShapedType, Type, Value, bail, ensure};
use mountain_goat_tensor::DType::{self, *};
use mountain_goat_tensor::shape::{MAX_RANK, is_too_large};
use nn::Dim;

/// What a tensor can hold. Only an input brings the last four.
pub const ELEMENTS: [DType; 9] = [F32, F64, I32, I64, Bool, U8, I8, F16, BF16];

// ANCHOR: array
/// The type of a tensor or of a lone number, once it is known.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Array {
    /// A lone number has none, and takes that of what it meets.
    pub element: Option<DType>,
    /// The size of each axis: a number, or a formula if an input has a dynamic size.
    pub shape: Vec<Dim>,
}
// ANCHOR_END: array

impl Array {
    /// A lone number.
    pub const NUMBER: Self = Self { element: None, shape: Vec::new() };

    /// A tensor of `f64`.
    pub fn tensor(shape: Vec<Dim>) -> Self {
        Self::holding(F64, shape)
    }

    /// A tensor of another type.
    pub fn holding(element: DType, shape: Vec<Dim>) -> Self {
        Self { element: Some(element), shape }
    }

    /// What a value's type says. It is an error if that is not known yet.
    pub fn of(value: Value) -> Result<Self> {
        match Self::of_type(value.r#type()) {
            Some(array) => Ok(array),
            None => bail!("needs a known shape, but has {}", value.r#type()),
        }
    }

    /// [`of`](Self::of) each of some values.
    pub fn of_each(values: Vec<Value>) -> Result<Vec<Self>> {
        values.into_iter().map(Self::of).collect()
    }

    /// What a type says, if it is one that inference gives.
    pub fn of_type(r#type: Type) -> Option<Self> {
        if r#type.is_f64() {
            return Some(Self::NUMBER);
        }
        let tensor = ShapedType::of(r#type).filter(|it| it.is_tensor())?;
        let element = nn::element_of(tensor).filter(|it| ELEMENTS.contains(it))?;
        Some(Self { element: Some(element), shape: nn::dims_of(tensor)? })
    }

    /// The same elements in another shape. Only a tensor can have axes.
    pub fn with_shape(&self, shape: Vec<Dim>) -> Self {
        Self { element: self.element.or((!shape.is_empty()).then_some(F64)), shape }
    }

    /// The number of its elements.
    pub fn count(&self) -> Dim {
        self.shape.iter().product()
    }

    /// Its shape from the first size that is not 1.
    pub fn squeezed(&self) -> Vec<Dim> {
        self.shape.iter().copied().skip_while(|&size| size == 1).collect()
    }

    /// Its type in the IR, unless it is beyond the limits.
    pub fn to_type<'c>(&self, context: &'c Context) -> Result<Type<'c>> {
        let Some(element) = self.element else { return Ok(Type::float64(context)) };
        let rank = self.shape.len();
        ensure!(rank <= MAX_RANK, "would have {rank} axes, but the limit is {MAX_RANK}");
        let numbers = Vec::from_iter(self.shape.iter().filter_map(|size| size.number()));
        let numbers =
            Vec::from_iter(numbers.into_iter().map(|it| it.try_into().unwrap_or(usize::MAX)));
        ensure!(
            !is_too_large(&numbers) && !self.count().is_too_involved(),
            "would have the shape {self}, which is too large"
        );
        Ok(*nn::tensor_type(context, element, &self.shape))
    }

    /// The number of an axis, which may count from the end.
    pub fn axis(&self, axis: i64) -> Result<usize> {
        let rank = self.shape.len() as i64;
        ensure!((-rank..rank).contains(&axis), "finds no axis {axis} in the shape {self}");
        Ok(axis.rem_euclid(rank) as usize)
    }

    // ANCHOR: promote
    /// The element type in which some operands meet.
    pub fn common_element<'a>(arrays: impl IntoIterator<Item = &'a Self>) -> Option<DType> {
        let promote = |x, y| match (x, y) {
            _ if x == y => x,
            (None, Some(Bool)) | (Some(Bool), None) => Some(F64),
            (None | Some(Bool), other) | (other, None | Some(Bool)) => other,
            (Some(U8 | I8), Some(U8 | I8)) => Some(I32),
            (Some(U8 | I8), other) | (other, Some(U8 | I8)) => other,
            (Some(I32 | I64), Some(I32 | I64)) => Some(I64),
            _ => Some(F64),
        };
        // A Boolean gives way to any tensor before it meets a number.
        let mut elements: Vec<_> = arrays.into_iter().map(|it| it.element.map(widened)).collect();
        elements.sort_by_key(Option::is_none);
        elements.into_iter().reduce(promote).flatten()
    }
    // ANCHOR_END: promote

    /// [`common_element`](Self::common_element), where Booleans count as 0 and 1.
    pub fn arithmetic_element<'a>(arrays: impl IntoIterator<Item = &'a Self>) -> Option<DType> {
        Self::common_element(arrays).map(|element| if element == Bool { F64 } else { element })
    }

    /// [`common_element`](Self::common_element), for a result that need not be whole.
    pub fn float_element<'a>(arrays: impl IntoIterator<Item = &'a Self>) -> Option<DType> {
        Self::common_element(arrays).map(|element| if element == F32 { F32 } else { F64 })
    }
}

/// Nothing computes with 16-bit floats.
fn widened(element: DType) -> DType {
    if nn::is_half(element) { F32 } else { element }
}

/// Its shape, as a declaration has it: `<2, 3>`.
impl Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sizes: Vec<_> = self.shape.iter().map(Dim::to_string).collect();
        write!(f, "<{}>", sizes.join(", "))
    }
}
