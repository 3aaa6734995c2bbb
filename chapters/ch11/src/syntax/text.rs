//! Bril's text format.

use mountain_goat_bridge::{Error, Result};

use super::tokens::{Token, tokens};
use super::{Code, Function, Instruction, Literal, MAX_POINTER_DEPTH, Position, Program, Type};

pub fn parse(file: &str, text: &str) -> Result<Program> {
    let (tokens, mut functions) = (tokens(text), Vec::new());
    let mut parser = Parser { file, rest: &tokens };
    while parser.peek() != Token::End {
        functions.push(parser.function()?);
    }
    Ok(Program { file: file.to_owned(), functions })
}

struct Parser<'a> {
    file: &'a str,
    /// Never empty: the end is never taken.
    rest: &'a [(Token<'a>, Position)],
}

impl<'a> Parser<'a> {
    /// `@name(a: type, b: type): type { code }`
    fn function(&mut self) -> Result<Function> {
        let mut function = Function { position: self.position(), ..Function::default() };
        function.name = match self.peek() {
            Token::Function(name) => self.take(name.to_owned()),
            Token::Name("from") => return Err(self.error("imports are not supported")),
            Token::Name("struct") => return Err(self.error("structs are not supported")),
            _ => return Err(self.expected("a function, such as `@main`")),
        };
        if self.accept('(') {
            while !self.accept(')') {
                if !function.args.is_empty() {
                    self.expect(',')?;
                }
                let name = self.name("the name of an argument")?;
                self.expect(':')?;
                function.args.push((name, self.r#type(0)?));
            }
        }
        function.r#type = self.annotation()?;
        self.expect('{')?;
        while !self.accept('}') {
            function.code.push(self.code()?);
        }
        Ok(function)
    }

    /// `.label:`, `dest: type = op ...;` or `op ...;`
    fn code(&mut self) -> Result<Code> {
        let mut it = Instruction { position: self.position(), ..Instruction::default() };
        if let Token::Label(name) = self.peek() {
            self.take(());
            return self.expect(':').map(|()| Code::Label(name.to_owned(), it.position));
        }
        it.op = self.name("an instruction, a label or `}`")?;
        if let Token::Sign(':' | '=') = self.peek() {
            it.r#type = self.annotation()?;
            self.expect('=')?;
            it.dest = Some(std::mem::replace(&mut it.op, self.name("an operation")?));
        }
        if it.op == "const" {
            it.value = Some(self.literal()?);
        }
        while !self.accept(';') {
            match self.peek() {
                Token::Name(name) => it.args.push(self.take(name.to_owned())),
                Token::Function(name) => it.funcs.push(self.take(name.to_owned())),
                Token::Label(name) => it.labels.push(self.take(name.to_owned())),
                _ => return Err(self.expected("`;`")),
            }
        }
        Ok(Code::Instruction(it))
    }

    fn literal(&mut self) -> Result<Literal> {
        let literal = match self.peek() {
            Token::Name("true") => Some(Literal::Bool(true)),
            Token::Name("false") => Some(Literal::Bool(false)),
            Token::Character(it) => Some(Literal::Char(it)),
            Token::Number(it) => {
                it.parse().map(Literal::Int).or_else(|_| it.parse().map(Literal::Float)).ok()
            }
            _ => None,
        };
        literal
            .map(|it| self.take(it))
            .ok_or_else(|| self.expected("a number, a character, `true` or `false`"))
    }

    fn annotation(&mut self) -> Result<Option<Type>> {
        self.accept(':').then(|| self.r#type(0)).transpose()
    }

    fn r#type(&mut self, depth: usize) -> Result<Type> {
        let position = self.position();
        match &*self.name("a type")? {
            "ptr" if depth == MAX_POINTER_DEPTH => {
                Err(position.error(self.file, "this type nests too deeply"))
            }
            "ptr" => {
                self.expect('<')?;
                let element = self.r#type(depth + 1)?;
                self.expect('>').map(|()| Type::Ptr(element.into()))
            }
            name => Type::named(name).map_err(|cause| position.error(self.file, cause)),
        }
    }

    fn name(&mut self, what: &str) -> Result<String> {
        match self.peek() {
            Token::Name(name) => Ok(self.take(name.to_owned())),
            _ => Err(self.expected(what)),
        }
    }

    fn expect(&mut self, sign: char) -> Result {
        if self.accept(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn accept(&mut self, sign: char) -> bool {
        self.peek() == Token::Sign(sign) && self.take(true)
    }

    /// Moves past a token, and hands on what was made of it.
    fn take<T>(&mut self, made: T) -> T {
        self.rest = &self.rest[1..];
        made
    }

    fn peek(&self) -> Token<'a> {
        self.rest[0].0
    }

    fn position(&self) -> Position {
        self.rest[0].1
    }

    fn expected(&self, what: &str) -> Error {
        self.error(&format!(
            "expected {what}{}",
            if self.peek() == Token::End { ", but the file ends" } else { "" }
        ))
    }

    fn error(&self, message: &str) -> Error {
        self.position().error(self.file, message)
    }
}
