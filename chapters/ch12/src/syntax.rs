//! A Toy program as a tree, and the way there from its text.

pub(crate) mod habits;
mod lexer;
mod parser;
mod print;

use mountain_goat_bridge::{Error, Place};

pub use parser::{MAX_DEPTH, parse};

/// A whole file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Program {
    /// The name that errors give the file.
    pub file: String,
    /// Its `struct`s.
    pub structs: Vec<Struct>,
    /// Its `def`s.
    pub functions: Vec<Function>,
}

/// `struct Layer { var w; var b; }`
#[derive(Debug)]
#[non_exhaustive]
pub struct Struct {
    /// Its name.
    pub name: Name,
    /// Its fields, of which none has a shape.
    pub fields: Vec<Declaration>,
}

/// `def f(Layer p, x) { ... }`
#[derive(Debug)]
#[non_exhaustive]
pub struct Function {
    /// Its name.
    pub name: Name,
    /// What it takes.
    pub parameters: Vec<Declaration>,
    /// What it does.
    pub body: Block,
    /// Each name that it calls, with the depth at which the call stands.
    pub calls: Vec<(Name, usize)>,
}

/// A new variable, parameter or field.
#[derive(Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name.
    pub name: Name,
    /// The `Layer` of `Layer p`.
    pub r#struct: Option<Name>,
    /// The sizes of `a<2, 3>`. There are none unless it reshapes.
    pub shape: Vec<Expression>,
}

/// `{ ... }`
#[derive(Debug)]
#[non_exhaustive]
pub struct Block {
    /// What is between the braces.
    pub statements: Vec<Statement>,
    /// Where the closing one is.
    pub end: Position,
}

// ANCHOR: tree
/// A part of the tree, and where it is in the text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node<T> {
    /// The part.
    pub is: T,
    /// Where an error about it points.
    pub at: Position,
}

/// What a statement can be.
#[derive(Debug)]
#[non_exhaustive]
pub enum StatementKind {
    /// `var a = x;`
    Declare(Declaration, Expression),
    /// `a = x;`, `p.w = x;` or `a[0] = x;`
    Assign(Expression, Expression),
    /// `f(x);`
    Evaluate(Expression),
    /// `return x;`
    Return(Option<Expression>),
    /// `for i in start..end { ... }`
    For(Name, [Expression; 2], Block),
    /// `while condition { ... }`
    While(Expression, Block),
    /// `if condition { ... } else { ... }`
    If(Expression, [Block; 2]),
    /// `keyword x { ... }`, which a [`Language`](crate::Language) has added.
    Custom(String, Expression, Block),
}

/// What an expression can be.
#[derive(Debug)]
#[non_exhaustive]
pub enum ExpressionKind {
    /// `1.5`
    Number(f64),
    /// `a`
    Variable(String),
    /// `[x, y]`
    List(Vec<Expression>),
    /// `{x, y}`
    Initializer(Vec<Expression>),
    /// `f(x, y)`
    Call(String, Vec<Expression>),
    /// `grad(f)(x, y)`: the transforms from the outermost, then the function, and its arguments.
    Transformed(Vec<Name>, Name, Vec<Expression>),
    /// `-x`
    Prefix(String, Box<Expression>),
    /// `x + y - z`: operators of one precedence, from left to right. A long sum is no deep tree.
    Chain(Box<Expression>, Vec<(Name, Expression)>),
    /// `p.w`
    Field(Box<Expression>, String),
    /// `x[i, 1:-1]`
    Subscript(Box<Expression>, Vec<Subscript>),
}
// ANCHOR_END: tree

/// What picks along one axis.
#[derive(Debug)]
#[non_exhaustive]
pub enum Subscript {
    /// `i`
    Index(Expression),
    /// `start:stop:step`
    Slice(Box<[Option<Expression>; 3]>),
}

/// A statement, at its first word.
pub type Statement = Node<StatementKind>;
/// An expression, at its operator or else at its start.
pub type Expression = Node<ExpressionKind>;
/// A name or an operator.
pub type Name = Node<String>;

/// A place in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The line, from 1.
    pub line: usize,
    /// The column in bytes, from 1.
    pub column: usize,
}

impl Position {
    pub(crate) fn error(self, file: &str, message: impl Into<String>) -> Error {
        let mut error = Error::new(message);
        error.place = Some(Place { file: file.to_owned(), line: self.line, column: self.column });
        error
    }
}

impl StatementKind {
    /// The blocks directly inside it.
    pub fn blocks(&self) -> &[Block] {
        match self {
            Self::If(_, branches) => branches,
            Self::For(.., body) | Self::While(_, body) | Self::Custom(.., body) => {
                std::slice::from_ref(body)
            }
            _ => &[],
        }
    }
}

impl ExpressionKind {
    /// The variable that an assignment to it changes, if it can be assigned.
    pub fn root(&self) -> Option<&str> {
        match self {
            Self::Variable(name) => Some(name),
            Self::Field(whole, _) | Self::Subscript(whole, _) => whole.is.root(),
            _ => None,
        }
    }
}
