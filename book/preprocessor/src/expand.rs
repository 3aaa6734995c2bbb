//! Replacing a page's directives with what they stand for.

use std::path::Path;

use crate::arguments::Arguments;
use crate::directive::{self, Directive};
use crate::page::Page;
use crate::problem::{Outcome, Place, Problems};
use crate::{figures, markdown};

/// The languages that a page may spell out: commands without their output, and sketches.
const WRITTEN_BY_HAND: [&str; 2] = ["sh", "text"];

/// Fills in the directives of `page`.
pub fn page(root: &Path, page: &Page, problems: &mut Problems) -> Page {
    refuse_pasted_code(page, problems);

    let mut directives = directive::find(page).into_iter().peekable();
    let mut boxes = Boxes::default();
    let (mut text, mut origins) = (String::new(), Vec::new());
    let mut push = |margin: &str, line: &str, origin| {
        text.extend([margin, line, "\n"]);
        origins.push(origin);
    };
    for (line, number) in page.text.lines().zip(1..) {
        let Some(directive) = directives.next_if(|d| d.place.line == number) else {
            push("", line, number);
            continue;
        };
        match expand(root, &directive, &mut boxes) {
            // Markdown resumes only after a blank line.
            Ok(filling) => {
                (filling.lines().chain([""])).for_each(|line| push(directive.margin, line, number))
            }
            Err(message) => problems.report(directive.place, message),
        }
    }
    for (_, place) in boxes.open {
        problems.report(place, "this box has no `{{#end}}`");
    }
    Page { path: page.path.clone(), text, origins }
}

fn refuse_pasted_code(page: &Page, problems: &mut Problems) {
    for block in markdown::code_blocks(&page.text) {
        let what = match block.language.as_str() {
            language if WRITTEN_BY_HAND.contains(&language) => continue,
            "" => "a block of code without a language".to_owned(),
            language => format!("a pasted `{language}` listing"),
        };
        let cure = "use a directive, or fence a command as `sh` and a sketch as `text`";
        problems.report(page.place(block.range.start), format!("{what}: {cure}"));
    }
}

fn expand(root: &Path, directive: &Directive, boxes: &mut Boxes) -> Outcome<String> {
    let body = directive.body()?;
    let figure = match directive.name {
        "listing" => figures::listing,
        "ir" => figures::ir,
        "diff" => figures::diff,
        "compare" => figures::compare,
        "run" => figures::run,
        "markdown" => figures::markdown,
        "benchmark" => figures::benchmark,
        "cfg" => figures::cfg,
        "explorer" => figures::explorer,
        "diagram" => figures::diagram,
        "predict" | "reveal" | "aside" | "spoiler" | "end" => return boxes.step(directive, body),
        "include" | "rustdoc_include" | "playground" => {
            return Err("mdBook's own includes can drift unnoticed: use `{{#listing}}`".into());
        }
        name => return Err(format!("unknown directive `{name}`")),
    };
    let mut arguments = Arguments::parse(body)?;
    let filling = figure(root, &mut arguments)?;
    arguments.finish()?;
    Ok(filling)
}

/// The questions, asides and spoilers that have begun and not yet ended.
#[derive(Default)]
struct Boxes {
    open: Vec<(Part, Place)>,
}

enum Part {
    Question,
    Answer,
    Aside,
    Spoiler,
}

impl Boxes {
    /// Opens, divides or closes a box, and gives the HTML that does so.
    fn step(&mut self, directive: &Directive, title: &str) -> Outcome<String> {
        let place = directive.place.clone();
        let title_or = |default| markdown::inline(if title.is_empty() { default } else { title });
        Ok(match (directive.name, self.open.last_mut()) {
            ("predict", _) => {
                self.open.push((Part::Question, place));
                format!(r#"<div class="predict"><p class="box-title">{}</p>"#, title_or("Predict"))
            }
            ("aside", _) => {
                self.open.push((Part::Aside, place));
                format!(r#"<aside class="aside"><p class="box-title">{}</p>"#, title_or("Aside"))
            }
            ("spoiler", _) => {
                self.open.push((Part::Spoiler, place));
                format!(r#"<details class="spoiler"><summary>{}</summary>"#, title_or("Solution"))
            }
            ("reveal", Some((part @ Part::Question, _))) => {
                *part = Part::Answer;
                format!("<details><summary>{}</summary>", title_or("Show the answer"))
            }
            ("reveal", _) => return Err("`{{#reveal}}` belongs after a `{{#predict}}`".into()),
            _ => match self.open.pop() {
                Some((Part::Answer, _)) => "</details></div>".into(),
                Some((Part::Aside, _)) => "</aside>".into(),
                Some((Part::Spoiler, _)) => "</details>".into(),
                Some((Part::Question, _)) => return Err("the question has no `{{#reveal}}`".into()),
                None => return Err("there is no box to end".into()),
            },
        })
    }
}
