//! Tells a reader who has given a file to the wrong chapter which one takes it.

use std::path::Path;

use mountain_goat_bridge::{Error, Note};

/// What one front end reads.
struct Language {
    dialect: &'static str,
    /// The extension of its own files, and what those hold.
    format: Option<(&'static str, &'static str)>,
    chapters: &'static [&'static str],
}

const ONNX: (&str, &str) = ("onnx", "an ONNX model");
const BRIL: (&str, &str) = ("bril", "a Bril program");
const TOY: (&str, &str) = ("toy", "a Toy program");

const LANGUAGES: &[Language] = &[
    Language {
        dialect: "mg",
        format: None,
        chapters: &["ch01", "ch02", "ch03", "ch04", "ch05", "ch06", "ch07", "ch08"],
    },
    Language { dialect: "nn", format: Some(ONNX), chapters: &["ch09", "ch14"] },
    Language { dialect: "tosa", format: None, chapters: &["ch10"] },
    Language { dialect: "bril", format: Some(BRIL), chapters: &["ch11", "ch13"] },
    Language { dialect: "toy", format: Some(TOY), chapters: &["ch12", "ch14", "ch15"] },
];

/// Adds a note to a chapter's error if the file is in another chapter's language. `text` is empty
/// where the file could not be read as text.
pub fn add(mut error: Error, chapter: &str, file: &Path, text: &str) -> Error {
    // Chapter 16 takes `mg` in a file of MLIR, and two more languages by their extensions.
    let has_extension = |format: (&str, &str)| {
        [ONNX, TOY].contains(&format)
            && file.extension().is_some_and(|it| it.eq_ignore_ascii_case(format.0))
    };
    let is_for_gpu = |it: &Language| it.dialect == "mg" || it.format.is_some_and(has_extension);
    let is_own =
        |it: &Language| it.chapters.contains(&chapter) || chapter == "ch16" && is_for_gpu(it);
    let found = recognize(file, text);
    // A program with one stray op is in the right chapter, and a reader's own compiler is in none.
    if let Some((language, what)) = found.first()
        && LANGUAGES.iter().any(is_own)
        && !found.iter().any(|(language, _)| is_own(language))
    {
        let takers = match language.chapters {
            [first, _, _, .., last] => format!("one of {first} to {last}"),
            few => few.join(" or "),
        };
        let message = format!("{what}, which {chapter} does not take; use {takers}");
        error.notes.push(Note { message, place: None });
    }
    error
}

/// The languages that a file has signs of, each with a way to say so.
fn recognize(file: &Path, text: &str) -> Vec<(&'static Language, String)> {
    let extension =
        if looks_like_bril(text) { BRIL.0.as_ref() } else { file.extension().unwrap_or_default() };
    let by_format = LANGUAGES.iter().find_map(|language| {
        let (_, what) = language.format.filter(|it| extension.eq_ignore_ascii_case(it.0))?;
        Some(vec![(language, format!("this is {what}"))])
    });
    by_format.unwrap_or_else(|| {
        let used = LANGUAGES.iter().filter(|it| has_ops(text, it.dialect));
        used.map(|it| (it, format!("these are `{}` ops", it.dialect))).collect()
    })
}

/// After its comments, Bril's text begins with a function. Its JSON has a list of them.
fn looks_like_bril(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|it| !it.is_empty() && !it.starts_with('#'));
    first.is_some_and(|it| {
        it.starts_with('@') || it.starts_with('{') && text.contains(r#""functions""#)
    })
}

fn has_ops(text: &str, dialect: &str) -> bool {
    let code = text.lines().filter_map(|line| line.split("//").next());
    let words = code.flat_map(|line| line.split(|c: char| c.is_whitespace() || "=\"{".contains(c)));
    words.filter_map(|word| word.split_once('.')).any(|(prefix, _)| prefix == dialect)
}
