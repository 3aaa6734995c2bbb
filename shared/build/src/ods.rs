//! What an ODS file declares, read from TableGen's JSON dump of its records.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use heck::ToUpperCamelCase;
use serde_json::Value as Json;

pub struct Dialect {
    /// The prefix of its ops' names: `mg`.
    pub name: String,
    pub description: String,
    /// `::mg::MgDialect`
    pub cpp_class: String,
    pub materializes_constants: bool,
    /// In the order in which they are written.
    pub ops: Vec<Op>,
    /// The class of each `Bridge_ElementType`, such as `PtrType`, and its mnemonic.
    pub types: Vec<(String, String)>,
    pub cpp_namespace: String,
    /// The names of the files that hold the records.
    pub files: BTreeSet<String>,
}

pub struct Op {
    /// `mg.add`
    pub name: String,
    /// `AddOp`, in both Rust and C++.
    pub class: String,
    pub cpp_namespace: String,
    pub summary: String,
    pub description: String,
    pub operands: Vec<Values>,
    pub attributes: Vec<Attribute>,
    pub results: Vec<Values>,
    /// Whether it has regions or successors, which its `build` function would not supply.
    pub has_blocks: bool,
    /// Whether it records how many operands each group has.
    pub has_groups: bool,
    pub hooks: Vec<Hook>,
}

/// An operand or a result, or a variadic group of them.
pub struct Values {
    pub name: String,
    pub summary: String,
    pub variadic: bool,
    pub ranked_tensor: bool,
}

pub struct Attribute {
    pub name: String,
    pub summary: String,
    /// Its C++ class, without the namespace: `StringAttr`.
    pub class: String,
    pub optional: bool,
}

/// A method that ODS declares and leaves to us.
#[derive(Clone, Copy, PartialEq)]
pub enum Hook {
    Verify,
    Fold,
    Canonicalize,
}

impl Dialect {
    pub fn read(records: &Json) -> Result<Self> {
        let &[dialect] = instances(records, "Bridge_Dialect").as_slice() else {
            bail!("it must define exactly one `Bridge_Dialect`");
        };
        let name = text(dialect, "name");
        let mut ops = instances(records, "Op");
        ops.retain(|op| op["opDialect"]["def"] == dialect["!name"]);
        ensure!(!ops.is_empty(), "the dialect `{name}` has no ops");
        ops.sort_by_key(|op| place(op));

        let all_records = records.as_object().into_iter().flat_map(|all| all.values());
        Ok(Self {
            description: text(dialect, "description"),
            cpp_class: format!(
                "{}::{}",
                text(dialect, "cppNamespace"),
                text(dialect, "!name").replace('_', "")
            ),
            types: instances(records, "Bridge_ElementType")
                .iter()
                .map(|it| (text(it, "cppClassName"), text(it, "mnemonic")))
                .collect(),
            cpp_namespace: text(dialect, "cppNamespace"),
            materializes_constants: dialect["hasConstantMaterializer"] == 1,
            files: all_records.filter_map(|record| Some(place(record)?.0)).collect(),
            ops: ops
                .into_iter()
                .map(|op| Op::read(records, &name, op).with_context(|| text(op, "!name")))
                .collect::<Result<_>>()?,
            name,
        })
    }

    /// The prefix of the Rust types that stand for the whole dialect: `Mg`.
    pub fn type_name(&self) -> String {
        self.name.to_upper_camel_case()
    }

    /// The symbol through which C++ reaches the dialect's constant materializer.
    pub fn materializer_symbol(&self) -> String {
        format!("bridge_{}_materialize_constant", self.name)
    }

    /// The symbols through which Rust makes a type, and gets its element.
    pub fn type_symbols(&self, class: &str) -> [String; 2] {
        ["get", "element"].map(|action| format!("bridge_{}_{class}_{action}", self.name))
    }

    /// The symbol through which C++ reaches a hook of an op.
    pub fn hook_symbol(&self, op: &Op, hook: Hook) -> String {
        format!("bridge_{}_{}_{}", self.name, op.class, hook.name())
    }
}

