//! Where the elements of new constants are kept.

use std::cell::RefCell;
use std::collections::HashMap;

use mountain_goat_bridge::{Blob, Dense, ShapedType};

/// MLIR would copy and hash a larger one, and LLVM would compile it number by number.
const LARGEST_ATTRIBUTE: usize = 1 << 20;

/// The resources that a pass has made, by their first bytes. MLIR keeps equal attributes once, but
/// not equal resources.
#[derive(Default)]
pub struct Resources<'c>(RefCell<HashMap<Vec<u8>, Vec<Dense<'c>>>>);

impl<'c> Resources<'c> {
    /// The elements of a new constant. A large one is always a resource.
    pub fn elements(&self, r#type: ShapedType<'c>, bytes: Vec<u8>, is_resource: bool) -> Dense<'c> {
        if !is_resource && bytes.len() <= LARGEST_ATTRIBUTE {
            return Dense::from_bytes(r#type, &bytes);
        }
        let mut all = self.0.borrow_mut();
        let alike = all.entry(bytes.iter().copied().take(Blob::ALIGNMENT).collect()).or_default();
        let equal = alike.iter().find(|it| it.shape() == r#type && it.bytes() == Some(&bytes));
        equal.copied().unwrap_or_else(|| {
            alike.push(Dense::from_blob(r#type, "arranged", bytes.into()));
            alike[alike.len() - 1]
        })
    }
}
