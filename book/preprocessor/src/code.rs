//! Lines of code as highlighted HTML.

use mountain_goat_explorer::highlight::{Syntax, highlight};

use crate::arguments::Arguments;
use crate::html;
use crate::problem::Outcome;
use crate::select::indentation;

/// A row of a listing.
#[derive(Clone)]
pub enum Row {
    /// A line of code.
    Line(String, Style),
    /// This many lines are left out.
    Gap(usize),
}

/// How a line stands out.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    Marked,
    Added,
    Removed,
}

/// A language, by who highlights it.
#[derive(Clone, Copy)]
pub enum Language {
    /// One that the preprocessor highlights, because highlight.js does not know it.
    Own(Syntax),
    /// One that highlight.js highlights in the browser, under this name.
    Browser(&'static str),
}

impl Language {
    /// Text without highlighting.
    pub const TEXT: Self = Self::Own(Syntax::Plain);
    /// MLIR.
    pub const MLIR: Self = Self::Own(Syntax::Mlir);

    /// The language with this name or file extension.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "mlir" => Self::MLIR,
            "llvm-ir" | "llvm" | "ll" => Self::Own(Syntax::LlvmIr),
            "tablegen" | "td" => Self::Own(Syntax::TableGen),
            "text" | "txt" | "bril" => Self::TEXT,
            "rust" | "rs" => Self::Browser("rust"),
            "cpp" | "h" => Self::Browser("cpp"),
            "c" => Self::Browser("c"),
            "python" | "py" => Self::Browser("python"),
            // Toy has Ruby's comments and most of its keywords, and its `def` needs no colon either.
            "toy" => Self::Browser("ruby"),
            "toml" => Self::Browser("toml"),
            "json" => Self::Browser("json"),
            "sh" => Self::Browser("bash"),
            _ => return None,
        })
    }

    /// The language that a stage prints. The `llvm` stage is a dialect, and so is MLIR.
    pub fn of_stage(stage: &str) -> Self {
        match stage {
            "llvm-ir" => Self::Own(Syntax::LlvmIr),
            "json" => Self::Browser("json"),
            "asm" | "proto" => Self::TEXT,
            _ => Self::MLIR,
        }
    }

    /// Takes the language that a directive's `as=` asks for.
    pub fn take(arguments: &mut Arguments) -> Outcome<Option<Self>> {
        let named = |name: String| Self::named(&name).ok_or(format!("unknown language `{name}`"));
        arguments.option("as").map(named).transpose()
    }

    /// What begins a comment that runs to the end of its line, if the language has those.
    fn comment(self) -> &'static str {
        match self {
            Self::Own(Syntax::Plain) | Self::Browser("json") => "",
            Self::Own(Syntax::LlvmIr) => "; ",
            Self::Browser("python" | "toml" | "bash") => "# ",
            _ => "// ",
        }
    }

    /// Escapes and highlights `text`, and gives its lines.
    pub fn highlight(self, text: &str) -> Vec<String> {
        let html = match self {
            Self::Own(syntax) => highlight(syntax, text),
            Self::Browser(_) => highlight(Syntax::Plain, text),
        };
        html.split('\n').map(str::to_owned).collect()
    }
}

/// Renders `rows` as a `<pre>` element.
///
/// Each line records its indentation, from which the style sheet hangs the rest of a long line.
/// The mark of a gap and the signs of a diff are text, so that a copy has them too.
pub fn block(language: Language, rows: &[Row]) -> String {
    let texts: Vec<_> = rows.iter().map(Row::text).collect();
    let highlighted = language.highlight(&texts.join("\n"));
    let is_diff = rows.iter().any(Row::is_change);
    let render = |(row, html): (&Row, String)| {
        let sign = if is_diff { html::span("sign", row.sign()) } else { String::new() };
        row.render(language, &sign, &html)
    };
    let lines: String = rows.iter().zip(highlighted).map(render).collect();
    let class = match language {
        Language::Own(_) => "nohighlight".to_owned(),
        Language::Browser(name) => format!("language-{name}"),
    };
    format!(r#"<pre><code class="lines {class}">{lines}</code></pre>"#)
}

/// Renders the whole of `text` as a `<pre>` element.
pub fn whole(language: Language, text: &str) -> String {
    let rows: Vec<_> = text.lines().map(|line| Row::Line(line.to_owned(), Style::Plain)).collect();
    block(language, &rows)
}

impl Row {
    /// The line's text. A gap has none.
    pub fn text(&self) -> &str {
        match self {
            Self::Line(text, _) => text,
            Self::Gap(_) => "",
        }
    }

    /// Whether this is a line that a diff adds or removes.
    pub fn is_change(&self) -> bool {
        matches!(self, Self::Line(_, Style::Added | Style::Removed))
    }

    fn sign(&self) -> &'static str {
        match self {
            Self::Line(_, Style::Added) => "+ ",
            Self::Line(_, Style::Removed) => "- ",
            _ => "  ",
        }
    }

    fn render(&self, language: Language, sign: &str, html: &str) -> String {
        match self {
            Self::Line(text, style) => {
                let class = match style {
                    Style::Plain => "line",
                    Style::Marked => "line marked",
                    Style::Added => "line added",
                    Style::Removed => "line removed",
                };
                let indent = indentation(text);
                let content = format!("{sign}{html}&#10;");
                format!(r#"<span class="{class}" style="--indent:{indent}">{content}</span>"#)
            }
            Self::Gap(count) => {
                let lines = if *count == 1 { "line" } else { "lines" };
                let mark = format!("{}... {count} {lines} left out", language.comment());
                format!(r#"<span class="line gap">{sign}{mark}&#10;</span>"#)
            }
        }
    }
}
