//! Cuts text into tokens. It never fails: a character that means nothing is a token that no rule of
//! the parser wants.

use std::fmt::{self, Display};

use super::Position;

const PAIRS: [&str; 5] = ["..", "<=", ">=", "==", "!="];

// ANCHOR: token
#[derive(Clone, Copy, PartialEq)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub at: Position,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A name or a keyword.
    Word,
    Number,
    Symbol,
    End,
}
// ANCHOR_END: token

/// A copy of it can look ahead.
#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    rest: &'a str,
    at: Position,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text, at: Position { line: 1, column: 1 } }
    }

    // ANCHOR: next
    pub fn next(&mut self) -> Token<'a> {
        self.skip_spaces_and_comments();
        let (text, at) = (self.rest, self.at);
        let (kind, length) = match text.chars().next() {
            None => (Kind::End, 0),
            Some(first) if first.is_alphabetic() || first == '_' => (Kind::Word, word(text)),
            _ if starts_with_digit(text.strip_prefix('.').unwrap_or(text)) => {
                (Kind::Number, number(text))
            }
            _ if PAIRS.iter().any(|pair| text.starts_with(pair)) => (Kind::Symbol, 2),
            Some(other) => (Kind::Symbol, other.len_utf8()),
        };
        Token { kind, text: self.take(length), at }
    }
    // ANCHOR_END: next

    /// Gives back the second character of a pair that it has just read.
    pub fn shorten(&mut self, pair: Token<'a>) -> Token<'a> {
        self.rest = &self.text[self.text.len() - self.rest.len() - 1..];
        self.at.column -= 1;
        Token { text: &pair.text[..1], ..pair }
    }

    fn skip_spaces_and_comments(&mut self) {
        loop {
            self.take(span(self.rest, char::is_whitespace));
            if !self.rest.starts_with('#') {
                return;
            }
            self.take(span(self.rest, |c| c != '\n'));
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        for byte in taken.bytes() {
            self.at = match byte {
                b'\n' => Position { line: self.at.line + 1, column: 1 },
                _ => Position { column: self.at.column + 1, ..self.at },
            };
        }
        taken
    }
}

/// Takes all that may be meant as one number, such as `1.2.3` or `2x`, but not the dots of `0..9`.
fn number(text: &str) -> usize {
    let mut length = 0;
    loop {
        length += word(&text[length..]);
        let (taken, rest) = text.split_at(length);
        let is_point = rest.starts_with('.') && !rest.starts_with("..");
        if !(is_point || taken.ends_with(['e', 'E']) && rest.starts_with(['+', '-'])) {
            return length;
        }
        length += 1;
    }
}

fn word(text: &str) -> usize {
    span(text, |c| c.is_alphanumeric() || c == '_')
}

fn span(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

impl Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.kind, self.text.chars().next()) {
            (_, None) => f.write_str("the end of the file"),
            // It may be invisible, or look like one of Toy's.
            (Kind::Symbol, Some(c)) if !c.is_ascii_graphic() => {
                write!(f, "the character U+{:04X}", u32::from(c))
            }
            _ => write!(f, "`{}`", self.text),
        }
    }
}
