//! A program at one stage, or at two side by side.

use std::path::Path;

use crate::arguments::Arguments;
use crate::code::{self, Language, Row};
use crate::html;
use crate::problem::Outcome;
use crate::select::Selectors;
use crate::snapshot::Name;

/// `{{#ir folder/program.stage}}` shows a snapshot of IR.
pub fn ir(root: &Path, arguments: &mut Arguments) -> Outcome<String> {
    let name = Name::take(arguments)?;
    let (selectors, language) = (Selectors::take(arguments), Language::take(arguments)?);
    let excerpt = Excerpt::read(root, &name, &selectors, language)?;
    Ok(html::figure("listing", &excerpt.panel(), arguments))
}

/// `{{#compare A B}}` shows two snapshots side by side.
pub fn compare(root: &Path, arguments: &mut Arguments) -> Outcome<String> {
    let [left, right] = Excerpt::read_pair(root, arguments)?;
    let body = format!(r#"<div class="sides">{}{}</div>"#, left.panel(), right.panel());
    Ok(html::figure("listing wide", &body, arguments))
}

/// The selected lines of a snapshot of IR.
pub struct Excerpt {
    /// The program, the functions and the stage, as HTML.
    pub title: String,
    /// The language of the rows.
    pub language: Language,
    /// The lines and the gaps between them.
    pub rows: Vec<Row>,
}

impl Excerpt {
    /// Reads the two snapshots that a directive names.
    pub fn read_pair(root: &Path, arguments: &mut Arguments) -> Outcome<[Self; 2]> {
        let names = [Name::take(arguments)?, Name::take(arguments)?];
        let (selectors, language) = (Selectors::take_pair(arguments), Language::take(arguments)?);
        let read = |side: usize| Self::read(root, &names[side], &selectors[side], language);
        Ok([read(0)?, read(1)?])
    }

    fn read(
        root: &Path,
        name: &Name,
        selectors: &Selectors,
        language: Option<Language>,
    ) -> Outcome<Self> {
        let rows = selectors.apply(&name.read(root)?);
        Ok(Self {
            title: title(name, selectors.functions()),
            language: language.unwrap_or(Language::of_stage(name.program_and_stage().1)),
            rows: rows.map_err(|message| format!("{}: {message}", name.path()))?,
        })
    }

    fn panel(&self) -> String {
        html::panel(&self.title, &code::block(self.language, &self.rows))
    }
}

/// The title bar for some functions of a snapshot.
pub fn title<'a>(name: &Name, functions: impl Iterator<Item = &'a str>) -> String {
    let (program, stage) = name.program_and_stage();
    let mut title = html::path(&format!("{}/{program}", name.folder));
    title.extend(functions.map(|function| html::span("function", function)));
    if !stage.is_empty() {
        title += &html::span("stage", stage);
    }
    title
}
