//! Rearranging constants, at compile time.

use mountain_goat_bridge::{Dense, Editor, Shaped, ShapedType, Size};

use crate::analysis::arrays::Array;
use crate::analysis::extent::Extent;
use crate::cost::may_rearrange;
use crate::plan::{Source, bytes_of};

/// The bytes of an array's elements in row-major order, if they are known and not too many.
pub fn gather(array: &Array) -> Option<Vec<u8>> {
    let elements = Source::Tensor(array.storage).weights()?;
    let count = array.sizes.iter().map(|size| size.estimate()).product();
    may_rearrange(elements.shape().element_count()?, count).then_some(())?;

    let axis = |(size, stride): (&_, &_)| {
        Some(Axis { size: Extent::known(size)?, stride: Extent::known(stride)? })
    };
    let axes: Vec<_> = array.sizes.iter().zip(&array.strides).map(axis).collect::<Option<_>>()?;
    let width = bytes_of(elements.shape().element());
    let mut gathered = Vec::with_capacity(count as usize * width);
    append((elements.bytes()?, width), array.offset.known()?, &axes, &mut gathered)?;
    Some(gathered)
}

/// Adds a constant of rank 1 beside the one that its bytes were made from.
pub fn add_constant<'c>(module: &'c Editor, old: Shaped<'c>, bytes: &[u8]) -> Shaped<'c> {
    let element = old.shape().element();
    let r#type = ShapedType::tensor(&[Size::Static(bytes.len() / bytes_of(element))], element);
    module.after_definition(*old).dense(Dense::from_bytes(r#type, bytes))
}

struct Axis {
    size: i64,
    stride: i64,
}

/// Gives `None` if an element is out of bounds.
fn append(
    (bytes, width): (&[u8], usize),
    offset: i64,
    axes: &[Axis],
    into: &mut Vec<u8>,
) -> Option<()> {
    let run = |length: i64| {
        bytes
            .get(usize::try_from(offset).ok()?.checked_mul(width)?..)?
            .get(..length as usize * width)
    };
    match axes {
        [] => into.extend_from_slice(run(1)?),
        [Axis { size, stride: 1 }] => into.extend_from_slice(run(*size)?),
        [Axis { size, stride }, inner @ ..] => {
            for i in 0..*size {
                append((bytes, width), offset.checked_add(i.checked_mul(*stride)?)?, inner, into)?;
            }
        }
    }
    Some(())
}
