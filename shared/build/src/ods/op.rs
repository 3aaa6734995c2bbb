use anyhow::{Context, Result, bail, ensure};

use super::{Argument, Pattern, check_syntax};
use crate::records::Record;
use crate::rust_type::{OwnTypes, RustType, last_part};

/// Traits that the bridge cannot serve, by their C++ names, and what to write instead.
const REFUSED_TRAITS: &[(&str, &str)] = &[
    ("AttrSizedResultSegments", "give the op at most one variadic or optional result"),
    ("InferTypeOpAdaptor", "write `DeclareOpInterfaceMethods<InferTypeOpInterface>`"),
    ("InferShapedTypeOpAdaptor", "write `DeclareOpInterfaceMethods<InferTypeOpInterface>`"),
];

pub struct Op {
    /// How a message names it.
    pub title: String,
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
    pub regions: Vec<Named>,
    pub successors: Vec<Named>,
    /// Whether it records how many operands each group has.
    pub has_groups: bool,
    /// Those of its fields, such as `hasFolder`, that ask for a method.
    pub flags: Vec<&'static str>,
    /// The C++ names of its traits and interfaces.
    pub traits: Vec<String>,
    /// The methods of its interfaces.
    pub methods: Vec<UpstreamMethod>,
}

/// An operand or a result, or a variadic group of them.
pub struct Values {
    pub name: String,
    pub summary: String,
    pub variadic: bool,
    pub ranked_tensor: bool,
}

/// A region or a successor, or a variadic group of them.
pub struct Named {
    pub name: String,
    pub summary: String,
    pub variadic: bool,
}

pub struct Attribute {
    pub name: String,
    pub summary: String,
    /// Its C++ class, without the namespace: `StringAttr`.
    pub class: String,
    pub optional: bool,
    /// The dialect's own attribute that it is, if any.
    pub own_class: Option<RustType>,
    /// The dialect's own enum that it holds, if any.
    pub own_enum: Option<RustType>,
}

pub struct UpstreamMethod {
    pub interface: String,
    pub name: String,
    pub result: String,
    pub arguments: Vec<String>,
    pub is_static: bool,
    /// Whether the op says `DeclareOpInterfaceMethods`.
    pub is_asked_for: bool,
}

impl Op {
    pub fn read(
        record: Record,
        dialect: &str,
        types: &OwnTypes,
        patterns: &[Pattern],
    ) -> Result<Self> {
        check_syntax(record)?;
        ensure!(
            !record.flag("hasCanonicalizer") || patterns.iter().any(|it| it.root == record.name()),
            "`hasCanonicalizer` needs a `Pat` for the op; for Rust, say `hasCanonicalizeMethod`"
        );
        if !record.records("builders").is_empty() {
            println!(
                "cargo::warning={}: Rust does not use `builders`; the op's view has `build`",
                record.title()
            );
        }
        let traits = flatten(record.records("traits"), false);
        let cpp_name =
            |(it, _): &(Record, _)| it.text("trait").trim_end_matches("::Trait").to_owned();
        let names: Vec<_> = traits.iter().map(cpp_name).collect();
        if let Some((name, advice)) =
            REFUSED_TRAITS.iter().find(|it| names.iter().any(|name| name == it.0))
        {
            bail!("`{name}` is not supported; {advice}");
        }

        let (attributes, operands): (Vec<_>, Vec<_>) =
            constraints(record, "arguments")?.into_iter().partition(|(_, it)| it.is_a("Attr"));
        let has_groups = names.iter().any(|it| it == "AttrSizedOperandSegments");
        let flags = [
            "hasVerifier",
            "hasRegionVerifier",
            "hasFolder",
            "hasCanonicalizeMethod",
            "hasCanonicalizer",
        ];
        let op = Self {
            title: record.title(),
            name: format!("{dialect}.{}", record.text("opName")),
            // As in C++, `Mg_AddOp` is named `AddOp`.
            class: record
                .name()
                .split_once('_')
                .map_or(record.name(), |(_, class)| class)
                .to_owned(),
            cpp_namespace: record.text("cppNamespace"),
            summary: record.text("summary"),
            description: record.text("description"),
            operands: Values::read_all(operands, has_groups)?,
            attributes: attributes.into_iter().map(|it| Attribute::read(it, types)).collect(),
            results: Values::read_all(constraints(record, "results")?, false)?,
            regions: Named::read_all(record, "regions", "VariadicRegion")?,
            successors: Named::read_all(record, "successors", "VariadicSuccessor")?,
            flags: flags.into_iter().filter(|flag| record.flag(flag)).collect(),
            methods: traits
                .iter()
                .flat_map(|&(it, is_asked_for)| UpstreamMethod::read_all(it, is_asked_for))
                .collect(),
            traits: names,
            has_groups,
        };
        ensure!(
            !record.flag("hasFolder") || matches!(&*op.results, [only] if !only.variadic),
            "only an op with one result can fold in Rust; use `hasCanonicalizeMethod`"
        );
        let has_callee = op
            .attributes
            .iter()
            .any(|it| it.name == "callee" && it.class.ends_with("SymbolRefAttr"));
        ensure!(
            has_callee || !op.traits.iter().any(|it| it == "CallOpInterface"),
            "`CallOpInterface` needs a symbol attribute named `$callee`; a call of a value is not supported"
        );
        Ok(op)
    }
}

