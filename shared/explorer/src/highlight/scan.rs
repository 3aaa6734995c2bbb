//! Where tokens end. Each function takes text that starts with a token and gives its length in
//! bytes. A token that is never closed ends with its line.

/// Everything before the line break.
pub fn line(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

/// Everything up to and including `end`, over any number of lines.
pub fn through(text: &str, end: &str) -> usize {
    text.find(end).map_or(text.len(), |at| at + end.len())
}

/// A bare name, such as `arith.addf`.
pub fn word(text: &str) -> usize {
    text.find(|c: char| !c.is_ascii_alphanumeric() && !"_.$".contains(c)).unwrap_or(text.len())
}

/// A name behind a one-byte sigil, such as `%0` or `@"two words"`.
pub fn sigil(text: &str) -> usize {
    let name = &text[1..];
    if name.starts_with('"') { 1 + string(name) } else { 1 + word(name) }
}

/// A number, such as `42`, `0x7FF0` or `1.5e-03`.
pub fn number(text: &str) -> usize {
    let length = word(text);
    let (digits, rest) = text.split_at(length);
    if digits.ends_with(['e', 'E']) && rest.starts_with(['+', '-']) {
        length + 1 + word(&rest[1..])
    } else {
        length
    }
}

/// A string in double quotes, with backslash escapes.
pub fn string(text: &str) -> usize {
    let mut escaped = false;
    for (at, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\n' => return at,
            b'"' if !escaped => return at + 1,
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    text.len()
}

/// A type's parameters, such as `<2x2xf64>`, or nothing if `text` does not start with `<`.
pub fn parameters(text: &str) -> usize {
    if !text.starts_with('<') {
        return 0;
    }
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' => return at,
            b'<' => depth += 1,
            b'>' if !text[..at].ends_with('-') => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return at + 1;
        }
    }
    text.len()
}
