//! Recursive descent: a method for each rule of the grammar. This file has the means that all rules
//! share.

mod expressions;
mod statements;

use std::mem::replace;

use mountain_goat_bridge::{Error, Result};

use super::habits::advice;
use super::lexer::{Kind, Lexer, Token};
use super::{Name, Node, Position, Program};

/// How deep blocks and expressions may nest. Each later walk of the tree recurses as deep.
pub const MAX_DEPTH: usize = 128;
const MAX_ERRORS: usize = 20;

/// `if`, `else`, `for`, `in` and `while` are missing: upstream's Toy lets a variable have those names.
const RESERVED: [&str; 4] = ["def", "return", "struct", "var"];

/// Reads a program, or gives its errors in order. `keywords` are those of further statements.
pub fn parse(file: &str, text: &str, keywords: &[&str]) -> Result<Program, Vec<Error>> {
    let mut lexer = Lexer::new(text);
    let token = lexer.next();
    let (errors, calls) = Default::default();
    let mut parser = Parser { file, keywords, lexer, token, last: token, depth: 0, errors, calls };
    let program = parser.program();
    if parser.errors.is_empty() { Ok(program) } else { Err(parser.errors) }
}

struct Parser<'a> {
    file: &'a str,
    keywords: &'a [&'a str],
    lexer: Lexer<'a>,
    /// The token that is next, and the one before it.
    token: Token<'a>,
    last: Token<'a>,
    depth: usize,
    errors: Vec<Error>,
    /// Those of the function that is being read.
    calls: Vec<(Name, usize)>,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Token<'a> {
        self.last = replace(&mut self.token, self.lexer.next());
        self.last
    }

    /// The token after the next.
    fn peek(&self) -> Token<'a> {
        self.lexer.clone().next()
    }

    fn sees(&self, texts: &[&str]) -> bool {
        texts.contains(&self.token.text)
    }

    fn accept(&mut self, text: &str) -> bool {
        self.sees(&[text]).then(|| self.advance()).is_some()
    }

    fn expect(&mut self, text: &str) -> Result {
        if self.accept(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    fn sees_name(&self) -> bool {
        self.token.kind == Kind::Word && !self.sees(&RESERVED)
    }

    fn name(&mut self) -> Result<Name> {
        if self.sees_name() { Ok(self.take_text()) } else { Err(self.unexpected("a name")) }
    }

    fn take_text(&mut self) -> Name {
        let Token { text, at, .. } = self.advance();
        Node { is: text.to_owned(), at }
    }

    /// Items with commas between them, and then a closing bracket.
    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.accept(close) {
            items.push(item(self)?);
            if !self.accept(",") && !self.sees(&[close]) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    // ANCHOR: nested
    /// Every rule that can lead back to itself goes through here, so the stack cannot overflow.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            let message = format!("this nests deeper than the limit of {MAX_DEPTH} levels");
            return Err(self.error(self.token.at, message));
        }
        self.depth += 1;
        let outcome = rule(self);
        self.depth -= 1;
        outcome
    }
    // ANCHOR_END: nested

    // ANCHOR: recover
    /// Tries a rule. If that fails, notes the error and skips to where a statement is likely to begin.
    fn recovering<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let (start, error) = match (self.token, rule(self)) {
            (_, Ok(parsed)) => return Some(parsed),
            (start, Err(error)) => (start, error),
        };
        self.report(error);
        if self.token == start {
            self.advance();
        }
        let mut braces = 0;
        while !self.is_at_definition() {
            match (self.token.text, braces) {
                (";" | "var" | "return", 0) => break,
                ("}", 0) if self.peek().text != ";" => break,
                ("}", 1) if self.peek().text != "else" => {
                    self.advance();
                    break;
                }
                ("}", 1..) => braces -= 1,
                ("{", _) => braces += 1,
                _ => {}
            }
            self.advance();
        }
        None
    }
    // ANCHOR_END: recover

    /// An error at the same place as the one before only follows from it.
    fn report(&mut self, error: Error) {
        let is_new = self.errors.last().is_none_or(|last| last.place != error.place);
        if is_new && self.errors.len() < MAX_ERRORS {
            self.errors.push(error);
        }
    }

    fn is_at_definition(&self) -> bool {
        self.token.kind == Kind::End || self.sees(&["def", "struct"])
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let (last, found) = (self.last.text, self.token);
        let suspects = [&format!("{last}{}", found.text), found.text, last];
        let advice = suspects.map(advice).into_iter().find(|it| !it.is_empty()).unwrap_or_default();
        self.error(found.at, format!("expected {wanted}, but found {found}{advice}"))
    }

    fn error(&self, at: Position, message: impl Into<String>) -> Error {
        at.error(self.file, message)
    }
}
