//! Rearranging constants, at compile time.

use std::ops::Range;

use mountain_goat_bridge::{Dense, Shaped, ShapedType, Size};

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
    let elements = Source::Tensor(array.storage).weights()?;
    let (bytes, width) = (elements.bytes()?, bytes_of(elements.shape().element()));
    let mut gathered = Vec::with_capacity(Extent::product(&array.sizes).known()? as usize * width);
    for_each_run(array, |run| bytes.get(run).map(|run| gathered.extend_from_slice(run)))?;
    Some(gathered)
}

/// The other way: puts elements in row-major order into their places in the bytes of an array's storage.
pub fn scatter(mut elements: &[u8], array: &Array, storage: &mut [u8]) -> Option<()> {
    for_each_run(array, |run| {
        let next = elements.split_off(..run.len())?;
        storage.get_mut(run).map(|run| run.copy_from_slice(next))
    })
}

/// Adds a constant of rank 1 beside the one that its bytes were made from. It is a resource if that is.
pub fn add_constant<'c>(program: &'c Program<'c>, old: Shaped<'c>, bytes: Vec<u8>) -> Shaped<'c> {
    let element = old.shape().element();
    let r#type = ShapedType::tensor(&[Size::Static(bytes.len() / bytes_of(element))], element);
    let is_resource = Source::Tensor(old).weights().is_some_and(Dense::is_resource);
    program.after_definition(*old).dense(program.resources.elements(r#type, bytes, is_resource))
}

struct Axis {
    size: i64,
    stride: i64,
}

/// Visits the bytes of an array in its storage, in runs of neighbours, until a visit gives `None`.
fn for_each_run(array: &Array, mut visit: impl FnMut(Range<usize>) -> Option<()>) -> Option<()> {
    let axis = |(size, stride): (&Extent, &Extent)| {
        Some(Axis { size: size.known()?, stride: stride.known()? })
    };
    let axes: Vec<_> = array.sizes.iter().zip(&array.strides).map(axis).collect::<Option<_>>()?;
    let width = bytes_of(array.storage.shape().element());
    walk(array.offset.known()?, &axes, &mut |first, length| {
        let start = usize::try_from(first).ok()?.checked_mul(width)?;
        visit(start..start.checked_add(length as usize * width)?)
    })
}

fn walk(offset: i64, axes: &[Axis], visit: &mut impl FnMut(i64, i64) -> Option<()>) -> Option<()> {
    match axes {
        [] => visit(offset, 1),
        [Axis { size, stride: 1 }] => visit(offset, *size),
        [Axis { size, stride }, inner @ ..] => (0..*size)
            .try_for_each(|i| walk(offset.checked_add(i.checked_mul(*stride)?)?, inner, visit)),
    }
}
