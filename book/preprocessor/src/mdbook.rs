//! mdBook's protocol for preprocessors: `[context, book]` in, and `book` out, as JSON.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

/// Checks the book that mdBook sends, and sends it back with its directives filled in.
///
/// It also writes the explorers' pages to `book/src/explorers`, for mdBook to copy.
pub fn preprocess(input: impl Read, output: impl Write) -> Result<(), Box<dyn Error>> {
    let (context, mut book): (Value, Value) = serde_json::from_reader(input)?;
    let folder = context["root"].as_str().ok_or("mdBook named no folder")?;
    let folder = Path::new(folder).canonicalize()?;
    let root = folder.parent().ok_or("the book is not in a repository")?;

    let pages = crate::render(root)?;
    crate::explorer_pages::write(root)?;
    let items = book.get_mut("items").ok_or("the book needs mdBook 0.5")?;
    replace_chapters(items, &pages);
    Ok(serde_json::to_writer(output, &book)?)
}

fn replace_chapters(items: &mut Value, pages: &BTreeMap<PathBuf, String>) {
    let items = items.as_array_mut().into_iter().flatten();
    for chapter in items.filter_map(|item| item.get_mut("Chapter")) {
        // A draft chapter has no path.
        let path = chapter["source_path"].as_str().map(Path::new);
        let path = path.map(|path| path.strip_prefix(".").unwrap_or(path));
        if let Some(text) = path.and_then(|path| pages.get(path)) {
            chapter["content"] = text.as_str().into();
        }
        replace_chapters(&mut chapter["sub_items"], pages);
    }
}
