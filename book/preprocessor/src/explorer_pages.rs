//! The explorers' own pages, which the chapters embed and link to.
//!
//! A preprocessor can add a file to the book only by writing it under `book/src`, from where mdBook
//! copies it. Git ignores the folder of these pages, and so does `mdbook serve`.

use std::error::Error;
use std::fs;
use std::path::Path;

use mountain_goat_explorer::Exploration;

use crate::page;
use crate::problem::Outcome;

/// The folder of the pages, from the root of the book.
const FOLDER: &str = "explorers";

/// Writes a page for each explorer that the book shows, in place of those of the last build.
pub fn write(root: &Path) -> Result<(), Box<dyn Error>> {
    let source = root.join(page::SOURCE);
    if source.join(FOLDER).exists() {
        fs::remove_dir_all(source.join(FOLDER))?;
    }
    for data in crate::explorers(root)? {
        let (file, html) = (source.join(address(&data)), read(root, &data)?.to_html());
        let folder = file.parent().expect("a page is in a folder");
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&file, html))
            .map_err(|error| format!("cannot write {}: {error}", file.display()))?;
    }
    Ok(())
}

/// The page of `snapshots/ch05/example.json` is `explorers/ch05/example.html` in the book.
pub fn address(data: &str) -> String {
    let name = data.strip_prefix("snapshots/").and_then(|name| name.strip_suffix(".json"));
    format!("{FOLDER}/{}.html", name.expect("the data is a JSON file under snapshots/"))
}

/// Reads the data of an explorer.
pub fn read(root: &Path, data: &str) -> Outcome<Exploration> {
    serde_json::from_str(&page::read(root, data)?)
        .map_err(|error| format!("{data} is not an exploration: {error}"))
}
