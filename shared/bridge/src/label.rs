//! Where in the source a block began.
//!
//! In MLIR a block has no location. But each has one terminator, and a lowering gives a new
//! terminator the old one's location. So that is where the place of a block's label is kept, as in
//! `loc(fused[own, fused<"label">[label]])`.

use mlir_sys::mlirLocationFusedGetMetadata;

use crate::{Attribute, AttributeValue, Builder, Location};

const MARK: &str = "label";

impl<'c> Builder<'c> {
    /// A builder for the terminator of a block that has a label in the source.
    pub fn with_label(&self, label: Location<'c>) -> Self {
        let mark = MARK.to_owned().into_attribute(self.context());
        let label = Location::fused(self.context(), &[label], mark);
        self.with_location(self.fused_location(&[self.location(), label]))
    }
}

/// Undoes [`Builder::with_label`]: an op's own location, and that of its block's label if it has it.
///
/// ```
/// use mountain_goat_bridge::*;
///
/// let context = Registry::new().context();
/// let [own, label] = [3, 1].map(|line| Location::new(&context, "f.bril", line, 1));
/// let mut module = Module::new(own);
/// let editor = Editor::new(&mut module);
/// assert_eq!(split_label(editor.append().with_label(label).location()), (own, Some(label)));
/// assert_eq!(split_label(own), (own, None));
/// ```
pub fn split_label(location: Location) -> (Location, Option<Location>) {
    let is_marked = |it: Location| it.is_fused() && metadata(it).is_some_and(|it| it == MARK);
    if location.is_fused() && location.fused_num_locations() == 2 {
        let [own, marked] = [0, 1].map(|index| location.fused_location(index));
        if is_marked(marked) {
            return (own, Some(marked.fused_location(0)));
        }
    }
    (location, None)
}

fn metadata(fused: Location) -> Option<String> {
    // SAFETY: the location is a fused one, and null stands for no metadata.
    let metadata =
        unsafe { Attribute::from_option_raw(mlirLocationFusedGetMetadata(fused.to_raw())) };
    String::from_attribute(metadata?)
}
