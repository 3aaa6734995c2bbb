//! Numbers as they are typed: `1,2,3`, `[[1,2],[3,4]]`, `(1, 2)` or `[1 2; 3 4]`.
//!
//! An error completes a sentence about the input.

use std::iter;

use mountain_goat_bridge::{Result, bail, ensure};
use mountain_goat_tensor::Tensor;

use super::port::Port;
use super::{number, shape};

const OPENING: [char; 3] = ['[', '(', '{'];
const CLOSING: [char; 3] = [']', ')', '}'];

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Open,
    Close,
    Comma,
    Semicolon,
    LineBreak,
    Space,
    Number(&'a str),
}

/// Whether a word is meant as numbers and not as a file's name.
pub fn looks_like(word: &str) -> bool {
    match tokens(word.trim()).next() {
        Some(Token::Number(first)) => number::is_value(first),
        _ => true,
    }
}

/// A flat list fills the argument in row-major order. Brackets and rows must have its shape.
pub fn parse(text: &str, port: Port) -> Result<Tensor> {
    let tokens: Vec<_> = tokens(text.trim()).collect();
    check_separators(&tokens)?;
    let numbers: Vec<_> = tokens.iter().filter_map(Token::number).collect();
    let parameter = port.parameter;
    let shape = match (shape_of_rows(&tokens, port)?, shape_of_brackets(&tokens)?) {
        (Some(shape), _) => shape,
        (None, None) if port.is_unranked && tokens.len() == 1 => Vec::new(),
        (None, None) => shape::of_list(parameter, numbers.len())?,
        (None, Some(mut shape)) => {
            // An empty list says nothing of the axes inside it.
            if numbers.is_empty() {
                let inside = parameter.sizes.iter().skip(shape.len());
                shape.extend(inside.map(|size| size.known().unwrap_or(0)));
            }
            ensure!(port.fits(&shape), "has the shape {shape:?}");
            shape
        }
    };
    number::tensor(port, &shape, &numbers, |_| String::new())
}

/// Refuses what could be numbers with a comma inside them.
fn check_separators(tokens: &[Token]) -> Result {
    use Token::*;
    let mut by_space = None;
    let mut by_comma = None;
    for (at, token) in tokens.iter().enumerate() {
        match (token, &tokens[at + 1..]) {
            (Number(x), [Comma, Number(y), ..]) => {
                ensure!(
                    !number::is_cut_in_two(x, y),
                    "has `{x},{y}`, which is ambiguous: one number, or two? Write one with a \
                     decimal point and no commas, and two with a space after the comma"
                );
                by_comma.get_or_insert((x, y));
            }
            (Number(x), [Comma, Space, Number(y), ..] | [Space, Comma, Space, Number(y), ..]) => {
                _ = by_comma.get_or_insert((x, y))
            }
            (Number(x), [Space, Number(y), ..]) => _ = by_space.get_or_insert((x, y)),
            _ => {}
        }
    }
    if let (Some((a, b)), Some((c, d))) = (by_comma, by_space) {
        bail!(
            "mixes separators, in `{a},{b}` and `{c} {d}`, which is ambiguous. Part all numbers \
             with commas or all with spaces, and write decimals with a point"
        );
    }
    Ok(())
}

