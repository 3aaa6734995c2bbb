//! Small pieces of HTML. None holds a line break, so Markdown takes each figure as one block.

use mountain_goat_explorer::highlight;

use crate::arguments::Arguments;
use crate::markdown;

/// Makes `text` safe in an element or in a quoted attribute.
pub fn escape(text: &str) -> String {
    highlight::escape(text).replace('\n', "&#10;")
}

/// Wraps `body` in a figure, with the directive's `caption=` under it if there is one.
pub fn figure(class: &str, body: &str, arguments: &mut Arguments) -> String {
    captioned(class, body, arguments.option("caption").as_deref())
}

/// Wraps `body` in a figure, with a caption in Markdown.
pub fn captioned(class: &str, body: &str, caption: Option<&str>) -> String {
    let caption =
        caption.map(|text| format!("<figcaption>{}</figcaption>", markdown::inline(text)));
    format!(r#"<figure class="{class}">{body}{}</figure>"#, caption.unwrap_or_default())
}

/// Puts a frame around `body`, with a title bar unless `title` is empty.
pub fn panel(title: &str, body: &str) -> String {
    match title {
        "" => format!(r#"<div class="panel">{body}</div>"#),
        _ => format!(r#"<div class="panel"><div class="panel-title">{title}</div>{body}</div>"#),
    }
}

/// A path for a title bar, with its folders in a quieter colour.
pub fn path(path: &str) -> String {
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let (folder, name) = (escape(folder), escape(name));
    format!(r#"<span class="path">{folder}<b>{name}</b></span>"#)
}

/// Text in a span of the given class.
pub fn span(class: &str, text: &str) -> String {
    format!(r#"<span class="{class}">{}</span>"#, escape(text))
}
