use anyhow::{Context, Result, ensure};

use super::{check_syntax, refuse_fields};
use crate::records::{Field, Record};
use crate::rust_type::{OwnTypes, RustType};

/// A `TypeDef` or an `AttrDef`.
pub struct Definition {
    pub title: String,
    /// `Type` or `Attribute`, in both languages.
    pub base: &'static str,
    /// `PolyType`, in both languages.
    pub class: String,
    /// `!poly.poly`
    pub name: String,
    pub summary: String,
    pub description: String,
    pub parameters: Vec<Parameter>,
    pub has_verifier: bool,
    /// Whether it is a `Bridge_ElementType`, which is made without naming a context.
    pub is_element_type: bool,
    /// For an `EnumAttr`, the namespace of its enum. ODS expects to find the attribute there too.
    pub enum_namespace: Option<String>,
}

pub struct Parameter {
    pub name: String,
    pub cpp: String,
    /// A C++ type that owns what it holds.
    pub cpp_owned: String,
    pub rust: RustType,
}

impl Definition {
    pub fn read(record: Record, types: &OwnTypes) -> Result<Self> {
        check_syntax(record)?;
        refuse_fields(record, &["hasStorageCustomConstructor"])?;
        for field in ["genStorageClass", "genAccessors"] {
            ensure!(record.flag(field), "`{field} = 0` calls for C++, and has no Rust form");
        }
        let wrapped = record.record("enum");
        ensure!(
            !wrapped.is_some_and(|it| it.flag("genSpecializedAttr")),
            "its enum is an attribute already; give that `let genSpecializedAttr = 0`"
        );
        let (base, sigil, name) = match record.is_a("TypeDef") {
            true => ("Type", '!', "typeName"),
            false => ("Attribute", '#', "attrName"),
        };
        Ok(Self {
            title: record.title(),
            base,
            class: record.text("cppClassName"),
            name: format!("{sigil}{}", record.text(name)),
            summary: record.text("summary"),
            description: record.text("description"),
            parameters: record
                .dag("parameters")
                .iter()
                .map(|it| Parameter::read(it, types))
                .collect::<Result<_>>()?,
            has_verifier: record.flag("genVerifyDecl"),
            is_element_type: record.is_a("Bridge_ElementType"),
            enum_namespace: wrapped.map(|it| it.text("cppNamespace")),
        })
    }
}

impl Parameter {
    fn read(field: &Field, types: &OwnTypes) -> Result<Self> {
        let name = field.name.context("every parameter needs a $name")?;
        let text = |key| field.record.map(|it| it.text(key)).filter(|it| !it.is_empty());
        let cpp = text("cppType").unwrap_or_else(|| field.string.unwrap_or_default().to_owned());
        let rust = RustType::of(&cpp, types).with_context(|| format!("`${name}`"))?;
        ensure!(rust.crosses(), "`${name}`: a parameter cannot be a `{cpp}`");
        ensure!(
            !(cpp.contains("ArrayRef") || cpp.contains("StringRef")) || text("allocator").is_some(),
            "`${name}`: a plain `{cpp}` would dangle; use `ArrayRefParameter` or `StringRefParameter`"
        );
        let is_self_type = field.record.is_some_and(|it| it.is_a("AttributeSelfTypeParameter"));
        let may_be_null =
            matches!(rust, RustType::Handle(_)) && text("defaultValue").is_some() && !is_self_type;
        Ok(Self {
            name: name.to_owned(),
            cpp_owned: cpp
                .replace("llvm::ArrayRef", "llvm::SmallVector")
                .replace("llvm::StringRef", "std::string"),
            rust: if may_be_null { RustType::Optional(Box::new(rust)) } else { rust },
            cpp,
        })
    }
}
