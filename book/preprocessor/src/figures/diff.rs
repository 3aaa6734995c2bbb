//! What changed between two snapshots.

use std::path::Path;

use similar::{Algorithm, DiffTag};

use super::ir::Excerpt;
use crate::arguments::Arguments;
use crate::code::{self, Row, Style};
use crate::html;
use crate::problem::Outcome;

/// How many unchanged lines stay on each side of a change, unless `context=` says otherwise.
const CONTEXT: usize = 3;

/// `{{#diff A B}}` shows the lines that leave A and those that arrive in B.
pub fn diff(root: &Path, arguments: &mut Arguments) -> Outcome<String> {
    let [old, new] = Excerpt::read_pair(root, arguments)?;
    let context = arguments.number("context")?.unwrap_or(CONTEXT);
    let rows = merge(&old.rows, &new.rows);
    if !rows
        .iter()
        .any(|row| matches!(row, Row::Line(_, Style::Added | Style::Removed)))
    {
        return Err("the two sides do not differ".into());
    }

    let title = format!(
        r#"<span class="side removed">{}</span><span class="side added">{}</span>"#,
        old.title, new.title
    );
    let block = code::block(new.language, &fold(&rows, context));
    Ok(html::figure(
        "listing diff",
        &html::panel(&title, &block),
        arguments,
    ))
}

/// Interleaves the two sides, with each line that only one has marked as removed or added.
fn merge(old: &[Row], new: &[Row]) -> Vec<Row> {
    /// Any gap matches any other, whatever their lengths.
    fn keys(rows: &[Row]) -> Vec<Option<&str>> {
        rows.iter()
            .map(|row| matches!(row, Row::Line(..)).then(|| row.text()))
            .collect()
    }
    let restyle = |row: &Row, style| match row {
        Row::Line(text, _) => Row::Line(text.clone(), style),
        gap => gap.clone(),
    };
    let mut rows = Vec::new();
    for change in similar::capture_diff_slices(Algorithm::Patience, &keys(old), &keys(new)) {
        let (old, new) = (&old[change.old_range()], &new[change.new_range()]);
        if change.tag() == DiffTag::Equal {
            rows.extend_from_slice(new);
        } else {
            rows.extend(old.iter().map(|row| restyle(row, Style::Removed)));
            rows.extend(new.iter().map(|row| restyle(row, Style::Added)));
        }
    }
    rows
}

/// Turns the lines that are further than `context` from any that stands out into gaps.
fn fold(rows: &[Row], context: usize) -> Vec<Row> {
    let stands_out = |row: &Row| matches!(row, Row::Line(_, style) if *style != Style::Plain);
    let mut folded = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let mut near = rows
            .iter()
            .enumerate()
            .filter(|(i, _)| i.abs_diff(index) <= context);
        let hidden = match row {
            Row::Gap(count) => *count,
            Row::Line(..) if near.any(|(_, row)| stands_out(row)) => {
                folded.push(row.clone());
                continue;
            }
            Row::Line(..) => 1,
        };
        match folded.last_mut() {
            Some(Row::Gap(count)) => *count += hidden,
            _ => folded.push(Row::Gap(hidden)),
        }
    }
    folded
}
