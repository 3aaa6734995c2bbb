//! Puts the page together from its template, its style sheets, its scripts and the program.

mod extent;
mod sheet;

use crate::Exploration;
use crate::highlight::escape;
use sheet::Sheet;

const TEMPLATE: &str = include_str!("assets/page.html");

const STYLE: &str = concat!(
    include_str!("assets/theme.css"),
    include_str!("assets/page.css"),
    include_str!("assets/pane.css"),
);

/// The scripts share one scope, and the last one starts the page.
const SCRIPT: &str = concat!(
    include_str!("assets/dom.js"),
    include_str!("assets/address.js"),
    include_str!("assets/theme.js"),
    include_str!("assets/diff.js"),
    include_str!("assets/pane.js"),
    include_str!("assets/input.js"),
    include_str!("assets/spotlight.js"),
    include_str!("assets/stages-view.js"),
    include_str!("assets/diff-view.js"),
    include_str!("assets/main.js"),
);

pub fn render(exploration: &Exploration) -> String {
    let source = Sheet::of_source(exploration);
    let stages = exploration.stages.iter().map(Sheet::of_stage);
    let sheets: Vec<_> = source.into_iter().chain(stages).collect();

    // Inside a script element, only `<` can end the element or start a comment.
    let sheets =
        serde_json::to_string(&sheets).expect("sheets hold only strings").replace('<', "\\u003c");
    let title = escape(&exploration.title);

    // One pass over the template, so that a placeholder in the program's own text stays as it is.
    let mut pieces = TEMPLATE.split("{{");
    let mut page = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        page.extend(match piece.split_once("}}") {
            Some(("title", rest)) => [&title, rest],
            Some(("sheets", rest)) => [&sheets, rest],
            Some(("style", rest)) => [STYLE, rest],
            Some(("script", rest)) => [SCRIPT, rest],
            _ => unreachable!("the template has an unknown placeholder"),
        });
    }
    page
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page_with(text: &str) -> String {
        render(&Exploration { title: text.into(), source: text.into(), stages: Vec::new() })
    }

    #[test]
    fn the_programs_text_adds_no_tags() {
        let tags = |text| page_with(text).matches('<').count();
        assert_eq!(tags("</title></script><!--<img src=x>"), tags("plain"));
    }

    #[test]
    fn placeholders_in_the_programs_text_stay() {
        let text = "{{script}}{{sheets}}";
        assert_eq!(page_with(text), page_with("MARK").replace("MARK", text));
    }
}
