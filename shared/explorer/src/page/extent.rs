//! Finds the text of each op in the source.
//!
//! An origin only says where an op's name starts. The results before the name and the end of the
//! op are found from the look of the text, since the source need not even be MLIR.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::Origin;
use crate::highlight::{Class, Syntax, tokens};

/// The bytes of the source that one op takes up. An op with a body takes up only its heading.
pub struct Extent {
    pub origin: Origin,
    pub bytes: Range<usize>,
}

/// The extents of those origins that lie in `source`: in order, and with no overlap.
pub fn extents(source: &str, origins: &BTreeSet<Origin>) -> Vec<Extent> {
    let lines: Vec<_> = lines(source).collect();
    let mut starts = Vec::new();
    let mut previous_name = 0;
    for &origin in origins {
        let Some((offset, line, column)) = locate(&lines, origin) else {
            continue;
        };
        let (floor, name) = (offset.max(previous_name), offset + column);
        let start = floor + start_of_results(&source[floor..name]).unwrap_or(name - floor);
        starts.push((origin, start, indentation(line)));
        previous_name = name;
    }

    // No MLIR begins as Bril's text, JSON or Toy does.
    let mut code =
        lines.iter().map(|(_, line)| line.trim_start()).filter(|it| !it.starts_with('#'));
    let first = code.find_map(|line| line.split_whitespace().next()).unwrap_or_default();
    let length = |text, indent| match first {
        _ if first.starts_with('@') => length_of_bril(text),
        _ if first.starts_with('{') => length_of_json(text),
        "def" | "struct" => length_of_toy(text),
        _ => length_of_op(text, indent),
    };
    let limits = starts.iter().skip(1).map(|&(_, start, _)| start);
    std::iter::zip(&starts, limits.chain([source.len()]))
        .map(|(&(origin, start, indent), limit)| Extent {
            origin,
            bytes: start..start + length(&source[start..limit], indent),
        })
        .filter(|extent| !extent.bytes.is_empty())
        .collect()
}

/// Each line's offset in `source`, and the line without its break.
pub fn lines(source: &str) -> impl Iterator<Item = (usize, &str)> {
    source.split_inclusive('\n').scan(0, |next, line| {
        let offset = std::mem::replace(next, *next + line.len());
        Some((offset, line.trim_end_matches(['\r', '\n'])))
    })
}

/// The offset and text of the origin's line and its column from 0, if a character starts there.
fn locate<'a>(lines: &[(usize, &'a str)], origin: Origin) -> Option<(usize, &'a str, usize)> {
    let &(offset, line) = lines.get(origin.0.checked_sub(1)?)?;
    let column = origin.1.checked_sub(1)?;
    (column < line.len() && line.is_char_boundary(column)).then_some((offset, line, column))
}

/// Where the results start, if `text` ends with some, as in `%a, %b:2 = `.
fn start_of_results(text: &str) -> Option<usize> {
    fn before_value(text: &str) -> Option<&str> {
        text.trim_end()
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_.$-:".contains(c))
            .strip_suffix('%')
    }
    let mut before = before_value(text.trim_end().strip_suffix('=')?)?;
    while let Some(earlier) = before.trim_end().strip_suffix(',').and_then(before_value) {
        before = earlier;
    }
    Some(before.len())
}

/// The length of the op that starts `text`, on a line indented by `indent`.
///
/// The op goes on to the next line if a bracket is open or that line looks like a continuation.
/// It ends before a bracket that it did not open.
fn length_of_op(text: &str, indent: usize) -> usize {
    let (mut length, mut read, mut depth) = (0, 0, 0);
    for (class, token) in tokens(Syntax::Mlir, text) {
        read += token.len();
        match token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 0 => break,
            ")" | "]" | "}" => depth -= 1,
            "\n" if depth == 0 && !continues(&text[read..], indent) => break,
            _ => {}
        }
        if !token.trim().is_empty() && !matches!(class, Some(Class::Comment)) {
            length = read;
        }
    }
    length
}

