//! Turns the source and each stage into the rows of HTML that a pane shows.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use serde::Serialize;

use super::extent::{Extent, extents, lines};
use crate::highlight::{Syntax, highlight};
use crate::{Exploration, Language, Listing, Origin};

/// What one pane shows; `Sheet` in `pane.js` is its other half.
#[derive(Serialize)]
pub struct Sheet<'a> {
    name: &'a str,
    summary: &'a str,
    /// A line of HTML each, in which an op is a `<span class="op" data-origins="3:10 4:10">`.
    rows: Vec<String>,
}

impl<'a> Sheet<'a> {
    pub fn of_stage(listing: &'a Listing) -> Self {
        let syntax = match listing.language {
            Language::Mlir => Syntax::Mlir,
            Language::LlvmIr => Syntax::LlvmIr,
            Language::Text => Syntax::Plain,
        };
        let rows = listing.lines.iter().map(|line| match &line.origins[..] {
            [] => text(&code(syntax, &line.text)),
            origins => op("op", origins, &code(syntax, &line.text)),
        });
        Self { name: &listing.name, summary: &listing.summary, rows: rows.collect() }
    }

    /// The source's sheet, unless there is no source.
    pub fn of_source(exploration: &'a Exploration) -> Option<Self> {
        let Exploration { title, source, stages } = exploration;
        let syntax = match Path::new(title).extension() {
            Some(extension) if extension != "mlir" => Syntax::Plain,
            _ => Syntax::Mlir,
        };
        let origins: BTreeSet<_> = stages
            .iter()
            .flat_map(|stage| &stage.lines)
            .flat_map(|line| line.origins.iter().copied())
            .collect();
        let extents = extents(source, &origins);
        let rows = lines(source).map(|(offset, line)| source_row(syntax, offset, line, &extents));
        (!source.is_empty()).then(|| Self {
            name: "source",
            summary: "The program as it was written",
            rows: rows.collect(),
        })
    }
}

/// The line at `offset` in the source. An op that is alone on the line gets all of it.
fn source_row(syntax: Syntax, offset: usize, line: &str, extents: &[Extent]) -> String {
    let first = extents.partition_point(|extent| extent.bytes.end <= offset);
    let last = extents.partition_point(|extent| extent.bytes.start < offset + line.len());
    let part_of = |extent: &Extent, part| {
        let continued = extent.bytes.start < offset;
        let class = if continued { "op continued" } else { "op" };
        op(class, &[extent.origin], &code(syntax, part))
    };
    if let [only] = &extents[first..last] {
        return part_of(only, line);
    }

    let mut row = String::new();
    let mut done = 0;
    for extent in &extents[first..last] {
        let start = extent.bytes.start.saturating_sub(offset);
        let end = line.len().min(extent.bytes.end - offset);
        row += &code(syntax, &line[done..start]);
        row += &part_of(extent, &line[start..end]);
        done = end;
    }
    text(&(row + &code(syntax, &line[done..])))
}

/// Wraps a row that has no op or several, so that every row is one element.
fn text(html: &str) -> String {
    format!(r#"<span class="text">{html}</span>"#)
}

fn op(class: &str, origins: &[Origin], html: &str) -> String {
    let origins: Vec<_> =
        origins.iter().map(|Origin(line, column)| format!("{line}:{column}")).collect();
    let origins = origins.join(" ");
    format!(r#"<span class="{class}" data-origins="{origins}">{html}</span>"#)
}

/// Text of more characters than this, such as a model's weights, is shown by its two ends.
const LONGEST: usize = 2000;
/// How many characters each of those ends has.
const END: usize = 120;

/// Highlights one line, or a part of one.
fn code(syntax: Syntax, text: &str) -> String {
    let length = text.chars().count();
    if length <= LONGEST {
        return highlight(syntax, &text.chars().map(visible).collect::<String>());
    }
    let head: String = text.chars().take(END).collect();
    let tail: String = text.chars().skip(length - END).collect();
    // The digest lets a diff notice a change in the part that is left out.
    let mut digest = DefaultHasher::new();
    text[head.len()..text.len() - tail.len()].hash(&mut digest);
    format!(
        r#"{}<span class="elided">… {} characters …</span><span hidden>{:x}</span>{}"#,
        code(syntax, &head),
        length - 2 * END,
        digest.finish(),
        // The cut may fall inside a string, so the tail's tokens are not known.
        code(Syntax::Plain, &tail),
    )
}

/// Swaps a control character for its Unicode picture, since HTML drops it or breaks the line.
fn visible(c: char) -> char {
    match c {
        '\t' | ' '.. => c,
        _ => char::from_u32('␀' as u32 + c as u32).unwrap_or(c),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_keeps_its_ends_and_a_digest_of_the_rest() {
        let row = |middle| {
            let half = "é".repeat(LONGEST);
            code(Syntax::Plain, &format!("start{half}{middle}{half}end"))
        };
        assert!(row('a').starts_with("starté") && row('a').ends_with("éend"));
        assert!(row('a').contains("… 3769 characters …"));
        assert_ne!(row('a'), row('b'));
    }

    #[test]
    fn control_characters_are_shown() {
        assert_eq!(code(Syntax::Plain, "a\0\r\n\tb"), "a␀␍␊\tb");
    }
}
