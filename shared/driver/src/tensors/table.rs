//! Numbers in rows, as a spreadsheet or `numpy.savetxt` writes them.
//!
//! An error completes a sentence about the file.

mod decimal;

use csv::{ReaderBuilder, StringRecord, Trim};
use mountain_goat_bridge::{Error, Result, bail, ensure};
use mountain_goat_tensor::Tensor;

use super::port::Port;
use super::{number, shape};

/// What programs write where a number is missing. A line that starts with one is no heading.
const MISSING: [&str; 5] = ["na", "n/a", "none", "null", "nil"];

pub struct Table {
    pub tensor: Tensor,
    /// The number of the last line that was passed over as a title or as the names of columns.
    pub last_heading: Option<usize>,
}

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

struct Row {
    line: usize,
    cells: StringRecord,
}

pub fn parse(text: &str, port: Port) -> Result<Table> {
    let lines = text.lines().zip(1..).map(|(text, number)| Line { number, text });
    let lines: Vec<_> = lines.filter(|it| !it.text.trim().is_empty() && !it.is_comment()).collect();
    let start = lines.iter().position(|line| !line.is_heading());
    let (Some(start), Some(end)) = (start, lines.iter().rposition(|line| !line.is_blank())) else {
        ensure!(!lines.is_empty(), "is empty");
        bail!("has no line that starts with a number; if its first column is labels, remove it");
    };
    let (headings, data) = lines[..=end].split_at(start);

    let separator = separator(data);
    let rows = split(data, separator)?;
    let mut heading_rows = split(headings, separator)?;
    heading_rows.retain(|row| row.cells.len() == rows[0].cells.len());
    check_headings(&heading_rows)?;
    let cells = cells(&rows, heading_rows.last(), separator)?;
    let columns = cells.len() / rows.len();
    let place = |index: usize| {
        format!(" on line {}, in column {}", rows[index / columns].line, index % columns + 1)
    };
    let numbers = decimal::with_points(&cells, separator, place)?;

    let shape = shape::of_table(port, rows.len(), columns).map_err(|error| {
        let may_be_decimals = separator == Some(b',') && columns == 2;
        let advice = "; if its commas are decimal marks, write points instead";
        Error::new(format!("{error}{}", if may_be_decimals { advice } else { "" }))
    })?;
    let tensor = number::tensor(port, &shape, &numbers, place)?;
    Ok(Table { tensor, last_heading: headings.last().map(|line| line.number) })
}

impl Line<'_> {
    fn words(&self) -> impl Iterator<Item = &str> {
        self.text
            .split(|c: char| ",;\"".contains(c) || c.is_whitespace())
            .filter(|it| !it.is_empty())
    }

    /// A spreadsheet's errors, such as `#N/A`, `#DIV/0!` and `####`, start as a comment does.
    fn is_comment(&self) -> bool {
        let Some(rest) = self.text.trim_start().strip_prefix('#') else { return false };
        let word = rest.split([',', ';', '\t']).next().unwrap_or_default();
        let is_error = word == "N/A" || word.ends_with(['!', '?']) && word == word.to_uppercase();
        let is_too_wide = word.len() < rest.len() && word.bytes().all(|it| it == b'#');
        !is_error && !is_too_wide
    }

    /// Whether it has only empty cells.
    fn is_blank(&self) -> bool {
        self.words().next().is_none()
    }

    fn is_heading(&self) -> bool {
        self.words().next().is_none_or(|first| {
            first.starts_with(char::is_alphabetic)
                && !number::is_value(first)
                && !MISSING.contains(&&*first.to_lowercase())
        })
    }
}

/// What parts the cells, unless it is white space. Where a comma is the decimal mark, it is a
/// semicolon or a tab.
fn separator(lines: &[Line]) -> Option<u8> {
    let has = |text: &str| lines.iter().any(|line| line.text.trim().contains(text));
    match () {
        _ if has(";") => Some(b';'),
        _ if has("\t") && !has(",\t") => Some(b'\t'),
        _ if has(",") || has("\"") => Some(b','),
        _ => None,
    }
}

fn split(lines: &[Line], separator: Option<u8>) -> Result<Vec<Row>> {
    let row = |(line, cells): (&Line, _)| Row { line: line.number, cells };
    let Some(separator) = separator else {
        let words = lines.iter().map(|line| line.text.split_ascii_whitespace().collect());
        return Ok(lines.iter().zip(words).map(row).collect());
    };
    let text = lines.iter().map(|line| line.text).collect::<Vec<_>>().join("\n");
    let mut reader = ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    let records = reader.from_reader(text.as_bytes()).into_records().collect::<Result<Vec<_>, _>>();
    let records = records.map_err(|error| Error::new(format!("is not a table: {error}")))?;
    Ok(lines.iter().zip(records).map(row).collect())
}

/// A row of numbers with a slip in its first cell must not be taken for a heading.
fn check_headings(headings: &[Row]) -> Result {
    for Row { line, cells } in headings {
        ensure!(
            !cells.iter().any(number::is_value),
            "has both words and numbers on line {line}, so that may be headings or data; remove \
             or mend the line"
        );
    }
    Ok(())
}

/// All cells, row by row, less the empty columns around them that have no name.
fn cells<'a>(rows: &'a [Row], names: Option<&Row>, separator: Option<u8>) -> Result<Vec<&'a str>> {
    let filled = |row: &Row| {
        let columns = || (0..row.cells.len()).filter(|&column| !row.cells[column].is_empty());
        Some(columns().next()?..columns().next_back()? + 1)
    };
    let start = rows.iter().filter_map(filled).map(|it| it.start).min().unwrap_or(0);
    let end = rows.iter().chain(names).filter_map(filled).map(|it| it.end).max().unwrap_or(0);

    let mut all = Vec::new();
    for Row { line, cells } in rows {
        for column in start..end {
            let Some(cell) = cells.get(column) else {
                bail!("has only {} of {end} columns on line {line}", cells.len());
            };
            ensure!(!cell.is_empty(), "has an empty cell on line {line}, in column {}", column + 1);
            if separator == Some(b',') {
                check_between_commas(cell, cells.get(column + 1).unwrap_or_default(), *line)?;
            }
            all.push(cell);
        }
    }
    Ok(all)
}

/// Refuses what looks like parts of numbers that have a comma inside them.
fn check_between_commas(cell: &str, next: &str, line: usize) -> Result {
    let advice = "save it with decimal points, and with no separator of thousands";
    ensure!(
        !(cell.contains(' ') && cell.split_whitespace().all(number::is_value)),
        "mixes commas and spaces as separators on line {line}, which is ambiguous; {advice}"
    );
    ensure!(
        !number::is_cut_in_two(cell, next),
        "has `{cell},{next}` on line {line}, which is ambiguous: one number, or two? If one, {advice}"
    );
    Ok(())
}