impl Op {
    fn read(records: &Json, dialect: &str, record: &Json) -> Result<Self> {
        for field in ["hasCanonicalizer", "hasCustomAssemblyFormat", "hasRegionVerifier"] {
            ensure!(
                record[field] != 1
                    || (field == "hasCustomAssemblyFormat" && is_a(record, "Bridge_FunctionOp")),
                "`{field}` calls for C++; the bridge offers `assemblyFormat`, `hasVerifier`, \
                 `hasFolder` and `hasCanonicalizeMethod`"
            );
        }
        let (attributes, operands): (Vec<_>, Vec<_>) = fields(records, &record["arguments"])?
            .into_iter()
            .partition(|(_, constraint)| is_a(constraint, "Attr"));
        let has_groups = is_a(record, "Bridge_ConditionalBranchOp");
        let definition = text(record, "!name");
        let op = Self {
            name: format!("{dialect}.{}", text(record, "opName")),
            // As in C++, `Mg_AddOp` is named `AddOp`.
            class: definition.split_once('_').map_or(&*definition, |(_, class)| class).to_owned(),
            cpp_namespace: text(record, "cppNamespace"),
            summary: text(record, "summary"),
            description: text(record, "description"),
            has_groups,
            operands: Values::read_all(operands, has_groups)?,
            attributes: attributes.into_iter().map(Attribute::read).collect(),
            results: Values::read_all(fields(records, &record["results"])?, false)?,
            has_blocks: ["regions", "successors"]
                .iter()
                .any(|field| !list(&record[field]["args"]).is_empty()),
            hooks: [Hook::Verify, Hook::Fold, Hook::Canonicalize]
                .into_iter()
                .filter(|hook| record[hook.ods_field()] == 1)
                .collect(),
        };
        ensure!(
            !op.hooks.contains(&Hook::Fold) || matches!(&*op.results, [only] if !only.variadic),
            "only an op with one result can fold in Rust; use `hasCanonicalizeMethod`"
        );
        Ok(op)
    }
}

impl Values {
    fn read_all(fields: Vec<(String, &Json)>, has_groups: bool) -> Result<Vec<Self>> {
        let all: Vec<_> = fields
            .into_iter()
            .map(|(name, constraint)| Self {
                name,
                summary: text(constraint, "summary"),
                variadic: is_a(constraint, "Variadic") || is_a(constraint, "Optional"),
                ranked_tensor: is_a(constraint, "RankedTensorOf"),
            })
            .collect();
        let groups = all.iter().filter(|values| values.variadic).count();
        ensure!(
            groups <= 1 || has_groups,
            "at most one operand and one result may be variadic or optional"
        );
        Ok(all)
    }
}

impl Attribute {
    fn read((name, constraint): (String, &Json)) -> Self {
        let storage = text(constraint, "storageType");
        Self {
            name,
            summary: text(constraint, "summary"),
            class: storage.rsplit(':').next().unwrap_or_default().to_owned(),
            optional: constraint["isOptional"] == 1,
        }
    }
}

impl Hook {
    pub fn name(self) -> &'static str {
        match self {
            Self::Verify => "verify",
            Self::Fold => "fold",
            Self::Canonicalize => "canonicalize",
        }
    }

    fn ods_field(self) -> &'static str {
        match self {
            Self::Verify => "hasVerifier",
            Self::Fold => "hasFolder",
            Self::Canonicalize => "hasCanonicalizeMethod",
        }
    }
}

/// The names and constraints in a list such as `(ins Mg_Tensor:$lhs, Mg_Tensor:$rhs)`.
fn fields<'a>(records: &'a Json, dag: &Json) -> Result<Vec<(String, &'a Json)>> {
    let resolve = |reference: &Json| &records[text(reference, "def")];
    let mut fields = Vec::new();
    for field in list(&dag["args"]) {
        let name =
            field[1].as_str().context("every operand, attribute and result needs a $name")?;
        let mut constraint = resolve(&field[0]);
        if is_a(constraint, "OpVariable") {
            constraint = resolve(&constraint["constraint"]);
        }
        ensure!(!is_a(constraint, "Property"), "`${name}` is a property; make it an attribute");
        fields.push((name.to_owned(), constraint));
    }
    Ok(fields)
}

fn instances<'a>(records: &'a Json, class: &str) -> Vec<&'a Json> {
    let names = list(&records["!instanceof"][class]).iter().filter_map(Json::as_str);
    names.map(|name| &records[name]).collect()
}

fn is_a(record: &Json, class: &str) -> bool {
    list(&record["!superclasses"]).iter().any(|name| name == class)
}

/// The file and line of a record's definition.
fn place(record: &Json) -> Option<(String, usize)> {
    let (file, line) = record["!locs"][0].as_str()?.rsplit_once(':')?;
    Some((file.to_owned(), line.parse().ok()?))
}

/// A string field, without the indentation that it has in the ODS file.
fn text(record: &Json, field: &str) -> String {
    let lines = record[field].as_str().unwrap_or_default().lines();
    let indentation = lines
        .clone()
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start().len())
        .min()
        .unwrap_or(0);
    let lines: Vec<_> = lines.map(|line| line.get(indentation..).unwrap_or("")).collect();
    lines.join("\n").trim().to_owned()
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}
