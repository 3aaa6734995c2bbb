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
    if !rows.iter().any(Row::is_change) {
        return Err("the two sides do not differ".into());
    }

    let title = format!(
        r#"<span class="side removed">{}</span><span class="side added">{}</span>"#,
        old.title, new.title
    );
    let block = code::block(new.language, &fold(&rows, context));
    Ok(html::figure("listing diff", &html::panel(&title, &block), arguments))
}

/// Interleaves the two sides, with each line that only one has marked as removed or added.
fn merge(old: &[Row], new: &[Row]) -> Vec<Row> {
    /// Any gap matches any other, whatever their lengths.
    fn keys(rows: &[Row]) -> Vec<Option<&str>> {
        rows.iter().map(|row| matches!(row, Row::Line(..)).then(|| row.text())).collect()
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
    let is_kept = |index: usize| {
        let near = rows.iter().take(index.saturating_add(context).saturating_add(1));
        matches!(rows[index], Row::Line(..))
            && near.skip(index.saturating_sub(context)).any(stands_out)
    };
    let length = |row: &Row| if let Row::Gap(count) = row { *count } else { 1 };

    let rows: Vec<_> = rows.iter().enumerate().map(|(index, row)| (is_kept(index), row)).collect();
    let runs = rows.chunk_by(|(a, _), (b, _)| !a && !b).map(|run| match run {
        // A gap in place of a single line would save nothing.
        [(_, row)] => Row::clone(row),
        _ => Row::Gap(run.iter().map(|(_, row)| length(row)).sum()),
    });
    runs.collect()
}
