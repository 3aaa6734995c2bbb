//! The Rust side of a dialect: a typed view of each op, type and attribute, and the hooks that C++ calls.
//!
//! melior's `dialect!` makes types that own their op. A verifier or a pattern only borrows one, so
//! it cannot use them.

mod definition;
mod enumeration;
mod interface;
mod op;
mod pattern;

use heck::{ToSnakeCase, ToUpperCamelCase};
use indoc::formatdoc;

use crate::generated::Generated;
use crate::hooks::{Method, hooks};
use crate::ods::{Dialect, module_of};
use crate::rust_type::BRIDGE;

pub fn generate(dialect: &Dialect, methods: &[Vec<Method>], generated: &Generated) -> String {
    let (name, prefix, module) = (&dialect.name, dialect.type_name(), module_of(&dialect.name));
    let mut code = formatdoc! {r#"
        {BRIDGE}::__dialect!({prefix}Dialect, mlirGetDialectHandle__{name}__, {name:?});

        /// The dialect's reference page, in Markdown, made from its ODS file.
        #[allow(dead_code)]
        pub const REFERENCE: &str = include_str!("{name}.md");
    "#};
    let (constants, inliner) = (dialect.materializes_constants, dialect.has_inliner);
    for (hook, is_wanted) in [
        ("materialize", constants),
        ("may_inline", inliner),
        ("convert_for_call", inliner),
        ("jump", inliner),
    ] {
        if is_wanted {
            code += &format!(
                "{BRIDGE}::__serve!({}, {hook}, {prefix}Dialect);\n",
                dialect.symbol("dialect", hook)
            );
        }
    }

    let (mut variants, mut rest) = (String::new(), String::new());
    for (op, methods) in dialect.ops.iter().zip(methods) {
        let (class, variant) = (&op.class, op.name[name.len()..].to_upper_camel_case());
        variants += &format!("    {variant}({class}) = {:?},\n", op.name);
        code += &op::view(op, generated.has_trait(class, "InferTypeOpInterface"));
        for hook in hooks(methods) {
            let symbol = dialect.symbol(class, hook);
            code += &match hook {
                "canonicalize" => format!("{BRIDGE}::__canonicalize!({symbol}, {class}<'c>);\n"),
                "infer_types" => {
                    rest += &op::adaptor(op);
                    format!("{BRIDGE}::__serve!({symbol}, {hook}, {module}::{class}Adaptor<'c>);\n")
                }
                _ => format!("{BRIDGE}::__serve!({symbol}, {hook}, {class}<'c>);\n"),
            };
        }
    }
    rest.extend(dialect.enums.iter().map(enumeration::generate));
    rest.extend(dialect.definitions.iter().map(|it| definition::generate(dialect, it)));
    rest.extend(dialect.interfaces.iter().map(|it| interface::generate(dialect, it)));
    rest += &pattern::generate(dialect);
    let any_op = match &dialect.open_enum {
        Some(name) => format!("#[non_exhaustive] {name}"),
        None => format!("{prefix}Op"),
    };
    code + &formatdoc! {"

        {BRIDGE}::__any_op! {{
            {any_op}:
        {variants}}}

        #[allow(dead_code, unused_imports, unreachable_patterns, clippy::all)]
        mod {module} {{
        use super::{module};
        {rest}}}

        #[allow(unused_imports)]
        pub use {module}::*;
    "}
}

/// A raw identifier, since an ODS name may be a keyword such as `type`.
fn identifier(name: &str) -> String {
    format!("r#{}", name.to_snake_case())
}

/// `#[doc = "..."]`
fn documented(text: &str) -> String {
    format!("#[doc = {text:?}]")
}

/// A text for each of some things, with commas between.
fn list<T>(all: &[T], show: impl Fn(&T) -> String) -> String {
    all.iter().map(show).collect::<Vec<_>>().join(", ")
}
