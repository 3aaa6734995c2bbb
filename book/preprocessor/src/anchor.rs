//! The parts of a source file between `ANCHOR: name` and `ANCHOR_END: name` comments.

use crate::problem::Outcome;

const START: &str = "ANCHOR:";
const END: &str = "ANCHOR_END:";

/// Gives the part called `name`, or else the whole text, without any anchor comments.
pub fn extract(text: &str, name: Option<&str>) -> Outcome<String> {
    let lines: Vec<_> = text.lines().collect();
    let range = match name {
        Some(name) => find(&lines, START, name)? + 1..find(&lines, END, name)?,
        None => 0..lines.len(),
    };
    let lines = lines.get(range).ok_or("the anchor ends before it begins")?;
    let is_code = |line: &&str| anchor(line, START).or(anchor(line, END)).is_none();
    let text = lines.iter().copied().filter(is_code).collect::<Vec<_>>().join("\n");
    match text.trim_start_matches('\n').trim_end() {
        "" => Err("the listing is empty".into()),
        text => Ok(text.to_owned()),
    }
}

/// The index of the one line that says `marker name`.
fn find(lines: &[&str], marker: &str, name: &str) -> Outcome<usize> {
    let mut found = (0..lines.len()).filter(|&index| anchor(lines[index], marker) == Some(name));
    match (found.next(), found.next()) {
        (Some(index), None) => Ok(index),
        (Some(_), Some(_)) => Err(format!("`{marker} {name}` appears twice")),
        (None, _) => Err(format!("there is no `{marker} {name}`")),
    }
}

/// The name in a `//` or `#` comment that begins with `marker`.
fn anchor<'a>(line: &'a str, marker: &str) -> Option<&'a str> {
    let line = line.trim();
    let comment = line.strip_prefix("//").or(line.strip_prefix('#'))?;
    Some(comment.trim_start().strip_prefix(marker)?.trim())
}
