//! What each language's tokens are.

use super::{Syntax, scan};

/// The part that a token plays, which decides its colour.
#[derive(Clone, Copy)]
pub enum Class {
    Attr,
    Comment,
    Keyword,
    Literal,
    Meta,
    Number,
    String,
    Symbol,
    Title,
    Type,
    Variable,
}

impl Class {
    /// The name that highlight.js gives the class.
    pub fn name(self) -> &'static str {
        match self {
            Self::Attr => "attr",
            Self::Comment => "comment",
            Self::Keyword => "keyword",
            Self::Literal => "literal",
            Self::Meta => "meta",
            Self::Number => "number",
            Self::String => "string",
            Self::Symbol => "symbol",
            Self::Title => "title",
            Self::Type => "type",
            Self::Variable => "variable",
        }
    }
}

/// Cuts `text` into tokens that add up to all of it.
pub fn tokens(syntax: Syntax, mut text: &str) -> impl Iterator<Item = (Option<Class>, &str)> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let (class, length) = match syntax {
            Syntax::Mlir => mlir(first, text),
            Syntax::LlvmIr => llvm_ir(first, text),
            Syntax::TableGen => tablegen(first, text),
            Syntax::Plain => (None, text.len()),
        };
        let (token, rest) = text.split_at(length);
        text = rest;
        Some((class, token))
    })
}

/// The class and the length of the token that a text starts with.
type Token = (Option<Class>, usize);

fn mlir(first: char, text: &str) -> Token {
    let with_parameters = |name: usize| name + scan::parameters(&text[name..]);
    match first {
        '/' if text.starts_with("//") => (Some(Class::Comment), scan::line(text)),
        '%' => (Some(Class::Variable), scan::sigil(text)),
        '@' => (Some(Class::Title), scan::sigil(text)),
        '^' => (Some(Class::Symbol), scan::sigil(text)),
        '#' => (Some(Class::Attr), scan::sigil(text)),
        '!' => (Some(Class::Type), with_parameters(scan::sigil(text))),
        _ if starts_word(first) => {
            let (word, rest) = text.split_at(scan::word(text));
            let class = match word {
                "tensor" | "memref" | "vector" | "complex" | "tuple" => {
                    return (Some(Class::Type), with_parameters(word.len()));
                }
                _ if rest.starts_with(" = ") => Some(Class::Attr),
                "true" | "false" | "unit" => Some(Class::Literal),
                "module" | "return" | "call" => Some(Class::Keyword),
                "index" | "bf16" => Some(Class::Type),
                _ if is_sized(word, &["i", "si", "ui", "f"]) => Some(Class::Type),
                _ => word.contains('.').then_some(Class::Keyword),
            };
            (class, word.len())
        }
        _ => common(first, text),
    }
}

const LLVM_TYPES: &str = "void ptr half bfloat float double label metadata";
const LLVM_LITERALS: &str = "true false null undef poison zeroinitializer";
const LLVM_KEYWORDS: &str = "define declare global constant attributes target \
    ret br switch invoke resume unreachable call phi select freeze icmp fcmp \
    add sub mul udiv sdiv urem srem shl lshr ashr and or xor fneg fadd fsub fmul fdiv frem \
    alloca load store getelementptr fence cmpxchg atomicrmw \
    extractelement insertelement shufflevector extractvalue insertvalue \
    trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr bitcast";

fn llvm_ir(first: char, text: &str) -> Token {
    match first {
        ';' => (Some(Class::Comment), scan::line(text)),
        '%' => (Some(Class::Variable), scan::sigil(text)),
        '@' => (Some(Class::Title), scan::sigil(text)),
        '!' | '#' => (Some(Class::Attr), scan::sigil(text)),
        _ if starts_word(first) || first.is_ascii_digit() => {
            let (word, rest) = text.split_at(scan::word(text));
            let class = match word {
                _ if rest.starts_with(':') => Some(Class::Symbol),
                _ if first.is_ascii_digit() => return common(first, text),
                _ if is_one_of(word, LLVM_TYPES) || is_sized(word, &["i"]) => Some(Class::Type),
                _ if is_one_of(word, LLVM_LITERALS) => Some(Class::Literal),
                _ => is_one_of(word, LLVM_KEYWORDS).then_some(Class::Keyword),
            };
            (class, word.len())
        }
        _ => common(first, text),
    }
}

const TABLEGEN_TYPES: &str = "bit bits code dag int list string";
const TABLEGEN_KEYWORDS: &str =
    "assert class def defm defset defvar else foreach if in include let multiclass then";

fn tablegen(first: char, text: &str) -> Token {
    match first {
        '/' if text.starts_with("//") => (Some(Class::Comment), scan::line(text)),
        '/' if text.starts_with("/*") => (Some(Class::Comment), scan::through(text, "*/")),
        '[' if text.starts_with("[{") => (Some(Class::String), scan::through(text, "}]")),
        '$' => (Some(Class::Variable), scan::sigil(text)),
        '!' => (Some(Class::Keyword), scan::sigil(text)),
        '#' if text[1..].starts_with(starts_word) => (Some(Class::Meta), scan::sigil(text)),
        _ if starts_word(first) => {
            let (word, rest) = text.split_at(scan::word(text));
            let class = match word {
                "true" | "false" => Some(Class::Literal),
                _ if is_one_of(word, TABLEGEN_KEYWORDS) => Some(Class::Keyword),
                _ if is_one_of(word, TABLEGEN_TYPES) => Some(Class::Type),
                _ if rest.starts_with(" = ") => Some(Class::Attr),
                _ if rest.starts_with(" : ") => Some(Class::Title),
                _ => first.is_ascii_uppercase().then_some(Class::Type),
            };
            (class, word.len())
        }
        _ => common(first, text),
    }
}

/// Strings, numbers and punctuation, which the languages agree on.
fn common(first: char, text: &str) -> Token {
    match first {
        '"' => (Some(Class::String), scan::string(text)),
        '0'..='9' => (Some(Class::Number), scan::number(text)),
        _ => (None, first.len_utf8()),
    }
}

fn starts_word(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_'
}

fn is_one_of(word: &str, words: &str) -> bool {
    words.split(' ').any(|candidate| candidate == word)
}

/// Whether `word` is one of the prefixes and a bit width, as `i32` is.
fn is_sized(word: &str, prefixes: &[&str]) -> bool {
    let prefix = word.trim_end_matches(|c: char| c.is_ascii_digit());
    prefix != word && prefixes.contains(&prefix)
}
