use heck::ToSnakeCase;
use indoc::formatdoc;

use super::{documented, identifier};
use crate::ods::{Attribute, Named, Op, Values};
use crate::rust_type::{BRIDGE, RustType};

pub fn view(op: &Op, can_infer: bool) -> String {
    let Op { name, class, .. } = op;
    let documentation = documented(&format!("`{name}`: {}.", op.summary));
    let mut methods = inputs(op, "self") + &accessors(&op.results, "result", false, "self");
    methods += &block_accessors(&op.regions, "region", "Region");
    methods += &block_accessors(&op.successors, "successor", "Block");
    methods += &constructors(op, can_infer);
    formatdoc! {"

        {BRIDGE}::op_view!({documentation} pub {class} = {name:?});

        #[allow(dead_code, clippy::too_many_arguments)]
        impl<'c> {class}<'c> {{
        {methods}}}
    "}
}

/// What `InferTypes` is implemented for.
pub fn adaptor(op: &Op) -> String {
    let (Op { name, class, .. }, methods) = (op, inputs(op, "&self"));
    formatdoc! {"
        /// The operands and attributes of a `{name}`, from which the types of its results follow.
        #[derive(Debug)]
        pub struct {class}Adaptor<'c>({BRIDGE}::__private::Adaptor<'c>);

        impl<'c> From<{BRIDGE}::__private::Adaptor<'c>> for {class}Adaptor<'c> {{
            fn from(adaptor: {BRIDGE}::__private::Adaptor<'c>) -> Self {{ Self(adaptor) }}
        }}

        impl<'c> {class}Adaptor<'c> {{
        /// The context, for making types.
        pub fn context(&self) -> &'c {BRIDGE}::Context {{ self.0.context() }}
        {methods}}}
    "}
}

fn inputs(op: &Op, receiver: &str) -> String {
    let attributes = op.attributes.iter().map(|it| attribute_accessor(it, receiver));
    accessors(&op.operands, "operand", op.has_groups, receiver) + &attributes.collect::<String>()
}

