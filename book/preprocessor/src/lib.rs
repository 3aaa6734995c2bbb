//! The book's preprocessor: it fills each page's directives from the source and the snapshots.
//!
//! It links no MLIR and runs nothing. Whatever is missing, stale or broken is a [`Problem`] with a
//! file and a line. `book/src/appendix/writing.md` describes the directives.
//!
//! Every function here takes the root of the repository: the folder that holds `book/` and
//! `snapshots/`.

#![forbid(unsafe_code)]

mod anchor;
mod arguments;
mod cfg;
mod code;
mod directive;
mod expand;
mod explorer_pages;
mod figures;
mod html;
mod links;
mod markdown;
pub mod mdbook;
mod page;
mod problem;
mod run;
mod select;
mod snapshot;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub use problem::{Place, Problem, Problems};
pub use run::Run;

/// Checks the whole book: its directives, its links and its table of contents.
pub fn check(root: &Path) -> Result<(), Problems> {
    render(root).map(drop)
}

/// Checks the book, and gives each page's Markdown with its directives filled in.
///
/// The keys are paths from `book/src`.
pub fn render(root: &Path) -> Result<BTreeMap<PathBuf, String>, Problems> {
    let mut problems = Problems::default();
    let pages = page::read_all(root, &mut problems);
    run::collect(&pages, &mut problems);
    let pages: Vec<_> = pages.iter().map(|page| expand::page(root, page, &mut problems)).collect();
    links::check(root, &pages, &mut problems);
    problems.or(pages.into_iter().map(|p| (p.path, p.text)).collect())
}

/// Lists the commands that the book shows with output, once each, in order of snapshot name.
///
/// The snapshots need not exist, so that a test can make them from this list.
pub fn runs(root: &Path) -> Result<Vec<Run>, Problems> {
    let mut problems = Problems::default();
    let pages = page::read_all(root, &mut problems);
    let runs = run::collect(&pages, &mut problems);
    problems.or(runs)
}

/// Lists the files from which the book's explorers take their data. They need not exist either.
pub fn explorers(root: &Path) -> Result<BTreeSet<String>, Problems> {
    let mut problems = Problems::default();
    let (pages, mut paths) = (page::read_all(root, &mut problems), BTreeSet::new());
    for directive in pages.iter().flat_map(directive::find).filter(|it| it.name == "explorer") {
        let arguments = directive.body().and_then(arguments::Arguments::parse);
        match arguments.and_then(|mut arguments| snapshot::Name::take(&mut arguments)) {
            Ok(name) => _ = paths.insert(name.explorer_path()),
            Err(message) => problems.report(directive.place, message),
        }
    }
    problems.or(paths)
}
