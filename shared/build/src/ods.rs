//! What an ODS file declares. Whatever the bridge cannot serve is refused here, by name.

mod definition;
mod enumeration;
mod interface;
mod op;
mod pattern;

use anyhow::{Context, Result, bail, ensure};
use heck::ToUpperCamelCase;
use serde_json::Value as Json;

use crate::records::{self, Record};
use crate::rust_type::{OwnTypes, RustType};

pub use definition::{Definition, Parameter};
pub use enumeration::Enum;
pub use interface::{Argument, Interface};
pub use op::{Attribute, Named, Op, UpstreamMethod, Values};
pub use pattern::{Native, Pattern};

/// Fields of a dialect that ask for a C++ method.
const REFUSED_FIELDS: &[&str] = &[
    "hasNonDefaultDestructor",
    "hasOperationAttrVerify",
    "hasOperationInterfaceFallback",
    "hasRegionArgAttrVerify",
    "hasRegionResultAttrVerify",
];

/// Classes of which a dialect can have no record, and what to do instead.
const REFUSED_CLASSES: &[(&str, &str)] = &[
    ("TypeInterface", "match on the views of the types"),
    ("AttrInterface", "match on the views of the attributes"),
    ("DialectInterface", "write a Rust trait"),
    ("PassBase", "implement `Pass`"),
];

pub struct Dialect {
    /// The prefix of its ops' names: `mg`.
    pub name: String,
    pub description: String,
    /// `::mg::MgDialect`
    pub cpp_class: String,
    pub cpp_namespace: String,
    pub materializes_constants: bool,
    pub has_inliner: bool,
    /// The name of the enum of its ops, if that may grow.
    pub open_enum: Option<String>,
    /// The classes of the dialects that it names, or whose ops its patterns make.
    pub dependencies: Vec<String>,
    /// Each list is in the order in which it is written.
    pub ops: Vec<Op>,
    pub definitions: Vec<Definition>,
    pub enums: Vec<Enum>,
    pub interfaces: Vec<Interface>,
    pub patterns: Vec<Pattern>,
    pub natives: Vec<Native>,
}

impl Dialect {
    /// `own_files` has the names of the files that are not upstream's.
    pub fn read(all: &Json, own_files: &[String]) -> Result<Self> {
        let &[dialect] = records::instances(all, "Bridge_Dialect").as_slice() else {
            bail!("it must define exactly one `Bridge_Dialect`");
        };
        let own = |class| {
            let is_own = |it: &Record| {
                it.place().is_some_and(|it| own_files.iter().any(|file| file == it.0))
            };
            let is_a_use = |it: &Record| it.is_a("DeclareInterfaceMethods");
            records::instances(all, class)
                .into_iter()
                .filter(|it| is_own(it) && !is_a_use(it))
                .collect::<Vec<_>>()
        };
        let of_dialect = |class, field| {
            let mut found = records::instances(all, class);
            found.retain(|it| it.record(field).is_some_and(|it| it.name() == dialect.name()));
            found
        };
        refuse_fields(dialect, REFUSED_FIELDS).with_context(|| dialect.title())?;
        for &(class, advice) in REFUSED_CLASSES {
            if let Some(record) = own(class).first() {
                bail!("{}: a `{class}` is not supported; {advice}", record.title());
            }
        }

        let name = dialect.text("name");
        let (enums, definitions) = (own("EnumInfo"), of_dialect("AttrOrTypeDef", "dialect"));
        let path = |class: &str| format!("{}::{class}", module_of(&name));
        let mut types = OwnTypes::new();
        for class in enums.iter().map(|it| it.text("className")) {
            types.insert(class.clone(), RustType::Plain(path(&class)));
        }
        for class in definitions.iter().map(|it| it.text("cppClassName")) {
            types.insert(class.clone(), RustType::Handle(path(&class) + "<'c>"));
        }

        let patterns = read_all(&own("Pattern"), Pattern::read)?;
        let ops =
            read_all(&of_dialect("Op", "opDialect"), |op| Op::read(op, &name, &types, &patterns))?;
        ensure!(!ops.is_empty(), "the dialect `{name}` has no ops");
        let mut dependencies: Vec<_> =
            dialect.strings("dependentDialects").into_iter().map(String::from).collect();
        dependencies.extend(patterns.iter().flat_map(|it| it.dialects.clone()));
        dependencies.retain(|it| *it != cpp_class_of(dialect));
        Ok(Self {
            description: dialect.text("description"),
            cpp_class: cpp_class_of(dialect),
            cpp_namespace: dialect.text("cppNamespace"),
            materializes_constants: dialect.flag("hasConstantMaterializer"),
            has_inliner: dialect.flag("hasInliner"),
            open_enum: Some(dialect.text("openEnum")).filter(|name| !name.is_empty()),
            definitions: read_all(&definitions, |it| Definition::read(it, &types))?,
            enums: enums.into_iter().map(Enum::read).collect(),
            interfaces: read_all(&own("OpInterface"), |it| Interface::read(it, &types))?,
            natives: read_all(&own("Bridge_Native"), |it| Native::read(it, &types))?,
            dependencies,
            patterns,
            ops,
            name,
        })
    }

    /// The prefix of the Rust types that stand for the whole dialect: `Mg`.
    pub fn type_name(&self) -> String {
        self.name.to_upper_camel_case()
    }

    /// The symbol through which one language reaches something in the other.
    pub fn symbol(&self, owner: &str, what: &str) -> String {
        format!("bridge_{}_{owner}_{what}", self.name)
    }

    /// The names of the groups of patterns, once each.
    pub fn groups(&self) -> std::collections::BTreeSet<&str> {
        self.patterns.iter().filter_map(|it| it.group.as_deref()).collect()
    }
}

/// The Rust module of all that is not an op. A name of the author's own then hides a generated one.
pub fn module_of(dialect: &str) -> String {
    format!("__{dialect}")
}

fn read_all<'a, T>(
    records: &[Record<'a>],
    read: impl Fn(Record<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    records.iter().map(|&record| read(record).with_context(|| record.title())).collect()
}

fn cpp_class_of(dialect: Record) -> String {
    format!("{}::{}", dialect.text("cppNamespace"), dialect.name().replace('_', ""))
}

fn refuse_fields(record: Record, fields: &[&str]) -> Result<()> {
    match fields.iter().find(|field| record.flag(field)) {
        Some(field) => bail!("`{field}` calls for C++, and has no Rust form"),
        None => Ok(()),
    }
}

/// Syntax that `assemblyFormat` alone does not state needs a parser in C++.
fn check_syntax(record: Record) -> Result<()> {
    let has_parser = record.text("extraClassDefinition").contains("::parse(");
    ensure!(
        !record.flag("hasCustomAssemblyFormat") || has_parser,
        "`hasCustomAssemblyFormat` calls for C++; state the syntax in `assemblyFormat`"
    );
    ensure!(
        !record.text("assemblyFormat").contains("custom<"),
        "a `custom<...>` directive calls for C++; state the syntax with the other directives"
    );
    Ok(())
}
