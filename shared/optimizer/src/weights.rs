//! Rearranging constants, at compile time.

use std::cell::RefCell;
use std::collections::HashMap;

use mountain_goat_bridge::{Blob, Dense, Shaped, ShapedType, Size};

use crate::analysis::arrays::Array;
use crate::analysis::extent::Extent;
use crate::cost::may_rearrange;
use crate::plan::{Source, bytes_of};
use crate::program::Program;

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

/// Adds a constant of rank 1 beside the one that its bytes were made from. It is a resource if that is.
pub fn add_constant<'c>(program: &'c Program<'c>, old: Shaped<'c>, bytes: Vec<u8>) -> Shaped<'c> {
    let element = old.shape().element();
    let r#type = ShapedType::tensor(&[Size::Static(bytes.len() / bytes_of(element))], element);
    let elements = match Source::Tensor(old).weights().is_some_and(Dense::is_resource) {
        true => program.resources.get(r#type, bytes),
        false => Dense::from_bytes(r#type, &bytes),
    };
    program.after_definition(*old).dense(elements)
}

/// The resources that a pass has made, by their first bytes. MLIR keeps equal attributes once, but
/// not equal resources.
#[derive(Default)]
pub struct Resources<'c>(RefCell<HashMap<Vec<u8>, Vec<Dense<'c>>>>);

impl<'c> Resources<'c> {
    fn get(&self, r#type: ShapedType<'c>, bytes: Vec<u8>) -> Dense<'c> {
        let mut all = self.0.borrow_mut();
        let alike = all.entry(bytes.iter().copied().take(Blob::ALIGNMENT).collect()).or_default();
        let equal = alike.iter().find(|it| it.shape() == r#type && it.bytes() == Some(&bytes));
        equal.copied().unwrap_or_else(|| {
            alike.push(Dense::from_blob(r#type, "arranged", bytes.into()));
            alike[alike.len() - 1]
        })
    }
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
