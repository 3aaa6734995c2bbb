//! Finding the `{{#name arguments}}` lines of a page.

use crate::markdown;
use crate::page::Page;
use crate::problem::{Outcome, Place};

/// A directive, or something that begins like one.
pub struct Directive<'a> {
    /// The word after `{{#`.
    pub name: &'a str,
    /// Where it is.
    pub place: Place,
    /// What stands before it on its line: the indentation of a list, or the `>` of a quotation.
    pub margin: &'a str,
    /// What follows the name, to the end of the line.
    rest: &'a str,
}

impl<'a> Directive<'a> {
    /// The text between the name and the closing braces.
    ///
    /// A directive has its line to itself, so the braces that close it are the line's last, and a
    /// command may hold any others.
    pub fn body(&self) -> Outcome<&'a str> {
        let is_first = self.margin.chars().all(|c| c == '>' || c.is_whitespace());
        match self.rest.trim_end().strip_suffix("}}") {
            Some(body) if is_first => Ok(body.trim()),
            _ => Err("a directive takes one whole line, from `{{#` to `}}`".into()),
        }
    }
}

/// Finds a page's directives, except those that are escaped, in code or in a comment.
pub fn find(page: &Page) -> Vec<Directive<'_>> {
    let literal = markdown::literal_ranges(&page.text);
    let mut directives = Vec::new();
    let mut offset = 0;
    for line in page.text.split_inclusive('\n') {
        directives.extend(line.match_indices("{{").find_map(|(column, _)| {
            let margin = &line[..column];
            let text = line[column + 2..].trim_start().strip_prefix('#')?;
            let is_literal = literal.iter().any(|range| range.contains(&(offset + column)));
            let name_end = text.find(|c: char| c.is_whitespace() || c == '}');
            let (name, rest) = text.split_at(name_end.unwrap_or(text.len()));
            (!is_literal && !margin.ends_with('\\')).then(|| Directive {
                name,
                place: page.place(offset),
                margin,
                rest,
            })
        }));
        offset += line.len();
    }
    directives
}
