//! Generated prose.

use std::path::Path;

use crate::arguments::Arguments;
use crate::code::{self, Language};
use crate::markdown::code_blocks;
use crate::problem::Outcome;
use crate::snapshot::Name;
use crate::{html, page};

/// `{{#markdown folder/name}}` inlines a snapshot of Markdown, with its code highlighted.
pub fn markdown(root: &Path, arguments: &mut Arguments) -> Outcome<String> {
    let mut text = Name::take(arguments)?.read(root)?;
    for block in code_blocks(&text).into_iter().rev() {
        if let Some(language) = Language::named(&block.language) {
            let panel = html::panel("", &code::whole(language, &block.text));
            text.replace_range(block.range, &(html::captioned("listing", &panel, None) + "\n"));
        }
    }
    Ok(text)
}

/// `{{#benchmark name}}` inlines the report that `./run-all.sh bench name` last wrote.
pub fn benchmark(root: &Path, arguments: &mut Arguments) -> Outcome<String> {
    let name = arguments.word("a benchmark's name")?;
    page::read(root, format!("book/benchmarks/{name}.md"))
        .map_err(|why| format!("{why}: run `./run-all.sh bench {name}`"))
}
