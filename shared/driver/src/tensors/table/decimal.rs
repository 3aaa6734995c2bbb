//! Which of `.` and `,` is a table's decimal mark. The other one may part the thousands.

use std::borrow::Cow;

use mountain_goat_bridge::{Result, bail};

/// These too part thousands, in France and in Switzerland.
const OTHER_GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];

/// The cells with a decimal point, and with nothing between their thousands.
pub fn with_points<'a>(
    cells: &[&'a str],
    separator: Option<u8>,
    place: impl Fn(usize) -> String,
) -> Result<Vec<Cow<'a, str>>> {
    let proof_of = |mark| cells.iter().position(|cell| decimal_mark(cell) == Some(mark));
    let quote = |index: usize| format!("`{}`{}", cells[index], place(index));
    let mark = match (proof_of('.'), proof_of(',')) {
        (Some(point), Some(comma)) => {
            bail!(
                "has both a decimal point and a decimal comma: {} and {}",
                quote(point),
                quote(comma)
            )
        }
        (Some(_), None) => '.',
        (None, Some(_)) => ',',
        (None, None) => {
            // Semicolons come from places that write a thousand as 1.000.
            let is_unclear =
                |cell: &&str| cell.contains(',') || separator == Some(b';') && cell.contains('.');
            if let Some(index) = cells.iter().position(is_unclear) {
                bail!(
                    "has {}, which is ambiguous: its mark may be decimal or part the thousands; \
                     save it with commas between cells, and decimal points",
                    quote(index)
                );
            }
            '.'
        }
    };
    Ok(cells.iter().map(|cell| with_point(cell, mark)).collect())
}

/// The decimal mark that a cell shows, unless it has none or is like `1,234`.
fn decimal_mark(cell: &str) -> Option<char> {
    let last = cell.chars().rfind(|c| ".,".contains(*c))?;
    match cell.matches(last).count() {
        1 if is_grouped(cell, last) => None,
        1 => Some(last),
        _ => is_grouped(cell, last).then_some(other(last)),
    }
}

fn with_point(cell: &str, mark: char) -> Cow<'_, str> {
    let (whole, fraction) = cell.split_once(mark).unwrap_or((cell, ""));
    let mut group_marks = OTHER_GROUP_MARKS.into_iter().chain([other(mark)]);
    match group_marks.find(|&group| whole.contains(group)) {
        Some(group) if is_grouped(whole, group) => {
            let point = if fraction.is_empty() { "" } else { "." };
            format!("{}{point}{fraction}", whole.replace(group, "")).into()
        }
        None if mark == ',' && cell.matches(mark).count() == 1 => cell.replace(mark, ".").into(),
        _ => cell.into(),
    }
}

/// Whether a mark cuts an integer into groups of three digits.
fn is_grouped(number: &str, mark: char) -> bool {
    let is_digits = |group: &str| group.bytes().all(|it| it.is_ascii_digit());
    let mut groups = number.trim_start_matches(['-', '+', '\u{2212}']).split(mark);
    let first = groups.next().unwrap_or_default();
    (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

fn other(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}
