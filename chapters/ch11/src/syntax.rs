//! A Bril program as plain Rust, whether it came as text or as JSON.

mod json;
mod rules;
mod text;
mod tokens;

use std::fmt::{self, Display};

use mountain_goat_bridge::{Error, Place, Result};

/// How deep `ptr<ptr<...>>` may go.
pub const MAX_POINTER_DEPTH: usize = 64;

/// Some functions.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// The file that its positions are in.
    pub file: String,
    /// In order.
    pub functions: Vec<Function>,
}

/// A name, a signature, and a flat list of labels and instructions.
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the fields are those of Bril's JSON")]
pub struct Function {
    pub name: String,
    pub args: Vec<(String, Type)>,
    pub r#type: Option<Type>,
    pub code: Vec<Code>,
    pub position: Position,
}

/// A line of a function.
#[derive(Clone, Debug, PartialEq)]
pub enum Code {
    /// `.name:`
    Label(String, Position),
    /// Anything else.
    Instruction(Instruction),
}

/// `dest: type = op @funcs args .labels`, where all but the op may be missing.
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the fields are those of Bril's JSON")]
pub struct Instruction {
    pub op: String,
    pub dest: Option<String>,
    pub r#type: Option<Type>,
    pub args: Vec<String>,
    pub funcs: Vec<String>,
    pub labels: Vec<String>,
    pub value: Option<Literal>,
    pub position: Position,
}

/// The type of a variable.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the variants are Bril's types")]
pub enum Type {
    Int,
    Bool,
    Float,
    Char,
    Ptr(Box<Type>),
}

/// What `const` takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the variants are Bril's types")]
pub enum Literal {
    Int(i64),
    Bool(bool),
    Float(f64),
    Char(char),
}

/// A line and a column in bytes, both from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position(pub usize, pub usize);

/// Which positions to take from JSON.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Positions {
    /// Those in the text that it was made from, if `bril2json -p` has recorded them.
    Recorded,
    /// Those in the JSON itself.
    Own,
}

impl Program {
    /// Reads text or JSON, and checks that each instruction is well formed.
    pub fn parse(file: &str, contents: &str) -> Result<Self> {
        Self::parse_with(file, contents, Positions::Recorded)
    }

    pub(crate) fn parse_with(file: &str, contents: &str, positions: Positions) -> Result<Self> {
        let mut program = match contents.trim_start().starts_with('{') {
            true => json::parse(file, contents, positions)?,
            false => text::parse(file, contents)?,
        };
        rules::check(&mut program)?;
        Ok(program)
    }

    /// Whether any instruction calls a function.
    pub(crate) fn calls(&self, name: &str) -> bool {
        self.functions.iter().flat_map(|it| &it.code).any(|code| match code {
            Code::Instruction(it) => it.funcs.iter().any(|callee| callee == name),
            Code::Label(..) => false,
        })
    }
}

impl Position {
    /// An error at this position of a file.
    pub fn error(self, file: &str, message: impl Into<String>) -> Error {
        let mut error = Error::new(message);
        error.place = Some(Place { file: file.to_owned(), line: self.0, column: self.1 });
        error
    }
}

impl Type {
    /// Its literal whose bits are all 0. A pointer has none.
    pub fn zero(&self) -> Option<Literal> {
        Some(match self {
            Self::Int => Literal::Int(0),
            Self::Bool => Literal::Bool(false),
            Self::Float => Literal::Float(0.0),
            Self::Char => Literal::Char('\0'),
            Self::Ptr(_) => return None,
        })
    }

    fn named(name: &str) -> Result<Self, String> {
        match name {
            "int" => Ok(Self::Int),
            "bool" => Ok(Self::Bool),
            "float" => Ok(Self::Float),
            "char" => Ok(Self::Char),
            "any" => Err("dynamic types (`any`) are not supported".to_owned()),
            _ => Err(format!("there is no type `{name}`")),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int => f.write_str("int"),
            Self::Bool => f.write_str("bool"),
            Self::Float => f.write_str("float"),
            Self::Char => f.write_str("char"),
            Self::Ptr(element) => write!(f, "ptr<{element}>"),
        }
    }
}
