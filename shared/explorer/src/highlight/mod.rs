//! Syntax highlighting, for the explorer's panes and the book's listings.
//!
//! The highlighter looks at one token at a time and never fails, so it also takes fragments and
//! broken programs. Its class names are those of highlight.js, which mdBook's themes colour.

mod grammar;
mod scan;

pub(crate) use grammar::{Class, tokens};

/// A language that [`highlight`] knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// MLIR's textual form.
    Mlir,
    /// LLVM IR.
    LlvmIr,
    /// TableGen, the language of `.td` files.
    TableGen,
    /// Text that is escaped but not coloured.
    Plain,
}

/// Escapes `text` as HTML and wraps its tokens in `<span class="hljs-…">`.
///
/// No span crosses a line break, so each line of the result is HTML by itself.
///
/// ```
/// use mountain_goat_explorer::highlight::{Syntax, highlight};
///
/// assert_eq!(
///     highlight(Syntax::Mlir, "mg.print %a"),
///     r#"<span class="hljs-keyword">mg.print</span> <span class="hljs-variable">%a</span>"#,
/// );
/// ```
pub fn highlight(syntax: Syntax, text: &str) -> String {
    let mut html = String::new();
    for (class, token) in tokens(syntax, text) {
        for line in token.split_inclusive('\n') {
            let content = line.trim_end_matches(['\r', '\n']);
            match class {
                Some(class) if !content.is_empty() => {
                    html.extend(["<span class=\"hljs-", class.name(), "\">"]);
                    html.extend([&escape(content), "</span>", &line[content.len()..]]);
                }
                _ => html.push_str(&escape(line)),
            }
        }
    }
    html
}

/// Makes `text` safe between HTML tags and inside a quoted attribute.
pub fn escape(text: &str) -> String {
    let mut html = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => html.push_str("&amp;"),
            '<' => html.push_str("&lt;"),
            '>' => html.push_str("&gt;"),
            '"' => html.push_str("&quot;"),
            '\'' => html.push_str("&#39;"),
            _ => html.push(c),
        }
    }
    html
}

#[cfg(test)]
mod tests;