impl Values {
    fn read_all(fields: Vec<(String, Record)>, has_groups: bool) -> Result<Vec<Self>> {
        let read = |(name, constraint): (String, Record)| {
            ensure!(
                !constraint.is_a("VariadicOfVariadic"),
                "`${name}` is a `VariadicOfVariadic`, which is not supported"
            );
            Ok(Self {
                name,
                summary: constraint.text("summary"),
                variadic: constraint.is_a("Variadic") || constraint.is_a("Optional"),
                ranked_tensor: constraint.is_a("RankedTensorOf"),
            })
        };
        let all = fields.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        ensure!(
            all.iter().filter(|values| values.variadic).count() <= 1 || has_groups,
            "at most one result may be variadic or optional, and one operand without `AttrSizedOperandSegments`"
        );
        Ok(all)
    }
}

impl Named {
    fn read_all(op: Record, field: &str, variadic: &str) -> Result<Vec<Self>> {
        let read = |(name, it): (String, Record)| Self {
            name,
            summary: it.text("summary"),
            variadic: it.is_a(variadic),
        };
        Ok(constraints(op, field)?.into_iter().map(read).collect())
    }
}

impl Attribute {
    fn read((name, constraint): (String, Record), types: &OwnTypes) -> Self {
        let class = last_part(&constraint.text("storageType")).to_owned();
        let value = constraint.text("returnType");
        let own_enum = types.get(last_part(value.trim_end_matches(['>', ' '])));
        Self {
            name,
            summary: constraint.text("summary"),
            optional: constraint.flag("isOptional"),
            own_class: types.get(&class).cloned(),
            own_enum: own_enum.filter(|it| matches!(it, RustType::Plain(_))).cloned(),
            class,
        }
    }
}

impl UpstreamMethod {
    fn read_all(interface: Record, is_asked_for: bool) -> Vec<Self> {
        let read = |method: Record| Self {
            interface: interface.text("cppInterfaceName"),
            name: method.text("name"),
            result: method.text("returnType"),
            arguments: method.dag("arguments").iter().map(Argument::cpp_type).collect(),
            is_static: method.is_a("StaticInterfaceMethod"),
            is_asked_for,
        };
        interface.records("methods").into_iter().map(read).collect()
    }
}

/// The traits in lists of traits and the bases of interfaces too, each with whether the op has asked
/// to declare its methods.
fn flatten(traits: Vec<Record>, is_asked_for: bool) -> Vec<(Record, bool)> {
    let mut all = Vec::new();
    for record in traits {
        let is_asked_for = is_asked_for || record.is_a("DeclareInterfaceMethods");
        all.push((record, is_asked_for));
        all.extend(flatten(
            [record.records("traits"), record.records("baseInterfaces")].concat(),
            is_asked_for,
        ));
    }
    all
}

/// The names and constraints in a list such as `(ins Mg_Tensor:$lhs, Mg_Tensor:$rhs)`.
fn constraints<'a>(op: Record<'a>, field: &str) -> Result<Vec<(String, Record<'a>)>> {
    let mut all = Vec::new();
    for field in op.dag(field) {
        let name =
            field.name.context("every operand, attribute, result and region needs a $name")?;
        let constraint = field.record.with_context(|| format!("`${name}` needs a constraint"))?;
        let constraint = constraint
            .record("constraint")
            .filter(|_| constraint.is_a("OpVariable"))
            .unwrap_or(constraint);
        ensure!(!constraint.is_a("Property"), "`${name}` is a property; make it an attribute");
        all.push((name.to_owned(), constraint));
    }
    Ok(all)
}
