use anyhow::{Result, ensure};

use super::{Argument, cpp_class_of};
use crate::records::Record;
use crate::rust_type::{OwnTypes, RustType};

/// A pattern in DRR.
pub struct Pattern {
    /// That of its record, and of its C++ class unless it has a number in its place.
    pub name: String,
    /// The record of the op that it replaces.
    pub root: String,
    pub group: Option<String>,
    /// The classes of the dialects whose ops it makes.
    pub dialects: Vec<String>,
}

/// A `Bridge_Constraint` or a `Bridge_Helper`.
pub struct Native {
    pub name: String,
    pub arguments: Vec<Argument>,
    /// What a helper gives, in C++ and in Rust.
    pub result: Option<(String, RustType)>,
}

impl Pattern {
    pub fn read(record: Record) -> Result<Self> {
        let group = record.is_a("Bridge_Group").then(|| record.text("group"));
        ensure!(
            group.is_none() || !record.flag("!anonymous"),
            "a pattern in a `Bridge_Group` needs a name"
        );
        let made = record.operators("resultPatterns");
        Ok(Self {
            name: record.name().to_owned(),
            root: record
                .operators("sourcePattern")
                .first()
                .map(|it| it.name())
                .unwrap_or_default()
                .to_owned(),
            dialects: made
                .into_iter()
                .filter_map(|op| op.record("opDialect"))
                .map(cpp_class_of)
                .collect(),
            group,
        })
    }
}

impl Native {
    pub fn read(record: Record, types: &OwnTypes) -> Result<Self> {
        ensure!(!record.flag("!anonymous"), "a constraint or a helper needs a `def` with a name");
        let arguments = Argument::read_all(record, "nativeArguments", types)?;
        for Argument { name, cpp, rust } in &arguments {
            ensure!(rust.crosses(), "`${name}` cannot be a `{cpp}`");
        }
        let cpp = record.text("nativeResult");
        let rust = RustType::of(&cpp, types)?;
        let is_helper = record.is_a("Bridge_Helper");
        ensure!(
            !is_helper || matches!(rust, RustType::Handle(_)),
            "a helper gives an attribute, a type or a value, not a `{cpp}`"
        );
        Ok(Self {
            name: record.name().to_owned(),
            arguments,
            result: is_helper.then_some((cpp, rust)),
        })
    }
}
