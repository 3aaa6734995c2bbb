//! Trimming a listing to the lines that matter, by what they say and never by their numbers.

use std::ops::Range;

use crate::arguments::Arguments;
use crate::code::{Row, Style};
use crate::problem::Outcome;

const KEYS: [&str; 7] = ["fn", "from", "to", "op", "only", "hide", "mark"];

/// The selectors of a directive, in the order in which they were written.
pub struct Selectors(Vec<(String, String)>);

impl Selectors {
    /// Takes the selectors for one listing.
    pub fn take(arguments: &mut Arguments) -> Self {
        Self(arguments.options(|key| KEYS.contains(&key)))
    }

    /// Takes the selectors for two listings. `left.` or `right.` keeps a selector to one of them.
    pub fn take_pair(arguments: &mut Arguments) -> [Self; 2] {
        const SIDES: [&str; 2] = ["left.", "right."];
        let key_for = |side: &str, key: &str| {
            let key = key.strip_prefix(side).unwrap_or(key);
            KEYS.contains(&key).then(|| key.to_owned())
        };
        let options = arguments.options(|key| SIDES.iter().any(|s| key_for(s, key).is_some()));
        SIDES.map(|side| {
            let own = |(key, value): &(String, String)| Some((key_for(side, key)?, value.clone()));
            Self(options.iter().filter_map(own).collect())
        })
    }

    /// The functions that `fn=` names.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.values("fn")
    }

    /// Gives the selected lines without their common indentation, and a gap for each run of others.
    pub fn apply(&self, text: &str) -> Outcome<Vec<Row>> {
        let lines: Vec<_> = text.lines().collect();
        let scope = self.scope(&lines)?;
        let mut shown = self.picked(&lines, &scope)?;
        for text in self.values("hide") {
            let hidden = matching(&lines, &shown, "hide", text)?;
            shown.retain(|index| !hidden.contains(index));
        }
        let mut marked = Vec::new();
        for text in self.values("mark") {
            marked.extend(matching(&lines, &shown, "mark", text)?);
        }
        let (Some(&first), Some(&last)) = (scope.first(), scope.last()) else {
            return Ok(Vec::new());
        };

        let visible = shown.iter().map(|&i| lines[i]).filter(|line| !line.trim().is_empty());
        let margin = visible.map(indentation).min().ok_or("the selectors hide every line")?;
        let gap = |skipped: &[&str]| {
            let count = skipped.iter().filter(|line| !line.trim().is_empty()).count();
            (count > 0).then_some(Row::Gap(count))
        };
        let (mut rows, mut next) = (Vec::new(), first);
        for index in shown {
            rows.extend(gap(&lines[next..index]));
            let style = if marked.contains(&index) { Style::Marked } else { Style::Plain };
            rows.push(Row::Line(lines[index].get(margin..).unwrap_or("").to_owned(), style));
            next = index + 1;
        }
        rows.extend(gap(&lines[next..=last]));
        Ok(rows)
    }

    /// The lines in which the other selectors look: those of the named functions, or all.
    fn scope(&self, lines: &[&str]) -> Outcome<Vec<usize>> {
        let mut scope = Vec::new();
        for name in self.functions() {
            scope.extend(function(lines, name)?);
        }
        Ok(sorted_or(scope, 0..lines.len()))
    }

    /// The lines that `from`, `to`, `op` and `only` pick, or the whole scope if none is given.
    fn picked(&self, lines: &[&str], scope: &[usize]) -> Outcome<Vec<usize>> {
        let mut picked = Vec::new();
        // Each `from` or `op` looks after the one before it, so a repeated one finds the next match.
        let mut rest = scope;
        let mut selectors = self.0.iter().peekable();
        while let Some((key, text)) = selectors.next() {
            let first = |among, key, text| Ok::<_, String>(matching(lines, among, key, text)?[0]);
            let range = match key.as_str() {
                "only" => {
                    picked.extend(matching(lines, scope, key, text)?);
                    continue;
                }
                "op" => extent(lines, first(rest, key, text)?),
                "to" => 0..first(rest, key, text)? + 1,
                "from" => {
                    let start = first(rest, key, text)?;
                    match selectors.next_if(|(key, _)| key == "to") {
                        Some((key, text)) => start..first(after(rest, start + 1), key, text)? + 1,
                        None => start..lines.len(),
                    }
                }
                _ => continue,
            };
            picked.extend(rest.iter().filter(|index| range.contains(index)));
            rest = after(rest, range.end);
        }
        Ok(sorted_or(picked, scope.iter().copied()))
    }

    fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(k, _)| k == key).map(|(_, value)| value.as_str())
    }
}

/// The lines of the MLIR or LLVM IR function called `name`, which begins with `@`.
pub fn function(lines: &[&str], name: &str) -> Outcome<Range<usize>> {
    let signature = format!(" {name}(");
    let start = lines.iter().position(|line| is_function(line) && line.contains(&signature));
    let start = start.ok_or(format!("`fn={name}` matches no function"))?;
    Ok(extent(lines, start))
}

/// Whether `line` declares or defines a function.
fn is_function(line: &str) -> bool {
    let op = line.split_whitespace().next().unwrap_or_default();
    op.ends_with(".func") || op == "define" || op == "declare"
}

/// The lines of the op that begins at `start`: that line, those that continue it, and the regions
/// that it opens.
fn extent(lines: &[&str], start: usize) -> Range<usize> {
    let opens = |line: &str| line.trim_end().ends_with(['{', '[']);
    let closes = |line: &&str| {
        indentation(line) == indentation(lines[start])
            && line.trim_start().starts_with(['}', ']'])
            && !opens(line)
    };
    // A region is indented by two spaces, and the rest of a long line by more.
    let continues = |line: &&str| indentation(line) > indentation(lines[start]) + 2;
    let mut head = start;
    while !opens(lines[head]) && lines.get(head + 1).is_some_and(continues) {
        head += 1;
    }
    let length = match opens(lines[head]) {
        true => lines[head..].iter().position(closes).unwrap_or(0),
        false => 0,
    };
    start..head + length + 1
}

/// The number of spaces that `line` begins with.
pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// The indices in `among` of the lines that contain `text`. There is at least one.
fn matching(lines: &[&str], among: &[usize], key: &str, text: &str) -> Outcome<Vec<usize>> {
    let found: Vec<_> = among.iter().copied().filter(|&i| lines[i].contains(text)).collect();
    if found.is_empty() {
        return Err(format!("`{key}=\"{text}\"` matches no line"));
    }
    Ok(found)
}

/// The sorted `indices` from `start` on.
fn after(indices: &[usize], start: usize) -> &[usize] {
    &indices[indices.partition_point(|&index| index < start)..]
}

fn sorted_or(mut indices: Vec<usize>, default: impl Iterator<Item = usize>) -> Vec<usize> {
    if indices.is_empty() {
        return default.collect();
    }
    indices.sort_unstable();
    indices.dedup();
    indices
}
