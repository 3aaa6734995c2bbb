//! Rearranging constants, at compile time.

use mountain_goat_bridge::{Dense, Shaped, ShapedType, Size};
use mountain_goat_tensor::raw::{Axis, Strided};

use crate::analysis::arrays::Array;
use crate::analysis::extent::Extent;
use crate::cost::may_rearrange;
use crate::plan::{Source, bytes_of};
use crate::program::Program;

/// The bytes of an array's elements in row-major order, if they are known and not too many.
pub fn gather(array: &Array) -> Option<Vec<u8>> {
    let elements = Source::Tensor(array.storage).weights()?;
    let count = array.sizes.iter().map(|size| size.estimate()).product();
    may_rearrange(elements.shape().element_count()?, count).then(|| gather_any(array))?
}

/// The same, however many they are.
pub fn gather_any(array: &Array) -> Option<Vec<u8>> {
    strided(array)?.gather(Source::Tensor(array.storage).weights()?.bytes()?)
}

/// The other way: puts elements in row-major order into their places in the bytes of an array's storage.
pub fn scatter(elements: &[u8], array: &Array, storage: &mut [u8]) -> Option<()> {
    strided(array)?.scatter(elements, storage)
}

/// Adds a constant of rank 1 beside the one that its bytes were made from. It is a resource if that is.
pub fn add_constant<'c>(program: &'c Program<'c>, old: Shaped<'c>, bytes: Vec<u8>) -> Shaped<'c> {
    let element = old.shape().element();
    let r#type = ShapedType::tensor(&[Size::Static(bytes.len() / bytes_of(element))], element);
    let is_resource = Source::Tensor(old).weights().is_some_and(Dense::is_resource);
    program.after_definition(*old).dense(program.resources.elements(r#type, bytes, is_resource))
}

fn strided(array: &Array) -> Option<Strided> {
    let axis = |(size, stride): (&Extent, &Extent)| {
        Some(Axis { size: size.known()?, stride: stride.known()? })
    };
    Some(Strided {
        offset: array.offset.known()?,
        axes: array.sizes.iter().zip(&array.strides).map(axis).collect::<Option<_>>()?,
        width: bytes_of(array.storage.shape().element()),
    })
}
