//! Sizes as text: `2*batch + div(length + 1, 2)`. A name that is no identifier is in single quotes,
//! and each of its own is doubled.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::{self, Debug, Display};
use std::str::FromStr;

use mountain_goat_bridge::{Error, Result, bail};

use super::Operation::{self, Broadcast, Div, Equal, Less, Max, Min};
use super::{Atom, Dim};

const OPERATIONS: [(&str, Operation); 6] = [
    ("div", Div),
    ("min", Min),
    ("max", Max),
    ("less", Less),
    ("equal", Equal),
    ("broadcast", Broadcast),
];

/// No formula within the limit nests so deeply.
const MAX_NESTING: usize = 128;

/// Sizes with commas between them.
pub fn list(sizes: &[Dim]) -> String {
    Vec::from_iter(sizes.iter().map(Dim::to_string)).join(", ")
}

/// The opposite of [`list`]. A program has few types and asks for them often, so answers are kept.
pub fn parse_list(text: &str) -> Option<Vec<Dim>> {
    thread_local!(static PARSED: RefCell<HashMap<String, Option<Vec<Dim>>>> = RefCell::default());
    PARSED.with_borrow_mut(|all| all.entry(text.into()).or_insert_with(|| parse(text)).clone())
}

fn parse(text: &str) -> Option<Vec<Dim>> {
    let (mut parser, mut sizes) = (Parser(text), Vec::new());
    while !parser.0.trim().is_empty() {
        (sizes.is_empty() || parser.eat(',')).then_some(())?;
        sizes.push(parser.sum(0).filter(|size| !size.is_too_involved())?);
    }
    Some(sizes)
}

impl FromStr for Dim {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match parse_list(text).as_deref() {
            Some(&[only]) => Ok(only),
            _ => bail!("needs one formula, but has `{text}`"),
        }
    }
}

impl Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(number) = self.number() {
            return write!(f, "{number}");
        } else if self.is_too_involved() {
            return f.write_str("?");
        }
        for (index, (factor, atoms)) in self.terms().into_iter().enumerate() {
            let sign = [["", "-"], [" + ", " - "]][index.min(1)][usize::from(factor < 0)];
            let number = (factor.abs() != 1 || atoms.is_empty()).then(|| factor.abs().to_string());
            let parts = number.into_iter().chain(atoms.iter().map(Atom::to_string));
            write!(f, "{sign}{}", Vec::from_iter(parts).join("*"))?;
        }
        Ok(())
    }
}

impl Debug for Dim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Name(name) if is_identifier(name) => f.write_str(name),
            Self::Name(name) => write!(f, "'{}'", name.replace('\'', "''")),
            Self::Call(operation, x, y) => {
                let (name, _) =
                    OPERATIONS.iter().find(|row| row.1 == operation).expect("all are listed");
                write!(f, "{name}({}, {})", Dim(x), Dim(y))
            }
        }
    }
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.".contains(character)
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_ascii_digit()) && word.chars().all(is_in_word)
}

/// What is left to read.
struct Parser<'a>(&'a str);

impl Parser<'_> {
    fn sum(&mut self, depth: usize) -> Option<Dim> {
        let (mut sum, mut sign) = (Dim::from(0), if self.eat('-') { -1 } else { 1 });
        loop {
            let mut term = self.factor(depth)?;
            while self.eat('*') {
                term = term * self.factor(depth)?;
            }
            sum = sum + term * sign;
            let next = [('+', 1), ('-', -1)].into_iter().find(|&(symbol, _)| self.eat(symbol));
            let Some((_, next)) = next else { return Some(sum) };
            sign = next;
        }
    }

    fn factor(&mut self, depth: usize) -> Option<Dim> {
        if self.eat('\'') {
            return self.quoted();
        }
        let (word, rest) =
            self.0.split_at(self.0.find(|it| !is_in_word(it)).unwrap_or(self.0.len()));
        self.0 = rest;
        if !is_identifier(word) {
            return word.parse::<u64>().ok().map(|number| i128::from(number).into());
        } else if !self.eat('(') {
            return Some(Dim::named(word));
        }
        let (_, operation) =
            OPERATIONS.into_iter().find(|row| row.0 == word && depth < MAX_NESTING)?;
        let x = self.sum(depth + 1).filter(|_| self.eat(','))?;
        let y = self.sum(depth + 1).filter(|_| self.eat(')'))?;
        Some(match operation {
            Div => x / y,
            Min => x.min(y),
            Max => x.max(y),
            Less => x.less(y),
            Equal => x.equal(y),
            Broadcast => x.broadcast(y),
        })
    }

    fn quoted(&mut self) -> Option<Dim> {
        let mut parts = Vec::new();
        loop {
            let (part, rest) = self.0.split_once('\'')?;
            parts.push(part);
            self.0 = rest.strip_prefix('\'').unwrap_or(rest);
            if self.0.len() == rest.len() {
                return Some(Dim::named(&parts.join("'")));
            }
        }
    }

    /// Skips spaces, and then a symbol if that is next.
    fn eat(&mut self, symbol: char) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(symbol).inspect(|rest| self.0 = rest).is_some()
    }
}
