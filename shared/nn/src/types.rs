//! The types of `nn`'s tensors.

use mountain_goat_bridge::{Context, Shaped, ShapedType, Size, Value};
use mountain_goat_tensor::DType::{self, Bool, F32, F64, I8, I32, I64, U8};

/// The sizes of a tensor that ODS has verified.
pub fn sizes<'c>(tensor: impl Into<Value<'c>>) -> Vec<usize> {
    Shaped::new(tensor.into()).shape().static_sizes().expect("`nn` has only static sizes")
}

/// The element type of a tensor that ODS has verified.
pub fn element<'c>(tensor: impl Into<Value<'c>>) -> DType {
    element_of(Shaped::new(tensor.into()).shape()).expect("`nn` has no other types")
}

/// What a type holds, if `nn` has such tensors. Its `i8` has no sign.
pub fn element_of(r#type: ShapedType) -> Option<DType> {
    match DType::of_signless(r#type.element())? {
        I8 => Some(U8),
        other => Some(other).filter(|&dtype| is_element(dtype)),
    }
}

/// Whether `nn` has tensors of a type.
pub fn is_element(dtype: DType) -> bool {
    matches!(dtype, F32 | F64 | I32 | I64 | U8 | Bool)
}

pub fn tensor_type<'c>(context: &'c Context, element: DType, sizes: &[usize]) -> ShapedType<'c> {
    ShapedType::tensor(&Size::all_static(sizes), element.to_type(context))
}
