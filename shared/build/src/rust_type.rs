//! The Rust type that stands for a C++ type in ODS.

use std::collections::HashMap;

use anyhow::{Result, bail};

pub const BRIDGE: &str = "::mountain_goat_bridge";

const NUMBERS: &[(&str, &str)] = &[
    ("bool", "bool"),
    ("int", "i32"),
    ("unsigned", "u32"),
    ("unsigned int", "u32"),
    ("size_t", "usize"),
    ("int8_t", "i8"),
    ("int16_t", "i16"),
    ("int32_t", "i32"),
    ("int64_t", "i64"),
    ("uint8_t", "u8"),
    ("uint16_t", "u16"),
    ("uint32_t", "u32"),
    ("uint64_t", "u64"),
    ("APInt", "i64"),
    ("APFloat", "f64"),
];

#[derive(Clone, PartialEq)]
pub enum RustType {
    /// A number or an enum.
    Plain(String),
    /// A type, an attribute, a value or an op. In C++ it may be null.
    Handle(String),
    Text,
    List(Box<RustType>),
    Optional(Box<RustType>),
    Builder,
    Nothing,
    Fallible(Box<RustType>),
}

/// The dialect's own types, attributes and enums, by the names of their classes.
pub type OwnTypes = HashMap<String, RustType>;

impl RustType {
    pub fn of(cpp: &str, own: &OwnTypes) -> Result<Self> {
        let bare = cpp.trim().trim_start_matches("const ").trim_end_matches(['&', ' ']);
        if let Some((template, inner)) = bare.strip_suffix('>').and_then(|it| it.split_once('<')) {
            let inner = Box::new(Self::of(inner, own)?);
            return Ok(match last_part(template) {
                "ArrayRef" | "SmallVector" | "vector" => Self::List(inner),
                "optional" => Self::Optional(inner),
                "FailureOr" => Self::Fallible(inner),
                _ => bail!("has the C++ type `{cpp}`, which has no Rust form"),
            });
        }
        let handle = |name| Self::Handle(format!("{BRIDGE}::{name}<'c>"));
        let name = last_part(bare);
        Ok(match (name, NUMBERS.iter().find(|row| row.0 == name), own.get(name)) {
            (_, _, Some(own)) => own.clone(),
            (_, Some((_, number)), _) => Self::Plain(number.to_string()),
            ("void", ..) => Self::Nothing,
            ("LogicalResult", ..) => Self::Fallible(Box::new(Self::Nothing)),
            ("StringRef" | "string", ..) => Self::Text,
            ("OpBuilder" | "RewriterBase", ..) => Self::Builder,
            ("Operation *" | "Operation*", ..) => handle("Op"),
            ("AffineMap", ..) => handle("melior::ir::AffineMap"),
            ("Value", ..) => handle("Value"),
            ("ValueRange", ..) => Self::List(Box::new(handle("Value"))),
            ("TypeRange", ..) => Self::List(Box::new(handle("Type"))),
            ("float" | "double", ..) => {
                bail!("has the C++ type `{cpp}`; use `APFloatParameter` or `APFloat`")
            }
            _ if name.ends_with("Type") => handle("Type"),
            _ if name.ends_with("Attr") || name == "Attribute" => handle("Attribute"),
            _ => bail!("has the C++ type `{cpp}`, which has no Rust form"),
        })
    }

    /// As a function returns it.
    pub fn owned(&self) -> String {
        match self {
            Self::Plain(name) | Self::Handle(name) => name.clone(),
            Self::Text => "String".to_owned(),
            Self::List(element) => format!("Vec<{}>", element.owned()),
            Self::Optional(inner) => format!("Option<{}>", inner.owned()),
            Self::Builder => format!("{BRIDGE}::Builder<'c>"),
            Self::Nothing => "()".to_owned(),
            Self::Fallible(inner) => format!("{BRIDGE}::Result<{}>", inner.owned()),
        }
    }

    /// As a function takes it.
    pub fn borrowed(&self) -> String {
        match self {
            Self::Text => "&str".to_owned(),
            Self::List(element) => format!("&[{}]", element.owned()),
            Self::Builder => format!("&{}", self.owned()),
            _ => self.owned(),
        }
    }

    /// Whether it can go to C++ and back.
    pub fn crosses(&self) -> bool {
        match self {
            Self::Plain(_) | Self::Handle(_) | Self::Text => true,
            Self::List(element) => matches!(**element, Self::Plain(_) | Self::Handle(_)),
            Self::Optional(inner) => matches!(**inner, Self::Plain(_)),
            _ => false,
        }
    }
}

/// `Type` of `::mlir::Type`.
pub fn last_part(cpp: &str) -> &str {
    cpp.rsplit("::").next().unwrap_or_default().trim()
}
