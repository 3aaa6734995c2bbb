//! Telling whether two pieces of IR do the same, whatever values they start from.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Op, Type};

/// Two lists of ops have equal fingerprints exactly if one function can serve both. Locations do not
/// count. MLIR keeps one copy of each type and attribute, so an address stands for it.
#[derive(PartialEq, Eq, Hash)]
pub struct Fingerprint(Vec<Outline>);

#[derive(PartialEq, Eq, Hash)]
struct Outline {
    name: String,
    attributes: Vec<(String, usize)>,
    block_lengths: Vec<usize>,
    values: Vec<Numbered>,
}

/// Values are numbered in the order in which they first appear.
#[derive(PartialEq, Eq, Hash)]
struct Numbered {
    number: usize,
    r#type: usize,
}

impl Fingerprint {
    /// Of some ops and all inside them. Two types count as one if `passed_as` gives the same for both.
    pub fn of<'c>(ops: &[Op<'c>], passed_as: impl Fn(Type<'c>) -> Type<'c>) -> Self {
        let mut numbers = HashMap::new();
        let outline = |op: Op<'c>| {
            let values =
                op.operands().chain(op.results()).chain(op.block_arguments()).map(|value| {
                    let next = numbers.len();
                    let number = *numbers.entry(value.id()).or_insert(next);
                    Numbered { number, r#type: passed_as(value.r#type()).to_raw().ptr.addr() }
                });
            let attributes =
                op.attributes().into_iter().map(|(name, value)| (name, value.to_raw().ptr.addr()));
            Outline {
                name: op.name().to_owned(),
                attributes: attributes.collect(),
                block_lengths: op.blocks().iter().map(Vec::len).collect(),
                values: values.collect(),
            }
        };
        Self(
            ops.iter().flat_map(|&op| [vec![op], op.descendants()].concat()).map(outline).collect(),
        )
    }
}
