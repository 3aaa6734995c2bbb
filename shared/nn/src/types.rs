//! The types of `nn`'s tensors.

use mountain_goat_bridge::melior::ir::r#type::IntegerType;
use mountain_goat_bridge::{AttributeValue, Context, Shaped, ShapedType, Size, Type, Value};
use mountain_goat_tensor::DType::{self, BF16, F16, I8, U8, U16, U32, U64};

use crate::Dim;
use crate::dim::{list, parse_list};

/// The sizes of a tensor whose op has verified.
pub fn dims<'c>(tensor: impl Into<Value<'c>>) -> Vec<Dim> {
    dims_of(Shaped::new(tensor.into()).shape()).expect("`nn` has a formula for each `?`")
}

/// [`dims`], in a program that has no formulas. Panics at one.
pub fn sizes<'c>(tensor: impl Into<Value<'c>>) -> Vec<usize> {
    Shaped::new(tensor.into()).shape().static_sizes().expect("the sizes are static")
}

/// A type's sizes, if its encoding has a formula for each `?`, and nothing else.
pub fn dims_of(r#type: ShapedType) -> Option<Vec<Dim>> {
    let mut formulas = match r#type.encoding() {
        Some(text) => parse_list(&String::from_attribute(text)?).filter(|all| !all.is_empty())?,
        None => Vec::new(),
    }
    .into_iter();
    let dim = |size| match size {
        Size::Static(number) => Some(number.into()),
        Size::Dynamic => formulas.next().filter(|formula| formula.number().is_none()),
    };
    let sizes = r#type.sizes().into_iter().map(dim).collect::<Option<_>>()?;
    formulas.next().is_none().then_some(sizes)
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

/// The type of a tensor, with a formula for each size that is no number.
pub fn tensor_type<'c>(context: &'c Context, element: DType, sizes: &[Dim]) -> ShapedType<'c> {
    let element = match element {
        I8 => IntegerType::signed(context, 8).into(),
        U16 | U32 | U64 => IntegerType::unsigned(context, 8 * element.size() as u32).into(),
        _ => element.to_type(context),
    };
    let declared = sizes.iter().map(|size| size.known().map_or(Size::Dynamic, Size::Static));
    let plain = ShapedType::tensor(&Vec::from_iter(declared), element);
    match list(&Vec::from_iter(sizes.iter().copied().filter(|size| size.known().is_none()))) {
        formulas if formulas.is_empty() => plain,
        formulas => plain.with_encoding(formulas.into_attribute(context)),
    }
}

/// An element's type below `nn`. There the op says whether an integer has a sign, and a 16-bit float
/// is only its bits.
pub fn stored_type(context: &Context, element: DType) -> Type<'_> {
    if is_half(element) { U16 } else { element }.to_type(context)
}