/// A method for each operand, or for each result.
fn accessors(fields: &[Values], kind: &str, has_groups: bool, receiver: &str) -> String {
    let mut code = String::new();
    let mut after_group = false;
    for (before, field) in fields.iter().enumerate() {
        let after = fields.len() - before - 1;
        let count = format!("self.0.{kind}s().len()");
        let one = match after_group {
            true if has_groups => format!("self.0.operand_group({before})[0]"),
            true => format!("self.0.{kind}({count} - {})", after + 1),
            false => format!("self.0.{kind}({before})"),
        };
        after_group |= field.variadic;
        let (r#type, body) = if field.variadic {
            let end = if after == 0 { count } else { format!("{count} - {after}") };
            let all = match has_groups {
                true => format!("self.0.operand_group({before})"),
                false => format!("({before}..{end}).map(|i| self.0.{kind}(i)).collect()"),
            };
            (format!("Vec<{BRIDGE}::Value<'c>>"), all)
        } else if field.ranked_tensor {
            (format!("{BRIDGE}::Shaped<'c>"), format!("{BRIDGE}::Shaped::new({one})"))
        } else {
            (format!("{BRIDGE}::Value<'c>"), one)
        };
        let documentation = format!("The {kind} `{}`: {}.", field.name, field.summary);
        code += &method(&documentation, &field.name, receiver, &r#type, &body);
    }
    code
}

/// A method for each region, or for each successor. Only the last can be variadic.
fn block_accessors(fields: &[Named], kind: &str, r#type: &str) -> String {
    let accessor = |(index, field): (usize, &Named)| {
        let (r#type, body) = match field.variadic {
            true => (
                format!("Vec<{BRIDGE}::{type}<'c>>"),
                format!("self.0.{kind}s().split_off({index})"),
            ),
            false => (format!("{BRIDGE}::{type}<'c>"), format!("self.0.{kind}s()[{index}]")),
        };
        method(&format!("The {kind} `{}`.", field.name), &field.name, "self", &r#type, &body)
    };
    fields.iter().enumerate().map(accessor).collect()
}

fn attribute_accessor(attribute: &Attribute, receiver: &str) -> String {
    let Attribute { name, summary, .. } = attribute;
    let mut body = match wrapper(attribute) {
        Some(class) => format!("self.0.attribute({name:?}).map(<{class}>::value)"),
        None => format!("self.0.attribute({name:?})"),
    };
    if !attribute.optional {
        body += &format!(".expect(\"ODS requires the attribute `{name}`\")");
    }
    let documentation = format!("The attribute `{name}`: {summary}.");
    method(&documentation, name, receiver, &attribute_type(attribute), &body)
}

fn method(documentation: &str, name: &str, receiver: &str, r#type: &str, body: &str) -> String {
    format!(
        "{}\npub fn {}({receiver}) -> {type} {{ {body} }}\n",
        documented(documentation),
        identifier(name)
    )
}

/// `build` takes the operands, the attributes, the types of the results, those of each region's
/// arguments, and the successors. `infer` takes no types of results.
fn constructors(op: &Op, can_infer: bool) -> String {
    let inputs = [operand_parts(op), op.attributes.iter().map(attribute_part).collect()].concat();
    let results: Vec<_> = op.results.iter().map(result_part).collect();
    let (regions, successors) =
        (op.regions.iter().map(region_part), op.successors.iter().map(successor_part));
    let blocks: Vec<_> = regions.chain(successors).collect();

    let name = &op.name;
    let join = |parts: Vec<Part>| -> (String, String) {
        let (parameters, calls): (String, String) = parts.into_iter().unzip();
        (
            format!("builder: &{BRIDGE}::Builder<'c>{parameters}"),
            format!("let __op = builder.op({name:?});{calls}"),
        )
    };
    let (parameters, calls) = join([&inputs[..], &results, &blocks].concat());
    let mut code = formatdoc! {"
        /// Inserts a new `{name}`.
        pub fn build({parameters}) -> Self {{ {calls} Self(__op.insert()) }}
    "};
    if can_infer {
        let (parameters, calls) = join([inputs, blocks].concat());
        code += &formatdoc! {"
            /// Inserts a new `{name}`, with the types of results that follow from the rest.
            pub fn infer({parameters}) -> {BRIDGE}::Result<Self> {{ {calls} __op.infer().map(Self) }}
        "};
    }
    code
}

/// A parameter of a constructor, and the statement that uses it.
type Part = (String, String);

fn part(name: &str, r#type: &str, call: &str) -> Part {
    (format!(", {name}: {type}"), format!(" let __op = {call};"))
}

fn operand_parts(op: &Op) -> Vec<Part> {
    let operand = |operand: &Values| {
        let name = identifier(&operand.name);
        match operand.variadic {
            true => part(
                &name,
                &format!("&[{BRIDGE}::Value<'c>]"),
                &format!("__op.operands({name}.iter().copied())"),
            ),
            false => part(
                &name,
                &format!("impl Into<{BRIDGE}::Value<'c>>"),
                &format!("__op.operand({name})"),
            ),
        }
    };
    let size = |it: &Values| {
        if it.variadic { format!("{}.len() as i32", identifier(&it.name)) } else { "1_i32".into() }
    };
    let sizes = format!(
        " let __op = __op.attribute(\"operandSegmentSizes\", vec![{}]);",
        super::list(&op.operands, size)
    );
    op.operands.iter().map(operand).chain(op.has_groups.then(|| (String::new(), sizes))).collect()
}

fn attribute_part(attribute: &Attribute) -> Part {
    let name = identifier(&attribute.name);
    let (setter, value) = match (attribute.optional, wrapper(attribute)) {
        (true, Some(class)) => (
            "optional_attribute",
            format!("{name}.map(|it| <{class}>::new(builder.context(), it))"),
        ),
        (false, Some(class)) => ("attribute", format!("<{class}>::new(builder.context(), {name})")),
        (true, None) => ("optional_attribute", name.clone()),
        (false, None) => ("attribute", name.clone()),
    };
    part(
        &name,
        &attribute_type(attribute),
        &format!("__op.{setter}({:?}, {value})", attribute.name),
    )
}

fn result_part(result: &Values) -> Part {
    let name = format!("{}_type", result.name.to_snake_case());
    match result.variadic {
        true => part(
            &format!("{name}s"),
            &format!("&[{BRIDGE}::Type<'c>]"),
            &format!("__op.results({name}s.iter().copied())"),
        ),
        false => {
            part(&name, &format!("impl Into<{BRIDGE}::Type<'c>>"), &format!("__op.result({name})"))
        }
    }
}

fn region_part(region: &Named) -> Part {
    let (name, types) =
        (format!("{}_arguments", region.name.to_snake_case()), format!("&[{BRIDGE}::Type<'c>]"));
    match region.variadic {
        true => part(
            &name,
            &format!("&[{types}]"),
            &format!("{name}.iter().fold(__op, |op, it| op.region(it))"),
        ),
        false => part(&name, &types, &format!("__op.region({name})")),
    }
}

fn successor_part(successor: &Named) -> Part {
    let (name, block) = (identifier(&successor.name), format!("{BRIDGE}::Block<'c>"));
    match successor.variadic {
        true => part(
            &name,
            &format!("&[{block}]"),
            &format!("{name}.iter().fold(__op, |op, &it| op.successor(it))"),
        ),
        false => part(&name, &block, &format!("__op.successor({name})")),
    }
}

/// The view of the `EnumAttr` that holds an attribute's enum, if there is one.
fn wrapper(attribute: &Attribute) -> Option<String> {
    attribute.own_enum.as_ref().and(attribute.own_class.as_ref()).map(RustType::owned)
}

/// The Rust type that an attribute is read as. Numbers other than `i64` and `f64` keep their
/// MLIR type by staying attributes.
fn attribute_type(attribute: &Attribute) -> String {
    let summary = &attribute.summary;
    let own = attribute.own_enum.as_ref().or(attribute.own_class.as_ref());
    let r#type = match attribute.class.as_str() {
        _ if own.is_some() => own.map(RustType::owned).unwrap_or_default(),
        "BoolAttr" => "bool".to_owned(),
        "IntegerAttr" if summary.starts_with("64-bit signless") => "i64".to_owned(),
        "FloatAttr" if summary.starts_with("64-bit") => "f64".to_owned(),
        "StringAttr" => "String".to_owned(),
        "DenseI64ArrayAttr" => "Vec<i64>".to_owned(),
        "DenseElementsAttr" | "DenseFPElementsAttr" => format!("{BRIDGE}::Dense<'c>"),
        "ElementsAttr" if summary.starts_with("dense elements") => format!("{BRIDGE}::Dense<'c>"),
        "FlatSymbolRefAttr" => format!("{BRIDGE}::Symbol"),
        _ => format!("{BRIDGE}::Attribute<'c>"),
    };
    if attribute.optional { format!("Option<{type}>") } else { r#type }
}
