//! Limits on nesting, checked before MLIR's parser can recurse.
//!
//! An alias such as `#pair = [#one, #one]` nests without brackets, and a few dozen of them can
//! stand for more text than memory holds. So an alias counts as what it stands for.

use std::collections::HashMap;

use mountain_goat_bridge::{Error, Place, Result};

use super::MAX_FILE_SIZE;

/// How deeply brackets of any kind may nest.
pub const MAX_NESTING: usize = 256;

/// What an alias stands for.
#[derive(Clone, Copy, Default)]
struct Expansion {
    depth: usize,
    bytes: usize,
}

pub fn check(file: &str, text: &str) -> Result {
    let mut open = Vec::new();
    let mut aliases = HashMap::<&str, Expansion>::new();
    // The alias whose definition this is in, if any.
    let mut defining = None;
    let mut offset = 0;
    while offset < text.len() {
        let rest = &text[offset..];
        let token = &rest[..token_length(rest)];
        let mut used = Expansion { depth: 0, bytes: token.len() };
        match token.as_bytes() {
            &[bracket @ (b'(' | b'[' | b'{' | b'<')] => open.push(bracket),
            b")" | b"]" | b"}" => _ = open.pop(),
            b">" if open.last() == Some(&b'<') => _ = open.pop(),
            [b'#' | b'!', ..]
                if open.is_empty() && rest[token.len()..].trim_start().starts_with('=') =>
            {
                defining = Some(token);
            }
            [b'#' | b'!', ..] => used = aliases.get(token).copied().unwrap_or(used),
            b"func.func" | b"module" if open.is_empty() => defining = None,
            _ => {}
        }

        let depth = open.len() + used.depth;
        if depth > MAX_NESTING {
            return Err(error(
                file,
                text,
                offset,
                format!("this nests deeper than the limit of {MAX_NESTING} levels"),
            ));
        }
        if let Some(name) = defining {
            let alias = aliases.entry(name).or_default();
            *alias = Expansion { depth: alias.depth.max(depth), bytes: alias.bytes + used.bytes };
            if alias.bytes > MAX_FILE_SIZE {
                return Err(error(
                    file,
                    text,
                    offset,
                    format!("{name} stands for more than the limit of {} MiB", MAX_FILE_SIZE >> 20),
                ));
            }
        }
        offset += token.len();
    }
    Ok(())
}

/// The length of the comment, string, word or sign with which the text starts.
fn token_length(text: &str) -> usize {
    let in_word =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte) || !byte.is_ascii();
    match text.as_bytes() {
        [b'/', b'/', ..] => text.find('\n').unwrap_or(text.len()),
        [b'"', rest @ ..] => {
            let mut escaped = false;
            let ends = |&byte: &u8| {
                let ends = byte == b'\n' || (byte == b'"' && !escaped);
                escaped = byte == b'\\' && !escaped;
                ends
            };
            rest.iter().position(ends).map_or(text.len(), |end| end + 2)
        }
        [b'-', b'>', ..] | [b'<' | b'>', b'=', ..] => 2,
        [first, rest @ ..] if in_word(first) || b"#!".contains(first) => {
            1 + rest.iter().take_while(|byte| in_word(byte)).count()
        }
        _ => 1,
    }
}

fn error(file: &str, text: &str, offset: usize, message: String) -> Error {
    let before = &text[..offset];
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    let mut error = Error::new(message);
    error.place = Some(Place {
        file: file.to_owned(),
        line: before.matches('\n').count() + 1,
        column: offset - line_start + 1,
    });
    error
}
