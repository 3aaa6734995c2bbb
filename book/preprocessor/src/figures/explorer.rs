//! The stage explorer, inside a page.

use std::path::Path;

use crate::arguments::Arguments;
use crate::problem::Outcome;
use crate::snapshot::Name;
use crate::{explorer_pages, html};

/// `{{#explorer folder/program stages=a,b}}` embeds the explorer, open at those stages.
///
/// The frame names its page from the root of the book, and `theme/explorer.js` loads it.
pub fn explorer(root: &Path, arguments: &mut Arguments) -> Outcome<String> {
    let path = Name::take(arguments)?.explorer_path();
    let exploration = explorer_pages::read(root, &path)?;

    let stages = arguments.option("stages").unwrap_or_default();
    let mut known = vec!["source"];
    known.extend(exploration.stages.iter().map(|stage| stage.name.as_str()));
    if let Some(stage) = stages.split_terminator(',').find(|stage| !known.contains(stage)) {
        let known = known.join(", ");
        return Err(format!("{path} has no stage `{stage}`, only {known}"));
    }

    let frame = format!(
        r#"<iframe title="Stage explorer for {}" data-stages="{}" data-page="{}"></iframe>"#,
        html::escape(&exploration.title),
        html::escape(&stages),
        html::escape(&explorer_pages::address(&path)),
    );
    Ok(html::figure("explorer wide", &html::panel("", &frame), arguments))
}
