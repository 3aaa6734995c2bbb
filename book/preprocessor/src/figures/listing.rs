//! Source code.

use std::path::Path;

use crate::arguments::Arguments;
use crate::code::{self, Language};
use crate::problem::Outcome;
use crate::select::Selectors;
use crate::{anchor, html, page};

/// `{{#listing path:anchor}}` shows part of a source file, or without an anchor all of it.
pub fn listing(root: &Path, arguments: &mut Arguments) -> Outcome<String> {
    let word = arguments.word("a file, as `path` or `path:anchor`")?;
    let (path, name) = match word.split_once(':') {
        Some((_, name)) if name.chars().all(|c| c.is_ascii_digit() || c == ':') => {
            return Err("line numbers drift: name an anchor instead".into());
        }
        Some((path, name)) => (path, Some(name)),
        None => (word.as_str(), None),
    };
    let source = page::read(root, path)?;
    let language = Language::take(arguments)?
        .or_else(|| Language::named(path.rsplit_once('.')?.1))
        .ok_or(format!("the language of {path} is unknown: give it with `as=`"))?;
    let selectors = Selectors::take(arguments);
    let rows = anchor::extract(&source, name)
        .and_then(|text| selectors.apply(&text))
        .map_err(|message| format!("{path}: {message}"))?;

    let panel = html::panel(&html::path(path), &code::block(language, &rows));
    Ok(html::figure("listing", &panel, arguments))
}
