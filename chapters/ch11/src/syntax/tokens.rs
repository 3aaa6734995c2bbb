//! The words of Bril's text format.

use super::Position;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    /// Without its `@`.
    Function(&'a str),
    /// Without its `.`.
    Label(&'a str),
    Number(&'a str),
    Character(char),
    /// Any other single character.
    Sign(char),
    End,
}

const ESCAPES: [(char, char); 8] = [
    ('0', '\0'),
    ('a', '\x07'),
    ('b', '\x08'),
    ('t', '\t'),
    ('n', '\n'),
    ('v', '\x0b'),
    ('f', '\x0c'),
    ('r', '\r'),
];

/// Each token with its position. The last is [`Token::End`].
pub fn tokens(text: &str) -> Vec<(Token<'_>, Position)> {
    let (mut all, mut end) = (Vec::new(), Position(1, 1));
    for (line, number) in text.lines().zip(1..) {
        let mut rest = line.trim_start();
        while let Some((token, length)) = first_token(rest) {
            all.push((token, Position(number, line.len() - rest.len() + 1)));
            end = Position(number, line.len() - rest.len() + length + 1);
            rest = rest[length..].trim_start();
        }
    }
    all.push((Token::End, end));
    all
}

/// The token that a piece of a line starts with, and its length in bytes.
fn first_token(text: &str) -> Option<(Token<'_>, usize)> {
    let mut characters = text.chars();
    let first = characters.next().filter(|&it| it != '#')?;
    let (after, name) = (characters.as_str(), leading_name(text));
    let is_number =
        |it: &str| it.strip_prefix('.').unwrap_or(it).starts_with(|it: char| it.is_ascii_digit());
    Some(match (first, leading_name(after)) {
        _ if !name.is_empty() => (Token::Name(name), name.len()),
        ('@', name) if !name.is_empty() => (Token::Function(name), 1 + name.len()),
        ('.', name) if !name.is_empty() => (Token::Label(name), 1 + name.len()),
        _ if is_number(text.strip_prefix(['+', '-']).unwrap_or(text)) => {
            let number = leading_number(text);
            (Token::Number(number), number.len())
        }
        ('\'', _) => character(after).unwrap_or((Token::Sign(first), 1)),
        _ => (Token::Sign(first), first.len_utf8()),
    })
}

fn leading_name(text: &str) -> &str {
    let is_inside = |it: char| it.is_ascii_alphanumeric() || "_%.".contains(it);
    let may_start = !text.starts_with(|it: char| it.is_ascii_digit() || it == '.');
    if may_start { &text[..text.find(|it| !is_inside(it)).unwrap_or(text.len())] } else { "" }
}

fn leading_number(text: &str) -> &str {
    let continues = |pair: &[u8]| match *pair {
        [b'e' | b'E', b'+' | b'-'] => true,
        [_, next] => next.is_ascii_alphanumeric() || next == b'.',
        _ => false,
    };
    &text[..1 + text.as_bytes().windows(2).take_while(|it| continues(it)).count()]
}

/// What follows an opening quote.
fn character(text: &str) -> Option<(Token<'_>, usize)> {
    match text.chars().take(3).collect::<Vec<_>>()[..] {
        [only, '\'', ..] => Some((Token::Character(only), only.len_utf8() + 2)),
        ['\\', letter, '\''] => {
            Some((Token::Character(ESCAPES.iter().find(|it| it.0 == letter)?.1), 4))
        }
        _ => None,
    }
}
