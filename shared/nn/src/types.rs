//! The types of `nn`'s tensors.

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::{Context, Shaped, ShapedType, Size, Type, Value};
use mountain_goat_tensor::DType::{self, BF16, F16, I8, U8, U16, U32, U64};

/// The sizes of a tensor that ODS has verified.
pub fn sizes<'c>(tensor: impl Into<Value<'c>>) -> Vec<usize> {
    Shaped::new(tensor.into()).shape().static_sizes().expect("`nn` has only static sizes")
}

/// The element type of a tensor that ODS has verified.
pub fn element<'c>(tensor: impl Into<Value<'c>>) -> DType {
    element_of(Shaped::new(tensor.into()).shape()).expect("`nn` has no other types")
}

/// What a type holds, if `nn` has such tensors.
pub fn element_of(r#type: ShapedType) -> Option<DType> {
    let element = r#type.element();
    match (DType::of(element)?, DType::of_signless(element).is_some()) {
        (I8, true) => Some(U8),
        (dtype, true) | (dtype @ (I8 | U16 | U32 | U64), false) => Some(dtype),
        _ => None,
    }
}

/// Whether a type is `f16` or `bf16`, which `nn` stores and does not compute with.
pub fn is_half(dtype: DType) -> bool {
    matches!(dtype, F16 | BF16)
}

pub fn tensor_type<'c>(context: &'c Context, element: DType, sizes: &[usize]) -> ShapedType<'c> {
    let element = match element {
        I8 => IntegerType::signed(context, 8).into(),
        U16 | U32 | U64 => IntegerType::unsigned(context, 8 * element.size() as u32).into(),
        _ => element.to_type(context),
    };
    ShapedType::tensor(&Size::all_static(sizes), element)
}

/// An element's type below `nn`. There the op says whether an integer has a sign, and a 16-bit float
/// is only its bits.
pub fn stored_type(context: &Context, element: DType) -> Type<'_> {
    if is_half(element) { U16 } else { element }.to_type(context)
}
