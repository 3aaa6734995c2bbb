//! A dialect's reference page, in Markdown.

use crate::ods::{Dialect, Hook, Op};

pub fn generate(dialect: &Dialect) -> String {
    let mut page = format!("{}\n\n| op | summary |\n|---|---|\n", dialect.description);
    for op in &dialect.ops {
        let fragment = op.name.replace('.', "");
        page += &format!("| [`{}`](#{fragment}) | {} |\n", op.name, op.summary);
    }
    page.extend(dialect.ops.iter().map(section));
    page
}

fn section(op: &Op) -> String {
    let mut text = format!("\n## `{}`\n\n{}\n\n", op.name, op.description);
    text += "| name | kind | constraint |\n|---|---|---|\n";
    for operand in &op.operands {
        text += &format!("| `{}` | operand | {} |\n", operand.name, operand.summary);
    }
    for attribute in &op.attributes {
        let kind = if attribute.optional { "optional attribute" } else { "attribute" };
        text += &format!("| `{}` | {kind} | {} |\n", attribute.name, attribute.summary);
    }
    for result in &op.results {
        text += &format!("| `{}` | result | {} |\n", result.name, result.summary);
    }
    if !op.hooks.is_empty() {
        let hooks: Vec<_> = op.hooks.iter().copied().map(Hook::name).collect();
        text += &format!("\nWritten in Rust: {}.\n", hooks.join(", "));
    }
    text
}
