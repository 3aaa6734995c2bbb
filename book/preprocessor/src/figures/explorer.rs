//! The stage explorer, inside a page.

use std::path::Path;

use mountain_goat_explorer::Exploration;

use crate::arguments::Arguments;
use crate::problem::Outcome;
use crate::snapshot::Name;
use crate::{html, page};

/// `{{#explorer folder/program stages=a,b}}` embeds the explorer, open at those stages.
///
/// A preprocessor cannot add files to the book, so the explorer's page travels in an attribute, and
/// `theme/explorer.js` loads it from there.
pub fn explorer(root: &Path, arguments: &mut Arguments) -> Outcome<String> {
    let path = Name::take(arguments)?.explorer_path();
    let exploration: Exploration = serde_json::from_str(&page::read(root, &path)?)
        .map_err(|error| format!("{path} is not an exploration: {error}"))?;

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
        html::escape(&exploration.to_html()),
    );
    Ok(html::figure("explorer wide", &html::panel("", &frame), arguments))
}
