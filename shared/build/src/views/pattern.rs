use heck::ToShoutySnakeCase;
use indoc::formatdoc;

use super::{identifier, list};
use crate::ods::{Dialect, Native};
use crate::rust_type::BRIDGE;

/// A constant for each group of DRR patterns, and a trait with the functions that patterns call.
pub fn generate(dialect: &Dialect) -> String {
    let mut code = String::new();
    for group in dialect.groups() {
        let (name, symbol) = (group.to_shouty_snake_case(), dialect.symbol("group", group));
        code += &format!(
            "{BRIDGE}::__pattern_group!(#[doc = \"The DRR patterns of the group `{group}`.\"] {name}, {symbol});\n"
        );
    }
    if dialect.natives.is_empty() {
        return code;
    }
    let (prefix, mut functions) = (dialect.type_name(), String::new());
    for Native { name, arguments, result } in &dialect.natives {
        let (function, symbol) = (identifier(name), dialect.symbol("native", name));
        let declared =
            list(arguments, |it| format!("{}: {}", identifier(&it.name), it.rust.owned()));
        let passed = list(arguments, |it| identifier(&it.name));
        let callee = format!("<super::{prefix}Dialect as {prefix}Natives>::{function}");
        let (signature, answer) = match result {
            Some((_, result)) => (
                format!(
                    "(builder: &{BRIDGE}::Builder<'c>, {declared}) -> {BRIDGE}::Result<{}>",
                    result.owned()
                ),
                format!("|builder| {callee}(builder, {passed}).map(Some)"),
            ),
            None => (
                format!("({declared}) -> bool"),
                format!("|_builder| Ok({callee}({passed}).then_some(()))"),
            ),
        };
        functions += &format!("/// What ODS calls `{name}`.\nfn {function}<'c>{signature};\n");
        code += &format!("{BRIDGE}::__native!({symbol}, ({declared}), {answer});\n");
    }
    code + &formatdoc! {"
        /// The constraints and helpers of the dialect's DRR patterns, to implement for `{prefix}Dialect`.
        pub trait {prefix}Natives {{
        {functions}}}
    "}
}
