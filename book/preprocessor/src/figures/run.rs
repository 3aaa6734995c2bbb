//! A command and what it printed.

use std::path::Path;

use crate::arguments::Arguments;
use crate::code::{self, Language};
use crate::html;
use crate::problem::Outcome;
use crate::select::Selectors;
use crate::snapshot::Name;

/// `{{#run folder/name: command}}` shows the output that a test recorded for the command.
pub fn run(root: &Path, arguments: &mut Arguments) -> Outcome<String> {
    let name = Name::take(arguments)?;
    let command = arguments.command()?;
    let (path, content) = (name.path(), name.read(root)?);

    let mut lines: Vec<_> = content.lines().collect();
    let recorded = lines.remove(0);
    if recorded.strip_prefix("$ ") != Some(&command) {
        return Err(format!("stale listing: {path} records `{recorded}`, not `$ {command}`"));
    }
    let status = lines.pop_if(|line| line.starts_with("[exit status "));
    let language = Language::take(arguments)?.unwrap_or(Language::TEXT);
    let rows = Selectors::take(arguments).apply(lines.join("\n").trim_end());
    let rows = rows.map_err(|message| format!("{path}: {message}"))?;

    // The command has a block of its own, so that its copy button copies nothing else.
    let mut body =
        format!(r#"<div class="command">{}</div>"#, code::whole(Language::TEXT, &command));
    if !rows.is_empty() {
        body += &code::block(language, &rows);
    }
    body.extend(status.map(|line| html::span("status", line.trim_matches(['[', ']']))));
    Ok(html::figure("listing", &html::panel("", &body), arguments))
}
