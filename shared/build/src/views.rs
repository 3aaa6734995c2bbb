//! The Rust side of a dialect: a typed view of each op, and the hooks that C++ calls.
//!
//! melior's `dialect!` makes types that own their op. A verifier or a pattern only borrows one, so
//! it cannot use them.

use heck::{ToSnakeCase, ToUpperCamelCase};
use indoc::formatdoc;

use crate::ods::{Attribute, Dialect, Op, Values};

const BRIDGE: &str = "::mountain_goat_bridge";

pub fn generate(dialect: &Dialect) -> String {
    let name = &dialect.name;
    let prefix = dialect.type_name();
    let mut code = formatdoc! {r#"
        {BRIDGE}::__dialect!({prefix}Dialect, mlirGetDialectHandle__{name}__, {name:?});

        /// The dialect's reference page, in Markdown, made from its ODS file.
        pub const REFERENCE: &str = include_str!("{name}.md");
    "#};
    if dialect.materializes_constants {
        let symbol = dialect.materializer_symbol();
        code += &format!("{BRIDGE}::__hook!(materialize, {prefix}Dialect, {symbol});\n");
    }

    for (class, mnemonic) in &dialect.types {
        let [get, element] = dialect.type_symbols(class);
        code += &format!(
            "{BRIDGE}::__element_type!({class}, \"`!{name}.{mnemonic}<T>`\", {get}, {element});\n"
        );
    }

    let mut variants = String::new();
    for op in &dialect.ops {
        let variant = op.name[name.len()..].to_upper_camel_case();
        variants += &format!("    {variant}({}) = {:?},\n", op.class, op.name);
        code += &view(op);
        for &hook in &op.hooks {
            let symbol = dialect.hook_symbol(op, hook);
            code += &format!("{BRIDGE}::__hook!({}, {}, {symbol});\n", hook.name(), op.class);
        }
    }
    code + &format!("\n{BRIDGE}::__any_op! {{\n    {prefix}Op:\n{variants}}}\n")
}

fn view(op: &Op) -> String {
    let Op { name, class, .. } = op;
    let documentation = format!("`{name}`: {}.", op.summary);
    let mut methods = accessors(&op.operands, "operand", op.has_groups)
        + &accessors(&op.results, "result", false);
    methods.extend(op.attributes.iter().map(attribute_accessor));
    if !op.has_blocks {
        methods += &constructor(op);
    }
    formatdoc! {"

        {BRIDGE}::op_view!(#[doc = {documentation:?}] pub {class} = {name:?});

        impl<'c> {class}<'c> {{
        {methods}}}
    "}
}

/// A method for each operand, or for each result.
fn accessors(fields: &[Values], kind: &str, has_groups: bool) -> String {
    let mut code = String::new();
    let mut after_group = false;
    for (before, field) in fields.iter().enumerate() {
        let after = fields.len() - before - 1;
        let count = format!("self.0.{kind}s().len()");
        let one = match after_group {
            true => format!("self.0.{kind}({count} - {})", after + 1),
            false => format!("self.0.{kind}({before})"),
        };
        let (r#type, body) = if field.variadic && has_groups {
            (format!("Vec<{BRIDGE}::Value<'c>>"), format!("self.0.operand_group({before})"))
        } else if field.variadic {
            after_group = true;
            let end = if after == 0 { count } else { format!("{count} - {after}") };
            (
                format!("Vec<{BRIDGE}::Value<'c>>"),
                format!("({before}..{end}).map(|i| self.0.{kind}(i)).collect()"),
            )
        } else if field.ranked_tensor {
            (format!("{BRIDGE}::Shaped<'c>"), format!("{BRIDGE}::Shaped::new({one})"))
        } else {
            (format!("{BRIDGE}::Value<'c>"), one)
        };
        let documentation = format!("The {kind} `{}`: {}.", field.name, field.summary);
        code += &method(&documentation, &field.name, &r#type, &body);
    }
    code
}

fn attribute_accessor(attribute: &Attribute) -> String {
    let Attribute { name, summary, .. } = attribute;
    let mut body = format!("self.0.attribute({name:?})");
    if !attribute.optional {
        body += r#".expect("ODS has verified the attribute")"#;
    }
    let documentation = format!("The attribute `{name}`: {summary}.");
    method(&documentation, name, &attribute_type(attribute), &body)
}

fn method(documentation: &str, name: &str, r#type: &str, body: &str) -> String {
    let name = identifier(name);
    formatdoc! {"
        #[doc = {documentation:?}]
        pub fn {name}(self) -> {type} {{ {body} }}
    "}
}

/// `build`, which takes the operands, then the attributes, then the result types.
fn constructor(op: &Op) -> String {
    let mut parameters = String::new();
    let mut calls = String::new();
    for operand in &op.operands {
        let name = identifier(&operand.name);
        if operand.variadic {
            parameters += &format!(", {name}: &[{BRIDGE}::Value<'c>]");
            calls += &format!(".operands({name}.iter().copied())");
        } else {
            parameters += &format!(", {name}: impl Into<{BRIDGE}::Value<'c>>");
            calls += &format!(".operand({name}.into())");
        }
    }
    for attribute in &op.attributes {
        let name = identifier(&attribute.name);
        let setter = if attribute.optional { "optional_attribute" } else { "attribute" };
        parameters += &format!(", {name}: {}", attribute_type(attribute));
        calls += &format!(".{setter}({:?}, {name})", attribute.name);
    }
    for result in &op.results {
        let name = format!("{}_type", result.name.to_snake_case());
        if result.variadic {
            parameters += &format!(", {name}s: &[{BRIDGE}::Type<'c>]");
            calls += &format!(".results({name}s.iter().copied())");
        } else {
            parameters += &format!(", {name}: impl Into<{BRIDGE}::Type<'c>>");
            calls += &format!(".result({name}.into())");
        }
    }
    let name = &op.name;
    formatdoc! {"
        /// Inserts a new `{name}`.
        #[allow(clippy::too_many_arguments)]
        pub fn build(builder: &{BRIDGE}::Builder<'c>{parameters}) -> Self {{
            Self(builder.op({name:?}){calls}.insert())
        }}
    "}
}

/// The Rust type that an attribute is read as. Numbers other than `i64` and `f64` keep their
/// MLIR type by staying attributes.
fn attribute_type(attribute: &Attribute) -> String {
    let summary = &attribute.summary;
    let r#type = match attribute.class.as_str() {
        "BoolAttr" => "bool".to_owned(),
        "IntegerAttr" if summary.starts_with("64-bit signless") => "i64".to_owned(),
        "FloatAttr" if summary.starts_with("64-bit") => "f64".to_owned(),
        "StringAttr" => "String".to_owned(),
        "DenseI64ArrayAttr" => "Vec<i64>".to_owned(),
        "DenseElementsAttr" | "DenseFPElementsAttr" => format!("{BRIDGE}::Dense<'c>"),
        "FlatSymbolRefAttr" => format!("{BRIDGE}::Symbol"),
        _ => format!("{BRIDGE}::Attribute<'c>"),
    };
    if attribute.optional { format!("Option<{type}>") } else { r#type }
}

/// A raw identifier, since an ODS name may be a keyword such as `type`.
fn identifier(name: &str) -> String {
    format!("r#{}", name.to_snake_case())
}
