//! A dialect's reference page, in Markdown.

use crate::hooks::{Method, hooks};
use crate::ods::{Definition, Dialect, Enum, Op};

pub fn generate(dialect: &Dialect, methods: &[Vec<Method>]) -> String {
    let mut page = format!("{}\n\n| op | summary |\n|---|---|\n", dialect.description);
    for op in &dialect.ops {
        let fragment = op.name.replace('.', "");
        page += &format!("| [`{}`](#{fragment}) | {} |\n", op.name, op.summary);
    }
    page.extend(dialect.ops.iter().zip(methods).map(|(op, methods)| section(op, methods)));
    page.extend(dialect.definitions.iter().map(definition));
    page.extend(dialect.enums.iter().map(enumeration));
    page
}

fn section(op: &Op, methods: &[Method]) -> String {
    let mut text = format!("\n## `{}`\n\n{}\n\n", op.name, op.description);
    text += "| name | kind | constraint |\n|---|---|---|\n";
    let mut row =
        |name, kind, constraint| text += &format!("| `{name}` | {kind} | {constraint} |\n");
    op.operands.iter().for_each(|it| row(&it.name, "operand", &it.summary));
    for attribute in &op.attributes {
        let kind = if attribute.optional { "optional attribute" } else { "attribute" };
        row(&attribute.name, kind, &attribute.summary);
    }
    op.results.iter().for_each(|it| row(&it.name, "result", &it.summary));
    op.regions.iter().for_each(|it| row(&it.name, "region", &it.summary));
    op.successors.iter().for_each(|it| row(&it.name, "successor", &it.summary));
    let hooks = hooks(methods);
    if !hooks.is_empty() {
        text += &format!("\nWritten in Rust: {}.\n", hooks.join(", ").replace('_', " "));
    }
    text
}

fn definition(it: &Definition) -> String {
    let about = if it.description.is_empty() { &it.summary } else { &it.description };
    let rows: String =
        it.parameters.iter().map(|it| format!("| `{}` | `{}` |\n", it.name, it.cpp)).collect();
    let table = if rows.is_empty() { "" } else { "\n| parameter | type |\n|---|---|\n" };
    format!("\n## `{}`\n\n{about}\n{table}{rows}", it.name)
}

fn enumeration(it: &Enum) -> String {
    let words: Vec<_> = it.cases.iter().map(|case| format!("`{}`", case.word)).collect();
    format!("\n## `{}`\n\n{}: {}.\n", it.class, it.summary, words.join(", "))
}