/// The shape of rows that semicolons or line breaks part, inside at most one pair of brackets.
fn shape_of_rows(tokens: &[Token], port: Port) -> Result<Option<Vec<usize>>> {
    use Token::*;
    let has_semicolon = tokens.contains(&Semicolon);
    let brackets = tokens.iter().filter(|&&token| token == Open).count();
    if brackets > 1 {
        let is_in_list = |pair: &[Token]| matches!(pair, [Number(_), Semicolon]);
        ensure!(!tokens.windows(2).any(is_in_list), "has both semicolons and lists inside lists");
        return Ok(None);
    }
    let rows = tokens.split(|token| matches!(token, Semicolon | LineBreak));
    let lengths = rows.map(|row| row.iter().filter_map(Token::number).count());
    let lengths: Vec<_> = lengths.filter(|&length| length > 0).collect();
    let [columns, _, ..] = lengths[..] else { return Ok(None) };

    // `1,5;2,5` is also how two numbers look where the decimal mark is a comma.
    let (parameter, rank) = (port.parameter, port.parameter.sizes.len());
    let is_tight = |three: &[Token]| matches!(three, [Number(_), Comma, Number(_)]);
    let may_be_decimals = brackets == 0
        && parameter.dtype.is_float()
        && lengths.iter().all(|&length| length <= 2)
        && tokens.windows(3).any(is_tight)
        && tokens.iter().filter_map(Token::number).all(|number| !number.contains('.'));
    ensure!(
        !(may_be_decimals
            && (has_semicolon || rank < 2)
            && shape::of_table(port, lengths.len(), 1).is_ok()),
        "is ambiguous: its commas may be decimal marks. Write decimals with a point, or put \
         brackets around a matrix"
    );

    match lengths.iter().find(|&&length| length != columns) {
        Some(length) if has_semicolon => bail!("has rows of {columns} and of {length} numbers"),
        None if has_semicolon || rank > 1 || port.is_unranked => {
            shape::of_table(port, lengths.len(), columns).map(Some)
        }
        // It is a long list that has been wrapped.
        _ => Ok(None),
    }
}

/// The shape that the brackets have, if there are any.
fn shape_of_brackets(tokens: &[Token]) -> Result<Option<Vec<usize>>> {
    // The length of the lists at each depth, and the items so far in each list that is open.
    let (mut shape, mut open) = (Vec::<Option<usize>>::new(), vec![0]);
    let (mut depth_of_numbers, mut previous) = (None, Token::Comma);
    for &token in tokens {
        let depth = open.len() - 1;
        match token {
            Token::Space | Token::LineBreak => continue,
            Token::Comma | Token::Semicolon => ensure!(
                matches!(previous, Token::Number(_) | Token::Close),
                "has a comma or a semicolon without a number before it"
            ),
            Token::Open => {
                open[depth] += 1;
                open.push(0);
                shape.resize(shape.len().max(depth + 1), None);
            }
            Token::Close => {
                ensure!(depth > 0, "has a `]` too many");
                let length = open.pop().unwrap_or_default();
                let expected = *shape[depth - 1].get_or_insert(length);
                ensure!(
                    length == expected,
                    "has lists of {expected} and of {length} items side by side"
                );
            }
            Token::Number(_) => {
                open[depth] += 1;
                ensure!(*depth_of_numbers.get_or_insert(depth) == depth, "mixes numbers and lists");
            }
        }
        previous = token;
    }
    ensure!(open.len() == 1, "lacks a `]`");
    ensure!(depth_of_numbers.is_none_or(|depth| depth == shape.len()), "mixes numbers and lists");
    ensure!(shape.is_empty() || open == [1], "needs brackets around its lists");
    Ok(Some(shape.into_iter().flatten().collect::<Vec<_>>()).filter(|it| !it.is_empty()))
}

/// A run of white space is one token.
fn tokens(mut text: &str) -> impl Iterator<Item = Token<'_>> {
    let sign = |c: char| match c {
        ',' => Some(Token::Comma),
        ';' => Some(Token::Semicolon),
        _ if OPENING.contains(&c) => Some(Token::Open),
        _ if CLOSING.contains(&c) => Some(Token::Close),
        _ => None,
    };
    iter::from_fn(move || {
        let first = text.chars().next()?;
        let length = match first {
            _ if sign(first).is_some() => Some(1),
            _ if first.is_whitespace() => text.find(|c: char| !c.is_whitespace()),
            _ => text.find(|c: char| c.is_whitespace() || sign(c).is_some()),
        };
        let word;
        (word, text) = text.split_at(length.unwrap_or(text.len()));
        sign(first).or(Some(match first.is_whitespace() {
            true if word.contains('\n') => Token::LineBreak,
            true => Token::Space,
            false => Token::Number(word),
        }))
    })
}

impl<'a> Token<'a> {
    fn number(&self) -> Option<&'a str> {
        if let Self::Number(word) = self { Some(word) } else { None }
    }
}
