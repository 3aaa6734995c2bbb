//! Checking that every link leads somewhere, and that every page is in the table of contents.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use pulldown_cmark::{BrokenLink, Event, LinkType, Parser, Tag, TagEnd};

use crate::markdown;
use crate::page::{self, Page};
use crate::problem::{Outcome, Problems};

const SUMMARY: &str = "SUMMARY.md";

/// Checks the links of `pages`, whose directives are already filled in.
pub fn check(root: &Path, pages: &[Page], problems: &mut Problems) {
    let outlines: HashMap<_, _> =
        pages.iter().map(|page| (page.path.as_path(), Outline::of(&page.text))).collect();
    let mut listed = HashSet::from([PathBuf::from(SUMMARY)]);

    for page in pages {
        let outline = &outlines[page.path.as_path()];
        for (label, offset) in &outline.undefined {
            problems.report(page.place(*offset), format!("the link `[{label}]` is not defined"));
        }
        for (link, offset) in outline.links.iter().filter(|(link, _)| !is_external(link)) {
            match follow(root, &page.path, link, &outlines) {
                Ok(target) if page.path == Path::new(SUMMARY) => drop(listed.insert(target)),
                Ok(_) => {}
                Err(why) => {
                    problems.report(page.place(*offset), format!("broken link `{link}`: {why}"))
                }
            }
        }
    }
    for page in pages.iter().filter(|page| !listed.contains(&page.path)) {
        problems.report(page.place(0), format!("this page is not in {SUMMARY}"));
    }
}

/// Whether `link` begins with a scheme, such as `https:`.
fn is_external(link: &str) -> bool {
    link.split_once(':').is_some_and(|(scheme, _)| scheme.chars().all(char::is_alphanumeric))
}

/// Gives the file that `link`, on the page at `from`, leads to.
fn follow(
    root: &Path,
    from: &Path,
    link: &str,
    outlines: &HashMap<&Path, Outline>,
) -> Outcome<PathBuf> {
    let (path, fragment) = link.split_once('#').unwrap_or((link, ""));
    // In the table of contents, an empty link is a draft chapter.
    if link.is_empty() && from != Path::new(SUMMARY) {
        return Err("it is empty".into());
    }
    let mut target = resolve(from, path).ok_or("it leads out of the book")?;
    let file = Path::new(page::SOURCE).join(&target);
    let exists = root.join(&file).is_file();
    if !exists && path.ends_with(".html") {
        target.set_extension("md");
    }
    match outlines.get(target.as_path()) {
        Some(outline) if !fragment.is_empty() && !outline.ids.contains(fragment) => {
            Err(format!("{} has no heading `#{fragment}`", target.display()))
        }
        None if !exists => Err(format!("{} does not exist", file.display())),
        _ => Ok(target),
    }
}

/// The path from `book/src` of `path`, as seen from the page at `from`, unless it is outside.
fn resolve(from: &Path, path: &str) -> Option<PathBuf> {
    if path.is_empty() {
        return Some(from.to_owned());
    }
    let mut target = from.parent()?.to_owned();
    for part in Path::new(path) {
        match part.to_str()? {
            "/" => return None,
            ".." => target.pop().then_some(())?,
            "." => {}
            name => target.push(name),
        }
    }
    Some(target)
}

/// What a page links to, and what can be linked to in it.
#[derive(Default)]
struct Outline {
    /// Destinations, with their offsets in the page.
    links: Vec<(String, usize)>,
    /// The labels of `[text][label]` links without a definition, with their offsets.
    undefined: Vec<(String, usize)>,
    /// The fragments that lead somewhere.
    ids: HashSet<String>,
}

impl Outline {
    fn of(text: &str) -> Self {
        let mut outline = Self::default();
        let mut undefined = Vec::new();
        // A lone `[word]` is more often prose than a link.
        let on_broken = |link: BrokenLink| {
            if link.link_type != LinkType::Shortcut {
                undefined.push((link.reference.to_string(), link.span.start));
            }
            None
        };
        let parser =
            Parser::new_with_broken_link_callback(text, markdown::OPTIONS, Some(on_broken));

        let mut heading = None;
        for (event, range) in parser.into_offset_iter() {
            match event {
                Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => {}
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    outline.links.push((dest_url.to_string(), range.start));
                }
                Event::Start(Tag::Heading { id: Some(id), .. }) => {
                    outline.ids.insert(id.to_string());
                }
                Event::Start(Tag::Heading { .. } | Tag::DefinitionListTitle) => {
                    heading = Some(String::new());
                }
                Event::Text(text) | Event::Code(text) => {
                    heading = heading.map(|heading| heading + &text);
                }
                Event::End(TagEnd::Heading(_) | TagEnd::DefinitionListTitle) => {
                    let id = heading.take().map(|heading| outline.id_for(&heading));
                    outline.ids.extend(id);
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    outline.ids.extend(attributes(&html, "id"));
                    let links = attributes(&html, "href").chain(attributes(&html, "src"));
                    outline.links.extend(links.map(|link| (link, range.start)));
                }
                _ => {}
            }
        }
        Self { undefined, ..outline }
    }

    /// The id that mdBook gives the next heading with this text.
    fn id_for(&self, heading: &str) -> String {
        let words = heading.trim().to_lowercase().replace(char::is_whitespace, "-");
        let base = words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "");
        let mut id = base.clone();
        for repeat in 1.. {
            if !self.ids.contains(&id) {
                break;
            }
            id = format!("{base}-{repeat}");
        }
        id
    }
}

/// The values of the attribute `name` in the tags of `html`.
fn attributes(html: &str, name: &str) -> impl Iterator<Item = String> {
    let key = format!(" {name}=\"");
    html.split('<').skip(1).filter_map(move |rest| {
        let (tag, _) = rest.split_once('>')?;
        let (value, _) = tag.split_once(&key)?.1.split_once('"')?;
        Some(value.to_owned())
    })
}
