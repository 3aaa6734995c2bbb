//! The rules for definitions and statements.

use std::mem::take;

use mountain_goat_bridge::Result;

use super::Parser;
use crate::syntax::StatementKind::{self, *};
use crate::syntax::lexer::{Kind, Token};
use crate::syntax::{Block, Declaration, Expression, Function, Node, Position, Program, Struct};

impl Parser<'_> {
    pub(super) fn program(&mut self) -> Program {
        let (mut structs, mut functions) = (Vec::new(), Vec::new());
        while self.token.kind != Kind::End {
            let outcome = if self.accept("def") {
                self.function().map(|function| functions.push(function))
            } else if self.accept("struct") {
                self.r#struct().map(|r#struct| structs.push(r#struct))
            } else if self.accept(";") {
                Ok(())
            } else {
                Err(self.unexpected("`def` or `struct`"))
            };
            if let Err(error) = outcome {
                self.report(error);
                while !self.is_at_definition() {
                    self.advance();
                }
            }
        }
        Program { file: self.file.to_owned(), structs, functions }
    }

    fn r#struct(&mut self) -> Result<Struct> {
        let name = self.name()?;
        self.expect("{")?;
        let mut fields = Vec::new();
        while fields.is_empty() || !self.accept("}") {
            let field = self.declaration()?;
            if !field.shape.is_empty() {
                return Err(self.error(field.name.at, "a field cannot have a shape"));
            }
            fields.push(field);
            self.semicolon()?;
        }
        Ok(Struct { name, fields })
    }

    fn function(&mut self) -> Result<Function> {
        let name = self.name()?;
        self.expect("(")?;
        let parameters = self.list(")", Self::declaration)?;
        let body = self.block()?;
        Ok(Function { name, parameters, body, calls: take(&mut self.calls) })
    }

    /// `var a<2, 3>` or `Layer p`. A parameter needs no `var`.
    fn declaration(&mut self) -> Result<Declaration> {
        if !self.accept("var") && self.peek().kind == Kind::Word {
            let r#struct = Some(self.name()?);
            return Ok(Declaration { r#struct, name: self.name()?, shape: Vec::new() });
        }
        let name = self.name()?;
        let shape = if self.accept("<") { self.list(">", Self::size)? } else { Vec::new() };
        Ok(Declaration { name, r#struct: None, shape })
    }

    /// In `var a<2>= x`, the `>=` is two tokens.
    fn size(&mut self) -> Result<Expression> {
        let size = self.sum()?;
        if self.sees(&[">="]) {
            self.token = self.lexer.shorten(self.token);
        }
        Ok(size)
    }

    // ANCHOR: statement
    fn block(&mut self) -> Result<Block> {
        self.nested(|parser| {
            parser.expect("{")?;
            let mut statements = Vec::new();
            while !parser.sees(&["}"]) && !parser.is_at_definition() {
                let at = parser.token.at;
                if !parser.accept(";") {
                    statements.extend(parser.recovering(Self::statement).map(|is| Node { is, at }));
                }
            }
            let end = parser.token.at;
            parser.expect("}").map(|()| Block { statements, end })
        })
    }

    fn statement(&mut self) -> Result<StatementKind> {
        let (first, second) = (self.token, self.peek());
        let statement = match first.text {
            _ if second.text == "=" && self.sees_name() => self.assignment()?,
            "for" => return self.for_loop(),
            "if" => return self.branch(),
            "elif" if second.kind == Kind::Word => return Err(self.unexpected("a statement")),
            "while" => return self.headed().map(|(test, body)| While(test, body)),
            word if self.keywords.contains(&word) => {
                return self.headed().map(|(operand, body)| Custom(word.into(), operand, body));
            }
            "return" => {
                self.advance();
                Return(if self.sees(&[";"]) { None } else { Some(self.expression()?) })
            }
            word if word == "var" || (first.kind, second.kind) == (Kind::Word, Kind::Word) => {
                let declaration = self.declaration()?;
                self.expect("=")?;
                Declare(declaration, self.expression()?)
            }
            _ => self.assignment()?,
        };
        self.semicolon().map(|()| statement)
    }

    /// `for i in 0..10 { ... }`
    fn for_loop(&mut self) -> Result<StatementKind> {
        self.expect("for")?;
        let variable = self.name()?;
        self.expect("in")?;
        let start = self.expression()?;
        self.expect("..")?;
        Ok(For(variable, [start, self.expression()?], self.block()?))
    }
    // ANCHOR_END: statement

    fn branch(&mut self) -> Result<StatementKind> {
        let (condition, then) = self.headed()?;
        let otherwise = if !self.accept("else") {
            Block { statements: Vec::new(), end: then.end }
        } else if self.sees(&["if"]) {
            let (at, is) = (self.token.at, self.nested(Self::branch)?);
            Block { statements: vec![Node { is, at }], end: self.last.at }
        } else {
            self.block()?
        };
        Ok(If(condition, [then, otherwise]))
    }

    /// A keyword, an expression and a block.
    fn headed(&mut self) -> Result<(Expression, Block)> {
        self.advance();
        Ok((self.expression()?, self.block()?))
    }

    /// Whether an expression is assigned to shows only once it has ended.
    fn assignment(&mut self) -> Result<StatementKind> {
        let left = self.expression()?;
        if !self.accept("=") {
            return Ok(Evaluate(left));
        }
        match left.is.root() {
            Some(_) => Ok(Assign(left, self.expression()?)),
            None => Err(self.error(left.at, "only a variable, or a part of one, can be assigned")),
        }
    }

    /// One that is missing at the end of a line is reported there, and the next line is read as usual.
    fn semicolon(&mut self) -> Result {
        let Token { at, text, .. } = self.last;
        if self.token.at.line == at.line || self.sees(&[";"]) {
            return self.expect(";");
        }
        let end = Position { column: at.column + text.len(), ..at };
        self.report(self.error(end, "expected `;` at the end of the line"));
        Ok(())
    }
}
