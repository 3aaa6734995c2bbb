//! Inline SVG, which takes its colours from the book's theme.

use std::path::Path;

use super::ir;
use crate::arguments::Arguments;
use crate::cfg::{self, Graph};
use crate::code::Language;
use crate::problem::Outcome;
use crate::snapshot::Name;
use crate::{html, page};

/// How many ops a block shows, unless `ops=` says otherwise.
const OPS: usize = 8;

/// `{{#cfg folder/program.stage fn=@name}}` draws a function's control-flow graph.
pub fn cfg(root: &Path, arguments: &mut Arguments) -> Outcome<String> {
    let name = Name::take(arguments)?;
    let function = arguments.option("fn").ok_or("expected `fn=@name`")?;
    let ops = arguments.number("ops")?.unwrap_or(OPS).max(1);
    let graph = Graph::parse(&name.read(root)?, &function)
        .map_err(|message| format!("{}: {message}", name.path()))?;

    let language = Language::of_stage(name.program_and_stage().1);
    let drawing = canvas(&cfg::draw(&graph, language, ops))?;
    let title = ir::title(&name, [function.as_str()].into_iter());
    Ok(html::figure("cfg", &html::panel(&title, &drawing), arguments))
}

/// `{{#diagram name}}` inlines `diagrams/name.svg`. The file's `<title>` becomes the caption.
pub fn diagram(root: &Path, arguments: &mut Arguments) -> Outcome<String> {
    let path = format!("{}/diagrams/{}.svg", page::SOURCE, arguments.word("a diagram's name")?);
    let text = page::read(root, &path)?.replace('\n', " ");
    let svg = &text[text.find("<svg").ok_or(format!("{path} has no `<svg>`"))?..];
    let (before, title, after) = (svg.split_once("<title>"))
        .and_then(|(before, rest)| rest.split_once("</title>").map(|(t, after)| (before, t, after)))
        .ok_or(format!("{path} needs a `<title>` for its caption"))?;

    let drawing =
        canvas(&[before, after].concat()).map_err(|message| format!("{path}: {message}"))?;
    let caption = arguments.option("caption").unwrap_or(title.trim().to_owned());
    Ok(html::captioned("diagram", &drawing, Some(&caption)))
}

/// Wraps `svg` with its natural width, which the style sheet never lets it exceed.
fn canvas(svg: &str) -> Outcome<String> {
    let width = svg
        .split_once("viewBox=\"")
        .and_then(|(_, numbers)| numbers.split_whitespace().nth(2)?.parse::<f64>().ok())
        .ok_or("the `<svg>` needs a `viewBox=\"0 0 width height\"`")?;
    Ok(format!(r#"<div class="drawing" style="--width:{width}px">{}</div>"#, searchable(svg)))
}

/// Puts the content of each `<text>` in a `<tspan>`, since mdBook's search marks it only there.
fn searchable(svg: &str) -> String {
    let wrap = |tag: &str| match tag.split_once('>') {
        Some((inside, text)) if inside.split_whitespace().next() == Some("text") => {
            format!("{inside}><tspan>{text}")
        }
        _ => tag.to_owned(),
    };
    let tags: Vec<_> = svg.split('<').map(wrap).collect();
    tags.join("<").replace("</text>", "</tspan></text>")
}
