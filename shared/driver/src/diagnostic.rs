//! Showing an error to a person.

use std::process::ExitCode;

use mountain_goat_bridge::{Error, Note, Place, Result};
use unicode_width::UnicodeWidthChar;

use crate::{Source, output};

/// How much of a long line to show on each side of the caret, in bytes.
const CONTEXT: usize = 100;

/// The longest message to show in full. One may quote a type or a name of any length.
const LONGEST_MESSAGE: usize = 1_000;

/// An error and its notes, each with its line of the source and a caret under the column.
///
/// ```
/// use mountain_goat_bridge::Registry;
/// use mountain_goat_driver::{Source, render};
///
/// let source = Source::new("f.mlir", "func.func @f() { return %x : i32 }")?;
/// let error = source.parse(&Registry::new().context()).unwrap_err();
/// assert_eq!(render(&error, Some(&source)), "\
/// f.mlir:1:25: error: use of undeclared SSA value name
/// func.func @f() { return %x : i32 }
///                         ^
/// ");
/// # Ok::<(), mountain_goat_bridge::Error>(())
/// ```
pub fn render(error: &Error, source: Option<&Source>) -> String {
    let mut text = remark("error", &error.message, error.place.as_ref(), source);
    for note in &error.notes {
        text += &remark("note", &note.message, note.place.as_ref(), source);
    }
    text
}

/// Prints the error, if there is one, and gives the exit status.
pub(crate) fn finish(result: Result, source: Option<&Source>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    output::say(render(&error, source).trim_end());
    ExitCode::FAILURE
}

/// Prints what a pass has said in passing.
pub(crate) fn say_remark(Note { message, place }: &Note) {
    output::say(remark("remark", message, place.as_ref(), None).trim_end());
}

fn remark(kind: &str, message: &str, place: Option<&Place>, source: Option<&Source>) -> String {
    let message = match message.char_indices().nth(LONGEST_MESSAGE) {
        Some((end, _)) => format!("{}...", &message[..end]),
        None => message.to_owned(),
    };
    match (place, source) {
        (Some(place), _) => {
            let excerpt = source.and_then(|source| excerpt(source, place)).unwrap_or_default();
            format!("{place}: {kind}: {message}\n{excerpt}")
        }
        (None, Some(source)) => format!("{}: {kind}: {message}\n", source.name()),
        (None, None) => format!("{kind}: {message}\n"),
    }
}

/// The line at a place, and a caret.
fn excerpt(source: &Source, place: &Place) -> Option<String> {
    let text = source.text().filter(|_| place.file == source.name())?;
    let line = text.split('\n').nth(place.line.checked_sub(1)?)?;
    let boundary = |at: usize| (0..=at.min(line.len())).rfind(|&at| line.is_char_boundary(at));
    let caret = boundary(place.column.saturating_sub(1))?;
    let (start, end) = (boundary(caret.saturating_sub(CONTEXT))?, boundary(caret + CONTEXT)?);

    let ellipsis = |cut| if cut { "..." } else { "" };
    let before = format!("{}{}", ellipsis(start > 0), &line[start..caret]);
    let blank =
        |c: char| if c == '\t' { "\t".to_owned() } else { " ".repeat(c.width().unwrap_or(0)) };
    let indentation: String = before.chars().map(blank).collect();
    Some(format!("{before}{}{}\n{indentation}^\n", &line[caret..end], ellipsis(end < line.len())))
}
