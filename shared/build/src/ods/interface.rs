use anyhow::{Context, Result, ensure};

use crate::records::{Field, Record};
use crate::rust_type::{OwnTypes, RustType};

/// An `OpInterface` of the dialect's own.
pub struct Interface {
    /// In both languages.
    pub class: String,
    pub cpp_namespace: String,
    pub description: String,
    pub methods: Vec<Method>,
}

pub struct Method {
    pub name: String,
    pub description: String,
    pub arguments: Vec<Argument>,
    pub result: RustType,
}

pub struct Argument {
    pub name: String,
    pub cpp: String,
    pub rust: RustType,
}

impl Interface {
    pub fn read(record: Record, types: &OwnTypes) -> Result<Self> {
        for field in [
            "verify",
            "extraClassDeclaration",
            "extraSharedClassDeclaration",
            "extraTraitClassDeclaration",
        ] {
            ensure!(
                record.text(field).is_empty(),
                "`{field}` is C++, and an interface of your own is Rust alone"
            );
        }
        let method =
            |it: Record| Method::read(it, types).with_context(|| format!("`{}`", it.text("name")));
        Ok(Self {
            class: record.text("cppInterfaceName"),
            cpp_namespace: record.text("cppNamespace"),
            description: record.text("description"),
            methods: record.records("methods").into_iter().map(method).collect::<Result<_>>()?,
        })
    }
}

impl Method {
    fn read(record: Record, types: &OwnTypes) -> Result<Self> {
        ensure!(
            !record.is_a("StaticInterfaceMethod"),
            "a `StaticInterfaceMethod` is not supported"
        );
        ensure!(
            record.text("body").is_empty() && record.text("defaultBody").is_empty(),
            "its body or default is C++; implement it for each op in Rust"
        );
        Ok(Self {
            name: record.text("name"),
            description: record.text("description"),
            arguments: Argument::read_all(record, "arguments", types)?,
            result: RustType::of(&record.text("returnType"), types)?,
        })
    }
}

impl Argument {
    pub fn read_all(record: Record, field: &str, types: &OwnTypes) -> Result<Vec<Self>> {
        let read = |field: &Field| {
            let (name, cpp) =
                (field.name.context("every argument needs a $name")?, Self::cpp_type(field));
            Ok(Self { name: name.to_owned(), rust: RustType::of(&cpp, types)?, cpp })
        };
        record.dag(field).iter().map(read).collect()
    }

    pub fn cpp_type(field: &Field) -> String {
        field.string.unwrap_or_default().to_owned()
    }
}