/// The length of the label, the instruction or the function's heading that starts some Bril text.
fn length_of_bril(text: &str) -> usize {
    let last: &[_] = if text.starts_with('.') { &[':'] } else { &[';', '{'] };
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        rest = match (first, &rest[first.len_utf8()..]) {
            (_, after) if last.contains(&first) => return text.len() - after.len(),
            ('#', comment) => comment.trim_start_matches(|c| c != '\n'),
            // A character in quotes may be any of these signs.
            ('\'', after) if after.get(1..2) == Some("'") => &after[2..],
            (_, after) => after,
        };
    }
    text.trim_end().len()
}

/// Toy's ops nest within a line, so each takes only its own word, number, operator or field.
fn length_of_toy(text: &str) -> usize {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let length = match text.chars().next() {
        Some('0'..='9') => text.find(|c| !is_in_word(c) && c != '.'),
        Some('.') => text[1..].find(|c| !is_in_word(c)).map(|length| length + 1),
        Some(first) if is_in_word(first) => text.find(|c| !is_in_word(c)),
        first => first.map(|sign| sign.len_utf8() + usize::from(text.get(1..2) == Some("="))),
    };
    let token = &text[..length.unwrap_or(text.len())];
    token.find("..").unwrap_or(token.len())
}

/// The length of the object that starts some JSON, or of as much of it as there is.
fn length_of_json(text: &str) -> usize {
    let (mut length, mut depth) = (0, 0);
    for (_, token) in tokens(Syntax::Mlir, text) {
        length += token.len();
        match token {
            "{" => depth += 1,
            "}" if depth == 1 => return length,
            "}" => depth -= 1,
            _ => {}
        }
    }
    text.trim_end().len()
}

fn continues(line: &str, indent: usize) -> bool {
    let (margin, rest) = line.split_at(indentation(line));
    margin.len() > indent || rest.starts_with([':', '{']) || rest.starts_with("->")
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(source: &str, origins: &[(usize, usize)], expected: &[&str]) {
        let origins = origins.iter().map(|&(l, c)| Origin(l, c)).collect();
        let ops: Vec<_> =
            extents(source, &origins).into_iter().map(|extent| &source[extent.bytes]).collect();
        assert_eq!(ops, expected);
    }

    #[test]
    fn an_op_includes_its_results_but_not_its_comment() {
        check("  %a, %b:2 = x.y : i1 // why\r\n", &[(1, 14)], &["%a, %b:2 = x.y : i1"]);
    }

    #[test]
    fn ops_share_a_line_and_columns_count_bytes() {
        check(
            r#"x.f { x.s "é}🐐" %b = x.t %a }"#,
            &[(1, 1), (1, 7), (1, 26)],
            &["x.f {", r#"x.s "é}🐐""#, "%b = x.t %a"],
        );
    }

    #[test]
    fn an_op_spans_lines() {
        check(
            "x.c [1,\n2]\nx.d %a,\n  %b\n: i1\n#alias = 1\n}",
            &[(1, 1), (3, 1)],
            &["x.c [1,\n2]", "x.d %a,\n  %b\n: i1"],
        );
    }

    #[test]
    fn bril_ends_before_a_comment() {
        check(
            "# a\n@f(x: int) {\n  # b\n.l:\n  # c\n  c = const ';';\n  #d\n  d = const '('; e;\n}",
            &[(2, 1), (4, 1), (6, 3), (8, 3)],
            &["@f(x: int) {", ".l:", "c = const ';';", "d = const '(';"],
        );
    }

    #[test]
    fn json_ends_with_its_object() {
        check(
            "{\"instrs\": [\n{\"label\": \"}\", \"pos\": {}},\n{\"op\": \"nop\"}]}",
            &[(2, 1)],
            &[r#"{"label": "}", "pos": {}}"#],
        );
    }

    #[test]
    fn an_op_of_toy_is_one_token() {
        let source = "def f(p) {\n  for i in 0..1.5 { g(p.w <= [2]); }";
        let origins = [(1, 5), (2, 3), (2, 12), (2, 15), (2, 21), (2, 24), (2, 27), (2, 30)];
        check(source, &origins, &["f", "for", "0", "1.5", "g", ".w", "<=", "["]);
    }

    #[test]
    fn origins_outside_the_source_are_dropped() {
        let origins = [(0, 0), (1, 0), (1, 2), (1, 3), (2, 1), (1, usize::MAX)];
        check("é\n", &origins, &[]);
        check("", &[(1, 1)], &[]);
    }
}
